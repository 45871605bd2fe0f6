package plotting

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/prior"
)

// A gammaStep is one of Neal's steps down: a precision is Gamma, with the shape alpha/2 and its
// parent for its mean.
type gammaStep struct{ alpha, mean float64 }

func (g gammaStep) distribution() distuv.Gamma {
	return distuv.Gamma{Alpha: g.alpha / 2, Beta: g.alpha / 2 / g.mean}
}

func (g gammaStep) String() string {
	return fmt.Sprintf("Gamma(shape\u00a0%s,\u00a0mean\u00a0%s)", number(g.alpha/2), number(g.mean))
}

func (g gammaStep) check() error {
	if !(g.mean > 1e-300 && g.mean < 1e300) {
		return fmt.Errorf("a mean precision of %v is beyond a linear axis: use the scale %s", g.mean, Sigma)
	}
	return nil
}

// tabulate gives a density on a grid that stops short of zero, where a Gamma's may be infinite.
func tabulate(density func(float64) float64, lo, hi float64) (xs, ys []float64) {
	const n = 300
	xs, ys = floats.Span(make([]float64, n), max(lo, hi/1000), hi), make([]float64, n)
	for i, x := range xs {
		ys[i] = density(x)
	}
	return xs, ys
}

// polyline joins every point of a smooth curve, which a [line] would gather into pixels.
func polyline(xs, ys []float64, style draw.LineStyle) plot.Plotter {
	return painter(func(c draw.Canvas, p *plot.Plot) {
		c.StrokeLines(style, c.ClipLinesXY(curve(xs, ys).edge(c, p, func(b bin) float64 { return b.lo }))...)
	})
}

func area(xs, ys []float64) envelope {
	return newEnvelope(len(xs), func(i int) (x, lo, hi float64) { return xs[i], 0, ys[i] })
}

// A gammaLevel is a step, with the posteriors of the precisions that take it.
type gammaLevel struct {
	name       string
	step       gammaStep
	posteriors []posterior
}

// levels gives units whose precisions are of different orders panels of their own, as a linear axis needs.
func (m family) levels(o Options) []gammaLevel {
	top := gammaStep{m.hierarchy.Group, math.Exp(-2 * m.hierarchy.LogWidth)}
	sub := gammaStep{m.hierarchy.Subgroup, top.mean}
	if len(m.group) > 0 {
		sub.mean = m.group[0].medianPrecision()
	}
	var levels []gammaLevel
	if len(m.group) > 0 {
		levels = append(levels, gammaLevel{m.name() + ", group", top, m.group})
	}
	kept := slices.SortedStableFunc(slices.Values(m.kept[:min(len(m.kept), m.mostKept(o))]), func(a, b posterior) int {
		return cmp.Compare(a.medianPrecision(), b.medianPrecision())
	})
	for len(kept) > 0 {
		n := 1
		for n < len(kept) && kept[n].medianPrecision() < 15*kept[0].medianPrecision() {
			n++
		}
		units := fmt.Sprintf("%d of %d units", n, len(m.kept))
		switch n {
		case 1:
			units = brief(kept[0].name)
		case len(m.kept):
			units = "units"
		}
		levels, kept = append(levels, gammaLevel{m.name() + ", " + units, sub, kept[:n]}), kept[n:]
	}
	if len(m.removed) > 0 {
		levels = append(levels, gammaLevel{m.name() + ", " + m.removed[0].name, sub, m.removed})
	}
	return levels
}

func (p posterior) medianPrecision() float64 { return math.Pow(p.sigmas[0].Quantile(0.5), -2) }

// precisions is [Hyperpriors] on the scale of precision.
func (f *Figure) precisions(families []family, o Options) (*Figure, error) {
	f.Title, f.YLabel = "Precisions: prior against posterior", "density"
	f.Notes = slices.Insert(f.Notes, 0, "Each prior is the Gamma step from the level above, held at its posterior median. "+
		"It may go on beyond the axis. One too low to see is drawn higher, by the factor in its title.")
	f.Legend = []Key{{"prior", swatch{fill: priorFill}}}
	var levels []gammaLevel
	for _, m := range families {
		levels = append(levels, m.levels(o)...)
	}
	across := o.across(stackWidth, 2)
	var panels []*plot.Plot
	for _, level := range firstPanels(f, levels, across*o.down(70, 150, len(levels))) {
		if err := level.step.check(); err != nil {
			return nil, err
		}
		panels = append(panels, f.gammaPanel(level))
	}
	for _, p := range panels[:max(len(panels)-across, 0)] {
		p.X.Label.Text = ""
	}
	f.Panels = arrange(panels, min(across, len(panels)))
	return f.finish(o, 40+175*len(f.Panels), "Densities for "+titles(panels)+".")
}

