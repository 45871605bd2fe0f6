package plotting_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	vgdraw "gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/plotting"
	"github.com/hnfalab/hnfalab/prior"
)

// A record is one line of a figure's values, by the names in the header.
type record map[string]string

func (r record) number(name string) float64 { return must(strconv.ParseFloat(r[name], 64)) }

// values returns the records of a figure that have the given names and texts.
func values(f *plotting.Figure, where ...string) []record {
	var text bytes.Buffer
	if err := f.WriteValues(&text); err != nil {
		panic(err)
	}
	lines := must(csv.NewReader(&text).ReadAll())
	var records []record
	for _, line := range lines[1:] {
		r, wanted := record{}, true
		for i, name := range lines[0] {
			r[name] = line[i]
		}
		for pair := range slices.Chunk(where, 2) {
			wanted = wanted && r[pair[0]] == pair[1]
		}
		if wanted {
			records = append(records, r)
		}
	}
	return records
}

func numbers(records []record, name string) []float64 {
	xs := make([]float64, len(records))
	for i, r := range records {
		xs[i] = r.number(name)
	}
	return xs
}

func load(lines []string, o dataset.Options) *dataset.Table {
	dir := must(os.MkdirTemp("", "table"))
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "table.csv")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		panic(err)
	}
	return must(dataset.Load(path, o))
}

