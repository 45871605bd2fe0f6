package hnfa_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// mixed has one source behind a column of every kind, and the given share of gaps.
func mixed(rows int, gaps float64, seed uint64) *dataset.Table {
	rng, holes := rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2))
	text := bytes.NewBufferString("height,yes,item,visits,income,share,assay,colour\n")
	for range rows {
		source := rng.NormFloat64()
		z := func() float64 { return 0.9*source + math.Sqrt(0.19)*rng.NormFloat64() }
		assay := "<0.5"
		if x := math.Exp(z()); x >= 0.5 {
			assay = fmt.Sprint(x)
		}
		cells := []any{
			170 + 9*z(), min(max(math.Ceil(z()), 0), 1), min(max(math.Round(3.5+1.5*z()), 1), 6), distuv.Poisson{Lambda: math.Exp(z()), Src: rng}.Rand(),
			1000 * math.Exp(z()), 1 / (1 + math.Exp(-2*z())), assay, []string{"red", "green", "blue"}[int(min(max(math.Round(0.8*z()+0.6), 0), 2))],
		}
		for j, cell := range cells {
			if holes.Float64() >= gaps {
				fmt.Fprint(text, cell)
			}
			text.WriteByte(",\n"[j/(len(cells)-1)])
		}
	}
	return must(dataset.Read(text, dataset.Options{Categorical: []string{dataset.All}}))
}

// possible says what each column of mixed can hold.
var possible = []func(x float64) bool{
	func(x float64) bool { return x > 100 && x < 240 },
	func(x float64) bool { return x == 0 || x == 1 },
	func(x float64) bool { return x == math.Round(x) && x >= 1 && x <= 6 },
	func(x float64) bool { return x == math.Round(x) && x >= 0 },
	func(x float64) bool { return x > 0 },
	func(x float64) bool { return x > 0 && x < 1 },
	func(x float64) bool { return x > 0 },
	func(x float64) bool { return x == 0 || x == 1 || x == 2 },
}

func linearFit(t *testing.T, table *dataset.Table) *hnfa.Fit {
	t.Helper()
	return must(must(hnfa.Preset("fa", len(table.Columns))).Fit(t.Context(), table, hnfa.Options{Seed: 1}))
}

func TestACategoryIsExplainedByAllItsQuestions(t *testing.T) {
	t.Parallel()
	rng, text := newRand(1), bytes.NewBufferString("a,b,c,size\n")
	for range 500 { // the commonest level lies between the others, so the source would say nothing of a first question about that
		s := rng.NormFloat64()
		level := []string{"small", "medium", "large"}[int(min(max(math.Round(0.7*s+0.2*rng.NormFloat64()+1), 0), 2))]
		fmt.Fprintf(text, "%v,%v,%v,%s\n", s+rng.NormFloat64()/2, s+rng.NormFloat64()/2, s+rng.NormFloat64()/2, level)
	}
	f := linearFit(t, must(dataset.Read(text, dataset.Options{Categorical: []string{"size"}})))
	if explained := f.Summary().Explained[3]; explained < 0.7 || says(f, "Unexplained") {
		t.Errorf("%.2f of it is explained: %v", explained, f.Summary().Diagnosis)
	}
}

func TestAPredictionBeyondALimitIsNoError(t *testing.T) {
	t.Parallel()
	p := must(linearFit(t, mixed(500, 0, 1)).Predict(t.Context(), mixed(500, 0, 2), []string{"assay"}, hnfa.UseOptions{Seed: 1}))
	squares, beyond := 0.0, 0
	for _, c := range p.Cells {
		if c.Censored == 0 || c.Mean > c.Truth {
			squares += (c.Mean - c.Truth) * (c.Mean - c.Truth)
		} else if beyond++; !c.Covered() {
			t.Errorf("the interval of %+v does not cover it", c)
		}
	}
	if got, want := p.Accuracy[0].Fit.RMSE, math.Sqrt(squares/500); beyond < 50 || !within(got-want, 1e-9) {
		t.Errorf("with %d predictions beyond the limit the RMSE is %v, want %v", beyond, got, want)
	}
}

