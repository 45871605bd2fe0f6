package coding

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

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

// shared gives the rows that are usable and in which the likes are seen, after leaving out the last of those until there are enough. It may find none.
func shared(all []sighting, likes []int, usable func(row int) bool) (rows, kept []int) {
	const rowsEach = 10
	for count := len(likes); count >= 0; count-- {
		rows, kept = rows[:0], likes[:count]
		for t := range all[0].z {
			if usable(t) && !slices.ContainsFunc(kept, func(j int) bool { return math.IsNaN(all[j].z[t]) }) {
				rows = append(rows, t)
			}
		}
		if len(rows) > rowsEach*(count+1) {
			return rows, kept
		}
	}
	return nil, nil
}

// A regression is that of a sighting on its likes.
type regression struct {
	basis  mat.Matrix // orthonormal
	errors *mat.VecDense
}

// regress fits one in some rows by least squares, and reports whether it could.
func regress(own sighting, all []sighting, rows, likes []int) (regression, bool) {
	if rows == nil {
		return regression{}, false
	}
	x, y := mat.NewDense(len(rows), len(likes)+1, nil), mat.NewVecDense(len(rows), nil)
	for r, t := range rows {
		for c, j := range likes {
			x.Set(r, c, all[j].z[t])
		}
		x.Set(r, len(likes), 1)
		y.SetVec(r, own.z[t])
	}
	var svd mat.SVD
	if !svd.Factorize(x, mat.SVDThinU) {
		return regression{}, false
	}
	var u mat.Dense
	svd.UTo(&u)
	r := regression{u.Slice(0, len(rows), 0, svd.Rank(1e-10)), y}
	r.yield(y)
	return r, true
}

// yield takes from the errors the part of some pulls that the likes span.
func (r regression) yield(pulls *mat.VecDense) {
	var weights, spanned mat.VecDense
	weights.MulVec(r.basis.T(), pulls)
	spanned.MulVec(r.basis, &weights)
	r.errors.SubVec(r.errors, &spanned)
}

// laplace is the entropy of the errors, up to a constant, if they are Laplace. A warp then gets little credit for taming tails that variance neurons would explain.
func (r regression) laplace() float64 { return math.Log(r.errors.Norm(1)) }

// anyShape is that of the hardened errors, whatever their distribution, from their spacings (Vasicek, 1976).
func (r regression) anyShape() (entropy float64) {
	errors := slices.Sorted(slices.Values(r.hardened()))
	reach := int(math.Cbrt(float64(len(errors))))
	for t := range errors {
		from, to := max(t-reach, 0), min(t+reach, len(errors)-1)
		entropy += math.Log((errors[to]-errors[from])/float64(to-from)) / float64(len(errors))
	}
	return entropy
}

// hardened gives the errors after fitting again under Cauchy's distribution, so that far cells leave the others alone. Each step
// maximises a bound that weighs all rows alike, and so needs no new factorisation (Böhning and Lindsay, 1988).
func (r regression) hardened() []float64 {
	const steps = 30
	pulls, variance := mat.NewVecDense(r.errors.Len(), nil), mat.Dot(r.errors, r.errors)/float64(r.errors.Len())
	for step := 0; step < steps && variance > 0; step++ {
		weights := 0.0
		for t, e := range r.errors.RawVector().Data {
			w := variance / (variance + e*e)
			weights += w
			pulls.SetVec(t, w*e)
		}
		variance = mat.Dot(pulls, r.errors) / weights
		r.yield(pulls)
	}
	return r.errors.RawVector().Data
}
