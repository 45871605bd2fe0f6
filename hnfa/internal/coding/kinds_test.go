package coding

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// shapes make each kind of column from a standard normal.
var shapes = []struct {
	kind  string
	value func(z float64, rng *rand.Rand) float64
}{
	{"real", func(z float64, _ *rand.Rand) float64 { return 170 + 9*z }},
	{"real", func(z float64, _ *rand.Rand) float64 { return math.Round(170 + 9*z) }},
	{"real", func(z float64, rng *rand.Rand) float64 { return z * math.Exp(rng.NormFloat64()) }},
	{"binary", func(z float64, _ *rand.Rand) float64 { return min(max(math.Ceil(z-1), 0), 1) }},
	{"ordinal", func(z float64, _ *rand.Rand) float64 { return min(max(math.Round(4+1.5*z), 1), 6) }},
	{"count", func(z float64, rng *rand.Rand) float64 { return distuv.Poisson{Lambda: math.Exp(z), Src: rng}.Rand() }},
	{"count", func(z float64, rng *rand.Rand) float64 { return distuv.Poisson{Lambda: 20 + 2*z, Src: rng}.Rand() }},
	{"positive, skewed", func(z float64, _ *rand.Rand) float64 { return math.Exp(z) }},
	{"bounded, skewed", func(z float64, _ *rand.Rand) float64 { return 1 / (1 + math.Exp(-2*z)) }},
	{"floor at -0.3", func(z float64, _ *rand.Rand) float64 { return max(z, -0.3) }},
	{"ceiling at 1", func(z float64, _ *rand.Rand) float64 { return min(z, 1) }},
	{"pile at 0", func(z float64, rng *rand.Rand) float64 { return z * float64(rng.IntN(2)) }},
}

// shaped has a column of each shape, all with one source in common.
func shaped(t *testing.T, rows int, seed uint64) (Schema, View) {
	t.Helper()
	rng, values := rand.New(rand.NewPCG(seed, 1)), mat.NewDense(rows, len(shapes), nil)
	for row := range rows {
		source := rng.NormFloat64()
		for j, shape := range shapes {
			values.Set(row, j, shape.value(0.9*source+math.Sqrt(0.19)*rng.NormFloat64(), rng))
		}
	}
	return learnt(t, values, false)
}

func TestEachShapeGetsItsKind(t *testing.T) {
	for seed := range uint64(5) {
		s, _ := shaped(t, 400+600*int(seed), seed)
		for j, kind := range s.Describe() {
			if kind != shapes[j].kind {
				t.Errorf("seed %d: column %d is %q, not %q", seed, j, kind, shapes[j].kind)
			}
		}
	}
}

func TestWholeNumbersKeepAShapeThatIsNotGaussian(t *testing.T) {
	rng, ages := rand.New(rand.NewPCG(1, 1)), mat.NewDense(400, 1, nil)
	ages.Apply(func(int, int, float64) float64 { return float64(18 + rng.IntN(62)) }, ages)
	if s, _ := learnt(t, ages, false); s.Coding[0].Decode(-2.5) < 16 || s.Coding[0].Decode(2.5) > 81 {
		t.Errorf("ages from 18 to 79 are drawn from %g to %g", s.Coding[0].Decode(-2.5), s.Coding[0].Decode(2.5))
	}
}

func TestCellsDecodeToTheirValues(t *testing.T) {
	s, v := shaped(t, 500, 7)
	for j, c := range s.Coding {
		for row := range v.Rows {
			x := v.At(row, j)
			if cell, miss := c.cell(x, 0); miss != 0 || !(math.Abs(c.Decode(cell.Value)-x) <= 1e-9*c.Scale) {
				t.Fatalf("%s: %g is coded as %+v, which misses by %g and decodes to %g", shapes[j].kind, x, cell, miss, c.Decode(cell.Value))
			}
		}
	}
}

// Under a standard normal latent value, the windows' probabilities and the density between them must add up to 1.
func TestEveryKindIsADistribution(t *testing.T) {
	s, _ := shaped(t, 500, 8)
	for j, c := range s.Coding {
		total, seen := 0.0, map[float64]bool{}
		const steps = 4000
		for k := range steps {
			from, to := c.Decode(-6+12*float64(k)/steps), c.Decode(-6+12*float64(k+1)/steps)
			if cell, _ := c.cell(from, 0); cell.Windowed() && !seen[from] {
				total, seen[from] = total+distuv.UnitNormal.CDF(cell.Upper)-distuv.UnitNormal.CDF(cell.Lower), true
			}
			if c.Kind == Real && from < to {
				total += quad.Fixed(func(x float64) float64 {
					cell, _ := c.cell(x, 0)
					return distuv.UnitNormal.Prob(cell.Value) / c.slope(cell.Value)
				}, from, to, 2, nil, 0)
			}
		}
		if !(math.Abs(total-1) < 2e-3) {
			t.Errorf("%s: the probabilities add up to %g", shapes[j].kind, total)
		}
	}
}

func TestValuesWithNoRoomTakeTheNearestWindow(t *testing.T) {
	s, _ := shaped(t, 500, 9)
	for _, c := range []struct {
		kind           string
		value, nearest float64
	}{{"ordinal", 9, 6}, {"ordinal", 2.2, 2}, {"binary", -3, 0}, {"count", -2, 0}, {"count", 1.4, 1}, {"floor at -0.3", -5, -0.3}} {
		column := s.Coding[slices.Index(s.Describe(), c.kind)]
		got, miss := column.cell(c.value, 0)
		if want, _ := column.cell(c.nearest, 0); got != want || !(column.logNovelty(miss) < -math.Log(500)) {
			t.Errorf("%s: %g is %+v with the log probability %g, and %g is %+v", c.kind, c.value, got, column.logNovelty(miss), c.nearest, want)
		}
	}
}

