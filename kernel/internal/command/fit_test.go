package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
	"github.com/hnfalab/hnfalab/plotting"
)

// planted returns CSV records in which one source drives every column, with noise of sd 0.1.
func planted(rows, columns int) [][]string {
	rng := rand.New(rand.NewPCG(1, 2))
	records := make([][]string, rows+1)
	for j := range columns {
		records[0] = append(records[0], "c"+strconv.Itoa(j+1))
	}
	for i := range rows {
		source := rng.NormFloat64()
		for range columns {
			records[i+1] = append(records[i+1], strconv.FormatFloat(10+source+0.1*rng.NormFloat64(), 'f', -1, 64))
		}
	}
	return records
}

func (u user) writeRecords(path string, records [][]string) {
	u.Helper()
	var text strings.Builder
	for _, record := range records {
		text.WriteString(strings.Join(record, ",") + "\n")
	}
	u.write(path, text.String())
}

// plant writes truth.csv and, with a label in the middle and gaps in c1, data.csv.
func (u user) plant() (data, truth [][]string) {
	truth = planted(150, 4)
	for i := range truth {
		truth[i] = slices.Insert(truth[i], 2, "day "+strconv.Itoa(i))
		if data = append(data, slices.Clone(truth[i])); i%10 == 5 {
			data[i][0] = ""
		}
	}
	u.writeRecords("truth.csv", truth)
	u.writeRecords("data.csv", data)
	return data, truth
}

func (u user) number(text string) float64 {
	u.Helper()
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) {
		u.Fatalf("%q is not a number", text)
	}
	return v
}

func (u user) fitNamed(name string) *hnfa.Fit {
	u.Helper()
	value, err := u.session.workspace.Get(name, workspace.Fit, workspace.Sample)
	if err != nil {
		u.Fatal(err)
	}
	return value.(*hnfa.Fit)
}

func TestMagicsAndShellAgree(t *testing.T) {
	u := newUser(t)
	u.plant()
	u.write("m.yaml", "layers: [{units: 2, activation: linear}]\n")
	u.contains(u.shell("fit data.csv -o f.hnfa --model m.yaml --seed 2 --threads 1"), "cost", "150 rows × 4 columns with 15 gaps")
	u.cell("%data t data.csv\n%%hnfa m\n" + u.read("m.yaml"))
	if p := u.cell("%fit f t --model m --seed 2"); len(p.displays) != 1 || len(p.frames) < 2 || strings.Contains(p.all("text/html"), "<progress") {
		t.Errorf("the fit showed %d frames, and left %q", len(p.frames), p.text())
	}
	for _, verb := range []string{"impute", "transform", "score", "denoise"} {
		u.cell(fmt.Sprintf("%%%s out f t\n%%data copy out -o out.csv", verb))
		if got := u.shell(verb + " f.hnfa data.csv"); got != u.read("out.csv") || len(u.records(got)) != 151 {
			t.Errorf("%s differs between the shell and the notebook", verb)
		}
	}
	u.contains(u.shell("score f.hnfa data.csv"), "row,log_density,observed,p_value,day 0 1,")
	for magic, line := range map[string]string{"f": "f.hnfa", "m": "m.yaml"} {
		p := u.cell("%simulate out " + magic + " --rows 7 -o out.csv")
		if got := u.shell("simulate " + line + " --rows 7"); got != u.read("out.csv") || len(u.records(got)) != 8 || (p.figures() == 1) != (magic == "m") {
			t.Errorf("simulating %s differs between the shell and the notebook", magic)
		}
	}
	u.contains(u.shell("summary f.hnfa"), "share of means", "c1")
	if got := u.shell("summary f.hnfa --model"); got != u.cell("%summary f --model").text() || !strings.Contains(got, "linear") {
		t.Errorf("the model is %q", got)
	}
}

