package plotting

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/prior"
)

// A Prior is a hierarchy with a name for the legend, usually its specification.
type Prior struct {
	Name      string
	Hierarchy prior.Hierarchy
}

// Priors draws the density of sigma at each level, and of a parameter's
// magnitude, on one logarithmic axis. Several priors are overlaid. The panels'
// horizontal coordinate is the base-ten logarithm. On the Scale [Precision] it draws
// the Gamma density of each step down instead.
func Priors(priors []Prior, o Options) (*Figure, error) {
	if err := checkPriorCount(len(priors)); err != nil {
		return nil, err
	}
	scale, err := o.Scale.among(Sigma, Precision)
	if err != nil {
		return nil, err
	}
	role := priors[0].Hierarchy.Role
	f := &Figure{Title: "Priors for " + role.String(), YLabel: "density per decade"}
	var levels []prior.Level
	var marginals []*prior.Marginals
	for i, p := range priors {
		levels, marginals = append(levels, p.Hierarchy.Levels()...), append(marginals, p.Hierarchy.Marginals())
		f.Legend = append(f.Legend, Key{p.Name, swatch{line: stroke(palette[i], 2)}})
	}
	slices.Sort(levels)
	levels = slices.Compact(levels)
	f.Notes = []string{"Shading holds the central 90% of each density; a pin marks a fixed value."}
	if len(priors) == 1 {
		f.Title, f.Legend = fmt.Sprintf("The prior %s for %v", priors[0].Name, role), nil
	}
	if scale == Precision {
		return f.gammaPriors(priors, levels, o)
	}

	var panels []*plot.Plot
	var shows []string
	lo, hi := math.Inf(1), math.Inf(-1)
	add := func(title string, of func(*prior.Marginals) prior.Marginal) {
		p := NewPanel(title, "sigma, or magnitude (logarithmic axis)", "")
		p.X.Tick.Marker = ticker(decadeTicks)
		p.Add(gridLines)
		for i, m := range marginals {
			log := of(m).Log
			f.record(title, priors[i].Name, addDensity(p, log, i, len(priors))...)
			lo, hi = min(lo, log.Quantile(0.005)/math.Ln10), max(hi, log.Quantile(0.98)/math.Ln10)
			shows = append(shows, fmt.Sprintf("%s under %s: median %s.", title, priors[i].Name, prior.FormatLog(log.Quantile(0.5), 3)))
		}
		panels = append(panels, p)
	}
	for _, level := range levels {
		add(levelTitle("Sigma", role, level), func(m *prior.Marginals) prior.Marginal { return m.Sigma(level) })
	}
	add("Magnitude of one "+role.Noun(), func(m *prior.Marginals) prior.Marginal { return m.Value().Magnitude })

	room := max(0.04*(hi-lo), 0.02)
	for _, p := range panels {
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = lo-room, hi+room, 0, 1.05*p.Y.Max
		if !(p.Y.Max > 0) { // only pins, whose height means nothing
			p.Y.Max = 1
			hideAxis(&p.Y)
		}
	}
	if len(panels) > o.across(stackWidth, 2)*o.down(70, 70, len(panels)) { // the last is the one that matters most
		last := panels[len(panels)-1]
		panels = firstPanels(f, panels, o.across(stackWidth, 2)*o.down(70, 70, len(panels)))
		panels[len(panels)-1] = last
	}
	f.stack(panels, o)
	return f.finish(o, 30+84*len(panels), strings.Join(shows, " "))
}

func checkPriorCount(n int) error {
	if n < 1 || n > len(palette) {
		return fmt.Errorf("a figure shows from 1 to %d priors, not %d", len(palette), n)
	}
	return nil
}

func levelTitle(quantity string, role prior.Role, level prior.Level) string {
	switch {
	case level == prior.Group:
		return quantity + " of the group"
	case level == prior.Subgroup && role == prior.Noise:
		return quantity + " of one target (sub-group)"
	case level == prior.Subgroup:
		return quantity + " of one source unit (sub-group)"
	case level == prior.Parameter:
		return quantity + " of one " + role.Noun()
	case level == prior.Adjustment:
		return "Adjustment of one destination unit"
	}
	return "Adjusted " + strings.ToLower(quantity) + " of one " + role.Noun()
}

