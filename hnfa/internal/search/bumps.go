package search

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A ridge is the function weights·x + offset of a row's coordinates x.
type ridge struct {
	weights []float64
	offset  float64
}

// values gives the ridge in each row.
func (r ridge) values(coordinates [][]float64) []float64 {
	values := make([]float64, len(coordinates[0]))
	for j, w := range r.weights {
		floats.AddScaled(values, w, coordinates[j])
	}
	floats.AddConst(r.offset, values)
	return values
}

// A bumpSet holds exp(−r²) for many ridges r, block by block of rows, so that their products with other series are matrix products.
type bumpSet struct {
	count, rows int
	outputs     []vec.Lanes // by block and ridge; 0 beyond the last row
}

// set reuses the memory that the bumps have.
func (b *bumpSet) set(ridges []ridge, coordinates [][]float64) {
	b.count, b.rows = len(ridges), len(coordinates[0])
	if size := b.count * ((b.rows + vec.Width - 1) / vec.Width); len(b.outputs) != size {
		b.outputs = make([]vec.Lanes, size)
	}
	var weights []float64
	for _, r := range ridges {
		weights = append(weights, r.weights...)
	}
	b.eachBlock(coordinates, func(outputs, x []vec.Lanes, rows int) {
		for c, r := range ridges {
			vec.Fill(outputs[c:c+1], r.offset)
		}
		vec.Apply(outputs, vec.Matrix{Data: weights, RowStride: len(x), ColStride: 1}, x)
		vec.Square(outputs, outputs)
		vec.Neg(outputs, outputs)
		vec.Exp(outputs, outputs)
		for c := range outputs {
			clear(outputs[c][rows:])
		}
	})
}

// eachBlock visits the outputs in each block of rows, beside those rows of some series.
func (b *bumpSet) eachBlock(series [][]float64, visit func(outputs, x []vec.Lanes, rows int)) {
	x := make([]vec.Lanes, len(series))
	for block, first := 0, 0; first < b.rows; block, first = block+1, first+vec.Width {
		for j := range x {
			clear(x[j][copy(x[j][:], series[j][first:]):])
		}
		visit(b.outputs[block*b.count:][:b.count], x, min(b.rows-first, vec.Width))
	}
}

// dots gives, for each of some series, its product with each bump.
func (b *bumpSet) dots(series ...[]float64) [][]float64 {
	all, dots := make([]float64, len(series)*b.count), make([][]float64, len(series))
	b.eachBlock(series, func(outputs, x []vec.Lanes, _ int) { vec.Dots(all, b.count, x, outputs) })
	for j := range dots {
		dots[j] = all[j*b.count:][:b.count]
	}
	return dots
}

// squares gives each bump's product with itself.
func (b *bumpSet) squares() []float64 {
	sums, squares := make([]vec.Lanes, b.count), make([]float64, b.count)
	b.eachBlock(nil, func(outputs, _ []vec.Lanes, _ int) { vec.AddMul(sums, outputs, outputs) })
	for c := range sums {
		squares[c] = vec.Sum(&sums[c])
	}
	return squares
}

// series gives one bump in each row.
func (b *bumpSet) series(c int) (x []float64) {
	b.eachBlock(nil, func(outputs, _ []vec.Lanes, rows int) { x = append(x, outputs[c][:rows]...) })
	return x
}

// randomRidge is a random mixture of the last coordinate and some others, that crosses zero at a random row.
// The coordinates must be uncorrelated, and of unit variance.
func (s *Search) randomRidge(coordinates [][]float64) ridge {
	r, density := ridge{weights: make([]float64, len(coordinates))}, s.rng.Float64()
	for j := range coordinates {
		if j == len(coordinates)-1 || s.rng.Float64() < density {
			r.weights[j] = s.rng.NormFloat64()
		}
	}
	floats.Scale(0.25*math.Pow(6, s.rng.Float64())/floats.Norm(r.weights, 2), r.weights)
	row := s.rng.IntN(len(coordinates[0]))
	for j, x := range coordinates {
		r.offset -= r.weights[j] * x[row]
	}
	return r
}
