package plotting

import (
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

const ridgePitch = 16 // pixels

// Hyperpriors draws the posterior of every learnt sigma over its prior, a panel for each group and
// a line for each sub-group. Sources that the data switched off lie far to the left. On the Scale
// [Precision] it draws Neal's Gamma densities instead, a panel for each level. It also takes Layer,
// Units and Columns.
func Hyperpriors(fit *hnfa.Fit, o Options) (*Figure, error) {
	f := &Figure{Title: "Sigmas: prior against posterior"}
	scale, err := o.Scale.among(Sigma, Precision)
	if err != nil {
		return nil, err
	}
	families, err := f.families(fit, o)
	if err != nil {
		return nil, err
	}
	if len(families) == 0 {
		return statement(f.Title, "No sigma is learnt here: the priors have no finite alpha above the single parameter.", o)
	}
	if scale == Precision {
		return f.precisions(families, o)
	}
	f.Notes = slices.Insert(f.Notes, 0, "Densities of ln sigma, drawn to one height. The smaller the sigma of a source's weights, the less the source matters.")
	across := o.across(stackWidth, 2)
	families = firstPanels(f, families, across*o.down(70, 200, len(families)))
	down := (len(families) + across - 1) / across
	mostLines := max(o.down(70+65*down, ridgePitch*down, maxPanels+2), 3)

	f.Legend = []Key{{"prior", swatch{fill: priorFill}}, {"posterior", swatch{fill: blue}}}
	if slices.ContainsFunc(families, func(m family) bool { return len(m.removed) > 0 }) {
		f.Legend = append(f.Legend, Key{"when removed", swatch{fill: faint}})
	}
	var panels []*plot.Plot
	height := 0
	for neighbours := range slices.Chunk(families, across) { // which share a height
		slots := 2
		for _, m := range neighbours {
			slots = max(slots, len(m.lines(o, mostLines)))
		}
		for _, m := range neighbours {
			panels = append(panels, f.ridgePanel(m, m.lines(o, mostLines), slots))
		}
		f.rows, height = append(f.rows, track{share: float64(slots)}), height+ridgePitch*slots+66
	}
	f.Panels = arrange(panels, across)
	return f.finish(o, height, "Panels for "+titles(panels)+".")
}

// lines returns the group, the first of the kept units, and the removed ones.
func (m family) lines(o Options, most int) []posterior {
	return slices.Concat(m.group, m.kept[:min(len(m.kept), m.mostKept(o), most-len(m.group)-len(m.removed))], m.removed)
}

func (f *Figure) ridgePanel(m family, lines []posterior, slots int) *plot.Plot {
	p := NewPanel(fmt.Sprintf("%s, prior\u00a0%v", m.name(), specOf(m.hierarchy)), "sigma (logarithmic axis)", "")
	if shown := len(lines) - len(m.group) - len(m.removed); shown < len(m.kept) {
		p.Title.Text += fmt.Sprintf(" (%d\u00a0of\u00a0%d)", shown, len(m.kept))
	}
	p.X.Tick.Marker = ticker(decadeTicks)
	p.Add(gridLines)
	var names []string
	var priors, posteriors []plot.Plotter
	cover := func(lo, hi float64) { p.X.Min, p.X.Max = min(p.X.Min, lo/math.Ln10), max(p.X.Max, hi/math.Ln10) }
	marginals := m.hierarchy.Marginals()
	for i, line := range lines {
		log := marginals.Sigma(line.level).Log
		before := ridge{i + 1, log.Quantile(1e-4), log.Quantile(0.9999), log.Prob, priorFill}
		lo, hi := line.logRange()
		after := ridge{i + 1, lo, hi, line.logSigmaDensity, line.color}
		cover(lo, hi)
		const reach = 3 * math.Ln10 // a vague prior's tail can span twenty decades, and would leave each posterior a hairline
		middle := log.Quantile(0.5)
		cover(max(log.Quantile(0.01), min(middle, lo)-reach), min(log.Quantile(0.99), max(middle, hi)+reach))
		names, priors, posteriors = append(names, line.name), append(priors, before), append(posteriors, after)
		f.record(p.Title.Text, "prior", before.values(line.name)...)
		f.record(p.Title.Text, "posterior", after.values(line.name)...)
	}
	p.Add(append(priors, posteriors...)...)
	pad(&p.X, 0.03)
	nameRows(p, names)
	p.Y.Max = float64(min(slots, 2*len(lines))) + 0.5
	return p
}

// values gives the density of ln sigma at each sigma of a grid.
func (r ridge) values(name string) []datum {
	var data []datum
	for _, logSigma := range floats.Span(make([]float64, 100), r.lo, r.hi) {
		d := point(math.Exp(logSigma), r.density(logSigma))
		d.item = name
		data = append(data, d)
	}
	return data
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
	at := floats.Span(make([]float64, min(int((right-left)/px)+20, 150)), lo, hi)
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
