package hnfa_test

import (
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
)

// The exported weights, biases and outputs must add up to the data, in the data's own units.
func TestExportReconstructsTheTable(t *testing.T) {
	t.Parallel()
	base, _ := factors(80, 6, 2, 0.01, 1)
	table := matrix(80, 7, func(i, j int) float64 {
		if j == 0 {
			return 5
		}
		return 100*float64(j) + float64(j*j)*base.At(i, j-1)
	})
	files := exported(t, fitPreset(t, "fa", table))
	read := func(name, header string) (records [][]float64) {
		if !strings.HasPrefix(files[name], header+"\n") {
			t.Fatalf("%s starts %.70q", name, files[name])
		}
		for _, fields := range must(csv.NewReader(strings.NewReader(files[name])).ReadAll())[1:] {
			record := make([]float64, len(fields))
			for k, field := range fields {
				record[k], _ = strconv.ParseFloat(field, 64)
			}
			records = append(records, record)
		}
		return records
	}
	var fitted [80][7]float64
	for _, s := range read("sources.csv", "row,layer,unit,mean,sd,output") {
		for _, w := range read("weights.csv", "matrix,from_layer,from_unit,to_layer,to_unit,mean,sd,column") {
			if w[2] == s[2] {
				fitted[int(s[0])-1][int(w[4])-1] += w[5] * s[5]
			}
		}
	}
	biases := read("biases.csv", "matrix,layer,unit,mean,sd,column")
	for _, v := range read("variances.csv", "row,layer,unit,mean,sd,sigma,column") {
		i, j := int(v[0])-1, int(v[2])-1
		if v[1] != 1 {
			continue
		}
		planted := 0.01 * float64(j*j)
		if miss := fitted[i][j] + biases[j][3] - table.At(i, j); !within(miss, 5*planted) || !within(v[5]-planted, 0.7*planted) {
			t.Fatalf("row %d, column %d: off by %g, with a sigma of %g for %g", i, j, miss, v[5], planted)
		}
	}
	var summary struct {
		Cost      *float64
		Converged bool
		Layers    []struct{ Units int }
	}
	if err := json.Unmarshal([]byte(files["summary.json"]), &summary); err != nil || summary.Cost == nil || !summary.Converged || summary.Layers[0].Units != 7 {
		t.Errorf("%v in %s", err, files["summary.json"])
	}
}

// zarrArray reads an array of an exported store, whose elements are Ts, or runs of them for text.
func zarrArray[T any](t *testing.T, files map[string]string, name string, size int) (values []T, shape []int, dimensions []string) {
	t.Helper()
	var store struct {
		Metadata map[string]struct {
			Shape      []int
			Dimensions []string `json:"_ARRAY_DIMENSIONS"`
		}
	}
	if err := json.Unmarshal([]byte(files["draws.zarr/.zmetadata"]), &store); err != nil {
		t.Fatal(err)
	}
	shape, dimensions = store.Metadata[name+"/.zarray"].Shape, store.Metadata[name+"/.zattrs"].Dimensions
	chunk := files["draws.zarr/"+name+"/0"+strings.Repeat(".0", max(len(shape)-1, 0))]
	values = make([]T, len(chunk)/size)
	if _, err := binary.Decode([]byte(chunk), binary.LittleEndian, values); err != nil || len(values) == 0 {
		t.Fatal(name, err)
	}
	return values, shape, dimensions
}

