package plotting_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/plotting"
)

// planted returns a table driven by so many sources, whose noise is four times as
// loud in its second half.
func planted(rows, columns, sources int) *dataset.Table {
	rng := rand.New(rand.NewPCG(1, 2))
	values := mat.NewDense(rows, columns, nil)
	for i := range rows {
		for j := range columns {
			values.Set(i, j, rng.NormFloat64()*(0.1+0.3*float64(2*i/rows)))
		}
	}
	loadings := make([]float64, columns)
	for range sources {
		for j := range loadings {
			loadings[j] = rng.NormFloat64()
		}
		for i := range rows {
			s := rng.NormFloat64()
			for j, loading := range loadings {
				values.Set(i, j, values.At(i, j)+s*loading)
			}
		}
	}
	return must(dataset.New(nil, values))
}

func learn(model string, t *dataset.Table, sweeps int) *hnfa.Fit {
	return must(must(hnfa.ParseModel([]byte(model))).Fit(context.Background(), t, hnfa.Options{Seed: 1, MaxSweeps: sweeps}))
}

const twoLayers = `
layers:
  - {units: 5, activation: linear}
  - {units: 2, activation: linear, mean: [], variance: [data]}
`

var ordinary = sync.OnceValue(func() *hnfa.Fit {
	t := planted(300, 12, 2)
	t.Values.Set(10, 0, math.NaN())
	t.Values.Set(41, 3, 30)
	label := dataset.Label{Name: "half", Values: slices.Concat(slices.Repeat([]string{"quiet"}, 150), slices.Repeat([]string{"loud"}, 150))}
	t.Labels = []dataset.Label{label}
	return learn(twoLayers, t, 0)
})

func draw(kind string, fit *hnfa.Fit, o plotting.Options) (*plotting.Figure, error) {
	return must(plotting.FindKind(kind)).Draw(fit, o)
}

func TestEveryKindDrawsEveryFit(t *testing.T) {
	awkward := planted(40, 5, 1)
	for i := range 40 {
		awkward.Values.Set(i, 1, 3)
		awkward.Values.Set(i, 2, math.NaN())
		awkward.Values.Set(i, 3, 1e-12*awkward.At(i, 3))
	}
	awkward.Values.SetRow(7, slices.Repeat([]float64{math.NaN()}, 5))
	for name, fit := range map[string]*hnfa.Fit{
		"ordinary":   ordinary(),
		"gauss":      learn("layers: [{units: 4}, {units: 2}]", planted(100, 6, 2), 100),
		"no sources": learn("layers: []", planted(50, 3, 0), 0),
		"sampled":    must(ordinary().Sample(t.Context(), hnfa.SampleOptions{Chains: 2, Warmup: 20, Iterations: 20})),
		"inputs":     conditioned(),
		"awkward":    learn(twoLayers, awkward, 50),
		"one column": learn(twoLayers, planted(30, 1, 0), 50),
		"two rows":   learn(twoLayers, planted(2, 3, 0), 50),
	} {
		for _, kind := range plotting.Kinds() {
			t.Run(name+"/"+kind.Name, func(t *testing.T) {
				f, err := kind.Draw(fit, plotting.Options{})
				if err != nil {
					t.Fatal(err)
				}
				wantTexts(t, f, f.Title)
				if len(f.Alt) < len(f.Title)+10 {
					t.Errorf("the text alternative is %q", f.Alt)
				}
				if name == "ordinary" {
					encode(t, f, plotting.PNG)
					encode(t, f, plotting.PDF)
				}
			})
		}
	}
}

func TestWithoutData(t *testing.T) {
	needRows := []string{"sources", "variances", "scatter", "reconstruction", "correlations", "surprise", "check"}
	for _, kind := range plotting.Kinds() {
		f, err := kind.Draw(ordinary().WithoutData(), plotting.Options{})
		switch {
		case slices.Contains(needRows, kind.Name):
			if !errors.Is(err, hnfa.ErrNoData) {
				t.Errorf("%s: error %v, want ErrNoData", kind.Name, err)
			}
		case err != nil:
			t.Errorf("%s: %v", kind.Name, err)
		default:
			texts(t, f)
		}
	}
}

