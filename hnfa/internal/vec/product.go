package vec

// Matrix is a strided view of scalars: element (i, j) is Data[i*RowStride+j*ColStride].
type Matrix struct {
	Data                 []float64
	RowStride, ColStride int
}

// T returns the transposed view.
func (m Matrix) T() Matrix { return Matrix{m.Data, m.ColStride, m.RowStride} }

// Apply adds Σ_j a(i,j)·src[j] to dst[i]. The two must not overlap.
func Apply(dst []Lanes, a Matrix, src []Lanes) {
	for i := range dst {
		for j := range src {
			c := a.Data[i*a.RowStride+j*a.ColStride]
			for r := range Width {
				dst[i][r] += c * src[j][r]
			}
		}
	}
}

// Dots adds the sum over lanes of a[i]·b[j] to dst[i*stride+j].
func Dots(dst []float64, stride int, a, b []Lanes) {
	for i := range a {
		for j := range b {
			var sum float64
			for r := range Width {
				sum += a[i][r] * b[j][r]
			}
			dst[i*stride+j] += sum
		}
	}
}

// SumProducts adds Σ_i x[i]·y[i] to dst, lane by lane.
func SumProducts(dst *Lanes, x, y []Lanes) {
	require(len(x) == len(y))
	for i := range x {
		for r := range Width {
			dst[r] += x[i][r] * y[i][r]
		}
	}
}

// Sum returns the sum over lanes.
func Sum(x *Lanes) float64 {
	var sum float64
	for _, v := range x {
		sum += v
	}
	return sum
}
