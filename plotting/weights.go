package plotting

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
)

const (
	mostMapRows    = 120
	colorBarHeight = 9 * px
)

// A weightMap is the part of a matrix that a figure shows.
type weightMap struct {
	hnfa.Weights
	sources []source
	targets []int
	// scale turns the weights into a target into what is drawn.
	scale func(target int) float64
}

// wholeMap has every target of a matrix, and no sources yet.
func wholeMap(w hnfa.Weights) weightMap {
	targets, _ := w.Mean.Dims()
	m := weightMap{Weights: w, targets: upTo(targets), scale: func(int) float64 { return 1 }}
	if w.Matrix == hnfa.B {
		m.scale = func(int) float64 { return -0.5 }
	}
	return m
}

func (m weightMap) at(target int, s source) float64 {
	return m.Mean.At(target, s.unit) * m.scale(target)
}

// limit is the end of the colour scale. It covers the uncertainty too, so that
// a matrix of mere noise comes out pale.
func (m weightMap) limit() float64 {
	limit := 0.0
	for _, target := range m.targets {
		for _, s := range m.sources {
			limit = max(limit, math.Abs(m.at(target, s)), 2*bandWidth*math.Abs(m.SD.At(target, s.unit)*m.scale(target)))
		}
	}
	if limit == 0 {
		return 1
	}
	return limit
}

func (m weightMap) title() string {
	to := "means"
	if m.Matrix == hnfa.B {
		to = "variances"
	}
	if m.To > 1 {
		to = fmt.Sprintf("layer %d's %s", m.To, to)
	}
	return fmt.Sprintf("%s: layer %d to %s", m.Matrix, m.From, to)
}

// colorBar returns the scale of a map, as a panel.
func (m weightMap) colorBar(label string) *plot.Plot {
	if m.Matrix == hnfa.B {
		label = "change in ln sd (−B/2)"
	}
	return colorBar(diverging, -m.limit(), m.limit(), label)
}

// Weights draws the posterior means of A and B as maps, or with Shape as an image
// for each source, and for a higher source those of the features that it drives. B is shown as its effect on the logarithm of a standard
// deviation, so that red is always more. It takes Columns, Layer, Units and Shape.
func Weights(fit *hnfa.Fit, o Options) (*Figure, error) {
	f := &Figure{Title: "Weights out of each source"}
	if o.Shape != (Shape{}) {
		if err := checkShape(len(fit.DataUnits()), o); err != nil {
			return nil, err
		}
	}
	most := maxPanels
	if o.Shape != (Shape{}) {
		most = mostImages
	}
	if o.Height != 0 && o.Shape != (Shape{}) {
		most = min(o.across(45, most)*o.down(130, 55, most), most)
	}
	sources, err := f.chooseSources(fit, o, most)
	if err != nil {
		return nil, err
	}
	var maps []weightMap
	for _, w := range fit.Weights() {
		m := wholeMap(w)
		m.sources = slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return s.layer != w.From })
		if len(m.sources) > 0 {
			maps = append(maps, m)
		}
	}
	switch {
	case len(maps) == 0:
		return statement(f.Title, whyNone(o), o)
	case o.Shape != Shape{}:
		return f.weightImages(fit, sources, maps, o)
	}
	return f.weightMaps(fit, maps, o)
}

