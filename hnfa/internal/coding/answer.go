package coding

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// A Decoder takes the engine's answers about one column back to the file's units.
type Decoder struct {
	column Column
	scale  dataset.Scale
}

// Decoders returns one for each column.
func (s Schema) Decoders() []Decoder {
	decoders := make([]Decoder, len(s.Names))
	for j, name := range s.Names {
		decoders[j] = Decoder{s.Coding[j], s.Loading.Scale(name)}
	}
	return decoders
}

// Value gives the file's value for the engine's z.
func (d Decoder) Value(z float64) float64 { return d.scale.ToFile(d.column.Decode(z)) }

// Fixed gives the file's value of a column that does not vary, or NaN if it is empty. Since exp(ln x)
// is not always x, it is the shortest number that has the column's logarithm.
func (d Decoder) Fixed() float64 {
	x := d.scale.ToFile(d.column.Centre)
	for digits := 1; digits < 17 && d.scale != dataset.Linear; digits++ {
		if short, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64); err == nil && d.scale.FromFile(short) == d.column.Centre {
			return short
		}
	}
	return x
}

// A Prediction describes the distribution of one cell.
type Prediction struct {
	Mean, SD, Q05, Q95 float64
	LogDensity         float64 // at the true value, or NaN
}

// Prediction converts the engine's prediction of a cell whose true value, as a table holds it, is truth.
// For x = g(v), quantiles map across and p(x) = p(v)/g′(v). The mean is g(E v), which for a logarithm
// is the geometric mean, and the spread is that of v times g′ there.
func (d Decoder) Prediction(z Prediction, truth float64) Prediction {
	mean := d.column.Decode(z.Mean)
	return Prediction{
		Mean: d.scale.ToFile(mean), SD: d.column.Scale * z.SD * math.Exp(d.scale.LogSlope(mean)),
		Q05: d.Value(z.Q05), Q95: d.Value(z.Q95),
		LogDensity: z.LogDensity - math.Log(d.column.Scale) - d.scale.LogSlope(truth),
	}
}

// FixedPrediction is that of a column that does not vary: all its mass is at one point.
func (d Decoder) FixedPrediction(truth float64) Prediction {
	x := d.Fixed()
	p := Prediction{Mean: x, SD: d.column.FixedSigma(), Q05: x, Q95: x, LogDensity: math.Inf(-1)}
	switch miss := truth - d.column.Centre; {
	case math.IsNaN(miss):
		p.LogDensity = math.NaN()
	case miss == 0:
		p.LogDensity = math.Inf(1)
	}
	return p
}

// InFileUnits returns a copy of the view's table to write answers into. Its cells are exactly as they came.
func (v View) InFileUnits() *dataset.Table {
	if t := v.Unlogged(); t != v.Table {
		return t
	}
	return v.WithValues(mat.DenseCopyOf(v.Values))
}

// Table puts answers under the schema's names.
func (s Schema) Table(answers *mat.Dense) (*dataset.Table, error) {
	t, err := dataset.New(slices.Clone(s.Names), answers)
	if err == nil {
		t.Options = s.Loading.Unlogged()
	}
	return t, err
}
