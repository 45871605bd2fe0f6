package coding

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// A Decoder takes the engine's answers about one column back to the file's units.
type Decoder struct {
	column Column
	scale  dataset.Scale
	// Units are the engine's for the column: none if it does not vary.
	Units []int
}

// Decoders returns one for each column.
func (s Schema) Decoders() []Decoder {
	decoders := make([]Decoder, len(s.Names))
	for j, units := range s.Units() {
		decoders[j] = Decoder{s.Coding[j], s.Loading.Scale(s.Names[j]), units}
	}
	return decoders
}

// ToFile gives the file's value for a table's. Since exp(ln x) is not always x, for a level or a
// constant it is the shortest number that has this logarithm.
func (d Decoder) ToFile(v float64) float64 {
	x := d.scale.ToFile(v)
	exact := d.scale != dataset.Linear && (!d.column.Varies || slices.Contains(d.column.Ladder.piles(), v))
	for digits := 1; digits < 17 && exact; digits++ {
		if short, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64); err == nil && d.scale.FromFile(short) == v {
			return short
		}
	}
	return x
}

// Value gives the file's value in a row whose latent values are known, by the engine's unit.
// That of an empty column is NaN, and that of a category the index of its level.
func (d Decoder) Value(latent func(unit int) float64) float64 {
	switch c := d.column; {
	case !c.Varies:
		return d.ToFile(c.Centre)
	case c.Kind == Category:
		return c.level(func(question int) float64 { return latent(d.Units[question]) })
	default:
		return d.ToFile(c.Decode(latent(d.Units[0])))
	}
}

// Draw is Value for latent values that were drawn, which gives a whole number if the column had no others.
func (d Decoder) Draw(latent func(unit int) float64) float64 { return d.possible(d.Value(latent)) }

// AddDraws adds to each of some sums a Draw, from latent values by unit and draw.
func (d Decoder) AddDraws(sums []float64, latent [][]float64) {
	if c := d.column; c.Varies && c.Kind == Real && !c.laddered() && !c.Whole && d.scale == dataset.Linear {
		floats.AddScaled(sums, c.Scale, latent[d.Units[0]])
		floats.AddConst(c.Centre, sums)
		return
	}
	for k := range sums {
		sums[k] += d.Draw(func(unit int) float64 { return latent[unit][k] })
	}
}

func (d Decoder) possible(x float64) float64 {
	if l := d.column.Ladder; d.column.Whole && d.scale == dataset.Linear {
		if whole := math.Round(x) + 0; !d.column.laddered() || whole >= l.Floor && whole <= l.Ceiling {
			return whole
		}
	}
	return x
}

// Grains gives for each unit a variance that is added to a sampled noise before it is applied to rows.
//
// Where some columns determine another, the sampler takes its noise far below its bins or windows, and puts each cell exactly in its place within
// those. Fresh rows cannot find those places, and their sources would go wild in the attempt. So a bin adds its rounding, which
// a variational fit's noise has already. A window, which rounds by itself, adds a twentieth of its width to the sd.
func (s Schema) Grains() (variances []float64) {
	const part = 20
	for _, j := range s.Varying() {
		c := s.Coding[j]
		sd := c.Step / c.Scale / math.Sqrt(12)
		switch c.Kind {
		case Binary, Category:
			sd = 1.0 / part
		case Ordinal, Count:
			sd = min(c.Step/c.Scale, 1) / part
		}
		variances = append(variances, sd*sd)
	}
	return variances
}

// InFileUnits returns a copy of the view's table to write answers into. Its cells are exactly as they came.
func (v View) InFileUnits() *dataset.Table {
	if t := v.Unlogged(); t != v.Table {
		return t
	}
	return v.WithValues(mat.DenseCopyOf(v.Values))
}

// Table puts answers under the schema's header.
func (s Schema) Table(answers *mat.Dense) (*dataset.Table, error) {
	t, err := dataset.New(s.Header(), answers)
	if err != nil {
		return nil, err
	}
	t.Options = s.Loading.Unlogged()
	s.inputLevels(t)
	for j, c := range s.Coding {
		if c.Levels != nil {
			if t.Levels == nil {
				t.Levels = map[string][]string{}
			}
			t.Levels[s.Names[j]] = slices.Clone(c.Levels)
		}
	}
	return t, nil
}
