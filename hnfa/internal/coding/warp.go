package coding

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A skewed column may be a mixture of signals, which is linear only on its own scale, or it may become linear once
// it is warped. The marginal cannot tell. So each is regressed on the columns most like it, once with no
// column warped and once with all, and is warped if that makes its values more probable by more than the knots cost.
// But it is not if a regression on many columns is as much against it, as where it is a total or one of its parts.
// Then each reconsiders, given what the others chose, so that columns that are tied together end on the same scale.
// Inputs join those regressions in several shapes, since a fit can bend them as it needs.

// A sighting is some rows of a column on the latent scale, with NaN at gaps.
type sighting struct {
	z        []float64
	logSlope []float64 // ln dx/dz; NaN where the cell has no density
}

func sight(c Column, rows []int, at func(row int) float64) sighting {
	s := sighting{make([]float64, len(rows)), make([]float64, len(rows))}
	for k, t := range rows {
		cell, _ := c.cell(at(t), 0)
		switch s.z[k], s.logSlope[k] = cell.Value, math.NaN(); {
		case !cell.Seen():
			s.z[k] = math.NaN()
		case !cell.Windowed():
			s.logSlope[k] = math.Log(c.slope(cell.Value))
		case c.Kind == Count && finite(cell.Upper-cell.Lower):
			s.logSlope[k] = -math.Log(cell.Upper - cell.Lower)
		}
	}
	return s
}

// settle picks one coding from each choice. Columns are compared within runs of neighbours, so that a wide table costs no more for each.
func settle(choices []choice, values *mat.Dense, inputs []engine.Column) []Column {
	const run, mostRows = 64, 2000
	count, _ := values.Dims()
	rows, columns := engine.Spaced(count, mostRows), make([]Column, len(choices))
	for j, ch := range choices {
		columns[j] = ch.plain
	}
	runs := (len(choices) + run - 1) / run
	for r := range runs {
		from, to := r*len(choices)/runs, (r+1)*len(choices)/runs
		if !slices.ContainsFunc(choices[from:to], func(ch choice) bool { return ch.warped != nil }) {
			continue
		}
		var plain, warped []sighting
		var places []int
		var prices []float64
		for j := from; j < to; j++ {
			if ch := choices[j]; ch.plain.Varies && ch.plain.Kind != Category {
				at, price := func(t int) float64 { return values.At(t, j) }, math.Inf(1)
				if ch.warped != nil {
					price = float64(len(ch.warped.Ladder.Knots)) * math.Log(float64(count)) / 2 * float64(len(rows)) / float64(count)
				}
				plain, warped = append(plain, sight(ch.plain, rows, at)), append(warped, sight(*cmp.Or(ch.warped, &ch.plain), rows, at))
				places, prices = append(places, j), append(prices, price)
			}
		}
		given := guises(inputs, rows)
		for _, k := range worthWarping(append(plain, given...), append(warped, given...), prices, len(inputs)) {
			columns[places[k]] = *choices[places[k]].warped
		}
	}
	return columns
}

// worthWarping lists the columns that gain more than their prices. The guises of so many inputs follow their sightings.
func worthWarping(plain, warped []sighting, prices []float64, inputs int) []int {
	const passes, mostShapes, fewColumns, manyColumns = 4, 6, 3, 24
	var open []int
	likes, now, warps := make([][]int, len(prices)), slices.Clone(plain), make([]bool, len(prices))
	for k, price := range prices {
		if !finite(price) {
			continue
		}
		shapes, ranked := alike(warped, k, len(prices), len(warped), mostShapes), alike(warped, k, 0, len(prices)+inputs, len(warped))
		terms := ranked[:min(len(ranked), manyColumns)]
		bent := slices.DeleteFunc(slices.Clone(shapes), func(j int) bool { return slices.Contains(terms, j) })
		if len(terms) > fewColumns && gain(warped[k], plain[k], warped, plain, slices.Concat(terms, bent)) < -price {
			continue
		}
		columns := slices.DeleteFunc(ranked, func(j int) bool { return j >= len(prices) })
		open, likes[k], now[k] = append(open, k), slices.Concat(shapes, columns[:min(len(columns), fewColumns)]), warped[k]
	}
	for pass := range passes {
		for _, k := range open {
			with, without := now, now
			if pass == 0 {
				with, without = warped, plain
			}
			if warps[k], now[k] = gain(warped[k], plain[k], with, without, likes[k]) > prices[k], plain[k]; warps[k] {
				now[k] = warped[k]
			}
		}
	}
	return slices.DeleteFunc(open, func(k int) bool { return !warps[k] })
}