// weightMaps gives each target layer a row of maps, over a row of their scales.
func (f *Figure) weightMaps(fit *hnfa.Fit, maps []weightMap, o Options) (*Figure, error) {
	f.note("Red raises a mean or a standard deviation, and blue lowers it. A dot marks a weight within %d sd of zero.", bandWidth)
	columns, err := f.chooseColumns(fit.Columns(), o, bestExplained(fit, o.down(140, 12, mostMapRows)))
	if err != nil {
		return nil, err
	}
	if len(o.Columns) == 0 {
		slices.SortFunc(columns, func(a, b column) int { return a.index - b.index })
	}
	columns = withQuestions(fit, columns)
	if o.Height != 0 {
		maps = f.mapsThatFit(maps, o)
	}
	scales, height := fit.Scales(), 0
	for layer := 1; layer < len(fit.Structure().Layers); layer++ {
		var panels, colorBars []*plot.Plot
		targets, names := mapRows(fit.Structure().Layers[layer-1], columns)
		for _, m := range maps {
			if m.To != layer {
				continue
			}
			label := "change in mean"
			if m.targets = targets; layer == 1 && m.Matrix == hnfa.A {
				m.scale, label = func(target int) float64 { return 1 / scales[target] }, "change in mean (sds)"
			}
			p := m.heatMap(names)
			f.recordWeights(m, names)
			if len(panels) > 0 {
				hideTickLabels(&p.Y)
			}
			if len(panels) == len(f.columns) {
				f.columns = append(f.columns, track{})
			}
			f.columns[len(panels)].share = max(f.columns[len(panels)].share, float64(max(len(m.sources), 10)))
			panels, colorBars = append(panels, p), append(colorBars, m.colorBar(label))
		}
		if len(panels) > 0 {
			if units := fit.Structure().Layers[layer-1].Units; layer > 1 && len(names) < units {
				f.note("Of the %d targets in layer %d, the first %d are shown.", units, layer, len(names))
			}
			pixels := max(12*len(names), min(24*len(names), 300))
			f.Panels, f.rows = append(f.Panels, panels, colorBars), append(f.rows, track{share: float64(pixels)}, track{fixed: colorBarHeight})
			height += pixels + 118
		}
	}
	if o.Width == 0 { // cells much wider than they are high read as bars
		o.Width = 170
		for _, t := range f.columns {
			o.Width = min(o.Width+26*int(t.share), defaultWidth+100*max(len(f.columns)-3, 0))
		}
	}
	return f.finish(o, height, fmt.Sprintf("%s, with sources across and their targets down.", count(len(maps), "heat map")))
}

// mapsThatFit keeps the maps into the lowest layers, as many as a figure of a given size has room for.
func (f *Figure) mapsThatFit(maps []weightMap, o Options) []weightMap {
	var kept []weightMap
	layers := 0
	for layer := 1; layer <= hnfa.MaxLayers && layers < o.down(40, 220, hnfa.MaxLayers); layer++ {
		into := slices.DeleteFunc(slices.Clone(maps), func(m weightMap) bool { return m.To != layer })
		kept, layers = append(kept, into[:min(len(into), o.across(230, len(maps)))]...), layers+min(len(into), 1)
	}
	if len(kept) < len(maps) {
		f.omit(len(kept), len(maps), "matrices", "Of %d matrices, %s shown.", len(maps), isOrAre(len(kept)))
	}
	return kept
}

// recordWeights takes a name for each of the map's targets.
func (f *Figure) recordWeights(m weightMap, names []string) {
	for _, s := range m.sources {
		data := make([]datum, len(m.targets))
		for i, target := range m.targets {
			w, doubt := m.at(target, s), bandWidth*math.Abs(m.SD.At(target, s.unit)*m.scale(target))
			data[i] = named(names[i], w).within(w-doubt, w+doubt)
		}
		f.record(m.title(), "source "+s.String(), data...)
	}
}

// mapRows returns the units of a layer that its maps show, and their names.
func mapRows(l hnfa.LayerInfo, columns []column) (targets []int, names []string) {
	if l.Number == 1 {
		for _, c := range columns {
			targets, names = append(targets, c.index), append(names, c.label)
		}
		return targets, names
	}
	for unit := range min(l.Units, mostMapRows) {
		targets, names = append(targets, unit), append(names, "source "+source{l.Number, unit}.String())
	}
	return targets, names
}

func (m weightMap) heatMap(targets []string) *plot.Plot {
	p := NewPanel(m.title(), fmt.Sprintf("unit of layer %d", m.From), "")
	var units []string
	for _, s := range m.sources {
		units = append(units, fmt.Sprint(s.unit+1))
	}
	nameAxis(&p.X, units)
	nameRows(p, targets)
	limit := m.limit()
	p.Add(painter(func(c draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&c)
		for i, target := range m.targets {
			for j, s := range m.sources {
				cell := box(x(float64(j)+0.5), y(float64(i)+1.5), x(float64(j)+1.5), y(float64(i)+0.5))
				fillBox(c, diverging.at(0.5+m.at(target, s)/limit/2), cell)
				uncertain := math.Abs(m.Mean.At(target, s.unit)) < bandWidth*m.SD.At(target, s.unit)
				if r := min(cell.Size().X/12, cell.Size().Y/12, 1.5*px); uncertain && r > px/3 {
					middle := cell.Min.Add(cell.Max).Scale(0.5)
					fillBox(c, grey, box(middle.X-r, middle.Y-r, middle.X+r, middle.Y+r))
				}
			}
		}
	}))
	return p
}
