package dataset

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// Load reads the table at a path, or the bundled table example:NAME.
func Load(source string, opts Options) (*Table, error) {
	if name, ok := strings.CutPrefix(source, ExamplePrefix); ok {
		return loadExample(name, opts)
	}
	f, err := os.Open(source)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readCSV(f, opts)
}

func read(r io.Reader, opts Options) (*Table, error) {
	z, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	return readCSV(z, opts)
}

func readCSV(r io.Reader, opts Options) (*Table, error) {
	records, err := csv.NewReader(r).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(records) < 2 {
		return nil, errors.New("the table has no rows")
	}
	t := &Table{Options: opts}
	var values []float64
	for j, name := range records[0] {
		label := Label{Name: name, Position: j}
		numeric, start := !slices.Contains(opts.Labels, name), len(values)
		for _, record := range records[1:] {
			v, err := strconv.ParseFloat(record[j], 64)
			if record[j] == "" {
				v, err = math.NaN(), nil
			}
			numeric = numeric && err == nil
			values, label.Values = append(values, v), append(label.Values, record[j])
		}
		if numeric {
			t.Columns = append(t.Columns, name)
		} else {
			values, t.Labels = values[:start], append(t.Labels, label)
		}
	}
	if len(t.Columns) > 0 {
		t.Values = mat.DenseCopyOf(mat.NewDense(len(t.Columns), len(records)-1, values).T())
	}
	return t, t.Validate()
}
