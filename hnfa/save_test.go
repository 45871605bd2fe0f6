package hnfa_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func bytesOf(t testing.TB, f *hnfa.Fit) []byte {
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
	return must(open(t, bytesOf(t, f)))
}

func exported(t *testing.T, f *hnfa.Fit) map[string]string {
	t.Helper()
	dir := t.TempDir()
	if err := f.Export(dir); err != nil {
		t.Fatal(err)
	}
	return filesIn(dir)
}

// filesIn gives the contents of all the files under a directory, by their paths within it.
func filesIn(dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(dir)) {
		if !entry.IsDir() {
			files[entry.Name()] = string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
			continue
		}
		for name, content := range filesIn(filepath.Join(dir, entry.Name())) {
			files[entry.Name()+"/"+name] = content
		}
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

// described prints every field of what a fit says of itself, so that NaN equals NaN.
func described(f *hnfa.Fit) string {
	s := f.Summary()
	chains := s.Chains
	s.Chains = nil
	return fmt.Sprintf("%+v %+v %+v %+v", s, chains, f.History(), f.Loading())
}

func TestSavedFitsOpenWhole(t *testing.T) {
	t.Parallel()
	fit, sample := richFits(t)
	longer, _ := stormy(100, 1)
	chosen := must(hnfa.AutoFit(t.Context(), longer, hnfa.Options{}))
	if again := reopen(t, chosen); len(chosen.Summary().Stages) == 0 || described(again) != described(chosen) {
		t.Errorf("%s\nbecame\n%s", described(chosen), described(again))
	}
	for _, f := range []*hnfa.Fit{fit, sample, fit.WithoutData(), sample.WithoutData()} {
		again, before := reopen(t, f), exported(t, f)
		if described(again) != described(f) {
			t.Errorf("%s\nbecame\n%s", described(f), described(again))
		}
		for name, text := range exported(t, again) {
			if text != before[name] {
				t.Errorf("%s changed", name)
			}
		}
		a, b := must(f.Transform(t.Context(), fit.Table(), hnfa.UseOptions{})), must(again.Transform(t.Context(), fit.Table(), hnfa.UseOptions{}))
		if !mat.Equal(a, b) || !bytes.Equal(bytesOf(t, f), bytesOf(t, again)) {
			t.Error("the fit changed")
		}
	}
	if _, err := reopen(t, fit.WithoutData()).Source(2, 0); !errors.Is(err, hnfa.ErrNoData) || bytes.Contains(bytesOf(t, fit.WithoutData()), []byte("north")) {
		t.Errorf("a fit without data still has some: %v", err)
	}
}