func TestAnswersAboutAMixedTableArePossibleValues(t *testing.T) {
	t.Parallel()
	table, opts := mixed(500, 0.1, 1), hnfa.UseOptions{Seed: 1}
	fit := linearFit(t, table)
	want := []string{"real", "binary", "ordinal", "count", "positive, skewed", "bounded, skewed", "positive, skewed, censored", "category"}
	if !slices.Equal(fit.Kinds(), want) || !slices.Equal(must(hnfa.Kinds(table)), want) {
		t.Errorf("the kinds are %q", fit.Kinds())
	}
	path := filepath.Join(t.TempDir(), "fit.hnfa")
	if err := fit.Save(path); err != nil {
		t.Fatal(err)
	}
	if a, b := must(fit.ImputeDraws(t.Context(), table, 2, opts)), must(must(hnfa.Load(path)).ImputeDraws(t.Context(), table, 2, hnfa.UseOptions{Seed: 1, Threads: 1})); !reflect.DeepEqual(a.Values, b.Values) {
		t.Error("the saved fit draws other values on one thread")
	}
	for name, f := range map[string]*hnfa.Fit{"fit": fit, "sample": must(fit.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Chains: 2, Iterations: 30})), "bare": fit.WithoutData()} {
		filled := must(f.Impute(t.Context(), table, nil, opts))
		for _, c := range filled.Cells {
			if c.Column < 7 && !(possible[c.Column](c.Q05) && possible[c.Column](c.Q95)) || c.Levels != nil && !(math.Abs(floats.Sum(c.Probabilities)-1) < 1e-9) {
				t.Fatalf("%s: %+v", name, c)
			}
		}
		for what, result := range map[string]*dataset.Table{
			"impute": filled.Table, "draws": must(f.ImputeDraws(t.Context(), table, 3, opts)), "simulate": must(f.Simulate(500, 1)), "denoise": must(f.Denoise(t.Context(), table, opts)),
		} {
			for j, column := range result.Columns {
				if k := slices.IndexFunc(result.Column(column), func(x float64) bool { return !possible[j](x) }); k >= 0 {
					t.Errorf("%s, %s: %s is %g", name, what, column, result.At(k, j))
				}
			}
			if !slices.Equal(result.Levels["colour"], table.Levels["colour"]) {
				t.Errorf("%s, %s: the levels are %q", name, what, result.Levels)
			}
		}
	}
}

func TestPredictionsOfEveryKindAreCalibrated(t *testing.T) {
	t.Parallel()
	fit, fresh := linearFit(t, mixed(800, 0.05, 2)), mixed(400, 0, 3)
	for j, target := range fresh.Columns {
		p := must(fit.Predict(t.Context(), fresh, []string{target}, hnfa.UseOptions{Seed: 1}))
		a := p.Accuracy[0]
		if !(a.Fit.NLPD < a.Baseline.NLPD-0.2) || a.Fit.Coverage < 0.84 && target != "assay" || a.Fit.Coverage > 0.95 && !slices.Contains([]string{"yes", "item", "visits"}, target) {
			t.Errorf("%s: %+v", target, a)
		}
		// A probability is honest if what it expects of the true level's is what that turns out to be.
		surprise, expected := 0.0, 0.0
		for _, c := range p.Cells {
			if c.Levels != nil {
				surprise, expected = surprise-c.LogDensity/400, expected+stat.Entropy(c.Probabilities)/400
			}
		}
		if !(math.Abs(surprise-expected) < 0.12) {
			t.Errorf("%s: the true levels cost %.2f nats, and were expected to cost %.2f", target, surprise, expected)
		}

		lacking := must(fresh.Apply(dataset.Options{Drop: []string{target}}))
		for k, c := range must(fit.Predict(t.Context(), lacking, nil, hnfa.UseOptions{Seed: 1})).Cells {
			if with := p.Cells[k]; !floats.Same([]float64{c.Fill, c.SD, c.Q01}, []float64{with.Fill, with.SD, with.Q01}) || j < 7 && !(c.Q01 <= c.Q50 && c.Q50 <= c.Q99) {
				t.Fatalf("%s: %+v without the true values, and %+v with them", target, c, with)
			}
		}
	}
}

func TestWindowsDoNotShrinkLoadings(t *testing.T) {
	t.Parallel()
	one := &hnfa.Model{Data: hnfa.Data{NoVarianceNeurons: true}, Layers: []hnfa.Layer{{Units: 1, Activation: hnfa.Linear, NoVarianceNeurons: true}}}
	table := must(mixed(1500, 0, 6).Apply(dataset.Options{Columns: []string{"height", "yes", "item", "income"}, Drop: []string{"colour"}}))
	l := must(must(one.Fit(t.Context(), table, hnfa.Options{Seed: 1})).Loadings(hnfa.Unrotated))
	for j, name := range l.Columns {
		if got := l.Mean.At(j, 0); !(math.Abs(got-0.9) < 0.03) {
			t.Errorf("%s has the loading %.3f, not 0.9", name, got)
		}
	}
}

