package vec

import (
	"math"
	"slices"
)

// Pair is the place of entry (j, k), k ≤ j, in a packed symmetric or lower
// triangular matrix. A []Lanes packed in this way holds one matrix per lane.
func Pair(j, k int) int { return Pairs(j) + k }

// Pairs is the length of a packed n×n matrix.
func Pairs(n int) int { return n * (n + 1) >> 1 }

// upper is the place of entry (i, k), i ≤ k, in an n×n upper triangular matrix packed by rows.
func upper(n, i, k int) int { return i*n - Pairs(i) + k }

func isPacked(a []Lanes, n int) bool { return 0 <= n && n <= len(a) && len(a) == Pairs(n) }

// Outer sets dst[Pair(j,k)] = x[j]·x[k].
func Outer(dst, x []Lanes) {
	require(isPacked(dst, len(x)))
	if accelerated {
		outerAVX(dst, x)
	} else {
		outerPlain(dst, x)
	}
}

func outerPlain(dst, x []Lanes) {
	for j := range x {
		for k := range j + 1 {
			mulPlain(dst[Pair(j, k):][:1], x[j:], x[k:])
		}
	}
}

// Cholesky replaces the packed n×n matrix a by the lower triangular L for which
// a = L Lᵀ, except that the diagonal is left holding 1/L_jj. A pivot L_jj² that rounding has pushed
// below 0 is taken by its size, and none is less than 1e-15·a_jj. A pivot smaller than the errors
// beside it would square them in each further row (Gill and Murray, 1974).
func Cholesky(a []Lanes, n int) {
	require(isPacked(a, n))
	if accelerated {
		choleskyAVX(a, n)
	} else {
		choleskyPlain(a, n)
	}
}

func choleskyPlain(a []Lanes, n int) {
	for j := range n {
		row := a[Pairs(j):Pairs(j+1)]
		forwardPlain(a[:Pairs(j)], row[:j])
		var explained Lanes
		sumProductsPlain(&explained, row[:j], row[:j])
		for r, d := range &row[j] {
			row[j][r] = 1 / math.Sqrt(max(math.Abs(d-explained[r]), 1e-15*d))
		}
	}
}

// Forward replaces x by L⁻¹x, given l from [Cholesky].
func Forward(l, x []Lanes) {
	require(isPacked(l, len(x)))
	if accelerated {
		forwardAVX(l, x)
	} else {
		forwardPlain(l, x)
	}
}

func forwardPlain(l, x []Lanes) {
	for j := range x {
		substitute(l[Pairs(j):Pairs(j+1)], x[:j+1])
	}
}

// substitute solves for the last element of x, given the others and the row of L that ends with its pivot.
func substitute(row, x []Lanes) {
	j := len(x) - 1
	var known Lanes
	sumProductsPlain(&known, row[:j], x[:j])
	for r := range Width {
		x[j][r] = (x[j][r] - known[r]) * row[j][r]
	}
}

// Backward replaces x by L⁻ᵀx, given l from [Cholesky].
func Backward(l, x []Lanes) {
	require(isPacked(l, len(x)))
	if accelerated {
		backwardAVX(l, x)
	} else {
		backwardPlain(l, x)
	}
}

func backwardPlain(l, x []Lanes) {
	for j := range slices.Backward(x) {
		row := l[Pairs(j):Pairs(j+1)]
		mulPlain(x[j:j+1], x[j:], row[j:])
		for k := range j {
			for r := range Width {
				x[k][r] -= row[k][r] * x[j][r]
			}
		}
	}
}

// Invert sets dst = (L Lᵀ)⁻¹, given l from [Cholesky]. All three slices are
// packed n×n matrices. It leaves U = L⁻ᵀ in work, and forms U Uᵀ.
func Invert(dst, l, work []Lanes, n int) {
	require(isPacked(dst, n) && isPacked(l, n) && isPacked(work, n))
	if accelerated {
		invertAVX(dst, l, work, n)
	} else {
		invertPlain(dst, l, work, n)
	}
}

func invertPlain(dst, l, work []Lanes, n int) {
	clear(dst)
	clear(work)
	for i := range n {
		u := work[upper(n, i, i):][:n-i]
		fillPlain(u[:1], 1)
		for j := i; j < n; j++ {
			substitute(l[Pair(j, i):Pairs(j+1)], u[:j-i+1])
		}
		for j := range i + 1 {
			sumProductsPlain(&dst[Pair(i, j)], u, work[upper(n, j, i):][:n-i])
		}
	}
}
