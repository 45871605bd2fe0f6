package dataset

import (
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	barsSide  = 6   // pixels along an edge of an image
	barsNoise = 0.1 // standard deviation of every pixel's own noise
)

// BarsTruth is what was planted in a table made by [Bars]. A pattern is a row
// of 36 pixels, 1 on the bar and 0 off it; the horizontal patterns come first.
type BarsTruth struct {
	Bars         *mat.Dense // 12 × 36: one pixel wide, adding to the mean
	VarianceBars *mat.Dense // 6 × 36: two pixels wide, adding noise
	Horizontal   []bool     // for each image, whether that orientation was on
	Vertical     []bool
}

// Bars draws Raiko's bars problem: rows images of 6 × 6 pixels, rows ≥ 1.
//
// Each orientation is on with probability ½. One that is on switches on each of
// its 6 bars and 3 variance bars with probability ⅓, at an Exp(1) intensity.
// A bar adds its intensity to its pixels; a variance bar adds noise with that
// standard deviation. The orientations are also the table's labels.
func Bars(rows int, seed uint64) (*Table, BarsTruth) {
	const pixels = barsSide * barsSide
	truth := BarsTruth{
		Bars: barPatterns(1), VarianceBars: barPatterns(2),
		Horizontal: make([]bool, rows), Vertical: make([]bool, rows),
	}
	t := &Table{Values: mat.NewDense(rows, pixels, nil), Labels: []Label{
		{Name: "horizontal", Position: pixels}, {Name: "vertical", Position: pixels + 1},
	}}
	for p := range pixels {
		t.Columns = append(t.Columns, fmt.Sprintf("r%dc%d", p/barsSide+1, p%barsSide+1))
	}
	rng := rand.New(rand.NewPCG(seed, pixels))
	for i := range rows {
		image := t.Values.RawRowView(i)
		for p := range image {
			image[p] = barsNoise * rng.NormFloat64()
		}
		for orientation, on := range [][]bool{truth.Horizontal, truth.Vertical} {
			label := "0"
			if on[i] = rng.IntN(2) == 0; on[i] {
				label = "1"
				truth.paint(image, orientation, rng)
			}
			t.Labels[orientation].Values = append(t.Labels[orientation].Values, label)
		}
	}
	return t, truth
}

// paint adds a random choice of one orientation's bars and variance bars to an image.
func (truth BarsTruth) paint(image []float64, orientation int, rng *rand.Rand) {
	for k := range barsSide {
		if rng.IntN(3) == 0 {
			floats.AddScaled(image, rng.ExpFloat64(), truth.Bars.RawRowView(orientation*barsSide+k))
		}
	}
	for k := range barsSide / 2 {
		if rng.IntN(3) == 0 {
			sigma := rng.ExpFloat64()
			for p, on := range truth.VarianceBars.RawRowView(orientation*barsSide/2 + k) {
				image[p] += on * sigma * rng.NormFloat64()
			}
		}
	}
}

func barPatterns(width int) *mat.Dense {
	n := barsSide / width
	patterns := mat.NewDense(2*n, barsSide*barsSide, nil)
	for p := range barsSide * barsSide {
		patterns.Set(p/barsSide/width, p, 1)
		patterns.Set(n+p%barsSide/width, p, 1)
	}
	return patterns
}
