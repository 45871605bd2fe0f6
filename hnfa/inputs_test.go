package hnfa_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func tableOfText(t *testing.T, text string, inputs ...string) *dataset.Table {
	t.Helper()
	table, err := dataset.Read(strings.NewReader(text), dataset.Options{Inputs: inputs})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// grouped has a target y whose mean follows level and group, and whose spread follows wild. The input junk has gaps.
func grouped(rows int, seed uint64) string {
	rng, text := rand.New(rand.NewPCG(seed, 1)), new(strings.Builder)
	text.WriteString("level,y,wild,junk,group\n")
	for t := range rows {
		level, wild, junk, group := rng.NormFloat64(), rng.NormFloat64(), fmt.Sprint(rng.NormFloat64()), rng.IntN(3)
		if t%10 == 3 {
			junk = ""
		}
		fmt.Fprintf(text, "%v,%v,%v,%s,%c\n", level, level+float64(group-1)+0.5*math.Exp(wild/2)*rng.NormFloat64(), wild, junk, 'a'+group)
	}
	return text.String()
}

var groupedInputs = []string{"level", "wild", "junk", "group"}

var groupedFit = sync.OnceValue(func() *hnfa.Fit {
	table := must(dataset.Read(strings.NewReader(grouped(500, 1)), dataset.Options{Inputs: groupedInputs}))
	return must(hnfa.AutoFit(context.Background(), table, hnfa.Options{Seed: 1}))
})

func relevanceOf(f *hnfa.Fit, target, of string) map[string]hnfa.Relevance {
	found := map[string]hnfa.Relevance{}
	for _, r := range must(f.Relevance()) {
		if r.Target == target && r.Of == of {
			found[r.Input] = r
		}
	}
	return found
}

func TestRelevanceTellsMeansFromVariances(t *testing.T) {
	t.Parallel()
	f := groupedFit()
	sample := must(f.Sample(t.Context(), hnfa.SampleOptions{Chains: 2, Iterations: 100}))
	for _, f := range []*hnfa.Fit{f, sample} {
		mean, variance := relevanceOf(f, "y", "mean"), relevanceOf(f, "y", "variance")
		// The variance of y is 1 + ⅔ + ¼·√e.
		for input, want := range map[string][2]float64{"level": {0.48, 0}, "group": {0.32, 0}, "wild": {0, 0.9}, "junk": {0, 0}} {
			if got := [2]float64{mean[input].Share, variance[input].Share}; !(math.Abs(got[0]-want[0]) < 0.07 && math.Abs(got[1]-want[1]) < 0.2) {
				t.Errorf("%s has the shares %.2f, want about %.2f", input, got, want)
			}
		}
		if !(mean["level"].Sigma > 5*mean["wild"].Sigma && variance["wild"].Sigma > 5*variance["level"].Sigma) {
			t.Errorf("sigmas of the mean %v, and of the variance %v", mean, variance)
		}
	}
	for _, input := range f.Inputs() {
		if !slices.ContainsFunc(sample.Summary().Chains.Traces, func(t hnfa.Trace) bool { return t.Name == "B sigma into layer 1 of "+input }) {
			t.Errorf("the verdict does not cover the relevance of %s", input)
		}
	}
}

func TestAConstantVarianceHasNoSharesOfInputs(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		x := normals(500, 7, newRand(seed))
		table := must(dataset.New([]string{"moved", "a", "b", "c", "d", "wild"}, matrix(500, 6, func(i, j int) float64 {
			if j == 0 {
				return x.At(i, 0) * math.Exp(x.At(i, 5)/2)
			}
			return x.At(i, j) + 2*x.At(i, 6)*float64(1-j/5)
		})))
		table.Options.Inputs = []string{"wild"}
		f := autoFit(t, table)
		for j, target := range f.Columns() {
			if share := relevanceOf(f, target, "variance")["wild"].Share; j == 0 && !(share > 0.7) || j > 0 && !(share < 0.05) {
				t.Errorf("seed %d: the input has %.2f of the variance of %s", seed, share, target)
			}
		}
	}
}

