package vec

import "math"

// Exp sets dst = exp(x), within 2 ulp. Results below 1e-300 may be flushed to
// zero, and none is denormal, because arithmetic on those is slow.
func Exp(dst, x []Lanes) {
	require(len(x) == len(dst))
	if accelerated {
		expAVX(dst, x)
	} else {
		expPlain(dst, x)
	}
}

func expPlain(dst, x []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = exp(x[i][r])
		}
	}
}

func exp(x float64) float64 {
	switch {
	case x < -708:
		return 0
	case x > 709:
		// On amd64, math.Exp overflows from 709.44 on, though the limit is 709.78.
		const step = 0x1.62e42feep-1 // Close to ln 2, and x − step is exact.
		y := math.Exp(min(x, 710) - step)
		return 2 * (y + y*(step-math.Ln2))
	}
	return math.Exp(x)
}

// Log sets dst = log(x), within 2 ulp. Special cases are those of [math.Log].
func Log(dst, x []Lanes) {
	require(len(x) == len(dst))
	if accelerated {
		logAVX(dst, x)
	} else {
		logPlain(dst, x)
	}
}

// AddLogs adds Σ log(x[i]) to dst, and spoils x. It takes the logarithms of products of four, so each x must lie within 10^±75.
func AddLogs(dst *Lanes, x []Lanes) {
	for range 2 {
		pairs, left := len(x)/2, len(x)-len(x)/2
		Mul(x[:pairs], x[:pairs], x[left:])
		x = x[:left]
	}
	Log(x, x)
	for i := range x {
		Add(View(dst[:]), View(dst[:]), x[i:i+1])
	}
}

func logPlain(dst, x []Lanes) {
	for i := range dst {
		for r := range Width {
			dst[i][r] = log(x[i][r])
		}
	}
}

func log(x float64) float64 {
	if x < 0x1p-1022 {
		// On amd64, math.Log is wrong for denormal numbers.
		return math.Log(x*0x1p52) - 52*math.Ln2
	}
	return math.Log(x)
}

// Bump gives the first two moments of exp(−s²) for s ~ N(m, v):
//
//	first  = exp(−m²/(2v+1)) / √(2v+1)
//	second = exp(−2m²/(4v+1)) / √(4v+1)
//
// The exponents are floored at −200, so that products of results stay normal numbers.
func Bump(first, second, m, v []Lanes) {
	require(len(second) == len(first) && len(m) == len(first) && len(v) == len(first))
	if accelerated {
		bumpAVX(first, second, m, v)
	} else {
		bumpPlain(first, second, m, v)
	}
}

func bumpPlain(first, second, m, v []Lanes) {
	for i := range first {
		for r := range Width {
			square, p, q := m[i][r]*m[i][r], 2*v[i][r]+1, 4*v[i][r]+1
			first[i][r] = math.Exp(max(-square/p, -200)) / math.Sqrt(p)
			second[i][r] = math.Exp(max(-2*square/q, -200)) / math.Sqrt(q)
		}
	}
}
