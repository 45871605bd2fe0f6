package vec

// Matrix is a strided view of scalars: element (i, j) is
// Data[i*RowStride+j*ColStride]. Strides are not negative.
type Matrix struct {
	Data                 []float64
	RowStride, ColStride int
}

// T returns the transposed view.
func (m Matrix) T() Matrix { return Matrix{m.Data, m.ColStride, m.RowStride} }

// holds reports whether data has all elements of a view of at least 1×1. It takes no Matrix, since
// the compiler keeps a struct of that size in memory, and copying one costs as much as a small product.
func holds(data []float64, rowStride, colStride, rows, cols int) bool {
	i, j, down, across := uint64(rows-1), uint64(cols-1), uint64(rowStride), uint64(colStride) //nolint:gosec // a negative one fails below
	return i|j|down|across < 1<<31 && i*down+j*across < uint64(len(data))
}

// Apply adds Σ_j a(i,j)·src[j] to dst[i].
func Apply(dst []Lanes, a Matrix, src []Lanes) {
	if len(dst) == 0 || len(src) == 0 {
		return
	}
	require(holds(a.Data, a.RowStride, a.ColStride, len(dst), len(src)))
	if accelerated {
		applyAVX(dst, a, src)
	} else {
		applyPlain(dst, a, src)
	}
}

func applyPlain(dst []Lanes, a Matrix, src []Lanes) {
	for i := range dst {
		for r := 0; r < Width; r += 4 {
			d := (*[4]float64)(dst[i][r:])
			s0, s1, s2, s3 := d[0], d[1], d[2], d[3]
			for j := range src {
				c, x := a.Data[i*a.RowStride+j*a.ColStride], (*[4]float64)(src[j][r:])
				s0, s1, s2, s3 = s0+c*x[0], s1+c*x[1], s2+c*x[2], s3+c*x[3]
			}
			d[0], d[1], d[2], d[3] = s0, s1, s2, s3
		}
	}
}

// Dots adds the sum over lanes of a[i]·b[j] to dst[i*stride+j].
func Dots(dst []float64, stride int, a, b []Lanes) {
	if len(a) == 0 || len(b) == 0 {
		return
	}
	require(holds(dst, stride, 1, len(a), len(b)))
	if accelerated {
		dotsAVX(dst, stride, a, b)
	} else {
		dotsPlain(dst, stride, a, b)
	}
}

func dotsPlain(dst []float64, stride int, a, b []Lanes) {
	for j := range b {
		for i := range a {
			x, y := &a[i], &b[j]
			var s0, s1, s2, s3 float64
			for r := 0; r < Width-3; r += 4 {
				s0, s1, s2, s3 = s0+x[r]*y[r], s1+x[r+1]*y[r+1], s2+x[r+2]*y[r+2], s3+x[r+3]*y[r+3]
			}
			dst[i*stride+j] += (s0 + s1) + (s2 + s3)
		}
	}
}

// SumProducts adds Σ_i x[i]·y[i] to dst, lane by lane.
func SumProducts(dst *Lanes, x, y []Lanes) {
	require(len(x) == len(y))
	if accelerated {
		sumProductsAVX(dst, x, y)
	} else {
		sumProductsPlain(dst, x, y)
	}
}

func sumProductsPlain(dst *Lanes, x, y []Lanes) {
	for i := range x {
		for r := range Width {
			dst[r] += x[i][r] * y[i][r]
		}
	}
}

// WeightedProducts adds Σ_i w(i,0)·x[i]·y[i] to dst, lane by lane.
func WeightedProducts(dst *Lanes, w Matrix, x, y []Lanes) {
	require(len(x) == len(y) && w.RowStride >= 0 && (len(x) == 0 || (len(x)-1)*w.RowStride < len(w.Data)))
	if accelerated {
		weightedProductsAVX(dst, w.Data, w.RowStride, x, y)
	} else {
		weightedProductsPlain(dst, w.Data, w.RowStride, x, y)
	}
}

func weightedProductsPlain(dst *Lanes, w []float64, stride int, x, y []Lanes) {
	for i := range x {
		for r := range Width {
			dst[r] += w[i*stride] * x[i][r] * y[i][r]
		}
	}
}

// Sum returns the sum over lanes.
func Sum(x *Lanes) float64 {
	if accelerated {
		return sumAVX(x)
	}
	return sumPlain(x)
}

func sumPlain(x *Lanes) float64 {
	var sum float64
	for _, v := range x {
		sum += v
	}
	return sum
}