func TestLoadingsAreTheSameWithoutTheData(t *testing.T) {
	t.Parallel()
	table := swayed(400, level, level, 1)
	for i := range table.Values.RawMatrix().Rows {
		table.Values.Set(i, 0, table.At(i, 0)+3*table.At(i, 6))
	}
	f := fitPreset(t, "fa", table)
	want := must(f.Loadings("")).Mean
	if got := must(reopen(t, reopen(t, f.WithoutData()).WithoutData()).Loadings("")).Mean; !mat.Equal(got, want) || !within(want.At(0, 0)-0.47, 0.07) {
		t.Errorf("the loadings are %.2f with the data, and %.2f without", mat.Formatted(want.T()), mat.Formatted(got.T()))
	}
}

func TestRobotArm(t *testing.T) {
	t.Parallel()
	table := must(dataset.Load("example:robot-arm", dataset.Options{Inputs: []string{"angle1", "angle2", "noisy1", "noisy2", "junk1", "junk2"}}))
	f := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: 11, Threads: 1}))
	test := must(dataset.Example("robot-arm-test"))
	for _, a := range must(f.Predict(t.Context(), test, f.Columns(), hnfa.UseOptions{})).Accuracy {
		if !(a.Fit.RMSE < 0.06 && math.Abs(a.Fit.Coverage-0.9) < 0.05) { // the noise has the sd 0.05
			t.Errorf("%s: %+v", a.Column, a.Fit)
		}
	}
	r := relevanceOf(f, "x", "mean")
	if !(10*max(r["junk1"].Sigma, r["junk2"].Sigma) < min(r["angle1"].Sigma, r["angle2"].Sigma)) {
		t.Errorf("the junk is not silenced: %v", r)
	}
	// The chosen model does as well once it is declared, even if that fit is interrupted at once. Continuing loses nothing.
	model := must(hnfa.ParseModel([]byte(f.Model().String())))
	ended, end := context.WithCancel(t.Context())
	end()
	interrupted, err := model.Fit(ended, table, hnfa.Options{})
	if interrupted == nil || !errors.Is(err, context.Canceled) {
		t.Fatalf("an interrupt gives %v", err)
	}
	for _, from := range []*hnfa.Fit{interrupted, f} {
		again := must(model.Fit(t.Context(), table, hnfa.Options{From: from}))
		if a := must(again.Predict(t.Context(), test, []string{"x"}, hnfa.UseOptions{})).Accuracy[0]; !(a.Fit.RMSE < 0.06) {
			t.Errorf("from %d sweeps: %+v", from.Summary().Sweeps, a.Fit)
		}
	}
	if other := must(hnfa.AutoFit(t.Context(), table, hnfa.Options{Seed: 11, Threads: 3})); other.Cost() != f.Cost() {
		t.Errorf("the cost is %v on three threads, and %v on one", other.Cost(), f.Cost())
	}
}

func TestResponseFollowsTheTruth(t *testing.T) {
	t.Parallel()
	r := must(groupedFit().Response("wild", "y", 1))
	for k, x := range r.X {
		if got, want := (r.Q95[k]-r.Q05[k])/2/1.645, 0.5*math.Exp(x/2); math.Abs(x) < 2 && !(math.Abs(math.Log(got/want)) < 0.25) {
			t.Errorf("at %.2f the band has the sd %.2f, want %.2f", x, got, want)
		}
	}
	r = must(groupedFit().Response("group", "y", 1))
	if !slices.Equal(r.Levels, []string{"a", "b", "c"}) || !(math.Abs(r.Mean[2]-r.Mean[0]-2) < 0.15) {
		t.Errorf("the levels %q have the means %.2f", r.Levels, r.Mean)
	}
	inside := 0.0
	for k, y := range r.RowY {
		if level := int(r.RowX[k]); r.Q05[level] < y && y < r.Q95[level] {
			inside++
		}
	}
	if !(math.Abs(inside/500-0.9) < 0.04) {
		t.Errorf("%g of 500 rows are inside the band", inside)
	}
}

