package vec

import "math"

// Pair is the place of entry (j, k), k ≤ j, in a packed symmetric or lower
// triangular matrix. A []Lanes packed in this way holds one matrix per lane.
func Pair(j, k int) int { return Pairs(j) + k }

// Pairs is the length of a packed n×n matrix.
func Pairs(n int) int { return n * (n + 1) >> 1 }

// Outer sets dst[Pair(j,k)] = x[j]·x[k].
func Outer(dst []Lanes, x []Lanes) {
	require(len(dst) == Pairs(len(x)))
	for j := range x {
		for k := range j + 1 {
			for r := range Width {
				dst[Pair(j, k)][r] = x[j][r] * x[k][r]
			}
		}
	}
}

// Cholesky replaces a by L, where a = L Lᵀ, with 1/L_jj on the diagonal.
func Cholesky(a []Lanes, n int) {
	require(len(a) == Pairs(n))
	for j := range n {
		row := a[Pairs(j):Pairs(j+1)]
		Forward(a[:Pairs(j)], row[:j])
		var explained Lanes
		SumProducts(&explained, row[:j], row[:j])
		for r, d := range row[j] {
			row[j][r] = 1 / math.Sqrt(max(d-explained[r], 1e-15*d))
		}
	}
}

// Forward replaces x by L⁻¹x.
func Forward(l []Lanes, x []Lanes) {
	require(len(l) == Pairs(len(x)))
	for j := range x {
		var known Lanes
		SumProducts(&known, l[Pairs(j):Pair(j, j)], x[:j])
		for r := range Width {
			x[j][r] = (x[j][r] - known[r]) * l[Pair(j, j)][r]
		}
	}
}

// Backward replaces x by L⁻ᵀx.
func Backward(l []Lanes, x []Lanes) {
	require(len(l) == Pairs(len(x)))
	for j := len(x) - 1; j >= 0; j-- {
		for r := range Width {
			x[j][r] *= l[Pair(j, j)][r]
			for k := range j {
				x[k][r] -= l[Pair(j, k)][r] * x[j][r]
			}
		}
	}
}

// Invert sets dst = (L Lᵀ)⁻¹.
func Invert(dst, l, work []Lanes, n int) {
	require(len(dst) == Pairs(n) && len(l) == Pairs(n) && len(work) == Pairs(n))
	for k := range n {
		column := work[:n]
		clear(column)
		Fill(column[k:k+1], 1)
		Forward(l, column)
		Backward(l, column)
		for j := k; j < n; j++ {
			dst[Pair(j, k)] = column[j]
		}
	}
}
