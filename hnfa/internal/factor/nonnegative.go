package factor

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Nonnegative finds W, H ≥ 0 of at most k components that minimise ‖x − WH‖², by
// hierarchical alternating least squares, and returns H as activations[component][row].
// The columns of W have unit length, so the length of a component's activations is
// that of its contribution. The largest comes first, and empty ones are dropped.
// The values of x must be finite.
func Nonnegative(x [][]float64, k int, rng *rand.Rand) (activations [][]float64) {
	// With as many components as variables, or as rows, the fit is already exact.
	if k = min(k, len(x), rowsOf(x)); k <= 0 {
		return nil
	}
	data := pack(x)
	w, h := nonnegativeStart(data, k, rng)
	// Wᵀ is a panel too, with the variables in the place of rows.
	wCross, hCross := newPanel(k, data.variables), newPanel(k, data.rows)
	work := 2 * float64(k) * float64(data.rows) * float64(data.variables+k)
	const budget, tolerance = 1e9, 1e-3
	var firstChange float64
	for step := range affordable(budget, work, 30, 300) {
		for i, v := range h.dots(data) {
			*wCross.at(i/data.variables, i%data.variables) = v
		}
		descend(w, wCross, h.dots(h))
		hCross.setProduct(byRows(slices.Concat(w.unpack()...), data.variables), data)
		change := descend(h, hCross, w.dots(w))
		if step == 0 {
			firstChange = change
		}
		if change <= tolerance*tolerance*firstChange {
			break
		}
	}
	return byContribution(w.unpack(), h.unpack())
}

// descend minimises ‖x − WH‖² over each component of h ≥ 0 in turn, given
// cross = Wᵀx and gram = WᵀW, which it spoils:
//
//	h_j = max(0, cross_j − Σ_{l≠j} gram_jl h_l) / gram_jj
//
// It returns the sum of the squared changes, each weighted by gram_jj.
func descend(h, cross panel, gram []float64) float64 {
	k := h.variables
	diagonal := make([]float64, k)
	floats.Scale(-1, gram)
	for j := range k {
		diagonal[j], gram[j*k+j] = -gram[j*k+j], 0
	}
	var change vec.Lanes
	for b, block := range h.blocks() {
		for j, weight := range diagonal {
			if weight == 0 {
				continue // its partner is empty; left as it is, it may yet revive that
			}
			old, next := block[j:j+1], cross.block(b)[j:j+1]
			vec.Apply(next, byRows(gram[j*k:], k), block)
			vec.Affine(next, 1/weight, next, 0)
			vec.Clamp(next, next, 0, math.Inf(1))
			vec.Sub(old, old, next)
			vec.Affine(old, math.Sqrt(weight), old, 0)
			vec.SumProducts(&change, old, old)
			copy(old, next)
		}
	}
	return vec.Sum(&change)
}

// nonnegativeStart returns Wᵀ and H as in Boutsidis and Gallopoulos's NNDSVD: each
// singular pair gives the larger of its positive and its negative part. Small
// random values on top start the components beyond the rank of x.
func nonnegativeStart(x panel, k int, rng *rand.Rand) (w, h panel) {
	s := leading(x, k, rng).first(k)
	if len(s.values) == 0 {
		return newPanel(k, x.variables), newPanel(k, x.rows)
	}
	patterns, activations := newTable(k, x.variables), newTable(k, x.rows)
	for j, scores := range project(s.axes, x).unpack() {
		up, vp := signedPart(s.axes[j], 1), signedPart(scores, 1)
		un, vn := signedPart(s.axes[j], -1), signedPart(scores, -1)
		patterns[j], activations[j] = up, vp
		if floats.Dot(un, un)*floats.Dot(vn, vn) > floats.Dot(up, up)*floats.Dot(vp, vp) {
			patterns[j], activations[j] = un, vn
		}
	}
	const fill = 0.02 // of a typical entry of the first component
	for j := range k {
		for i := range patterns[j] {
			patterns[j][i] += fill * rng.Float64() / math.Sqrt(float64(x.variables))
		}
		for t := range activations[j] {
			activations[j][t] += fill * rng.Float64() * math.Sqrt(s.values[0]/float64(x.rows))
		}
	}
	return pack(patterns), pack(activations)
}

func signedPart(v []float64, sign float64) []float64 {
	part := make([]float64, len(v))
	for i := range v {
		part[i] = max(0, sign*v[i])
	}
	return part
}

// byContribution moves the patterns' lengths into the activations, and returns
// those that are more than rounding error, the longest first.
func byContribution(patterns, activations [][]float64) [][]float64 {
	for j, pattern := range patterns {
		floats.Scale(floats.Norm(pattern, 2), activations[j])
	}
	energy := func(a []float64) float64 { return floats.Dot(a, a) }
	slices.SortStableFunc(activations, func(a, b []float64) int { return cmp.Compare(energy(b), energy(a)) })
	least := roundoff * energy(activations[0])
	return slices.DeleteFunc(activations, func(a []float64) bool { return energy(a) <= least })
}
