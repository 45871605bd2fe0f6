package vec

// Neg sets dst = −x.
func Neg(dst, x []Lanes) { Affine(dst, -1, x, 0) }

// Times sets dst = c·x.
func Times(dst []Lanes, c float64, x []Lanes) { Affine(dst, c, x, 0) }

// Plus sets dst = x + c.
func Plus(dst, x []Lanes, c float64) { Affine(dst, 1, x, c) }

// Minus sets dst = c − x.
func Minus(dst []Lanes, c float64, x []Lanes) { Affine(dst, -1, x, c) }

// Square sets dst = x².
func Square(dst, x []Lanes) { Mul(dst, x, x) }

// Reciprocal sets dst = 1/x.
func Reciprocal(dst, x []Lanes) {
	require(len(x) == len(dst))
	var one [1]Lanes
	Fill(one[:], 1)
	for j := range dst {
		Div(dst[j:j+1], one[:], x[j:j+1])
	}
}
