// Package coding is the way from a file's values to what the engine sees, and back.
//
//	x, in the file → v = ln x, ln(1 + x) or x, in a table → z = (v − centre)/scale, in a bin, in the engine
//
// [Schema.Match] takes the first step for whatever has not taken it, and [Schema.Encode] the second.
// Answers take both back. Differences stay differences.
package coding

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A Schema ties a table's columns to the units of the engine's data layer, which are the columns that vary.
type Schema struct {
	Names   []string
	Coding  []Column
	Loading dataset.Options
}

// Learn finds the schema of a valid table, and returns a copy of the table under it.
func Learn(t *dataset.Table, standardise bool) (Schema, View, error) {
	t = own(t)
	s := Schema{Names: t.Columns, Loading: t.Options}
	rows, _ := t.Dims()
	buffer := make([]float64, rows)
	for j, name := range t.Columns {
		c := learnColumn(mat.Col(buffer, j, t.Values), standardise)
		if !c.Valid() {
			return s, View{}, fmt.Errorf("column %q varies too little to compute with; rescale it", name)
		}
		s.Coding = append(s.Coding, c)
	}
	if len(s.Varying()) == 0 {
		return s, View{}, errors.New("there is nothing to learn: no column has two different values")
	}
	v, err := s.Fitted(t)
	return s, v, err
}

// Varying lists the column of each of the data layer's units.
func (s Schema) Varying() []int {
	var columns []int
	for j, c := range s.Coding {
		if c.Varies {
			columns = append(columns, j)
		}
	}
	return columns
}

// Unit gives the data layer's unit for a column, or -1 if it does not vary.
func (s Schema) Unit(column int) int { return slices.Index(s.Varying(), column) }

// farthest is how many standard deviations from the training mean a cell may lie. Its square must stay far from overflow.
const farthest = 1e50

// Encode gives the engine's form of a view's varying columns.
func (s Schema) Encode(v View) ([]engine.Column, error) {
	var data []engine.Column
	for _, j := range s.Varying() {
		var err error
		data = append(data, s.Coding[j].Encode(v.Rows, func(t int) float64 {
			x := v.At(t, v.Places[j])
			if err == nil && math.Abs(s.Coding[j].Code(x)) > farthest {
				err = fmt.Errorf("row %d of column %q is %g, which is too large to compute with", t+1, s.Names[j], x)
			}
			return x
		}))
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// LogScales gives what turns a row's cost for the coded cells into one for the table's own,
// and the number of its cells that count.
func (s Schema) LogScales(data []engine.Column, rows int) (offsets []float64, seen []int) {
	offsets, seen = make([]float64, rows), make([]int, rows)
	for i, j := range s.Varying() {
		logScale := math.Log(s.Coding[j].Scale)
		for t := range rows {
			if data[i].Seen(t) {
				offsets[t] += logScale
				seen[t]++
			}
		}
	}
	return offsets, seen
}
