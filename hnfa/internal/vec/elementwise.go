package vec

import "math"

// Add sets dst = x + y.
func Add(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = x[i][r] + y[i][r]
		}
	}
}

// Sub sets dst = x - y.
func Sub(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = x[i][r] - y[i][r]
		}
	}
}

// Mul sets dst = x * y.
func Mul(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = x[i][r] * y[i][r]
		}
	}
}

// Div sets dst = x / y.
func Div(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = x[i][r] / y[i][r]
		}
	}
}

// Min sets dst = min(x, y).
func Min(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = min(x[i][r], y[i][r])
		}
	}
}

// Max sets dst = max(x, y).
func Max(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = max(x[i][r], y[i][r])
		}
	}
}

// Exp sets dst = exp(x).
func Exp(dst, x []Lanes) {
	require(len(x) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = math.Exp(x[i][r])
		}
	}
}

// Log sets dst = log(x).
func Log(dst, x []Lanes) {
	require(len(x) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = math.Log(x[i][r])
		}
	}
}

// Sqrt sets dst = sqrt(x).
func Sqrt(dst, x []Lanes) {
	require(len(x) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = math.Sqrt(x[i][r])
		}
	}
}

// AddMul adds x·y to dst.
func AddMul(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] += x[i][r] * y[i][r]
		}
	}
}

// Affine sets dst = a·x + b.
func Affine(dst []Lanes, a float64, x []Lanes, b float64) {
	require(len(x) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = a*x[i][r] + b
		}
	}
}

// AddScaled adds a·x to dst.
func AddScaled(dst []Lanes, a float64, x []Lanes) {
	require(len(x) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] += a * x[i][r]
		}
	}
}

// Fill sets dst = c.
func Fill(dst []Lanes, c float64) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = c
		}
	}
}

// Clamp sets dst to x, kept within [lo, hi].
func Clamp(dst, x []Lanes, lo, hi float64) {
	require(len(x) == len(dst))
	for i := range dst {
		for r := range Width {
			dst[i][r] = min(max(x[i][r], lo), hi)
		}
	}
}

// Where sets dst to x where a < b, and to y elsewhere.
func Where(dst, a, b, x, y []Lanes) {
	require(len(a) == len(dst) && len(b) == len(dst) && len(x) == len(dst) && len(y) == len(dst))
	for i := range dst {
		for r := range Width {
			if a[i][r] < b[i][r] {
				dst[i][r] = x[i][r]
			} else {
				dst[i][r] = y[i][r]
			}
		}
	}
}

// Bump gives the first two moments of exp(-s²) for s ~ N(m, v).
func Bump(first, second, m, v []Lanes) {
	require(len(second) == len(first) && len(m) == len(first) && len(v) == len(first))
	for i := range first {
		for r := range Width {
			square, p, q := m[i][r]*m[i][r], 2*v[i][r]+1, 4*v[i][r]+1
			first[i][r] = math.Exp(max(-square/p, -200)) / math.Sqrt(p)
			second[i][r] = math.Exp(max(-2*square/q, -200)) / math.Sqrt(q)
		}
	}
}
