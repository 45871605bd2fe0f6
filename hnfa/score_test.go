package hnfa_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa"
)

func TestPValuesMatchAKnownGaussian(t *testing.T) {
	t.Parallel()
	f, normal := gaussianTruth(t)
	full := mat.NewDense(30, 6, nil)
	for i := range 30 {
		normal.Rand(full.RawRowView(i))
	}
	rows := withGaps(full, 0.25, 3)
	scores, cells := must(f.Score(t.Context(), rows, hnfa.UseOptions{})), must(f.ScoreCells(t.Context(), rows, hnfa.UseOptions{}))
	for i, s := range scores {
		seen, values := observed(rows, i)
		marginal, _ := normal.MarginalNormal(seen, nil)
		square := 2 * (marginal.LogProb(marginal.Mean(nil)) - marginal.LogProb(values))
		if want := (distuv.ChiSquared{K: float64(len(seen))}).Survival(square); !within(s.PValue-want, 0.06) {
			t.Errorf("row %d, of %d cells, has p = %.3f, not %.3f", i, len(seen), s.PValue, want)
		}
		for k, c := range cells[:len(seen)] {
			j := int(c.Column[1] - '1')
			want := givenTheRest(normal, rows, i, j)
			p := 2 * min(want.CDF(rows.At(i, j)), want.Survival(rows.At(i, j)))
			if c.Row != i || c.Value != rows.At(i, j) || !within(c.Expected-want.Mu, 0.15) || !within(c.SD/want.Sigma-1, 0.06) ||
				!within(c.PValue-p, 0.12) || k > 0 && c.PValue < cells[k-1].PValue {
				t.Errorf("row %d: %+v, not %+v with p = %.3f", i, c, want, p)
			}
		}
		cells = cells[len(seen):]
	}
	if len(cells) > 0 {
		t.Errorf("%d cells too many", len(cells))
	}
}

func observed(rows *mat.Dense, i int) (seen []int, values []float64) {
	for j, x := range rows.RawRowView(i) {
		if !math.IsNaN(x) {
			seen, values = append(seen, j), append(values, x)
		}
	}
	return seen, values
}

func givenTheRest(normal *distmv.Normal, rows *mat.Dense, i, j int) distuv.Normal {
	others := mat.DenseCopyOf(rows)
	others.Set(i, j, math.NaN())
	seen, values := observed(others, i)
	if len(seen) == 0 {
		return normal.MarginalNormalSingle(j, nil)
	}
	given, _ := normal.ConditionNormal(seen, values, nil)
	place := j
	for _, k := range seen {
		if k < j {
			place--
		}
	}
	return given.MarginalNormalSingle(place, nil)
}

// unequal puts a table's columns on scales from 0.001 to 1000, and empties a quarter of its cells.
func unequal(table *mat.Dense) *mat.Dense {
	rows, columns := table.Dims()
	return withGaps(matrix(rows, columns, func(i, j int) float64 { return table.At(i, j) * math.Pow(10, 6*float64(j)/float64(columns-1)-3) }), 0.25, 5)
}

func TestCleanRowsAreSeldomSurprising(t *testing.T) {
	t.Parallel()
	const fitted, fresh = 1500, 4000
	gaussian, _ := factors(fitted+fresh, 12, 3, 0.3, 31)
	wild, _ := stormy(fitted+fresh, 32)
	for preset, table := range map[string]*mat.Dense{"fa": unequal(gaussian), "hvs": unequal(wild)} {
		_, columns := table.Dims()
		f := fitPreset(t, preset, table.Slice(0, fitted, 0, columns))
		var low, all [2]float64 // of rows with many gaps, and with few
		for _, s := range must(f.Score(t.Context(), table.Slice(fitted, fitted+fresh, 0, columns), hnfa.UseOptions{})) {
			few := min(4*s.Observed/(3*columns), 1)
			if all[few]++; s.PValue < 0.05 {
				low[few]++
			}
		}
		for k := range low {
			if !within(low[k]/all[k]-0.05, 0.02) {
				t.Errorf("%s: of %v rows with many gaps and few, %v have p < 0.05", preset, all, low)
			}
		}
	}
}

func TestAMovedCellIsCaughtAndNamed(t *testing.T) {
	t.Parallel()
	linear, _ := factors(1620, 12, 3, 0.3, 31)
	checkBlame(t, "fa", unequal(linear))
	rng := newRand(2)
	curved := mat.NewDense(520, 7, nil)
	for i := range 520 {
		x := 4*rng.Float64() - 2
		for j, y := range []float64{x, x * x, math.Sin(2 * x), math.Cos(2 * x), math.Abs(x), x * x * x / 3, math.Tanh(2 * x)} {
			curved.Set(i, j, y+0.08*rng.NormFloat64())
		}
	}
	checkBlame(t, "hnfa", unequal(curved))
}

// checkBlame fits all but the last rows of a table, and moves a well-explained cell in each of those by three standard deviations.
func checkBlame(t *testing.T, preset string, table *mat.Dense) {
	t.Helper()
	const fresh = 120
	fitted, columns := table.Dims()
	fitted -= fresh
	f := fitPreset(t, preset, table.Slice(0, fitted, 0, columns))
	rows, moved, rng := mat.DenseCopyOf(table.Slice(fitted, fitted+fresh, 0, columns)), make([]string, fresh), newRand(1)
	for i := range fresh {
		j := rng.IntN(columns)
		for math.IsNaN(rows.At(i, j)) || f.Summary().Explained[j] < 0.8 {
			j = rng.IntN(columns)
		}
		_, cells := observed(mat.DenseCopyOf(table.ColView(j).T()), 0)
		rows.Set(i, j, rows.At(i, j)+3*stat.StdDev(cells, nil))
		moved[i] = f.Columns()[j]
	}
	caught, named, previous := 0, 0, -1
	for _, s := range must(f.Score(t.Context(), rows, hnfa.UseOptions{})) {
		if s.PValue < 0.05 {
			caught++
		}
	}
	for _, c := range must(f.ScoreCells(t.Context(), rows, hnfa.UseOptions{})) {
		if c.Row != previous && c.Column == moved[c.Row] {
			named++
		}
		previous = c.Row
	}
	if min(caught, named) < fresh*9/10 {
		t.Errorf("%s: of %d moved cells, %d are caught and %d named", preset, fresh, caught, named)
	}
}

// Four independent columns have the log density −2·ln 2πe, and their total, to within a bin of 0.1, about ln 10.
// The bound loses half a nat for each cell whose noise is its rounding, and about another for taking their sum to be Gaussian.
func TestASampleScoresAnExactTotalByItsBin(t *testing.T) {
	t.Parallel()
	const rows, parts = 200, 4
	rng, table := newRand(1), mat.NewDense(rows, parts+1, nil)
	for row := range rows {
		tenths := 0.0
		for j := range parts {
			x := math.Round(10 * rng.NormFloat64())
			table.Set(row, j, x/10)
			tenths += x
		}
		table.Set(row, parts, tenths/10)
	}
	mean := 0.0
	for _, s := range must(briefSample(t, autoFit(t, table)).Score(t.Context(), table, hnfa.UseOptions{})) {
		mean += s.LogDensity / rows
	}
	if want := math.Log(10) - parts*math.Log(2*math.Pi*math.E)/2; !(want-(parts+1)/2.0-1 < mean && mean < want+0.5) {
		t.Errorf("the mean log density is %.1f, want a little below %.1f", mean, want)
	}
}
