package vec

// From returns the view that starts at element (i, j).
func (m Matrix) From(i, j int) Matrix {
	m.Data = m.Data[i*m.RowStride+j*m.ColStride:]
	return m
}

// The kernel of AddProduct takes a strip of so many columns or more, up to four vectors.
const narrowest = 4

// AddProduct adds factor·a·b to dst, where a is rows × inner and b is inner × cols. The rows of dst and b
// must be contiguous. It serves recursions along time, whose matrices are small and come one after another.
func AddProduct(dst Matrix, factor float64, a, b Matrix, rows, inner, cols int) {
	require(dst.ColStride == 1 && b.ColStride == 1)
	addProduct(dst.Data, dst.RowStride, factor, a.Data, a.RowStride, a.ColStride, b.Data, b.RowStride, rows, inner, cols)
}

// AddRows is [AddProduct] for one row: it adds factor·Σ_k x[k·xStride]·b[k·bStride:] to dst, over so many k.
func AddRows(dst []float64, factor float64, x []float64, xStride int, b []float64, bStride, count int) {
	addProduct(dst, 0, factor, x, 0, xStride, b, bStride, 1, count, len(dst))
}

func addProduct(dst []float64, dstStride int, factor float64, a []float64, rowStride, colStride int, b []float64, bStride, rows, inner, cols int) {
	if rows == 0 || inner == 0 || cols == 0 {
		return
	}
	require(holds(dst, dstStride, 1, rows, cols) && holds(a, rowStride, colStride, rows, inner) && holds(b, bStride, 1, inner, cols))
	if accelerated && cols >= narrowest {
		for j, widest := 0, 4*elements(); j < cols; {
			width := cols - j
			if width > widest {
				width = min(widest, width-narrowest)
			}
			addStripAVX(&dst[j], dstStride, factor, &a[0], rowStride, colStride, &b[j], bStride, rows, inner, width)
			j += width
		}
		return
	}
	for i := range rows {
		sum := dst[i*dstStride:][:cols]
		for k := range inner {
			c := factor * a[i*rowStride+k*colStride]
			for j, x := range b[k*bStride:][:cols] {
				sum[j] += c * x
			}
		}
	}
}
