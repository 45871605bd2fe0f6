package factor

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestSparseFindsTheFewPatternsOfEachRow(t *testing.T) {
	const variables, count, rows = 60, 90, 100
	rng := seeded(1)
	patterns, amounts := random(count, variables, rng.NormFloat64), newTable(count, rows)
	for _, p := range patterns {
		floats.Scale(1/floats.Norm(p, 2), p)
	}
	for row := range rows {
		amounts[row%count][row], amounts[(7*row+1)%count][row] = 6, 4
	}
	x := mix(patterns, amounts, 0.02, rng)
	code := Sparse(x, patterns, 0.8)
	for j := range patterns {
		for row, want := range amounts[j] {
			if got := code.Amounts[j][row]; (got > 2) != (want > 0) {
				t.Fatalf("row %d has %g of pattern %d, and %g was planted", row, got, j, want)
			}
		}
	}
	rebuilt := mix(patterns, code.Amounts, 0, rng)
	for row, got := range code.Left {
		left := mat.NewVecDense(variables, nil)
		for i := range x {
			left.SetVec(i, x[i][row]-rebuilt[i][row])
		}
		if want := mat.Dot(left, left) / variables; math.Abs(got-want) > 1e-9 {
			t.Errorf("the code leaves %g of row %d, and says %g", want, row, got)
		}
	}
}
