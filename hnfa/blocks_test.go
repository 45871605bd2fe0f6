package hnfa_test

import (
	"math"
	"testing"
)

func TestBlocksThatNoRowHasTogetherAreRelatedOnlyThroughTheRest(t *testing.T) {
	t.Parallel()
	const rows, waves, items = 900, 3, 4
	for _, tied := range []bool{false, true} {
		z := normals(rows, 2+waves+items*(1+waves), newRand(1))
		truth := matrix(rows, items*(1+waves), func(i, j int) float64 {
			x := z.At(i, 0) + 0.5*z.At(i, 2+waves+j)
			switch wave := j / items; {
			case tied && j > 1: // all have a second trait in common, which two of the shared items show
				x += z.At(i, 1)
			case !tied && wave > 0: // each has one of its own
				x += z.At(i, 1+wave)
			}
			return x
		})
		gappy := matrix(rows, items*(1+waves), func(i, j int) float64 {
			if wave := j / items; wave > 0 && wave != 1+i%waves {
				return math.NaN()
			}
			return truth.At(i, j)
		})
		f := reopen(t, autoFit(t, gappy))
		// The least error is that of an item's noise, and of its wave's own trait.
		least := map[bool]float64{true: 0.5, false: math.Hypot(1, 0.5)}[tied]
		if m := mark(t, f, gappy, truth); !below(m.rmse, 1.15*least) || !within(m.coverage-0.9, 0.03) || says(f, "No row has") == tied {
			t.Errorf("tied %v: the fills have %+v, and it says %q", tied, m, f.Summary().Diagnosis)
		}
	}
}