const precisionLabel = "precision, 1/sigma²"

func (f *Figure) gammaPanel(level gammaLevel) *plot.Plot {
	p, gamma := NewPanel(level.name+": "+level.step.String(), precisionLabel, ""), level.step.distribution()
	var curves []plot.Plotter
	widest, top := 0.0, 0.0
	for _, after := range level.posteriors {
		const mostKeys = 12
		key := after.name
		if !after.source {
			key, after.color = "posterior", ink
		}
		if len(f.Legend) < mostKeys && !slices.ContainsFunc(f.Legend, func(k Key) bool { return k.Text == key }) {
			f.Legend = append(f.Legend, Key{key, swatch{line: stroke(after.color, 1.4)}})
		}
		lo, hi := after.logRange()
		// With τ = sigma⁻², p(τ) = p(ln sigma) / 2τ.
		xs, ys := tabulate(func(tau float64) float64 { return after.logSigmaDensity(-math.Log(tau)/2) / (2 * tau) }, math.Exp(-2*hi), math.Exp(-2*lo))
		f.record(level.name, after.name, points(xs, ys)...)
		curves, widest, top = append(curves, polyline(xs, ys, stroke(after.color, 1.4))), max(widest, floats.Max(xs)), max(top, floats.Max(ys))
	}
	// The axis goes on to the prior's end if that leaves the posteriors a third of it.
	end := 1.05 * widest
	if far := gamma.Quantile(0.99); far < 3*widest {
		end = max(end, far)
	}
	xs, ys := tabulate(gamma.Prob, 0, end)
	f.record(level.name, "prior", points(xs, ys)...)
	height := floats.Max(ys[len(ys)/20:]) // clear of the pole
	if factor := roundStep(top / height / 3); factor > 2 && finite(factor) {
		floats.Scale(factor, ys)
		p.Title.Text += "\u00a0×\u00a0" + number(factor)
	}
	p.Add(band{area(xs, ys), priorFill})
	p.Add(curves...)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, end, 0, 1.05*max(top, height)
	return p
}

// gammaPriors is [Priors] on the scale of precision.
func (f *Figure) gammaPriors(priors []Prior, levels []prior.Level, o Options) (*Figure, error) {
	f.YLabel = "density"
	f.Notes = []string{"Each density is the Gamma step from the level above, held at its mean. A level that copies the one above is left out."}
	var panels []*plot.Plot
	for _, level := range levels {
		steps, end := map[int]gammaStep{}, 0.0
		for i, p := range priors {
			step := gammaStep{p.Hierarchy.Alpha(level), math.Exp(-2 * p.Hierarchy.LogWidth)}
			if level == prior.Adjustment {
				step.mean = 1
			}
			if level == prior.Adjusted || math.IsInf(step.alpha, 1) {
				continue
			}
			if err := step.check(); err != nil {
				return nil, err
			}
			// A tiny alpha puts even the 99% quantile below the mean.
			steps[i], end = step, max(end, step.distribution().Quantile(0.99), 2*step.mean)
		}
		if len(steps) == 0 {
			continue
		}
		p, top := NewPanel(levelTitle("Precision", priors[0].Hierarchy.Role, level), precisionLabel, ""), 0.0
		for i := range priors {
			if step, ok := steps[i]; ok {
				gamma := step.distribution()
				xs, ys := tabulate(gamma.Prob, gamma.Quantile(1e-6), min(end, max(gamma.Quantile(1-1e-6), step.mean)))
				f.record(p.Title.Text, priors[i].Name, points(xs, ys)...)
				p.Add(band{area(xs, ys), translucent(palette[i], 0.3/math.Sqrt(float64(len(priors))))}, polyline(xs, ys, stroke(palette[i], 1.6)))
				top = max(top, floats.Max(ys[len(ys)/100:]))
			}
		}
		if len(priors) == 1 {
			p.Title.Text += ": " + steps[0].String()
		}
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, end, 0, 1.05*top
		panels = append(panels, p)
	}
	if len(panels) == 0 {
		return statement(f.Title, "With no alpha there is no Gamma density: the precision is fixed at 1/width².", o)
	}
	across := 1
	if len(panels) > o.down(60, 110, len(panels)) {
		across = o.across(stackWidth, 2)
	}
	panels = firstPanels(f, panels, across*o.down(60, 110, len(panels)))
	for _, p := range panels[:max(len(panels)-across, 0)] {
		p.X.Label.Text = ""
	}
	f.Panels = arrange(panels, across)
	return f.finish(o, 40+130*len(panels), "Densities for "+titles(panels)+".")
}