// The latent scale of a yes/no column wanders severalfold in a chain, and is no doubt about anything.
func TestYesOrNoColumnsShowWhatWasPlanted(t *testing.T) {
	t.Parallel()
	const rows, items, loading = 800, 6, 0.7
	rng := newRand(7)
	trait := normals(rows, 1, rng)
	table := matrix(rows, items, func(i, _ int) float64 {
		return math.Max(0, math.Copysign(1, loading*trait.At(i, 0)+math.Sqrt(1-loading*loading)*rng.NormFloat64()))
	})
	f := must(must(hnfa.Preset("fa", items)).Fit(t.Context(), table, hnfa.Options{Seed: 1, Sources: 1}))
	for name, f := range map[string]*hnfa.Fit{"fit": f, "sample": must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Chains: 2, Iterations: 300}))} {
		l := must(f.Loadings(hnfa.Unrotated))
		if mean, sd := mat.Sum(l.Mean)/items, mat.Sum(l.SD)/items; !within(mean-loading, 0.04) || !(sd > 0.02 && sd < 0.07) { // a probit's standard error is near 0.045
			t.Errorf("the %s's loadings average %.3f, and their sds %.3f", name, mean, sd)
		}
		for j, explained := range f.Summary().Explained {
			if own := l.Mean.At(j, 0); !within(explained-own*own, 0.01) {
				t.Errorf("the %s explains %.3f of a column whose loading is %.3f", name, explained, own)
			}
		}
	}
}

func TestAnInputsShareOfAYesOrNoIsAProbits(t *testing.T) {
	t.Parallel()
	rng, text := newRand(8), "x,y\n"
	for range 1000 {
		x := rng.NormFloat64()
		text += fmt.Sprintf("%v,%v\n", x, math.Max(0, math.Copysign(1, x-0.5+rng.NormFloat64())))
	}
	f := must(hnfa.AutoFit(t.Context(), tableOfText(t, text, "x"), hnfa.Options{Seed: 1}))
	for name, f := range map[string]*hnfa.Fit{"fit": f, "sample": must(f.Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Chains: 2, Iterations: 400}))} {
		if got := relevanceOf(f, "y", "mean")["x"].Share; !within(got-0.5, 0.07) {
			t.Errorf("the %s gives a half of the latent variance as %.3f", name, got)
		}
	}
}

func TestReconstructedIntervalsHoldPossibleValuesAndTheData(t *testing.T) {
	t.Parallel()
	table := mixed(400, 0, 9)
	f := linearFit(t, table)
	for j, name := range table.Columns[:len(table.Columns)-2] { // the last are censored, and a category
		low, high, held := must(f.ReconstructionQuantile(j, 0.05)), must(f.ReconstructionQuantile(j, 0.95)), 0.0
		for row := range low {
			if !possible[j](low[row]) || !possible[j](high[row]) {
				t.Fatalf("%s has an interval from %v to %v", name, low[row], high[row])
			}
			if x := table.At(row, j); low[row] <= x && x <= high[row] {
				held += 1 / float64(len(low))
			}
		}
		if held < 0.87 {
			t.Errorf("the intervals of %s hold %.3f of its cells", name, held)
		}
	}
	if _, err := f.ReconstructionQuantile(0, 1); err == nil {
		t.Error("there is a quantile at 1")
	}
}

func TestPValuesOfAMixedTableAreCalibratedAndNoticeNewValues(t *testing.T) {
	t.Parallel()
	fit, fresh := linearFit(t, mixed(800, 0.05, 4)), mixed(1000, 0.1, 5)
	fresh.Levels["colour"] = append(fresh.Levels["colour"], "violet")
	fresh.Values.Set(0, 7, 3)
	fresh.Values.Set(1, 2, 60)
	low := 0
	for row, s := range must(fit.Score(t.Context(), fresh, hnfa.UseOptions{Seed: 1})) {
		if s.PValue < 0.05 {
			low++
		}
		if row < 2 && !(s.PValue < 0.002 && s.LogDensity > -100) {
			t.Errorf("a value that the fit never saw scores %+v", s)
		}
	}
	if low < 25 || low > 85 {
		t.Errorf("%d of 1000 rows have p < 0.05", low)
	}
}

func TestAPileOfZerosKeepsItsSource(t *testing.T) {
	t.Parallel()
	rng, values := rand.New(rand.NewPCG(1, 1)), mat.NewDense(800, 5, nil)
	values.Apply(func(int, int, float64) float64 { return 0.004 * rng.NormFloat64() }, values)
	for row := range 800 {
		if floats.AddConst(0.01*rng.NormFloat64(), values.RawRowView(row)); rng.Float64() < 0.45 {
			values.Set(row, 4, 0)
		}
	}
	fit := must(hnfa.AutoFit(t.Context(), values, hnfa.Options{Seed: 1}))
	own, fake := mat.Col(nil, 4, values), must(fit.Simulate(4000, 1))
	zeros := floats.Count(func(x float64) bool { return x == 0 }, fake.Column("x5"))
	if ratio := stat.StdDev(fake.Column("x5"), nil) / stat.StdDev(own, nil); !(math.Abs(ratio-1) < 0.2) || zeros < 1400 || zeros > 2200 {
		t.Errorf("simulated rows have %d zeros in 4000, and %g times the spread", zeros, ratio)
	}
	if got, want := stat.Correlation(fake.Column("x5"), fake.Column("x1"), nil), stat.Correlation(own, mat.Col(nil, 0, values), nil); !(math.Abs(got-want) < 0.12) {
		t.Errorf("the column's correlation with another is %.2f in simulated rows, and %.2f in the data", got, want)
	}
}

