package vec

import "unsafe"

// View gives the whole blocks of x as Lanes, without copying them.
func View(x []float64) []Lanes {
	if len(x) < Width {
		return nil
	}
	return unsafe.Slice((*Lanes)(x), len(x)/Width)
}