func TestImputeFillsOnlyTheGaps(t *testing.T) {
	for _, options := range []string{"", "--log c1,c2 --drop c4"} {
		u := newUser(t)
		data, truth := u.plant()
		u.shell("fit data.csv -o f.hnfa --model fa " + options)
		filled := u.records(u.shell("impute f.hnfa data.csv --cells plain.csv"))
		u.shell("impute f.hnfa data.csv --cells cells.csv --truth truth.csv")
		cells, plain := u.records(u.read("cells.csv")), u.records(u.read("plain.csv"))
		if !strings.HasPrefix(strings.Join(cells[0], ","), "row,column,mean,sd,q05,q95,log_density,day 0") || len(cells) != 16 {
			t.Fatalf("%d cells under %q", len(cells)-1, cells[0])
		}
		for k, cell := range cells[1:] {
			row, mean, sd := int(u.number(cell[0])), u.number(cell[2]), u.number(cell[3])
			z := (u.number(truth[row][0]) - mean) / sd
			gaussian := -z*z/2 - math.Log(sd*math.Sqrt(2*math.Pi))
			if cell[1] != "c1" || filled[row][0] != cell[2] || !slices.Equal(cell[:6], plain[k+1][:6]) || math.Abs(z) > 4 || sd > 0.2 ||
				u.number(cell[4]) >= mean || u.number(cell[5]) <= mean || math.Abs(u.number(cell[6])-gaussian) > 0.7 {
				t.Errorf("%s: the gap %q does not fit its true value %s", options, cell, truth[row][0])
			}
			filled[row][0] = ""
		}
		if !slices.EqualFunc(filled, data, slices.Equal) {
			t.Errorf("%s: other cells changed", options)
		}
	}
}

func TestImputeRefusesDifferences(t *testing.T) {
	u := newUser(t)
	u.plant()
	u.shell("fit data.csv -o f.hnfa --model fa --diff c2")
	u.shellFails("impute f.hnfa data.csv", exitFailure, "c2")
	u.shellFails("score f.hnfa data.csv --diff c3", exitFailure, `"c3" is transformed here`)
}

func TestKeepingAndComparing(t *testing.T) {
	u := newUser(t)
	u.plant()
	u.cell("%%hnfa none\nlayers: []")
	u.cell("%fit f data.csv --model fa\n%fit flat data.csv --model none -o flat.hnfa\n%fit other truth.csv --model none")
	u.contains(u.cell("%save f f.hnfa").text(), "contains the data")
	u.contains(u.cell("%save f bare.hnfa --without-data\n%load g f.hnfa\n%load bare bare.hnfa\n%score s bare data.csv").text(), "without the data")
	if u.fitNamed("g").Cost() != u.fitNamed("f").Cost() || u.fitNamed("bare").Table() != nil || strings.Contains(u.read("bare.hnfa"), "day 7") {
		t.Error("saving changed the fit, or kept the data")
	}
	p := u.cell("%compare flat g")
	u.contains(p.text()+u.shell("compare flat.hnfa f.hnfa -o c.pdf")+u.read("c.pdf")[:4], "g predicts best", "f.hnfa predicts best", "%PDF")
	u.cellFails("%compare f other", "cells")
	u.contains(u.cell("%fit one data.csv --model fa --sources 1").text(), "1 of 1")

	u.cell("%export f a")
	u.shell("export f.hnfa b")
	var summary struct{ Cost float64 }
	if err := json.Unmarshal([]byte(u.read("a/summary.json")), &summary); err != nil || summary.Cost != u.fitNamed("f").Cost() ||
		u.read("a/weights.csv") != u.read("b/weights.csv") {
		t.Errorf("exported a cost of %v (error %v), or two sets of weights", summary.Cost, err)
	}
}

func TestEveryPlotOfAFitAndASample(t *testing.T) {
	u := newUser(t)
	u.plant()
	u.cell("%fit f data.csv --model fa -o f.hnfa")
	u.contains(u.cell("%sample s f --chains 2 --warmup 20 --iterations 40\n%summary s").text(), "2 chains", "R-hat")
	u.shell("sample f.hnfa -o s.hnfa --chains 2 --warmup 20 --iterations 40")
	u.cell("%impute out s data.csv -o out.csv")
	if u.shell("impute s.hnfa data.csv") != u.read("out.csv") {
		t.Error("sampling differs between the shell and the notebook")
	}
	for _, kind := range plotting.Kinds() {
		drawn := 0
		for _, name := range []string{"f", "s"} {
			if p, err := u.try("%plot " + kind.Name + " " + name); err == nil {
				drawn += p.figures()
			} else if kind.Name != "cost" && kind.Name != "traces" {
				t.Error(err)
			}
		}
		if drawn == 0 {
			t.Errorf("%s was never drawn", kind.Name)
		}
	}
	u.shell("plot sources f.hnfa --rows 10:40 --size 500x300 -o s.svg")
	u.contains(u.read("s.svg"), "<svg")
	u.shellFails("plot f.hnfa -o s.jpg", exitFailure, ".png")
}

