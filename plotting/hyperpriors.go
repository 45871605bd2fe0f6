package plotting

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
)

var priorFill = tint(grey, 0.4)

// A family is the hyperparameters under one prior: its group's and sub-groups'.
type family []hnfa.Hyperparameter

// layer is the layer whose units the sub-groups are.
func (members family) layer() int { return cmp.Or(members[0].From, members[0].To) }

func (members family) title() string {
	h := members[0]
	if h.From != 0 {
		return fmt.Sprintf("%s from layer %d to layer %d", h.Prior, h.From, h.To)
	}
	return fmt.Sprintf("%s of layer %d", h.Prior, h.To)
}

// Hyperpriors draws the posterior of every learnt sigma over its prior, a panel
// for each group and a line for each sub-group. Sources that the data switched
// off lie far to the left; removed ones show their last posterior. It takes Layer,
// Units and Columns.
func Hyperpriors(fit *hnfa.Fit, o Options) (*Figure, error) {
	f := &Figure{Title: "Hyperparameters: prior against posterior"}
	f.note("Densities of ln sigma, drawn to one height. The smaller the sigma of a source's weights, the less the source matters.")
	wanted, err := wantedUnits(fit, o)
	if err != nil {
		return nil, err
	}
	var families []family
	removed := 0
	for _, h := range fit.Hyperparameters() {
		if !wanted(family{h}.layer(), h) {
			continue
		}
		i := slices.IndexFunc(families, func(m family) bool { return m[0].Prior == h.Prior && m[0].From == h.From && m[0].To == h.To })
		if i < 0 {
			i, families = len(families), append(families, nil)
		}
		if families[i] = append(families[i], h); h.Removed {
			removed++
		}
	}
	if len(families) == 0 {
		return statement(f.Title, "No sigma is learnt here: the priors have no finite alpha above the single parameter.", o)
	}
	f.Legend = []Key{{"prior", swatch{fill: priorFill}}, {"posterior", swatch{fill: blue}}}
	if removed > 0 {
		f.Legend = append(f.Legend, Key{"last posterior of a removed unit", swatch{fill: faint}})
	}

	// Neighbours share a height, so families of like size go side by side.
	shown := make([]family, len(families))
	for i, members := range families {
		shown[i] = members.selection(o)
	}
	order := ranked(len(shown), func(i int) float64 { return float64(len(shown[i])) })
	var panels []*plot.Plot
	labels, height := columnLabels(fit.Columns()), 0
	for pair := range slices.Chunk(order, 2) {
		slots := max(len(shown[pair[0]]), 2)
		for _, i := range pair {
			p := shown[i].panel(labels, slots)
			if len(shown[i]) < len(families[i]) {
				p.Title.Text += fmt.Sprintf(" (%d of %d sigmas)", len(shown[i]), len(families[i]))
			}
			panels = append(panels, p)
		}
		f.rows, height = append(f.rows, track{share: float64(slots)}), height+16*slots+66
	}
	f.Panels = arrange(panels, 2)
	return f.finish(o, height, "Panels for "+titles(panels)+".")
}

// wantedUnits returns a test of whether o asks for a hyperparameter, given the
// layer that it belongs to.
func wantedUnits(fit *hnfa.Fit, o Options) (func(layer int, h hnfa.Hyperparameter) bool, error) {
	var asked []source
	var err error
	if o.Layer == 1 || len(o.Columns) > 0 {
		if o.Layer > 1 {
			return nil, fmt.Errorf("columns belong to layer 1: choose units of layer %d instead", o.Layer)
		}
		var columns []column
		columns, err = new(Figure).chooseFitColumns(fit, o, inOrder(len(fit.Columns())))
		for _, c := range columns {
			asked = append(asked, source{1, c.index})
		}
	} else {
		asked, err = sourcesIn(fit, o)
	}
	return func(layer int, h hnfa.Hyperparameter) bool {
		if len(o.Units)+len(o.Columns) == 0 {
			return o.Layer == 0 || layer == o.Layer
		}
		return layer == asked[0].layer && (h.Unit < 0 || !h.Removed && slices.Contains(asked, source{layer, h.Unit}))
	}, err
}

