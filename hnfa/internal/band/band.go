// Package band solves symmetric positive definite systems whose unknowns come in steps of time,
// and meet only those of nearby steps. Its work grows linearly with the number of steps.
package band

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A Matrix has Size unknowns in each step, which meet those of the next Reach steps.
// With a Reach of 0 and one step, it is a dense matrix.
type Matrix struct {
	Size, Reach int
	// Data holds a panel for each step t, of Size rows and [Matrix.Width] columns: row a and column d·Size + b
	// is the entry of (t, a) and (t + d, b). Entries below the diagonal, or beyond the last step, are never read.
	Data []float64

	window []float64 // the workspace of Invert
}

// New returns a matrix of zeros.
func New(size, reach, steps int) Matrix {
	width := size * (reach + 1)
	return Matrix{size, reach, make([]float64, steps*size*width), make([]float64, width*width)}
}

// Twin gives the same entries with a workspace of their own, so that two goroutines can work on different stretches.
func (m Matrix) Twin() Matrix {
	m.window = make([]float64, len(m.window))
	return m
}

// Width is the length of a panel's rows.
func (m Matrix) Width() int { return m.Size * (m.Reach + 1) }

func (m Matrix) steps() int { return len(m.Data) / (m.Size * m.Width()) }

// Panel gives the rows of a step.
func (m Matrix) Panel(t int) vec.Matrix {
	width := m.Width()
	return vec.Matrix{Data: m.Data[t*m.Size*width:][:m.Size*width], RowStride: width, ColStride: 1}
}

// Stretch gives the matrix of the steps [from, to), which shares its entries.
func (m Matrix) Stretch(from, to int) Matrix {
	m.Data = m.Data[from*m.Size*m.Width() : to*m.Size*m.Width()]
	return m
}

// tridiagonal reports the one shape that is so common, and so small, that it has loops of its own.
func (m Matrix) tridiagonal() bool { return m.Size == 1 && m.Reach == 1 }

// pivot gives 1/U_ii from an entry on the diagonal and what elimination left of it, which rounding can push below 0: see [vec.Cholesky].
func pivot(entry, left float64) float64 { return 1 / math.Sqrt(max(math.Abs(left), 1e-15*entry)) }

// Factor replaces the matrix by the upper triangular U for which it is UᵀU, with 1/U_ii on the diagonal.
func (m Matrix) Factor() {
	if m.tridiagonal() {
		explained := 0.0
		for i := 0; i < len(m.Data); i += 2 {
			m.Data[i] = pivot(m.Data[i], m.Data[i]-explained)
			m.Data[i+1] *= m.Data[i]
			explained = m.Data[i+1] * m.Data[i+1]
		}
		return
	}
	k, width, entries := m.Size, m.Width(), m.window[:m.Size]
	for t := range m.steps() {
		panel := m.Panel(t)
		for a := range entries {
			entries[a] = panel.Data[a*width+a]
		}
		for d := 1; d <= min(m.Reach, t); d++ {
			above := m.Panel(t-d).From(0, d*k)
			vec.AddProduct(panel, -1, above.T(), above, k, k, width-d*k)
		}
		for a := range k {
			above, row := panel.Data[a:], panel.Data[a*width+a:(a+1)*width]
			vec.AddRows(row, -1, above, width, above, width, a)
			inverse := pivot(entries[a], row[0])
			floats.Scale(inverse, row)
			row[0] = inverse
		}
	}
}

// row gives that of unknown i from the diagonal on, among so many unknowns. Its place in its step is a.
func (m Matrix) row(i, a, unknowns int) []float64 {
	width := m.Width()
	return m.Data[i*width+a:][:min(width-a, unknowns-i)]
}

