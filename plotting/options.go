package plotting

import (
	"fmt"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// maxPanels is the most units, columns or priors that one can ask a figure of
// small multiples to show.
const maxPanels = 64

// Options choose what a figure shows. The zero value suits every figure.
type Options struct {
	Rows    Span     // the rows to show
	Series  []string // of a table that was loaded by series, those to show
	Layer   int      // the layer to show; the data is layer 1
	Units   []int    // the units of that layer to show, in this order
	Columns []string // the columns to show, in this order
	Inputs  []string // the inputs to show, in this order
	Label   string   // the column that names the rows, or sorts them into classes
	Smooth  int      // add a curve smoothed over this many rows
	Scale   Scale    // on which to show a spread
	Shape   Shape    // draw weights or rows as images of this shape
	Seed    uint64   // for the figures that draw random numbers

	Portfolio *hnfa.Portfolio // the sum of columns to explain
	Table     *dataset.Table  // new rows, in place of the fit's own

	Width, Height int // in CSS pixels
}

// A Span chooses rows by number or by date.
type Span = dataset.Span

// A Scale is a way of showing a spread.
type Scale string

// The scales.
const (
	Data      Scale = "data"      // as a band around the data
	Sigma     Scale = "sigma"     // as a standard deviation
	Precision Scale = "precision" // as 1/sigma²
)

// among returns the scale if it is one that a figure has, and the first of those if it is not set.
func (s Scale) among(scales ...Scale) (Scale, error) {
	if s == "" {
		return scales[0], nil
	}
	if !slices.Contains(scales, s) {
		return "", fmt.Errorf("this figure has no scale %q: choose from %q", s, scales)
	}
	return s, nil
}

// A Shape is the size of an image whose pixels are a table's columns, row by row.
type Shape struct{ Height, Width int }

// The names by which a [Kind] lists the options that apply to it.
const (
	rowsOption      = "rows"
	seriesOption    = "series"
	scaleOption     = "scale"
	layerOption     = "layer"
	unitsOption     = "units"
	columnsOption   = "columns"
	inputsOption    = "inputs"
	labelOption     = "label"
	smoothOption    = "smooth"
	shapeOption     = "shape"
	seedOption      = "seed"
	portfolioOption = "portfolio"
	dataOption      = "data"
	sizeOption      = "size"
)

// given says of each option, by name, whether it is set.
func (o Options) given() map[string]bool {
	return map[string]bool{
		rowsOption:      o.Rows != Span{},
		seriesOption:    len(o.Series) > 0,
		scaleOption:     o.Scale != "",
		layerOption:     o.Layer != 0,
		unitsOption:     len(o.Units) > 0,
		columnsOption:   len(o.Columns) > 0,
		inputsOption:    len(o.Inputs) > 0,
		labelOption:     o.Label != "",
		smoothOption:    o.Smooth != 0,
		shapeOption:     o.Shape != Shape{},
		seedOption:      o.Seed != 0,
		portfolioOption: o.Portfolio != nil,
		dataOption:      o.Table != nil,
		sizeOption:      o.Width != 0 || o.Height != 0,
	}
}