// selection orders a family as group, kept units, removed units, and cuts each
// part down unless o names the units.
func (members family) selection(o Options) family {
	mostKept, mostRemoved := 20, 12
	switch {
	case len(o.Units)+len(o.Columns) > 0:
		mostKept = maxPanels
	case o.Layer != 0:
		mostKept, mostRemoved = maxPanels, maxPanels
	case members[0].From == 0:
		mostKept, mostRemoved = 10, 0
	}
	var group, kept, removed family
	for _, h := range members {
		switch {
		case h.Unit < 0:
			group = append(group, h)
		case h.Removed:
			removed = append(removed, h)
		default:
			kept = append(kept, h)
		}
	}
	if len(group)+len(kept) == 0 {
		mostRemoved = max(mostRemoved, 4)
	}
	return slices.Concat(group, kept[:min(len(kept), mostKept)], removed[:min(len(removed), mostRemoved)])
}

func (members family) panel(labels []string, slots int) *plot.Plot {
	p := NewPanel(members.title(), "sigma (logarithmic axis)", "")
	p.X.Tick.Marker = ticker(decadeTicks)
	p.Add(gridLines)
	var names []string
	var before ridge
	var priors, posteriors []plot.Plotter
	cover := func(lo, hi float64) { p.X.Min, p.X.Max = min(p.X.Min, lo/math.Ln10), max(p.X.Max, hi/math.Ln10) }
	for i, h := range members {
		name, fill := "group", blue
		switch unit := (source{members.layer(), h.Unit}); {
		case h.Unit < 0:
		case h.Removed:
			name, fill = "removed", faint
		case unit.layer == 1:
			name = labels[h.Unit]
		default:
			name, fill = "source "+unit.String(), unit.color()
		}
		names = append(names, name)

		// A unit may have been removed at a stage that had another prior.
		if i == 0 || h.Level != members[i-1].Level || h.Hierarchy != members[i-1].Hierarchy {
			log := h.Hierarchy.Marginals().Sigma(h.Level).Log
			before = ridge{lo: log.Quantile(1e-4), hi: log.Quantile(0.9999), density: log.Prob, fill: priorFill}
			cover(log.Quantile(0.01), log.Quantile(0.8))
		}
		before.line = i + 1
		priors = append(priors, before)

		lo, hi := logQuantile(h.Posterior, 1e-3), logQuantile(h.Posterior, 1-1e-3)
		posteriors = append(posteriors, ridge{i + 1, lo, hi, h.Posterior.LogSigmaDensity, fill})
		cover(lo, min(hi, lo+2*(logQuantile(h.Posterior, 0.75)-lo)))
	}
	p.Add(append(priors, posteriors...)...)
	pad(&p.X, 0.05)
	nameRows(p, names)
	p.Y.Max = float64(slots) + 0.5
	return p
}

// logQuantile keeps a quantile that overflowed within reach of an axis.
func logQuantile(posterior hnfa.Sigma, p float64) float64 {
	return min(max(math.Log(posterior.Quantile(p)), -700), 700)
}

// A ridge is a density of ln sigma, from lo to hi, standing in one line of a
// panel whose horizontal axis is in decades.
type ridge struct {
	line    int
	lo, hi  float64
	density func(logSigma float64) float64
	fill    color.Color
}

func (r ridge) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	lo, hi := max(r.lo, p.X.Min*math.Ln10), min(r.hi, p.X.Max*math.Ln10)
	base, rise := y(float64(r.line)+0.42), y(0)-y(0.84)
	left, right := x(lo/math.Ln10), x(hi/math.Ln10)
	switch {
	case !(lo <= hi):
		return
	case right-left < 3*px: // too narrow to have a shape
		fillBox(c, r.fill, box((left+right)/2-0.75*px, base, (left+right)/2+0.75*px, base+rise))
		return
	}
	at := floats.Span(make([]float64, min(int((right-left)/px)+20, 70)), lo, hi)
	heights := make([]float64, len(at))
	for i, logSigma := range at {
		heights[i] = r.density(logSigma)
	}
	peak := floats.Max(heights)
	if !(peak > 0) {
		return
	}
	polygon := []vg.Point{{X: right, Y: base}, {X: left, Y: base}}
	for i, logSigma := range at {
		polygon = append(polygon, vg.Point{X: x(logSigma / math.Ln10), Y: base + rise*vg.Length(heights[i]/peak)})
	}
	c.FillPolygon(r.fill, polygon)
}