// LogDet gives the log determinant of a matrix that has been factored.
func (m Matrix) LogDet() float64 {
	sum, product, width := 0.0, 1.0, m.Width()
	for first := 0; first < len(m.Data); first += m.Size * width {
		for a := range m.Size {
			if product *= m.Data[first+a*width+a]; !(product > 1e-100 && product < 1e100) {
				sum, product = sum+math.Log(product), 1
			}
		}
	}
	return -2 * (sum + math.Log(product))
}

// AddProduct adds U·x to dst, in a matrix that has been factored.
func (m Matrix) AddProduct(dst, x []float64) {
	for i := range x {
		row := m.row(i, i%m.Size, len(x))
		dst[i] += x[i]/row[0] + floats.Dot(row[1:], x[i+1:][:len(row)-1])
	}
}

// Forward replaces x by U⁻ᵀx, in a matrix that has been factored.
func (m Matrix) Forward(x []float64) {
	if m.tridiagonal() {
		entries, carried := m.Data[:2*len(x)], 0.0
		for i := range x {
			x[i] = (x[i] - carried) * entries[2*i]
			carried = x[i] * entries[2*i+1]
		}
		return
	}
	for first := 0; first < len(x); first += m.Size {
		for a := range m.Size {
			row := m.row(first+a, a, len(x))
			rest := x[first+a:][:len(row)]
			y := rest[0] * row[0]
			rest[0] = y
			floats.AddScaled(rest[1:], -y, row[1:])
		}
	}
}

// Backward replaces x by U⁻¹x, in a matrix that has been factored.
func (m Matrix) Backward(x []float64) {
	if m.tridiagonal() && len(x) > 0 {
		entries, last := m.Data[:2*len(x)], len(x)-1
		later := x[last] * entries[2*last]
		x[last] = later
		for i := last - 1; i >= 0; i-- {
			later = x[i]*entries[2*i] - entries[2*i]*entries[2*i+1]*later
			x[i] = later
		}
		return
	}
	for first := len(x) - m.Size; first >= 0; first -= m.Size {
		for a := m.Size - 1; a >= 0; a-- {
			row := m.row(first+a, a, len(x))
			rest := x[first+a:][:len(row)]
			rest[0] = (rest[0] - floats.Dot(row[1:], rest[1:])) * row[0]
		}
	}
}

// Invert replaces a matrix that has been factored by those entries of its inverse Σ that lie in the band, and
// completes each step's own square below the diagonal. This is Takahashi's recursion, from the last unknown back:
//
//	Σ_ij = (δ_ij/U_ii − Σ_{k>i} U_ik·Σ_kj)/U_ii,   for j ≥ i.
func (m Matrix) Invert() {
	if m.tridiagonal() {
		later := 0.0
		for i := len(m.Data) - 2; i >= 0; i -= 2 {
			inverse, gain := m.Data[i], -m.Data[i]*m.Data[i+1]
			m.Data[i], m.Data[i+1] = inverse*inverse+gain*gain*later, gain*later
			later = m.Data[i]
		}
		return
	}
	k, width, steps := m.Size, m.Width(), m.steps()
	clear(m.window) // it holds Σ of the steps from t to t + Reach
	for t := steps - 1; t >= 0; t-- {
		for a := width - 1; a >= k; a-- {
			copy(m.window[a*width+k:(a+1)*width], m.window[(a-k)*width:])
		}
		clear(m.window[:k*width])
		panel, reach := m.Panel(t), min(width, (steps-t)*k)
		for a := k - 1; a >= 0; a-- {
			u, sigma := panel.Data[a*width:][:reach], m.window[a*width:][:reach]
			if a+1 < reach {
				vec.AddRows(sigma[a+1:], -u[a], u[a+1:], 1, m.window[(a+1)*(width+1):], width, reach-a-1)
			}
			sum, column := u[a], m.window[a:]
			for b := a + 1; b < len(u); b++ {
				sum, column[b*width] = sum-u[b]*sigma[b], sigma[b]
			}
			sigma[a] = sum * u[a]
		}
		copy(panel.Data, m.window)
	}
}
