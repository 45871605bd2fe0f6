package vec

import "math"

// Add sets dst = x + y.
func Add(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	if accelerated {
		addAVX(dst, x, y)
	} else {
		addPlain(dst, x, y)
	}
}

func addPlain(dst, x, y []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = x[i][r] + y[i][r]
		}
	}
}

// Sub sets dst = x − y.
func Sub(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	if accelerated {
		subAVX(dst, x, y)
	} else {
		subPlain(dst, x, y)
	}
}

func subPlain(dst, x, y []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = x[i][r] - y[i][r]
		}
	}
}

// Scale sets dst[i] = c·x[i], with a factor for each lane. c must not be part of dst.
func Scale(dst, x []Lanes, c *Lanes) {
	require(len(x) == len(dst))
	if accelerated {
		scaleAVX(dst, x, c)
	} else {
		scalePlain(dst, x, c)
	}
}

func scalePlain(dst, x []Lanes, c *Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = x[i][r] * c[r]
		}
	}
}

// Mul sets dst = x·y.
func Mul(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	if accelerated {
		mulAVX(dst, x, y)
	} else {
		mulPlain(dst, x, y)
	}
}

func mulPlain(dst, x, y []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = x[i][r] * y[i][r]
		}
	}
}

// Div sets dst = x/y.
func Div(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	if accelerated {
		divAVX(dst, x, y)
	} else {
		divPlain(dst, x, y)
	}
}

func divPlain(dst, x, y []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = x[i][r] / y[i][r]
		}
	}
}

// Min sets dst = min(x, y), which is NaN if either is.
func Min(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	if accelerated {
		minAVX(dst, x, y)
	} else {
		minPlain(dst, x, y)
	}
}

func minPlain(dst, x, y []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = min(x[i][r], y[i][r])
		}
	}
}

// Max sets dst = max(x, y), which is NaN if either is.
func Max(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	if accelerated {
		maxAVX(dst, x, y)
	} else {
		maxPlain(dst, x, y)
	}
}

func maxPlain(dst, x, y []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = max(x[i][r], y[i][r])
		}
	}
}

// AddMul adds x·y to dst.
func AddMul(dst, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	if accelerated {
		addMulAVX(dst, x, y)
	} else {
		addMulPlain(dst, x, y)
	}
}

func addMulPlain(dst, x, y []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] += x[i][r] * y[i][r]
		}
	}
}

// Affine sets dst = a·x + b.
func Affine(dst []Lanes, a float64, x []Lanes, b float64) {
	require(len(x) == len(dst))
	if accelerated {
		affineAVX(dst, a, x, b)
	} else {
		affinePlain(dst, a, x, b)
	}
}

func affinePlain(dst []Lanes, a float64, x []Lanes, b float64) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = a*x[i][r] + b
		}
	}
}

// AddScaled adds a·x to dst.
func AddScaled(dst []Lanes, a float64, x []Lanes) {
	require(len(x) == len(dst))
	if accelerated {
		addScaledAVX(dst, a, x)
	} else {
		addScaledPlain(dst, a, x)
	}
}

func addScaledPlain(dst []Lanes, a float64, x []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] += a * x[i][r]
		}
	}
}

// AddScaledMul adds a·x·y to dst.
func AddScaledMul(dst []Lanes, a float64, x, y []Lanes) {
	require(len(x) == len(dst) && len(y) == len(dst))
	if accelerated {
		addScaledMulAVX(dst, a, x, y)
	} else {
		addScaledMulPlain(dst, a, x, y)
	}
}

func addScaledMulPlain(dst []Lanes, a float64, x, y []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] += a * x[i][r] * y[i][r]
		}
	}
}

// Stream sets dst = x, where one of them is a block of a long column, and asks the cache for the next block.
// A pass goes down more columns at once than a processor can follow by itself.
func Stream(dst, x *Lanes) {
	if accelerated {
		streamAVX(dst, x)
	} else {
		*dst = *x
	}
}

// Sqrt sets dst = √x.
func Sqrt(dst, x []Lanes) {
	require(len(x) == len(dst))
	if accelerated {
		sqrtAVX(dst, x)
	} else {
		sqrtPlain(dst, x)
	}
}

func sqrtPlain(dst, x []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = math.Sqrt(x[i][r])
		}
	}
}

// Fill sets dst = c.
func Fill(dst []Lanes, c float64) {
	if accelerated {
		fillAVX(dst, c)
	} else {
		fillPlain(dst, c)
	}
}

func fillPlain(dst []Lanes, c float64) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = c
		}
	}
}

// Clamp sets dst to x, kept within lo ≤ hi. A NaN in x stays NaN.
func Clamp(dst, x []Lanes, lo, hi float64) {
	require(len(x) == len(dst))
	if accelerated {
		clampAVX(dst, x, lo, hi)
	} else {
		clampPlain(dst, x, lo, hi)
	}
}

func clampPlain(dst, x []Lanes, lo, hi float64) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = min(max(x[i][r], lo), hi)
		}
	}
}

// Where sets dst to x where a < b, and to y elsewhere. NaN compares false.
func Where(dst, a, b, x, y []Lanes) {
	require(len(a) == len(dst) && len(b) == len(dst) && len(x) == len(dst) && len(y) == len(dst))
	if accelerated {
		whereAVX(dst, a, b, x, y)
	} else {
		wherePlain(dst, a, b, x, y)
	}
}

func wherePlain(dst, a, b, x, y []Lanes) {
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