func TestTheZarrStoreHoldsTheDrawsUnderTheirNames(t *testing.T) {
	t.Parallel()
	f := fixture("format1-logged-linear-sample")
	files := exported(t, f)
	var draws struct {
		Posterior struct {
			A     [][][][]float64 `json:"A_2_to_1"`
			Sigma [][]float64     `json:"sigma_A_2_to_1_unit_1"`
		}
	}
	if err := json.Unmarshal([]byte(files["draws.json"]), &draws); err != nil {
		t.Fatal(err)
	}
	A := draws.Posterior.A
	values, shape, dimensions := zarrArray[float64](t, files, "posterior/A_2_to_1", 8)
	if !slices.Equal(values, slices.Concat(slices.Concat(slices.Concat(A...)...)...)) || !slices.Equal(shape, []int{len(A), len(A[0]), len(A[0][0]), len(A[0][0][0])}) ||
		!slices.Equal(dimensions, []string{"chain", "draw", "column", "unit_2"}) {
		t.Errorf("the weights have the shape %v and the dimensions %v, and start %v", shape, dimensions, values[:3])
	}
	sigmas, shape, _ := zarrArray[float64](t, files, "posterior/sigma_A_2_to_1_unit", 8)
	for d, want := range slices.Concat(draws.Posterior.Sigma...) {
		if sigmas[d*shape[2]] != want {
			t.Fatalf("draw %d of the first source's sigma is %v, not %v", d, sigmas[d*shape[2]], want)
		}
	}
	text, shape, _ := zarrArray[rune](t, files, "posterior/column", 4)
	for j, name := range f.DataUnits() {
		if width := len(text) / shape[0]; strings.TrimRight(string(text[j*width:][:width]), "\x00") != name {
			t.Errorf("the columns are %q", string(text))
		}
	}
}

func TestASampleInTimeExportsTheDrawsOfItsMemory(t *testing.T) {
	t.Parallel()
	const phi = 0.7
	files := exported(t, must(fitInTime(t, wandering(400, phi, 1)).Sample(t.Context(), hnfa.SampleOptions{Seed: 1, Chains: 2, Iterations: 100})))
	draws, _, dimensions := zarrArray[float64](t, files, "posterior/dynamics_2_lag_1", 8)
	if mean, sd := stat.MeanStdDev(draws, nil); !within(mean-phi, 3*sd) || !(sd < 0.06) || !slices.Equal(dimensions[2:], []string{"unit_2", "past_unit_2"}) {
		t.Errorf("the weight on the last row is %.3f ± %.3f, in the dimensions %v", mean, sd, dimensions)
	}
	draws, shape, dimensions := zarrArray[float64](t, files, "posterior/variance_persistence_1", 8)
	if mean := stat.Mean(draws, nil); !within(mean-0.95, 0.1) || shape[2] != 4 || dimensions[2] != "column" { // the rows say little, and that is the prior's mean
		t.Errorf("the variances persist by %.3f, in the shape %v and the dimensions %v", mean, shape, dimensions)
	}
	// The mean of 400 rows of the source has the sd 1/(1 − φ)/20, and the last column has twice the source.
	if sd := must(strconv.ParseFloat(strings.Split(strings.Split(files["biases.csv"], "\n")[4], ",")[4], 64)); !within(sd-0.33, 0.12) {
		t.Errorf("the last column's mean has the sd %.3f", sd)
	}
	if !strings.Contains(files["draws.json"], `"dynamics_2_lag_1"`) {
		t.Error("the JSON lacks the dynamics")
	}
}

func TestAnExportLeavesNothingOfAnEarlierSample(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{"format1-sample", "format1-logged-linear-sample", "format1-fit"} {
		f := fixture(name)
		if err := f.Export(dir); err != nil {
			t.Fatal(err)
		}
		if got := slices.Sorted(maps.Keys(filesIn(dir))); !slices.Equal(got, slices.Sorted(slices.Values(f.ExportNames()))) {
			t.Errorf("%s leaves %v", name, got)
		}
	}
	store := filepath.Join(dir, "draws.zarr")
	if err := os.Mkdir(store, 0o750); err != nil {
		t.Fatal(err)
	}
	if err := fixture("format1-sample").Export(dir); err == nil || !strings.Contains(err.Error(), store) {
		t.Errorf("into a store that it did not write: %v", err)
	}
}
