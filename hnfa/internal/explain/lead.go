package explain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
)

// lead gives the least lag at which one column explains a share of another that matters, beyond chance, or 0. Neither need
// remember its own past: an outflow can follow a rain that comes at random. Of a wide table it looks at some columns.
func lead(rows int, data []engine.Column, series [][]int) int {
	const mostColumns = 64
	picked, most := engine.Spaced(len(data), mostColumns), model.MostLags(len(data))
	var x []float64 // by column and tick, with 0 at gaps and between the series
	var courses []course
	var counts []float64
	for _, i := range picked {
		values, first := cells(rows, data[i]), len(x)
		standardise(values)
		courses = append(courses, along(values, series))
		for _, cells := range courses[len(courses)-1] {
			x = append(append(x, cells...), make([]float64, most)...)
		}
		for t, cell := range x[first:] {
			if math.IsNaN(cell) {
				x[first+t] = 0
			}
		}
		floats.Scale(1/max(floats.Norm(x[first:], 2), rounding), x[first:])
		counts = append(counts, float64(len(slices.DeleteFunc(values, math.IsNaN))))
	}
	size, ticks := len(picked), len(x)/len(picked)
	all, level := mat.NewDense(size, ticks, x), falseAlarms/float64(size*size)
	for lag := 1; lag <= most; lag++ {
		var correlations mat.Dense
		correlations.Mul(all.Slice(0, size, lag, ticks), all.Slice(0, size, 0, ticks-lag).T())
		for i := range size {
			for j, r := range correlations.RawRowView(i) {
				pairs, level := min(counts[i], counts[j]), level/float64(lag*lag)
				if r*r > matters && courses[i].significant(r, pairs, level) && courses[j].significant(r, pairs, level) {
					return lag
				}
			}
		}
	}
	return 0
}