// guises gives some rows of each unit of the inputs as they are, and then of each but the indicators as normal scores and as the squares of those.
func guises(inputs []engine.Column, rows []int) []sighting {
	all := make([]sighting, len(inputs))
	for i, input := range inputs {
		values := make([]float64, len(rows))
		for k, t := range rows {
			values[k] = input.Cell(t).Value
		}
		m := newMarginal(slices.Clone(values), nil)
		if all[i].z = values; len(m.values) <= 2 {
			continue
		}
		scores, squares := make([]float64, len(rows)), make([]float64, len(rows))
		for k, x := range values {
			place, _ := slices.BinarySearch(m.values, x)
			scores[k] = m.score(place)
			squares[k] = scores[k] * scores[k]
		}
		all = append(all, sighting{z: scores}, sighting{z: squares})
	}
	return all
}

// gain is by how much warping raises the log density of a column given its likes, which are among with or without. The errors
// are taken to be Laplace, so that a warp gets little credit for taming tails that variance neurons would explain.
func gain(warped, plain sighting, with, without []sighting, likes []int) float64 {
	const rowsEach = 10
	var rows []int
	for ; ; likes = likes[:len(likes)-1] {
		rows = rows[:0]
		for t := range plain.z {
			if finite(plain.logSlope[t]+warped.logSlope[t]) && !slices.ContainsFunc(likes, func(j int) bool { return math.IsNaN(with[j].z[t]) }) {
				rows = append(rows, t)
			}
		}
		if len(rows) > rowsEach*(len(likes)+1) {
			break
		}
		if len(likes) == 0 {
			return 0
		}
	}
	logDensity := func(own sighting, all []sighting) (sum float64) {
		x, y := mat.NewDense(len(rows), len(likes)+1, nil), mat.NewVecDense(len(rows), nil)
		for r, t := range rows {
			for c, j := range likes {
				x.Set(r, c, all[j].z[t])
			}
			x.Set(r, len(likes), 1)
			y.SetVec(r, own.z[t])
			sum -= own.logSlope[t]
		}
		var svd mat.SVD
		var weights, errors mat.VecDense
		if !svd.Factorize(x, mat.SVDThin) {
			return math.NaN()
		}
		svd.SolveVecTo(&weights, y, svd.Rank(1e-10))
		errors.MulVec(x, &weights)
		errors.SubVec(y, &errors)
		return sum - float64(len(rows))*math.Log(errors.Norm(1))
	}
	return logDensity(warped, with) - logDensity(plain, without)
}

// alike lists the few sightings in a range that correlate most with the kth, the most first.
func alike(all []sighting, k, from, to, most int) []int {
	var others []int
	strength := make([]float64, len(all))
	for j := from; j < to; j++ {
		other := all[j]
		var x, y []float64
		for t, z := range all[k].z {
			if finite(z + other.z[t]) {
				x, y = append(x, z), append(y, other.z[t])
			}
		}
		if j != k && len(x) > len(other.z)/20+2 {
			others, strength[j] = append(others, j), math.Abs(stat.Correlation(x, y, nil))
		}
	}
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(strength[b], strength[a]) })
	return others[:min(len(others), most)]
}
