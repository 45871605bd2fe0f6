package recovery

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Patterns plants a problem that has nothing of images about it. Each pattern of means has weights of
// either sign on a random third of the columns; each pattern of variances adds noise to a random quarter.
// A pattern is on in one row in five, at an intensity of 0.3 plus Exp(1). Noise of 0.1 comes on top.
func Patterns(rows, columns, inMeans, inVariances int, seed uint64) (table, means, variances *mat.Dense) {
	rng := rand.New(rand.NewPCG(seed, 0x9a77))
	table, means, variances = mat.NewDense(rows, columns, nil), mat.NewDense(inMeans, columns, nil), mat.NewDense(inVariances, columns, nil)
	for p := range inMeans {
		for _, j := range rng.Perm(columns)[:columns/3] {
			means.Set(p, j, (0.5+rng.Float64())*float64(2*rng.IntN(2)-1))
		}
	}
	for p := range inVariances {
		for _, j := range rng.Perm(columns)[:columns/4] {
			variances.Set(p, j, 1)
		}
	}
	intensity := func() float64 {
		if rng.IntN(5) > 0 {
			return 0
		}
		return 0.3 + rng.ExpFloat64()
	}
	for t := range rows {
		row := table.RawRowView(t)
		for p := range inMeans {
			floats.AddScaled(row, intensity(), means.RawRowView(p))
		}
		for p := range inVariances {
			sd := intensity()
			for j, on := range variances.RawRowView(p) {
				row[j] += on * sd * rng.NormFloat64()
			}
		}
		for j := range row {
			row[j] += 0.1 * rng.NormFloat64()
		}
	}
	return table, means, variances
}