// addDensity draws the ith of n distributions over decades, and returns its values.
func addDensity(p *plot.Plot, log prior.LogMarginal, i, n int) []datum {
	c, opacity := palette[i], 0.3/math.Sqrt(float64(n))
	median := log.Quantile(0.5) / math.Ln10
	if log.Quantile(0.95)-log.Quantile(0.05) < 1e-6 { // narrower than a pixel of any axis
		p.Add(painter(func(canvas draw.Canvas, p *plot.Plot) {
			head := vg.Point{X: canvas.X(p.X.Norm(median)), Y: canvas.Y(0.85 - 0.6*float64(i)/float64(n))} // so that equal pins all show
			canvas.StrokeLine2(stroke(c, 2), head.X, canvas.Min.Y, head.X, head.Y)
			canvas.DrawGlyph(dot(c, 3.5), head)
		}))
		return []datum{point(math.Pow(10, median), math.Inf(1))}
	}
	// Knots at quantiles put points wherever the density changes.
	between := func(probabilities ...float64) (xs, ys []float64) {
		for i := range probabilities[1:] {
			for _, x := range floats.Span(make([]float64, 50), log.Quantile(probabilities[i]), log.Quantile(probabilities[i+1])) {
				xs, ys = append(xs, x/math.Ln10), append(ys, log.Prob(x)*math.Ln10)
			}
		}
		return xs, ys
	}
	xs, ys := between(0.05, 0.25, 0.75, 0.95)
	p.Add(band{area(xs, ys), translucent(c, opacity)})
	xs, ys = between(1e-7, 0.002, 0.05, 0.25, 0.75, 0.95, 0.995, 1-1e-6)
	p.Add(line{curve(xs, ys), stroke(c, 1.6)})
	for i, decades := range xs {
		xs[i] = math.Pow(10, decades)
	}
	return points(xs, ys)
}

// RandomFunctions draws functions from a layer of N gauss units as N grows, one
// row of panels for each specification of the weights. With "x" they tend to a
// Gaussian process for alphas of 2 or more, and to a stable process below. It
// takes Seed.
func RandomFunctions(specs []prior.Spec, o Options) (*Figure, error) {
	if err := checkPriorCount(len(specs)); err != nil {
		return nil, err
	}
	f := &Figure{Title: "Random functions from a layer of N units", YLabel: "output"}
	f.note("Two draws in each panel, with the group's sigma held at the width.")
	rng := rand.New(rand.NewPCG(o.Seed, 0))
	xs := floats.Span(make([]float64, 240), -1, 1)
	for i, spec := range specs {
		f.note("%v: %s", spec, spec.Limit())
		var row []*plot.Plot
		for _, units := range []int{10, 100, 10_000} {
			h, err := spec.For(prior.Weights, units)
			if err != nil {
				return nil, err
			}
			p := NewPanel(fmt.Sprintf("%v, N = %s", spec, number(float64(units))), "", "")
			if i == len(specs)-1 {
				p.X.Label.Text = "input"
			}
			first, firstScale := h.RandFunction(units, xs, rng)
			second, secondScale := h.RandFunction(units, xs, rng)
			var unit float64 // the logarithm of what the axis counts in
			if largest := max(firstScale, secondScale); math.Abs(largest) > 600 {
				unit, p.Y.Label.Text = largest, "× "+typeset(prior.FormatLog(largest, 2))
			}
			floats.Scale(math.Exp(firstScale-unit), first)
			floats.Scale(math.Exp(secondScale-unit), second)
			p.Add(level(0), line{curve(xs, second), stroke(orange, 1.2)}, line{curve(xs, first), stroke(blue, 1.2)})
			f.record(p.Title.Text, "draw 1", points(xs, first)...)
			f.record(p.Title.Text, "draw 2", points(xs, second)...)
			row = append(row, p)
		}
		f.Panels = append(f.Panels, row)
	}
	return f.finish(o, 30+160*len(specs), "Curves of output against input, for 10, 100 and 10,000 units.")
}