// Each option that a kind lists must change its figure, and any other be refused.
func TestOptionsApplyOrAreRefused(t *testing.T) {
	options := map[string]plotting.Options{
		"rows": {Rows: plotting.Span{First: 20, Last: 90}}, "layer": {Layer: 3}, "units": {Units: []int{2}},
		"columns": {Columns: []string{"x3", "x1"}}, "label": {Label: "half"}, "smooth": {Smooth: 9},
		"shape": {Shape: plotting.Shape{Height: 3, Width: 4}}, "seed": {Seed: 5},
		"scale": {Scale: plotting.Precision}, "portfolio": {Portfolio: new(hnfa.Portfolio)}, "data": {Table: planted(40, 12, 2)}, "size": {Width: 900, Height: 700},
	}
	for _, kind := range plotting.Kinds() {
		usual := string(encode(t, must(kind.Draw(fitFor(kind, ordinary()), plotting.Options{})), plotting.SVG))
		for name, o := range options {
			switch {
			case name == "label" && (kind.Name == "scatter" || kind.Name == "sources"):
				o.Label = "x1" // the label is its default
			case name == "columns" && slices.Contains(kind.Options, "inputs"):
				o.Columns = []string{"x3"}
			case name == "scale" && kind.Name == "variances":
				o.Scale = plotting.Sigma
			}
			f, err := kind.Draw(fitFor(kind, ordinary()), o)
			applies := slices.Contains(kind.Options, name)
			if applies != (err == nil) || applies && string(encode(t, f, plotting.SVG)) == usual {
				t.Errorf("%s with %s: applies is %v, but the error is %v or the figure the same", kind.Name, name, applies, err)
			}
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct {
		kind string
		o    plotting.Options
		says string
	}{
		{"sources", plotting.Options{Units: []int{9}}, "no unit 9: layer 2 kept"},
		{"sources", plotting.Options{Layer: 1}, "layer 1 is the data"},
		{"sources", plotting.Options{Rows: plotting.Span{First: 301}}, "from 1 to 300"},
		{"sources", plotting.Options{Label: "date"}, "choose from half"},
		{"variances", plotting.Options{Columns: []string{"gdp"}}, `"gdp": choose from x1, x2`},
		{"variances", plotting.Options{Layer: 2, Columns: []string{"x1"}}, "columns belong to layer 1"},
		{"variances", plotting.Options{Smooth: 1}, "at least 2 rows"},
		{"weights", plotting.Options{Shape: plotting.Shape{Height: 6, Width: 6}}, "12 columns"},
		{"correlations", plotting.Options{Columns: []string{"x1"}}, "2 to 11 columns"},
		{"hyperpriors", plotting.Options{Layer: 7}, "3 layers"},
		{"cost", plotting.Options{Width: 5}, "from 100 to 4000"},
	} {
		if _, err := draw(c.kind, ordinary(), c.o); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s with %+v: error %v, want %q", c.kind, c.o, err, c.says)
		}
	}
}

func TestFiguresShowWhatWasPlanted(t *testing.T) {
	if alt := must(plotting.Surprise(ordinary(), plotting.Options{})).Alt; !strings.Contains(alt, "Most surprising: (1)\u00a0row 42,") {
		t.Errorf("the outlier is not named first: %s", alt)
	}
	wantTexts(t, must(plotting.Reconstruction(ordinary(), plotting.Options{Columns: []string{"x1"}})), "gap, filled")
	wantTexts(t, must(plotting.Scatter(ordinary(), plotting.Options{})), "quiet", "loud")
	wantTexts(t, must(plotting.Hyperpriors(ordinary(), plotting.Options{})), "source 2.1", "3 removed")
	wantTexts(t, must(plotting.Variances(ordinary(), plotting.Options{Smooth: 10})), "smoothed over 11 rows")

	independent := learn("layers: []", ordinary().Table(), 0)
	f := must(plotting.Comparison([]string{"independent", "sources"}, must(hnfa.Compare(t.Context(), hnfa.UseOptions{}, independent, ordinary())), plotting.Options{}))
	if want := "sources: best. independent: 1."; !strings.Contains(f.Alt, want) {
		t.Errorf("want %q in %q", want, f.Alt)
	}
}

func TestDiagramOfEveryPreset(t *testing.T) {
	for _, preset := range hnfa.Presets() {
		wantTexts(t, must(plotting.Diagram(must(hnfa.Preset(preset.Name, 10)), plotting.Options{})), "Layer 1 (data)", "A")
	}
}

func TestLiveCostFromTheFirstSweep(t *testing.T) {
	for n := range 3 {
		wantTexts(t, plotting.LiveCost([]int{1, 2}[:n], []float64{9, 8}[:n]), "sweep")
	}
}

func TestAnEventInTimeIsNamedOnce(t *testing.T) {
	table := planted(300, 12, 2)
	dates := dataset.Label{Name: "day"}
	for row := range 300 {
		dates.Values = append(dates.Values, time.Date(2020, 1, 1+row, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	for row, spike := range map[int]float64{40: 200, 41: 4000, 42: 300, 99: 50} {
		table.Values.Set(row, 3, spike)
	}
	table.Labels = []dataset.Label{dates}
	alt := must(plotting.Surprise(learn("layers: [{units: 3, activation: linear}]", planted(300, 12, 2), 0), plotting.Options{Table: table})).Alt
	if !strings.Contains(alt, "(1)\u00a02020-02-11, (2)\u00a02020-04-09") {
		t.Error(alt)
	}
}
