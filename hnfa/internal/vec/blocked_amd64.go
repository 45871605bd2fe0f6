package vec

const assembled = true

// panel is the number of Lanes that a product reads over and over. They fill
// half of a 32 kB first-level cache.
const panel = 64

func applyAVX(dst []Lanes, a Matrix, src []Lanes) {
	for j := 0; j < len(src); j += panel {
		applyPanelAVX(dst, &a.Data[j*a.ColStride], a.RowStride, a.ColStride, src[j:min(j+panel, len(src))])
	}
}

func dotsAVX(dst []float64, stride int, a, b []Lanes) {
	for j := 0; j < len(b); j += panel {
		dotsPanelAVX(&dst[j], stride, a, b[j:min(j+panel, len(b))])
	}
}

// choleskyAVX finds L in tiles of 2×2, by rows. If n is odd, the first row and
// column stand outside the tiles.
func choleskyAVX(a []Lanes, n int) {
	odd := n & 1
	if odd == 1 {
		var one [1]Lanes
		fillAVX(one[:], 1)
		sqrtAVX(a[:1], a[:1])
		divAVX(a[:1], one[:], a[:1])
		for i := 1; i < n; i++ {
			first := a[Pairs(i):][:1]
			mulAVX(first, first, a[:1])
		}
	}
	if n > 1 {
		factorRowsAVX(&a[Pairs(odd)], &a[Pairs(odd+1)], odd, n/2)
	}
}

// invertAVX finds U = L⁻ᵀ and then U Uᵀ, in the tiles of choleskyAVX. A tile
// takes each of its rows from column i on, and makes no use of entry (i+1, i),
// which U does not store.
func invertAVX(dst, l, work []Lanes, n int) {
	u := func(i, k int) *Lanes { return &work[upper(n, i, k)] }
	odd := n & 1
	if odd == 1 {
		clear(work[:n])
		fillAVX(work[:1], 1)
		forwardAVX(l, work[:n])
	}
	for i := odd; i < n; i += 2 {
		x0, x1 := u(i, i), u(i+1, i)
		invertCornerAVX(x0, x1, &l[Pair(i, i)], &l[Pair(i+1, i)])
		for j := i + 2; j < n; j += 2 {
			invertTileAVX(x0, x1, &l[Pair(j, i)], &l[Pair(j+1, i)], j-i)
		}
	}
	for i := odd; i < n; i += 2 {
		x0, x1 := u(i, i), u(i+1, i)
		for j := odd; j < i; j += 2 {
			gramTileAVX(&dst[Pair(i, j)], &dst[Pair(i+1, j)], x0, x1, u(j, i), u(j+1, i), n-i)
		}
		gramCornerAVX(&dst[Pair(i, i)], &dst[Pair(i+1, i)], x0, x1, n-i)
	}
	if odd == 1 {
		for i := range n {
			dst[Pairs(i)] = Lanes{}
			sumProductsAVX(&dst[Pairs(i)], work[i:n], work[upper(n, i, i):][:n-i])
		}
	}
}
