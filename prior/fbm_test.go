package prior_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/prior"
)

type row map[string]string

// readTable splits on tabs alone: blanks and quotes in a specification matter.
func readTable(t testing.TB, name string) []row {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
	header := strings.Split(lines[0], "\t")
	var rows []row
	for _, line := range lines[1:] {
		r := row{}
		for i, cell := range strings.Split(line, "\t") {
			r[header[i]] = cell
		}
		rows = append(rows, r)
	}
	return rows
}

func (r row) number(t *testing.T, column string) float64 {
	t.Helper()
	v, err := strconv.ParseFloat(r[column], 64)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func hierarchy(t testing.TB, text string, role prior.Role, inputs int, adjust float64) prior.Hierarchy {
	t.Helper()
	h, err := prior.MustParse(text).For(role, inputs)
	if err == nil {
		h, err = h.WithAdjustment(adjust)
	}
	if err != nil {
		t.Fatal(err)
	}
	return h
}

var inf = math.Inf(1)

func TestSpecsMatchFBM(t *testing.T) {
	// The only odd texts that we accept. FBM reads them as we do, except
	// where it trips on a blank.
	harmless := []string{"+1", "+0.5:+2", "x+1", "+.5", "1:1e30", "x1::0.001", "010", " 1", "1 ", " 0.050:0.50", "1! ", "1: ", " x1", " +", "+ "}
	rows := readTable(t, "spec-cases.tsv")
	if len(rows) != 298 {
		t.Fatalf("read %d cases, want 298", len(rows))
	}
	for _, r := range rows {
		text := r["spec"]
		s, err := prior.Parse(text)
		if legal := r["origin"] != "odd" || slices.Contains(harmless, text); legal != (err == nil) {
			t.Errorf("Parse(%q): error %v, but legal is %v", text, err, legal)
		}
		if _, ok := errors.AsType[*prior.SyntaxError](err); err != nil && !ok {
			t.Errorf("Parse(%q): the error is a %T", text, err)
		}
		if err != nil || r["accepted"] != "yes" {
			continue
		}
		want := prior.Spec{
			Scaled: r["scale"] == "1", Width: r.number(t, "width"),
			AlphaGroup: r.number(t, "alpha_group"), AlphaSubgroup: r.number(t, "alpha_subgroup"), AlphaParameter: r.number(t, "alpha_parameter"),
			TwoPoint: r["two_point"] == "1" || text == "1! ", // FBM misses a "!" before a blank
		}
		if s != want {
			t.Errorf("Parse(%q) = %#v, want %#v", text, s, want)
		}
		for _, n := range []int{1, 2, 3, 10, 1000} {
			got, want := math.Exp(hierarchy(t, text, prior.Weights, n, inf).LogWidth), r.number(t, fmt.Sprint("scaled_n", n))
			if overflowed := want == 0; !overflowed && math.Abs(got/want-1) > 1e-12 {
				t.Errorf("%q for %d inputs has width %v, want %v", text, n, got, want)
			}
		}
	}
}

// TestDistributionsMatchFBM checks the draws and the marginals against
// quantiles of a million of FBM's draws, by the fraction at or below each.
func TestDistributionsMatchFBM(t *testing.T) {
	const draws = 50_000
	roles := map[string]prior.Role{"weights": prior.Weights, "biases": prior.Bias, "noise": prior.Noise}
	levels := map[string]prior.Level{
		"sigma_group": prior.Group, "sigma_subgroup": prior.Subgroup, "sigma_parameter": prior.Parameter,
		"sigma_adjustment": prior.Adjustment, "sigma_parameter_adjusted": prior.Adjusted,
	}
	rows := readTable(t, "sigma-quantiles.tsv")
	if len(rows) != 70 {
		t.Fatalf("read %d rows, want 70", len(rows))
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, r := range rows {
		h := hierarchy(t, r["spec"], roles[r["kind"]], int(r.number(t, "n_inputs")), r.number(t, "adjustment_alpha"))
		level, isSigma := levels[r["level"]]
		marginals := h.Marginals()
		marginal := marginals.Value().Magnitude
		if isSigma {
			marginal = marginals.Sigma(level)
		}
		logs := make([]float64, draws)
		for i := range logs {
			d := h.Rand(rng)
			if logs[i] = d.Value.Log; isSigma {
				logs[i] = d.LogSigma[level]
			}
		}
		slices.Sort(logs)
		for _, percent := range []int{1, 5, 25, 50, 75, 95, 99} {
			p, q := float64(percent)/100, r.number(t, fmt.Sprintf("q%02d", percent))
			name := fmt.Sprintf("%s %s at %v", r["spec"], r["level"], p)
			if r["q01"] == r["q99"] {
				for _, got := range []float64{math.Exp(logs[0]), math.Exp(logs[draws-1]), marginal.Quantile(p)} {
					if math.Abs(got/q-1) > 1e-6 {
						t.Errorf("%s: %v, want the constant %v", name, got, q)
					}
				}
				continue
			}
			below, _ := slices.BinarySearch(logs, math.Log(q))
			if got := float64(below) / draws; math.Abs(got-p) > 4.5*math.Sqrt(p*(1-p)*(1.0/draws+1e-6)) {
				t.Errorf("%s: %v of the draws are below FBM's quantile", name, got)
			}
			if got := marginal.CDF(q); math.Abs(got-p) > 4.5*math.Sqrt(p*(1-p)*1e-6) {
				t.Errorf("%s: the CDF at FBM's quantile is %v", name, got)
			}
		}
	}
}
