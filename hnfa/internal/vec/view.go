package vec

import "unsafe"

// View gives the whole blocks of x as Lanes, without copying them.
func View(x []float64) []Lanes {
	if len(x) < Width {
		return nil
	}
	return unsafe.Slice((*Lanes)(x), len(x)/Width)
}

// InPlace applies an elementwise kernel to a slice of any length.
func InPlace(kernel func(dst, x []Lanes), x []float64) {
	whole := len(x) / Width * Width
	kernel(View(x[:whole]), View(x[:whole]))
	var rest [1]Lanes
	copy(rest[0][:], x[whole:])
	kernel(rest[:], rest[:])
	copy(x[whole:], rest[0][:])
}
