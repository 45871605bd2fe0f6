package hnfa_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func saved(t testing.TB, f *hnfa.Fit) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.fit")
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	return must(os.ReadFile(path))
}

func open(t testing.TB, file []byte) (*hnfa.Fit, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.fit")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return hnfa.Load(path)
}

func reopen(t *testing.T, f *hnfa.Fit) *hnfa.Fit {
	t.Helper()
	return must(open(t, saved(t, f)))
}

func exported(t *testing.T, f *hnfa.Fit) map[string]string {
	t.Helper()
	dir, files := t.TempDir(), map[string]string{}
	if err := f.Export(dir); err != nil {
		t.Fatal(err)
	}
	for _, entry := range must(os.ReadDir(dir)) {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
	}
	return files
}

// richModel has every kind of layer, node and level that a file can hold.
const richModel = `
prune: false
priors: {A: '0.3:2:1:4', B: '0.2:2:1', bias: '3:2:4', variance_noise: '0.5:2:2:6'}
data: {adjust: 4}
layers:
  - {name: bumps, units: 2}
  - {name: sources, units: 2, activation: linear, mean: [bumps, data], variance: []}
  - {name: volatility, units: 1, activation: linear, variance_neurons: false, mean: [], variance: [sources, data]}
`

func richFits(t *testing.T) (fit, sample *hnfa.Fit) {
	t.Helper()
	values := withGaps(curved(24, 1), 0.1, 2)
	values.SetCol(6, slices.Repeat([]float64{3}, 24))
	table := must(dataset.New([]string{"a", "b", "c", "d", "e", "f", "constant"}, values))
	table.Labels = []dataset.Label{{Name: "site", Values: slices.Repeat([]string{"north", "south"}, 12)}}
	fit = must(parse(richModel).Fit(t.Context(), table, hnfa.Options{MaxSweeps: 400}))
	return fit, must(fit.Sample(t.Context(), hnfa.SampleOptions{Chains: 2, Iterations: 2}))
}

func TestSavedFitsOpenWhole(t *testing.T) {
	fit, sample := richFits(t)
	for _, f := range []*hnfa.Fit{fit, sample, fit.WithoutData(), sample.WithoutData()} {
		again, before := reopen(t, f), exported(t, f)
		for name, text := range exported(t, again) {
			if text != before[name] {
				t.Errorf("%s changed", name)
			}
		}
		a, b := must(f.Transform(t.Context(), fit.Table(), hnfa.UseOptions{})), must(again.Transform(t.Context(), fit.Table(), hnfa.UseOptions{}))
		if !mat.Equal(a, b) || !bytes.Equal(saved(t, f), saved(t, again)) {
			t.Error("the fit changed")
		}
	}
	if _, err := reopen(t, fit.WithoutData()).Source(2, 0); !errors.Is(err, hnfa.ErrNoData) || bytes.Contains(saved(t, fit.WithoutData()), []byte("north")) {
		t.Errorf("a fit without data still has some: %v", err)
	}
}

// The files in testdata were saved in the first format, and must open in every release.
// Each has beside it what its export held when it was saved.
func TestFirstFormatStillOpens(t *testing.T) {
	for _, name := range []string{"format1-fit", "format1-sample"} {
		f, err := hnfa.Load("testdata/" + name + ".hnfa")
		if err != nil {
			t.Fatal(err)
		}
		var want map[string]string
		if err := json.Unmarshal(must(os.ReadFile("testdata/"+name+".json")), &want); err != nil {
			t.Fatal(err)
		}
		got := exported(t, f)
		for file, text := range want {
			if !sameFigures(got[file], text) {
				t.Errorf("%s: %s is now\n%s", name, file, got[file])
			}
		}
		if f.Table().Labels[0].Values[1] != "south" || len(f.History().Costs) == 0 {
			t.Errorf("%s lost its labels or its history", name)
		}
		checkSound(t, f, f.Table().Values)
	}
}

// sameFigures compares texts, but for the last digits of numbers, which depend on the processor.
func sameFigures(a, b string) bool {
	fields := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(", \n[]", r) })
	}
	return slices.EqualFunc(fields(a), fields(b), func(p, q string) bool {
		var x, y float64
		return p == q || json.Unmarshal([]byte(p), &x) == nil && json.Unmarshal([]byte(q), &y) == nil && math.Abs(x-y) <= 1e-9*(1+math.Abs(y))
	})
}

func TestDamagedFilesAreRefused(t *testing.T) {
	file := must(os.ReadFile("testdata/format1-fit.hnfa"))
	refused := func(damaged []byte, want string) {
		t.Helper()
		if _, err := open(t, damaged); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	for at := 12; at < len(file); at += len(file) / 20 {
		refused(file[:at], "truncated")
		altered := slices.Clone(file)
		altered[at] ^= 1
		refused(altered, "altered")
	}
	newer := slices.Clone(file)
	newer[8]++
	refused(newer, "newer hnfalab")
	refused([]byte("a,b\n1,2\n"), "not a saved")
	refused(nil, "not a saved")
}

func FuzzLoad(f *testing.F) {
	for _, name := range []string{"format1-fit", "format1-sample"} {
		fit := must(hnfa.Load("testdata/" + name + ".hnfa"))
		for _, file := range [][]byte{saved(f, fit), saved(f, fit.WithoutData())} {
			f.Add(file[:len(file)-sha256.Size])
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		digest := sha256.Sum256(body) // so that the damage gets past the checksum
		file := slices.Concat(body, digest[:])
		fit, err := hnfa.ReadFit(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return
		}
		// Errors are fine from here on; panics and hangs are not.
		_, _, _ = fit.Hyperparameters(), fit.Weights(), fit.Summary()
		_, _ = fit.Variance(1, 0)
		_, _ = fit.Spread(0)
		_, _ = fit.Surprise()
		if rows, err := fit.Simulate(3, 1); err == nil {
			_, _ = fit.Impute(t.Context(), withGaps(rows, 0.2, 1), nil, hnfa.UseOptions{Threads: 1})
		}
	})
}