func TestMixturesOfSkewedSignalsStayOnTheirOwnScale(t *testing.T) {
	const rows, columns = 1000, 8
	rng, values := rand.New(rand.NewPCG(1, 1)), mat.NewDense(rows, columns, nil)
	for row := range rows {
		a, b := rng.ExpFloat64(), rng.ExpFloat64()
		for j := range columns {
			values.Set(row, j, 0.2+float64(j)*a+float64(columns-j)*b+0.03*rng.NormFloat64())
		}
	}
	if got := Describe(&dataset.Table{Columns: make([]string, columns), Values: values}); !slices.Equal(slices.Compact(got), []string{"positive"}) {
		t.Errorf("the columns are %q", got)
	}
}

func TestATotalAndItsSkewedPartsStayOnTheirOwnScale(t *testing.T) {
	const rows, parts = 400, 6
	for total, want := range map[bool]int{false: parts, true: 0} {
		rng, values := rand.New(rand.NewPCG(1, 1)), mat.NewDense(rows, parts+1, nil)
		for row := range rows {
			cells, size := values.RawRowView(row), rng.NormFloat64()
			for j := range parts {
				cells[j] = math.Exp(0.5*size + 0.6*rng.NormFloat64())
			}
			if cells[parts] = 0.1 * rng.NormFloat64(); total {
				cells[parts] = floats.Sum(cells)
			}
		}
		kinds := Describe(&dataset.Table{Columns: make([]string, parts+1), Values: values})
		if got := strings.Count(strings.Join(kinds, " "), "skewed"); got != want {
			t.Errorf("with a total %t, the columns are %q", total, kinds)
		}
	}
}

func TestATotalOfSomeAmongManyLikeInputsStaysOnItsOwnScale(t *testing.T) {
	const rows, inputs = 300, 9
	rng, values := rand.New(rand.NewPCG(1, 1)), mat.NewDense(rows, 1+inputs, nil)
	for row := range rows {
		total, part := math.Exp(0.6*rng.NormFloat64()), 3*rng.NormFloat64()
		cells := values.RawRowView(row)
		for j := range cells {
			cells[j] = math.Log(total) + 0.2*rng.NormFloat64()
		}
		cells[0], cells[1], cells[2] = total, part, total-part+0.001*rng.NormFloat64()
	}
	table, _ := dataset.New(nil, values)
	table.Options.Inputs = table.Columns[1:]
	if s, _, err := Learn(table, true, false); err != nil || s.Coding[0].Skewed {
		t.Errorf("the total is %q, with the error %v", s.Describe(), err)
	}
}

func TestPixelsThatSparseBarsCrossStayOnTheirOwnScale(t *testing.T) {
	for seed := range uint64(3) {
		table, _ := dataset.Bars(1000<<seed, seed)
		if s, _, err := Learn(table, true, false); err != nil || slices.ContainsFunc(s.Coding, func(c Column) bool { return c.Skewed }) {
			t.Errorf("the pixels are %q, with the error %v", s.Describe(), err)
		}
	}
}

func TestAnUnboundedColumnKeepsTheScaleOnWhichItsNoiseAdds(t *testing.T) {
	var rng *rand.Rand
	values := mat.NewDense(800, 3, nil)
	for name, c := range map[string]struct {
		of   func(x float64) float64
		want bool
	}{
		"a square":            {func(x float64) float64 { return x*x + 0.2*rng.NormFloat64() }, false},
		"a line with crashes": {func(x float64) float64 { return x - math.Exp(1.3*rng.NormFloat64()) }, false},
		"an exponential":      {func(x float64) float64 { return math.Exp(0.7*(x+rng.NormFloat64())) - 1 }, true},
	} {
		rng = rand.New(rand.NewPCG(1, 1))
		for row := range 800 {
			x := rng.NormFloat64()
			values.SetRow(row, []float64{x, rng.NormFloat64(), c.of(x)})
		}
		if s, _ := learnt(t, values, false); s.Coding[2].Skewed != c.want {
			t.Errorf("with %s, the columns are %q", name, s.Describe())
		}
	}
}

func TestAnUnboundedColumnIsReshapedOnlyForATailOfItsOwn(t *testing.T) {
	const rows = 1000
	var rng *rand.Rand
	lopsided := func() float64 { return math.Exp(rng.NormFloat64()) + 0.4*rng.NormFloat64() - 1 }
	for name, c := range map[string]struct {
		next func(last float64) float64
		want bool
	}{
		"assets":       {func(float64) float64 { return lopsided() }, true},
		"losses":       {func(float64) float64 { return -lopsided() }, true},
		"two clusters": {func(float64) float64 { return rng.NormFloat64() - 8*indicator(rng.IntN(7) < 2) }, false},
		"past shocks":  {func(last float64) float64 { return 0.5*last + lopsided() }, false},
	} {
		rng = rand.New(rand.NewPCG(1, 1))
		values, x := mat.NewDense(rows, 1, nil), 0.0
		values.Apply(func(int, int, float64) float64 { x = c.next(x); return x }, values)
		if s, _ := learnt(t, values, true); s.Coding[0].Skewed != c.want {
			t.Errorf("%s are %q", name, s.Describe())
		}
	}
}
