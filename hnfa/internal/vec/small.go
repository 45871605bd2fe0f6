package vec

// From returns the view that starts at element (i, j).
func (m Matrix) From(i, j int) Matrix {
	m.Data = m.Data[i*m.RowStride+j*m.ColStride:]
	return m
}

// strip is the number of columns that the kernel of AddProduct takes at once.
const strip = 16

// masks keeps the first n columns of a strip when it is read from element strip − n.
var masks = [2 * strip]int64{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}

// AddProduct adds factor·a·b to dst, where a is rows × inner and b is inner × cols. The rows of dst and b
// must be contiguous. It serves recursions along time, whose matrices are small and come one after another.
func AddProduct(dst Matrix, factor float64, a, b Matrix, rows, inner, cols int) {
	if rows == 0 || inner == 0 || cols == 0 {
		return
	}
	require(dst.ColStride == 1 && b.ColStride == 1 && dst.holds(rows, cols) && a.holds(rows, inner) && b.holds(inner, cols))
	if !accelerated {
		addProductPlain(dst, factor, a, b, rows, inner, cols)
		return
	}
	for j := 0; j < cols; j += strip {
		addStripAVX2(&dst.Data[j], dst.RowStride, factor, &a.Data[0], a.RowStride, a.ColStride, &b.Data[j], b.RowStride, rows, inner, &masks[max(j+strip-cols, 0)])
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
