package coding

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func learnt(t *testing.T, values *mat.Dense, timed bool) (Schema, View) {
	t.Helper()
	table, err := dataset.New(nil, values)
	if err != nil {
		t.Fatal(err)
	}
	s, v, err := Learn(table, true, timed)
	if err != nil {
		t.Fatal(err)
	}
	return s, v
}

func TestFarCellsAreStraysUnlessSomethingVouchesForThem(t *testing.T) {
	const rows = 400
	scattered, weekly := []int{3, 40, 51, 170, 222, 301, 377}, []int{0, 50, 100, 150, 200, 250, 300, 350}
	for name, c := range map[string]struct {
		rows         []int
		edit         func(row []float64)
		timed, stray bool
	}{
		"a slipped point":      {[]int{7}, func(row []float64) { row[0] *= 10 }, false, true},
		"a slip beside a gap":  {[]int{7}, func(row []float64) { row[0], row[1] = 10*row[0], math.NaN() }, false, true},
		"dropouts":             {scattered, func(row []float64) { row[0] = 0 }, false, true},
		"dropouts in time":     {scattered, func(row []float64) { row[0] = 0 }, true, true},
		"timeouts":             {scattered, func(row []float64) { row[0] = 3000 }, false, false},
		"a shock to the row":   {[]int{7}, func(row []float64) { row[0], row[1] = 10*row[0], 8 }, false, false},
		"another kind of row":  {scattered, func(row []float64) { row[0], row[1] = 0, row[1]+3 }, false, false},
		"rows at either end":   {scattered, func(row []float64) { row[0], row[1] = 0, math.Copysign(2.5, row[1]) }, false, false},
		"rows with a gap":      {scattered, func(row []float64) { row[0], row[1] = 0, math.NaN() }, false, false},
		"regular closures":     {weekly, func(row []float64) { row[0] = 0 }, true, false},
		"a jump in the latest": {[]int{rows - 1}, func(row []float64) { row[0] *= 10 }, true, false},
		"a jump that it bears": {[]int{7}, func(row []float64) { row[0] += 15 }, false, false},
	} {
		rng, values := rand.New(rand.NewPCG(1, 2)), mat.NewDense(rows, 2, nil)
		values.Apply(func(_, j int, _ float64) float64 { return float64(50-50*j) + rng.NormFloat64() }, values)
		for _, row := range c.rows {
			c.edit(values.RawRowView(row))
		}
		s, v := learnt(t, values, c.timed)
		if got := s.StrayRows(v.Table, 0); c.stray && !slices.Equal(got, c.rows) || !c.stray && got != nil {
			t.Errorf("%s: the strays are in the rows %v", name, got)
		}
		if s.Coding[0].Skewed && len(c.rows) == 1 {
			t.Errorf("%s: the column is skewed", name)
		}
	}
}

func TestHeavyTailsSeldomPassForStrays(t *testing.T) {
	const rows, columns = 300, 100
	rng := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{
		"Student's t": distuv.StudentsT{Sigma: 1, Nu: 3, Src: rng}.Rand,
		"log-normal":  distuv.LogNormal{Sigma: 2, Src: rng}.Rand,
		"counts":      func() float64 { return distuv.Poisson{Lambda: math.Exp(1.5*rng.NormFloat64() - 2), Src: rng}.Rand() },
		"rare claims": func() float64 { return math.Floor(1.03*rng.Float64()) * math.Exp(1.5*rng.NormFloat64()) },
	} {
		values := mat.NewDense(rows, columns, nil)
		values.Apply(func(int, int, float64) float64 { return draw() }, values)
		s, _ := learnt(t, values, false)
		if mistaken := slices.DeleteFunc(s.Coding, func(c Column) bool { return c.Strays == nil }); len(mistaken) > 2 {
			t.Errorf("%s: %d of %d columns have strays", name, len(mistaken), columns)
		}
	}
}