func date(day int) string {
	return time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// stacked has two sites on the same days, the second a hundred higher.
var stacked = sync.OnceValue(func() *hnfa.Fit {
	lines, t := []string{"site,date,a,b,c"}, planted(120, 3, 1)
	for i := range 120 {
		lines = append(lines, fmt.Sprintf("%s,%s,%g,%g,%g", []string{"north", "south"}[i%2], date(i/2), t.At(i, 0)+100*float64(i%2), t.At(i, 1), t.At(i, 2)))
	}
	table := load(lines, dataset.Options{By: "site"})
	table.Units = map[string]string{"a": "kPa", "b": "°C"}
	return learn(twoLayers, table, 50)
})

// placeOf returns how far along its first panel a figure draws a row, from 0 to 1.
func placeOf(t *testing.T, f *plotting.Figure, coordinate float64) (along float64) {
	f.Panels[0][0].Add(probe(func(_ vgdraw.Canvas, p *plot.Plot) { along = p.X.Norm(coordinate) }))
	encode(t, f, plotting.SVG)
	return along
}

func TestFiguresFollowTheDates(t *testing.T) {
	var lines []string
	for _, day := range []int{0, 1, 2, 3, 10, 11, 12, 50, 51, 52, 99, 100} {
		lines = append(lines, fmt.Sprintf("n%d,%d,%s", day, day*day%17, date(day)))
	}
	drawn := func(o plotting.Options) *plotting.Figure {
		return must(plotting.Table(load(append([]string{"name,y,when"}, lines...), dataset.Options{}), o))
	}
	inOrder := drawn(plotting.Options{})
	wantTexts(t, inOrder, "when")
	want := encode(t, inOrder, plotting.SVG)
	if along := placeOf(t, inOrder, 8); math.Abs(along-0.5) > 1e-9 {
		t.Errorf("day 50 of 100 is drawn at %v", along)
	}
	for _, disorder := range []func(){
		func() { slices.Reverse(lines) },
		func() {
			rand.New(rand.NewPCG(1, 1)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		},
	} {
		if disorder(); !bytes.Equal(encode(t, drawn(plotting.Options{}), plotting.SVG), want) {
			t.Errorf("the figure depends on the order of the file: %v", lines)
		}
	}
	february := plotting.Span{From: time.Date(2020, 2, 1, 0, 0, 0, 0, time.UTC), Before: time.Date(2020, 2, 22, 0, 0, 0, 0, time.UTC)}
	if got := values(drawn(plotting.Options{Rows: february})); len(got) != 2 || got[0]["name"] != "n50" || got[1]["when"] != date(51) {
		t.Errorf("February to the 21st has %v", got)
	}
}

func TestStackedSeriesStayApart(t *testing.T) {
	f := must(plotting.Variances(stacked(), plotting.Options{Columns: []string{"a", "b"}}))
	wantTexts(t, f, "north: a", "south: b", "kPa", "°C", "date")
	for panel, level := range map[string]float64{"north: a": 0, "south: a": 100} {
		if data := numbers(values(f, "panel", panel, "series", "data"), "value"); len(data) != 60 || math.Abs(stat.Mean(data, nil)-level) > 1 {
			t.Errorf("%s has %v", panel, data)
		}
	}
	if north := must(plotting.Table(stacked().Table(), plotting.Options{})).Panels[0][0]; north.Y.Max > 50 {
		t.Errorf("%s, which lies about 0, has an axis up to %g", north.Title.Text, north.Y.Max)
	}
	one := must(plotting.Table(stacked().Table(), plotting.Options{Series: []string{"south"}}))
	if all, south := values(one), values(one, "site", "south"); len(all) != 180 || len(south) != 180 {
		t.Errorf("of %d values, %d are the south's", len(all), len(south))
	}
}

func TestSeriesWithoutDatesFollowTheirTime(t *testing.T) {
	table := load([]string{"firm,week,y", "a,3,30", "b,3,3", "a,2,20", "b,2,2", "a,1,10", "b,1,1"}, dataset.Options{By: "firm", Time: "week"})
	f := must(plotting.Table(table, plotting.Options{}))
	if got := numbers(values(f), "value"); !slices.Equal(got, []float64{10, 20, 30, 1, 2, 3}) {
		t.Errorf("the values come as %v", got)
	}
	wantTexts(t, f, "week", "a: y", "b: y")
}

func TestEvenNumbersThatOrderTheRowsHaveRoundTicksAndGoOn(t *testing.T) {
	lines, cells := []string{"depth,y"}, planted(63, 1, 1)
	for i := range 63 {
		lines = append(lines, fmt.Sprintf("%.1f,%g", 7+0.5*float64(i), cells.At(i, 0)))
	}
	table := load(lines, dataset.Options{Time: "depth"})
	wantTexts(t, must(plotting.Table(table, plotting.Options{})), "depth", "10", "20", "30")
	forecast := must(learn("layers: [{units: 1, activation: linear, lags: 1}]", table, 20).Forecast(t.Context(), nil, hnfa.ForecastOptions{Steps: 15}))
	wantTexts(t, must(plotting.Forecast(forecast, plotting.Options{})), "depth", "40", "45")
}

func TestAxesSayWhatWasDoneToAColumn(t *testing.T) {
	for want, o := range map[string]dataset.Options{
		"W": {}, "ln W": {Log: []string{"power"}}, "change in W": {Diff: []string{"power"}}, "log return": {LogReturn: []string{"power"}},
	} {
		table := load([]string{"power", "15000", "16000", "14000"}, o)
		table.Units = map[string]string{"power": "W"}
		wantTexts(t, must(plotting.Table(table, plotting.Options{})), want)
	}
}

func TestAnOutageHasTheIntervalOfImpute(t *testing.T) {
	table := planted(120, 4, 1)
	for row := range 120 {
		for j := range 4 {
			table.Values.Set(row, j, math.Exp(table.At(row, j)))
		}
		if row >= 40 && row < 70 {
			table.Values.Set(row, 0, math.NaN())
		}
	}
	table = must(table.Apply(dataset.Options{Log: []string{"x1"}}))
	fit := learn("layers: [{units: 3}]", table, 100)
	cells := must(fit.Impute(t.Context(), table, nil, hnfa.UseOptions{Seed: 1})).Cells
	drawn := values(must(plotting.Reconstruction(fit, plotting.Options{Columns: []string{"x1"}})), "series", "fit, 90% interval")
	for _, cell := range cells {
		if r := drawn[cell.Row]; !(math.Abs(r.number("low")-math.Log(cell.Q05))+math.Abs(r.number("high")-math.Log(cell.Q95)) < 1e-6) {
			t.Fatalf("row %d: the band is %v, and impute gives %+v", cell.Row+1, r, cell)
		}
	}
	if len(cells) != 30 {
		t.Errorf("%d gaps, want 30", len(cells))
	}
}

func TestRowsWithoutDataAreMarkedAndNotDrawn(t *testing.T) {
	table := planted(100, 6, 1)
	for row := 30; row < 50; row++ {
		table.Values.SetRow(row, slices.Repeat([]float64{math.NaN()}, 6))
	}
	for _, row := range []int{70, 80, 81, 82} {
		table.Values.Set(row, 0, math.NaN())
	}
	fit := learn(twoLayers, table, 50)
	first := must(plotting.Variances(fit, plotting.Options{Columns: []string{"x1"}}))
	if len(values(first, "row", "71")) == 0 || len(values(first, "row", "81")) > 0 {
		t.Error("a column's band breaks at a lone gap, or crosses an outage")
	}
	for _, kind := range []string{"sources", "variances", "correlations", "surprise"} {
		f := must(draw(kind, fit, plotting.Options{Rows: plotting.Span{First: 1}}))
		wantTexts(t, f, "no data")
		if len(values(f, "row", "40")) > len(values(f, "row", "40", "series", "p = 0.05")) || len(values(f, "row", "60")) == 0 {
			t.Errorf("%s draws an empty row, or leaves out a full one", kind)
		}
	}
}

func TestTheBandFollowsTheNoise(t *testing.T) {
	f := must(plotting.Variances(ordinary(), plotting.Options{Columns: []string{"x6"}}))
	data, whole := values(f, "series", "data"), values(f, "series", "whole spread")
	inside := 0
	for i, r := range data {
		if x := r.number("value"); x > whole[i].number("low") && x < whole[i].number("high") {
			inside++
		}
	}
	noise := numbers(values(f, "series", "noise (variance neuron)"), "value")
	if quiet, loud := stat.Mean(noise[:150], nil), stat.Mean(noise[150:], nil); inside < 275 || !(math.Abs(quiet/0.1-1) < 0.3 && math.Abs(loud/0.4-1) < 0.3) {
		t.Errorf("%d of 300 points are inside; the noise is %v and then %v, where 0.1 and 0.4 were planted", inside, quiet, loud)
	}

	plain := must(plotting.Variances(learn(must(hnfa.Preset("fa", 3)).String(), planted(50, 3, 1), 20), plotting.Options{}))
	if !strings.Contains(plain.Alt, "no variance neurons") || slices.ContainsFunc(plain.Legend, func(k plotting.Key) bool { return strings.Contains(k.Text, "neuron") }) {
		t.Errorf("without variance neurons, the figure says %q under the legend %v", plain.Alt, plain.Legend)
	}
}

func TestSourcesWithoutOrderAreDistributions(t *testing.T) {
	source := must(ordinary().Source(2, 0)).Output.Mean
	f := must(plotting.Sources(ordinary(), plotting.Options{Units: []int{1}}))
	if got, want := values(f, "series", "loud", "item", "mean")[0].number("value"), stat.Mean(source[150:], nil); math.Abs(got-want) > 1e-12 {
		t.Errorf("the mean of a group is %v, want %v", got, want)
	}
	bins := values(f, "series", "loud", "item", "")
	if mass := stat.Mean(numbers(bins, "value"), nil) * (slices.Max(source) - slices.Min(source)); math.Abs(mass-1) > 1e-9 {
		t.Errorf("a histogram has the mass %v", mass)
	}

	shuffled, recording := planted(200, 5, 1), planted(200, 5, 0)
	for row := range 200 {
		for j := range 5 {
			recording.Values.Set(row, j, recording.At(row, j)+math.Sin(float64(row)/9))
		}
	}
	for table, want := range map[*dataset.Table]string{shuffled: "Sources over the rows", recording: "Sources along the rows"} {
		if got := must(plotting.Sources(learn(must(hnfa.Preset("fa", 5)).String(), table, 50), plotting.Options{})).Title; got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestSourcesWithAMemoryEachFillTheirPanel(t *testing.T) {
	table := planted(300, 5, 1)
	for row := range 300 {
		table.Values.Set(row, 0, math.Sin(float64(row)/40)+table.At(row, 0)/100)
	}
	table.Options.Time = "rows"
	f := must(plotting.Sources(learn("layers: [{units: 2, activation: linear, variance_neurons: false, lags: 1, prune: false}]\ndata: {variance_neurons: false}", table, 200), plotting.Options{}))
	for _, p := range slices.Concat(f.Panels...) {
		if ys := numbers(values(f, "panel", p.Title.Text), "value"); slices.Max(ys)-slices.Min(ys) < (p.Y.Max-p.Y.Min)/2 {
			t.Errorf("%s goes from %.1f to %.1f, on an axis from %.1f to %.1f", p.Title.Text, slices.Min(ys), slices.Max(ys), p.Y.Min, p.Y.Max)
		}
	}
}

func TestHyperpriorsNameAndHoldTheirPrior(t *testing.T) {
	f := must(plotting.Hyperpriors(ordinary(), plotting.Options{}))
	p, sigma := f.Panels[0][0], must(prior.MustParse("0.1::0.5").For(prior.Weights, 5)).Marginals().Sigma(prior.Subgroup)
	if want := "A from layer 2 to 1, prior\u00a00.1::0.5"; p.Title.Text != want || sigma.CDF(math.Pow(10, p.X.Max)) < 0.99 {
		t.Errorf("the panel %q ends at the prior's quantile %v", p.Title.Text, sigma.CDF(math.Pow(10, p.X.Max)))
	}

	model := must(hnfa.ParseModel([]byte(twoLayers)))
	model.Priors.A = prior.MustParse("0.5::2")
	continued := must(model.Fit(t.Context(), ordinary().Table(), hnfa.Options{From: ordinary(), MaxSweeps: 5}))
	f = must(plotting.Hyperpriors(continued, plotting.Options{Layer: 2}))
	if !strings.Contains(f.Alt, "under another prior") || slices.ContainsFunc(values(f, "panel", f.Panels[0][0].Title.Text), func(r record) bool { return strings.Contains(r["item"], "removed") }) {
		t.Errorf("units removed under another prior stand beside the kept ones: %s", f.Alt)
	}
}

func TestPrecisionsAreGammaDensities(t *testing.T) {
	// 0.5:4 is a Gamma of shape 2 and mean 4, whose density is τ exp(−τ/2) / 4.
	for _, r := range values(must(plotting.Priors(priors("0.5:4"), plotting.Options{Scale: plotting.Precision}))) {
		if tau := r.number("x"); math.Abs(r.number("value")-tau*math.Exp(-tau/2)/4) > 1e-12 {
			t.Fatalf("the prior has %v", r)
		}
	}
	// Under 0.1::0.5, twelve weights w give their precision the shape 6.25 and the rate (0.5·0.01 + Σ E w²)/2.
	f := must(plotting.Hyperpriors(ordinary(), plotting.Options{Scale: plotting.Precision}))
	after := slices.DeleteFunc(values(f, "series", "source 2.1"), func(r record) bool { return !strings.HasPrefix(r["panel"], "A from layer 2 to 1") })
	taus, densities := numbers(after, "x"), numbers(after, "value")
	w, rate := ordinary().Weights()[0], 0.5*0.01/2
	for i, scale := range ordinary().Scales() {
		rate += (math.Pow(w.Mean.At(i, 0)/scale, 2) + math.Pow(w.SD.At(i, 0)/scale, 2)) / 2
	}
	if mass, mean := integrate.Trapezoidal(taus, densities), stat.Mean(taus, densities); math.Abs(mass-1) > 0.01 || math.Abs(mean*rate/6.25-1) > 0.03 {
		t.Errorf("the posterior has the mass %v and the mean %v, want %v", mass, mean, 6.25/rate)
	}
}

func TestEveryKindHasValues(t *testing.T) {
	for _, kind := range plotting.Kinds() {
		if got := values(must(kind.Draw(fitFor(kind, macro()), plotting.Options{}))); len(got) == 0 && kind.Name != "traces" {
			t.Errorf("%s has no values", kind.Name)
		}
	}
}

func TestACheckCensorsItsSimulationsLikeTheData(t *testing.T) {
	rng, lines := rand.New(rand.NewPCG(1, 1)), []string{"y"}
	for range 300 {
		if y := rng.NormFloat64(); y < 0 {
			lines = append(lines, "<5")
		} else {
			lines = append(lines, fmt.Sprint(5+y))
		}
	}
	fit := must(hnfa.AutoFit(t.Context(), load(lines, dataset.Options{}), hnfa.Options{}))
	points, outside := values(must(plotting.Check(fit, plotting.Options{}))), 0
	for _, p := range points {
		if p.number("value") < p.number("low") || p.number("value") > p.number("high") {
			outside++
		}
	}
	if len(points) < 50 || outside > len(points)/4 {
		t.Errorf("%d of %d points lie outside the simulations", outside, len(points))
	}
}

func TestACheckInTimeSimulatesSeriesAsLongAsTheData(t *testing.T) {
	const rows = 100
	rng, level, lines := rand.New(rand.NewPCG(1, 1)), 0.0, []string{"y"}
	for range rows {
		level += 1 + rng.NormFloat64()
		lines = append(lines, fmt.Sprint(level-rows/2))
	}
	model := must(hnfa.ParseModel([]byte("layers: [{units: 1, activation: linear, variance: [], lags: 1, walk: true}]")))
	fit := must(model.Fit(t.Context(), load(lines, dataset.Options{}), hnfa.Options{}))
	if highest := slices.Max(numbers(values(must(plotting.Check(fit, plotting.Options{}))), "high")); !(highest < 4*rows) {
		t.Errorf("a walk that rises by about %d is simulated up to %.0f", rows, highest)
	}
}
