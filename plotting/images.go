package plotting

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
)

// mostImages is the most sources whose weights one figure draws as images.
const mostImages = 256

// weightImages draws the weights into the data as images, in the data's own units: a mosaic for
// each matrix, over its scale. A unit that feeds those sources is drawn through them.
func (f *Figure) weightImages(fit *hnfa.Fit, sources []source, maps []weightMap, o Options) (*Figure, error) {
	all := len(maps)
	maps = slices.DeleteFunc(maps, func(m weightMap) bool { return m.To != 1 })
	higher := f.drivenFeatures(fit, sources, o)
	if len(maps)+len(higher) == 0 {
		return nil, fmt.Errorf("those sources feed neither the data nor their features, so they make no image of %d by %d", o.Shape.Height, o.Shape.Width)
	}
	f.note("Each image has %d by %d of the table's columns, row by row. Red raises a mean or a standard deviation, and blue lowers it.",
		o.Shape.Height, o.Shape.Width)
	if fit.Loading().Patches.Whitening != nil {
		f.note("Means are in pixels, with the whitening undone.")
	}
	var panels []func() int
	images := 0
	for _, m := range maps {
		m = inPixels(fit, m)
		wide := len(m.sources) > maxPanels
		if wide && m.Matrix == hnfa.B {
			m.sources = f.tellingSources(m)
		}
		if images += len(m.sources); len(m.sources) > 0 {
			panels = append(panels, func() int { return f.addWeights(m, wide && m.Matrix == hnfa.A, fit.Columns(), o) })
		}
	}
	for _, h := range higher {
		images, panels = images+len(h.tiles), append(panels, func() int { return f.addMosaic(h, o) })
	}
	if len(higher) > 0 {
		f.note("A higher unit has a row of the features that it rouses most, each on its own scale.")
	} else if len(maps) < all {
		f.note("Weights between hidden layers make no images, and are left out.")
	}
	height := 0
	for _, add := range firstPanels(f, panels, o.down(40, 200, len(panels))) {
		height += add()
	}
	return f.finish(o, height, count(images, "image")+" of weights.")
}

// inPixels undoes the whitening of patches in the weights to their means.
func inPixels(fit *hnfa.Fit, m weightMap) weightMap {
	patches := fit.Loading().Patches
	if m.Matrix != hnfa.A || patches.Whitening == nil {
		return m
	}
	pixels := len(m.targets)
	var squares, variances mat.Dense
	identity := mat.NewDiagDense(pixels, slices.Repeat([]float64{1}, pixels))
	undo := patches.ToPixels(mat.DenseCopyOf(identity))
	squares.MulElem(undo, undo)
	variances.MulElem(m.SD, m.SD)
	mean := m.Mean
	m.Mean, m.SD = new(mat.Dense), new(mat.Dense)
	m.Mean.Mul(undo, mean)
	m.SD.Mul(&squares, &variances)
	m.SD.Apply(func(_, _ int, variance float64) float64 { return math.Sqrt(variance) }, m.SD)
	return m
}

// tellingSources keeps the sources that have a weight well clear of zero, and says so.
func (f *Figure) tellingSources(m weightMap) []source {
	kept := slices.DeleteFunc(slices.Clone(m.sources), func(s source) bool { return m.clarity(s) <= 2*bandWidth })
	if len(kept) < len(m.sources) {
		f.note("B leaves out %s whose weights are all near zero.", count(len(m.sources)-len(kept), "source"))
	}
	return kept
}

// addWeights adds the images of a matrix and their scale, which may be each image's own, and returns their height.
func (f *Figure) addWeights(m weightMap, ownScales bool, columns []string, o Options) int {
	f.recordWeights(m, columns)
	images, limit := mosaic{title: m.title()}, m.limit()
	bar := m.colorBar("change in mean, in the table's units")
	if ownScales {
		bar = colorBar(diverging, -1, 1, "change in mean, as a fraction of the image's largest")
	}
	for _, s := range m.sources {
		if ownScales {
			limit = m.of(s).limit()
		}
		images.tiles = append(images.tiles, m.tile(s, limit))
	}
	return f.addMosaic(images, o) + f.addScale(bar)
}

// of is the map of one source.
func (m weightMap) of(s source) weightMap {
	m.sources = []source{s}
	return m
}

func (m weightMap) tile(s source, limit float64) tile {
	t := tile{caption: s.String()}
	for _, target := range m.targets {
		t.pixels = append(t.pixels, diverging.at(0.5+m.at(target, s)/limit/2))
	}
	return t
}

// clarity is the most standard deviations by which one of a source's weights is clear of zero.
func (m weightMap) clarity(s source) (most float64) {
	for _, i := range m.targets {
		if sd := m.SD.At(i, s.unit); sd > 0 {
			most = max(most, math.Abs(m.Mean.At(i, s.unit))/sd)
		}
	}
	return most
}

// drivenFeatures gives a mosaic for each layer of the sources that feeds a layer of features, with a row for each source.
func (f *Figure) drivenFeatures(fit *hnfa.Fit, sources []source, o Options) (mosaics []mosaic) {
	layers := len(fit.Structure().Layers)
	for lower := 2; lower < layers; lower++ {
		var features []weightMap
		for _, w := range fit.Weights() {
			if w.From == lower && w.To == 1 {
				features = append(features, inPixels(fit, wholeMap(w)))
			}
		}
		for layer := lower + 1; layer <= layers && features != nil; layer++ {
			drive, drivers := fit.Drive(layer, lower), slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return s.layer != layer })
			if drive == nil || len(drivers) == 0 {
				continue
			}
			if most := o.down(130, 55, usualPanels); len(drivers) > most {
				f.omit(most, len(drivers), "higher units", "Of %s in layer %d, the first %d are shown.", count(len(drivers), "source"), layer, most)
				drivers = drivers[:most]
			}
			units, _ := drive.Dims()
			m := mosaic{title: fmt.Sprintf("Layer %d, through the features of layer %d", layer, lower), across: 1 + min(units, o.imagesAcross())}
			for _, s := range drivers {
				f.addDriven(&m, s, mat.Col(nil, s.unit, drive), features)
			}
			mosaics = append(mosaics, m)
		}
	}
	return mosaics
}

// addDriven adds a row for a source. Each feature in it is drawn by the clearer of its matrices.
func (f *Figure) addDriven(m *mosaic, s source, drive []float64, features []weightMap) {
	const faint = 0.2 // of the strongest drive
	m.tiles = append(m.tiles, tile{caption: s.String() + ":"})
	for _, unit := range ranked(len(drive), func(j int) float64 { return drive[j] })[:m.across-1] {
		feature, t := source{features[0].From, unit}, tile{}
		if drive[unit] > max(faint*slices.Max(drive), 0) {
			w := slices.MaxFunc(features, func(a, b weightMap) int { return cmp.Compare(a.clarity(feature), b.clarity(feature)) })
			if t = w.tile(feature, w.of(feature).limit()); w.Matrix == hnfa.B {
				t.caption += " B"
			}
			f.record(m.title, "source "+s.String(), named("source "+feature.String(), drive[unit]))
		}
		m.tiles = append(m.tiles, t)
	}
}
