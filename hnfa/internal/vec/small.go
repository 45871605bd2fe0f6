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
	if rows == 0 || inner == 0 || cols == 0 {
		return
	}
	require(dst.ColStride == 1 && b.ColStride == 1 && dst.holds(rows, cols) && a.holds(rows, inner) && b.holds(inner, cols))
	if !accelerated || cols < narrowest {
		addProductPlain(dst, factor, a, b, rows, inner, cols)
		return
	}
	widest := 4 * elements()
	for j := 0; j < cols; {
		width := cols - j
		if width > widest {
			width = min(widest, width-narrowest)
		}
		addStripAVX(&dst.Data[j], dst.RowStride, factor, &a.Data[0], a.RowStride, a.ColStride, &b.Data[j], b.RowStride, rows, inner, width)
		j += width
	}
}

func addProductPlain(dst Matrix, factor float64, a, b Matrix, rows, inner, cols int) {
	for i := range rows {
		sum := dst.Data[i*dst.RowStride:][:cols]
		for k := range inner {
			c := factor * a.Data[i*a.RowStride+k*a.ColStride]
			for j, x := range b.Data[k*b.RowStride:][:cols] {
				sum[j] += c * x
			}
		}
	}
}