func TestInputsHoldWhereverAFitIsUsed(t *testing.T) {
	t.Parallel()
	f, fresh := groupedFit(), tableOfText(t, grouped(400, 2))
	path := filepath.Join(t.TempDir(), "f.hnfa")
	for _, kept := range []*hnfa.Fit{f, f.WithoutData()} {
		if err := kept.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded := must(hnfa.Load(path))
		if !reflect.DeepEqual(must(loaded.Relevance()), must(f.Relevance())) || !reflect.DeepEqual(exported(t, loaded), exported(t, kept)) {
			t.Error("saving changes the fit")
		}
		var pValues []float64
		for _, s := range must(loaded.Score(t.Context(), fresh, hnfa.UseOptions{})) {
			pValues = append(pValues, s.PValue)
		}
		if mean, r := stat.Mean(pValues, nil), stat.Correlation(pValues, fresh.Column("wild"), nil); !(math.Abs(mean-0.5) < 0.06 && math.Abs(r) < 0.15) {
			t.Errorf("p-values have the mean %.2f, and the correlation %.2f with the spread", mean, r)
		}
	}
	if weights := exported(t, f)["weights.csv"]; !strings.Contains(weights, ",y,group: b\n") {
		t.Errorf("the export does not name the inputs:\n%s", weights)
	}
	simulated := must(f.Simulate(500, 1))
	if r := stat.Correlation(simulated.Column("y"), simulated.Column("level"), nil); !slices.Equal(simulated.Column("level"), f.Table().Column("level")) || !(math.Abs(r-0.69) < 0.08) {
		t.Errorf("simulated rows have other inputs, or the correlation %.2f", r)
	}
	// Levels go by their text, whichever others a table has, and a plain matrix has the fitted table's columns.
	nan, opts := math.NaN(), hnfa.UseOptions{Seed: 1}
	byName := must(f.Predict(t.Context(), tableOfText(t, "group,junk,wild,level\nc,,0.5,1.5\n"), nil, opts)).Cells[0]
	byPlace := must(f.Predict(t.Context(), mat.NewDense(1, 5, []float64{nan, 1.5, 0.5, nan, 2}), nil, opts)).Cells[0]
	if byName.Mean != byPlace.Mean || !(math.Abs(byName.Mean-2.5) < 0.2) {
		t.Errorf("predicted %g by name and %g by place, want about 2.5", byName.Mean, byPlace.Mean)
	}
}