func TestColumnsThatHardlyShowThemselves(t *testing.T) {
	t.Parallel()
	rng, values := rand.New(rand.NewPCG(1, 1)), mat.NewDense(40, 4, nil)
	for row := range 40 {
		values.SetRow(row, []float64{rng.NormFloat64(), rng.NormFloat64(), 7, math.NaN()})
	}
	values.Set(0, 3, 1.5)
	values.Set(1, 2, math.NaN())
	fit := linearFit(t, must(dataset.New(nil, values)))
	for _, c := range must(fit.Impute(t.Context(), values, nil, hnfa.UseOptions{})).Cells {
		if !math.IsNaN(c.SD) || (c.Column == 2) != (c.Fill == 7) || c.Column == 3 && !math.IsNaN(c.Fill) {
			t.Fatalf("%+v", c)
		}
	}
	scores := must(fit.Score(t.Context(), mat.NewDense(2, 4, []float64{0, 0, 7, 1, 0, 0, 8, 1}), hnfa.UseOptions{}))
	if !(scores[1].LogDensity < scores[0].LogDensity-math.Log(40) && scores[1].PValue < 0.025 && scores[0].PValue > 0.5) {
		t.Errorf("with the constant in its place and moved, the scores are %+v", scores)
	}
}

// Two columns that are both missing must be drawn with their correlation, and a short table must leave doubt about their mean.
func TestDrawsAreJointAndDoubtTheParameters(t *testing.T) {
	t.Parallel()
	const seen, empty, copies = 25, 400, 60
	rng, values := rand.New(rand.NewPCG(2, 1)), mat.NewDense(seen+empty, 2, slices.Repeat([]float64{math.NaN()}, 2*(seen+empty)))
	for row := range seen {
		source := rng.NormFloat64()
		values.SetRow(row, []float64{source + 0.3*rng.NormFloat64(), source + 0.3*rng.NormFloat64()})
	}
	all := must(linearFit(t, must(dataset.New(nil, values))).ImputeDraws(t.Context(), values, copies, hnfa.UseOptions{Seed: 1}))
	x, y, means := all.Column("x1"), all.Column("x2"), make([]float64, copies)
	for c := range means {
		means[c] = stat.Mean(x[c*(seen+empty)+seen:][:empty], nil)
	}
	if got, want := stat.Correlation(x, y, nil), stat.Correlation(x[:seen], y[:seen], nil); !(math.Abs(got-want) < 0.06) {
		t.Errorf("the draws have the correlation %.2f, and the data %.2f", got, want)
	}
	if got, want := stat.StdDev(means, nil), stat.StdDev(x[:seen], nil)*math.Sqrt(1.0/seen+1.0/empty); !(got > 0.7*want && got < 1.4*want) {
		t.Errorf("the copies' means have the sd %.3f, and the posterior gives about %.3f", got, want)
	}
	if draw := all.Labels[0]; draw.Name != "draw" || draw.Values[0] != "1" || draw.Values[len(x)-1] != fmt.Sprint(copies) {
		t.Errorf("the first label is %s", draw.Name)
	}
}

func TestATotalOfWholeMarksIsPredicted(t *testing.T) {
	t.Parallel()
	const fitted, rows = 150, 450
	for seed := range uint64(3) {
		rng, marks := newRand(seed), mat.NewDense(rows, 4, nil)
		for row := range rows {
			ability := 8 * rng.NormFloat64()
			for j := range 3 {
				marks.Set(row, j, math.Round(60+ability+6*rng.NormFloat64()))
				marks.Set(row, 3, marks.At(row, 3)+marks.At(row, j))
			}
		}
		f, hidden := must(hnfa.AutoFit(t.Context(), marks.Slice(0, fitted, 0, 4), hnfa.Options{})), mat.DenseCopyOf(marks.Slice(fitted, rows, 0, 4))
		hidden.SetCol(3, slices.Repeat([]float64{math.NaN()}, rows-fitted))
		for _, cell := range must(f.Impute(t.Context(), hidden, nil, hnfa.UseOptions{})).Cells {
			if total := marks.At(fitted+cell.Row, 3); math.Abs(cell.Mean-total) > 2.5 { // each mark is known to within a half
				t.Fatalf("table %d: the total %g is filled with %.1f", seed, total, cell.Mean)
			}
		}
	}
}