func TestFailedFitLeavesTheEarlierOne(t *testing.T) {
	u := newUser(t)
	u.plant()
	u.cell("%fit f data.csv --model fa\n%%hnfa signs\nlayers: [{units: 2}]\npriors: {A: '1!'}")
	earlier := u.fitNamed("f")
	u.cellFails("%fit f data.csv --model signs", "!")

	// A fit that fails with a last good state keeps that under another name.
	p := new(page)
	c := &call{ctx: t.Context(), at: notebook, name: "f", cell: p, workspace: u.session.workspace, ledger: newLedger()}
	err := fitResult{to(hnfa.FitFile), new(false), new(true)}.learn(c, "Fitting", func(func(hnfa.Progress)) (*hnfa.Fit, error) {
		return earlier.WithoutData(), hnfa.ErrNotFinite
	})
	if !errors.Is(err, hnfa.ErrNotFinite) || !strings.Contains(err.Error(), "f_partial") || u.fitNamed("f_partial").Table() != nil {
		t.Errorf("got %v", err)
	}
	if u.fitNamed("f") != earlier {
		t.Error("the earlier fit was replaced")
	}
}

func TestInterruptKeepsWhatThereIs(t *testing.T) {
	u := newUser(t)
	interrupt := func(cell, want string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		p := &page{onUpdate: cancel}
		err := u.session.Run(ctx, cell+"\n%data after example:wine", p, p.gonb)
		if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), want) || len(p.displays) != 1 {
			t.Fatalf("%s: got %v, with %d outputs", cell, err, len(p.displays))
		}
	}
	interrupt("%fit f example:wine", "kept as f")
	if !u.fitNamed("f").Summary().Interrupted {
		t.Error("the fit does not say that it was interrupted")
	}
	u.cell("%fit g example:wine --from f")
	if u.fitNamed("g").Cost() >= u.fitNamed("f").Cost() {
		t.Error("continuing did not lower the cost")
	}
	if _, ok := u.session.workspace.Lookup("after"); ok {
		t.Error("the cell went on after the interrupt")
	}
}

func TestInterruptedSampleKeepsItsDraws(t *testing.T) {
	u := newUser(t)
	u.plant()
	u.cell("%fit f data.csv --model fa")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p := new(page)
	p.onUpdate = func() {
		var sweep int
		_, status, _ := strings.Cut(p.text(), "sampling, ")
		if _, err := fmt.Sscanf(status, "sweep %d", &sweep); err == nil && sweep > 100 {
			cancel()
		}
	}
	err := u.session.Run(ctx, "%sample s f --chains 2 --warmup 10 --iterations 100000 -o s.hnfa", p, p.gonb)
	if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "the draws so far are kept as s") {
		t.Fatalf("got %v", err)
	}
	if s := u.fitNamed("s").Summary(); !s.Interrupted || s.Chains == nil || s.Chains.Draws == 0 {
		t.Fatalf("the sample has the summary %+v", s)
	}
	u.contains(u.shell("summary s.hnfa"), "interrupted", "2 chains")
	u.cell("%plot traces s\n%impute filled s data.csv -o filled.csv")
	if got := u.shell("impute s.hnfa data.csv"); got != u.read("filled.csv") {
		t.Error("the saved sample differs from the named one")
	}
}

func TestASampleThatHasNotMixedSaysHowToGoOn(t *testing.T) {
	u := newUser(t)
	u.plant()
	u.cell("%fit f data.csv --model fa")
	u.contains(u.cell("%sample s f --chains 2 --iterations 20 --seed 5").text(), "not mixed", "20 iterations", "%sample s2 s --seed 5")
	u.contains(u.cell("%sample s2 s --seed 5").text(), "2 chains", "have mixed")
}
