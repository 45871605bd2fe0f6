package hnfa_test

import (
	"encoding/csv"
	"encoding/json"
	"strconv"
	"strings"
	"testing"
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
