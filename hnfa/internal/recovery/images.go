package recovery

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Localised counts the features, one a row, that have four fifths of their squared weight on a quarter of the pixels.
func Localised(features *mat.Dense) (count int) {
	rows, pixels := features.Dims()
	for j := range rows {
		squares := floats.MulTo(make([]float64, pixels), features.RawRowView(j), features.RawRowView(j))
		if slices.Sort(squares); floats.Sum(squares[pixels-pixels/4:]) >= 0.8*floats.Sum(squares) {
			count++
		}
	}
	return count
}

// A Preference is the orientation of the features that a unit rouses.
type Preference struct {
	Degrees     float64 // from 0, for horizontal edges, anticlockwise to 180
	Selectivity float64 // from 0, for all orientations alike, to 1, for perfect stripes of one
}

// Preferences gives, for each column of drive, the mean orientation of the features, weighted by the squares of the positive drives.
// A feature's orientation is the sum of the squares of its gradients, as complex numbers, over the sum of their squared lengths.
func Preferences(features *mat.Dense, side int, drive *mat.Dense) []Preference {
	if drive == nil {
		return nil
	}
	_, units := drive.Dims()
	sums, weights := make([]complex128, units), make([]float64, units)
	for j := range features.RawMatrix().Rows {
		own := orientation(features.RawRowView(j), side)
		for k := range sums {
			weight := math.Pow(max(drive.At(j, k), 0), 2)
			sums[k], weights[k] = sums[k]+complex(weight, 0)*own, weights[k]+weight
		}
	}
	preferences := make([]Preference, units)
	for k, sum := range sums {
		preferences[k] = Preference{math.Mod(cmplx.Phase(sum)*90/math.Pi+180, 180), cmplx.Abs(sum) / max(weights[k], 1e-300)}
	}
	return preferences
}

// orientation has twice the angle of an image's edges for its phase.
func orientation(pixels []float64, side int) complex128 {
	var sum complex128
	total := 1e-300
	for at := range len(pixels) - side {
		if at%side == side-1 {
			continue
		}
		a, b, c, d := pixels[at], pixels[at+1], pixels[at+side], pixels[at+side+1]
		right, up := b+d-a-c, a+b-c-d
		along := complex(up, -right)
		sum, total = sum+along*along, total+right*right+up*up
	}
	return sum / complex(total, 0)
}
