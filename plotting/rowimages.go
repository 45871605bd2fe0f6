package plotting

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// imagesAcross is how many images stand side by side, where they have an order.
func (o Options) imagesAcross() int { return o.across(45, 12) }

var greys = ramp{rgb(0x000000), rgb(0xffffff)}

// A sheet is some rows to draw as images.
type sheet struct {
	title  string
	rows   []int // their numbers, from 0
	values *mat.Dense
}

// firstRows gives the first of a table's rows that the options ask for.
func (f *Figure) firstRows(t *dataset.Table, title string, o Options) (sheet, error) {
	if err := checkShape(len(t.Columns), o); err != nil {
		return sheet{}, err
	}
	rows, err := t.Rows(o.Rows)
	if err != nil {
		return sheet{}, err
	}
	if most := o.imagesAcross() * o.down(170, 130, 3); len(rows) > most {
		f.omit(most, len(rows), "rows", "Of %s, the first %d are shown.", count(len(rows), "row"), most)
		rows = rows[:most]
	}
	s := sheet{title, rows, mat.NewDense(len(rows), len(t.Columns), nil)}
	for i, row := range rows {
		s.values.SetRow(i, t.Values.RawRowView(row))
	}
	return s, nil
}

// rowImages draws a mosaic for each sheet, in greys whose scale suits the first.
func (f *Figure) rowImages(t *dataset.Table, o Options, sheets ...sheet) (*Figure, error) {
	label := "value"
	if t.Options.Patches.Whitening != nil {
		label = "grey level, with the whitening undone"
	}
	for k := range sheets {
		sheets[k].values = t.Options.Patches.ToPixels(sheets[k].values)
	}
	seen := slices.DeleteFunc(slices.Clone(sheets[0].values.RawMatrix().Data), math.IsNaN)
	if len(seen) < len(sheets[0].values.RawMatrix().Data) {
		f.note("Gaps are orange.")
	}
	low, high := 0.0, 1.0
	if slices.Sort(seen); len(seen) > 0 {
		spare := len(seen) / 200 // the wildest pixels would leave all the others grey
		low, high = seen[spare], seen[len(seen)-1-spare]
	}
	if high == low {
		high = low + max(1, math.Abs(low))
	}
	height, images := 0, 0
	for _, s := range sheets {
		m := mosaic{title: s.title, across: min(len(s.rows), o.imagesAcross())}
		for i, row := range s.rows {
			image, data := tile{caption: fmt.Sprint(row + 1)}, []datum(nil)
			for j, v := range s.values.RawRowView(i) {
				fill := orange
				if !math.IsNaN(v) {
					fill, data = greys.at((v-low)/(high-low)), append(data, named(t.Columns[j], v))
				}
				image.pixels = append(image.pixels, fill)
			}
			f.record(s.title, "row "+image.caption, data...)
			m.tiles = append(m.tiles, image)
		}
		height, images = height+f.addMosaic(m, o), images+len(m.tiles)
	}
	return f.finish(o, height+f.addScale(colorBar(greys, low, high, label)), count(images, "small grey image")+".")
}

// reconstructionImages draws some rows, and below them what their sources make of them.
func (f *Figure) reconstructionImages(fit *hnfa.Fit, o Options) (*Figure, error) {
	data, err := f.firstRows(fit.Table(), "Data", o)
	if err != nil {
		return nil, err
	}
	fitted := sheet{"Reconstruction, without the noise", data.rows, mat.DenseCopyOf(data.values)}
	for j := range fit.Columns() {
		column, err := fit.Reconstruction(j)
		if err != nil {
			return nil, err
		}
		fitted.values.SetCol(j, pick(column.Mean, data.rows))
	}
	return f.rowImages(fit.Table(), o, data, fitted)
}

// checkImages draws some rows, and below them as many that are simulated.
func checkImages(fit *hnfa.Fit, o Options) (*Figure, error) {
	f := &Figure{Title: "Rows of the data, and rows simulated from the fit"}
	data, err := f.firstRows(fit.Table(), "Data", o)
	if err != nil {
		return nil, err
	}
	simulated, err := fit.Replicate(len(data.rows), o.Seed)
	if err != nil {
		return nil, err
	}
	drawn := sheet{"Simulated", upTo(len(data.rows)), mat.DenseCopyOf(data.values)}
	drawn.values.Apply(func(i, j int, _ float64) float64 {
		return fit.Loading().Scale(simulated.Columns[j]).FromFile(simulated.At(i, j))
	}, drawn.values)
	return f.rowImages(fit.Table(), o, data, drawn)
}