func TestInputsThatCannotBeUsedAreRefused(t *testing.T) {
	t.Parallel()
	f, ctx := groupedFit(), t.Context()
	predict := func(rows string) error {
		_, err := f.Predict(ctx, tableOfText(t, rows), nil, hnfa.UseOptions{})
		return err
	}
	fit := func(model string, from *hnfa.Fit, inputs ...string) error {
		_, err := must(hnfa.ParseModel([]byte(model))).Fit(ctx, tableOfText(t, grouped(30, 1), inputs...), hnfa.Options{From: from})
		return err
	}
	_, bare := f.WithoutData().Simulate(5, 1)
	plain := must(must(hnfa.ParseModel([]byte("layers: []"))).Fit(ctx, tableOfText(t, grouped(30, 1)), hnfa.Options{}))
	const curves = "layers: [{name: sources, units: 1, activation: linear}, {units: 3, mean: data, variance: [], variance_neurons: false}]\ninputs: {mean: 3}"
	for want, err := range map[string]error{
		`row 2 has the level "d" of the input "group"`: predict("level,wild,junk,group\n1,1,1,a\n1,1,1,d\n"),
		`row 2 has no value for the input "wild"`:      predict("level,wild,junk,group\n1,1,1,a\n1,,1,a\n"),
		`"wild"`:                        predict("level,junk,group\n1,1,a\n"),
		"too large":                     predict("level,wild,junk,group\n1e200,1,1,a\n"),
		"the table has none":            fit("layers: []\ninputs:", nil),
		"leaves none to model":          fit("layers: []", nil, append([]string{"y"}, groupedInputs...)...),
		"does not have these inputs":    fit("layers: []", plain, "level"),
		"cannot be added to a fit":      fit(curves, f, groupedInputs...),
		"has no inputs to simulate for": bare,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := plain.Relevance(); !errors.Is(err, hnfa.ErrNoInputs) {
		t.Errorf("got %v for the relevance of no inputs", err)
	}
}

func TestAwkwardInputsStillFit(t *testing.T) {
	t.Parallel()
	var exact strings.Builder
	for row := range 40 {
		fmt.Fprintf(&exact, "%d.5,%g,7,,%d\n", row, float64(row)*0.37-5, row%2)
	}
	for _, c := range []struct {
		text   string
		inputs []string
	}{
		{"x,y\n1.5,2.5\n2.5,-1.2\n4.1,0.3\n", []string{"x"}},
		{"x,y,constant,empty,yes\n" + exact.String(), []string{"x", "constant", "empty"}},
	} {
		table := tableOfText(t, c.text, c.inputs...)
		fits := []*hnfa.Fit{must(hnfa.AutoFit(t.Context(), table, hnfa.Options{MaxSweeps: 500}))}
		for _, preset := range hnfa.Presets() {
			fits = append(fits, must(must(hnfa.Preset(preset.Name, 2)).Fit(t.Context(), table, hnfa.Options{MaxSweeps: 100})))
		}
		for _, f := range fits {
			for _, r := range must(f.Relevance()) {
				if !(r.Share >= 0 && r.Share <= 1 && r.Sigma >= 0) || r.Input != "x" && r.Share > 0 {
					t.Errorf("%+v", r)
				}
			}
		}
	}
}

func TestASamplesSharesAreOfItsCurvesAndNotOfItsMeanWeights(t *testing.T) {
	t.Parallel()
	rng, text := rand.New(rand.NewPCG(1, 2)), new(strings.Builder)
	text.WriteString("x,y\n")
	for range 150 { // the curve has the variance 64/45, and the noise a ninth of that
		x := 4*rng.Float64() - 2
		fmt.Fprintf(text, "%v,%v\n", x, x*x+0.4*rng.NormFloat64())
	}
	fit, path := must(hnfa.AutoFit(t.Context(), tableOfText(t, text.String(), "x"), hnfa.Options{Seed: 1})), filepath.Join(t.TempDir(), "s.hnfa")
	if err := must(fit.Sample(t.Context(), hnfa.SampleOptions{Iterations: 1500})).Save(path); err != nil {
		t.Fatal(err)
	}
	sample := must(must(hnfa.Load(path)).Sample(t.Context(), hnfa.SampleOptions{Iterations: 200}))
	if share, explained := relevanceOf(sample, "y", "mean")["x"].Share, sample.Summary().Explained[0]; !(math.Abs(share-0.9) < 0.04 && explained > 0.86) { // the units' own noise counts as theirs
		t.Errorf("x has the share %.2f, and %.2f is explained; want 0.9", share, explained)
	}
	if sd := stat.Mean(must(sample.Spread(0)), nil); !(math.Abs(sd-1.26) < 0.2) {
		t.Errorf("y has the spread %.2f, want 1.26", sd)
	}
}

// The target follows the small difference between two like inputs, and a third as much.
func TestInputsThatCancelDoNotDrownAnother(t *testing.T) {
	t.Parallel()
	rng, text := newRand(1), "a,b,c,y\n"
	for range 400 {
		a, apart, c := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
		text += fmt.Sprintf("%v,%v,%v,%v\n", a, a+0.05*apart, c, apart+c+0.1*rng.NormFloat64())
	}
	if got := relevanceOf(autoFit(t, tableOfText(t, text, "a", "b", "c")), "y", "mean")["c"].Share; !(got > 0.15 && got < 0.55) {
		t.Errorf("the input that makes half of the target has the share %.3f", got)
	}
}
