package hnfa

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// MaxColumns is the most numeric columns that a fit takes.
const MaxColumns = 5000

// A schema ties a table's columns to the units of the engine's data layer, which are the columns that vary.
type schema struct {
	Names   []string
	Coding  []coding.Column
	Loading dataset.Options
}

// asTable views any matrix as a table.
func asTable(data mat.Matrix) (*dataset.Table, error) {
	t, isTable := data.(*dataset.Table)
	switch {
	case data == nil || isTable && t == nil:
		return nil, errors.New("there is no table")
	case isTable && len(t.Levels) > 0:
		return nil, errors.New("a fit cannot take categorical columns; keep them as labels")
	case isTable && len(t.Censored) > 0:
		return nil, fmt.Errorf("column %q has censored cells, such as <0.5, which a fit cannot take; make them gaps with --missing", slices.Sorted(maps.Keys(t.Censored))[0])
	case isTable:
		return t, t.Validate()
	}
	if rows, columns := data.Dims(); rows == 0 || columns == 0 {
		return nil, errors.New("the table is empty")
	}
	return dataset.New(nil, mat.DenseCopyOf(data))
}

// own returns a copy of a table that later changes to it do not reach.
func own(t *dataset.Table) *dataset.Table {
	c := t.WithValues(mat.DenseCopyOf(t.Values))
	c.Columns, c.Labels = slices.Clone(t.Columns), slices.Clone(t.Labels)
	for k, label := range c.Labels {
		c.Labels[k].Values = slices.Clone(label.Values)
	}
	return c
}

func learnSchema(t *dataset.Table, standardise bool) (schema, error) {
	s := schema{Names: t.Columns, Loading: t.Options}
	rows, _ := t.Dims()
	buffer := make([]float64, rows)
	for j, name := range t.Columns {
		c := coding.Learn(mat.Col(buffer, j, t.Values), standardise)
		if !c.Valid() {
			return s, fmt.Errorf("column %q varies too little to compute with; rescale it", name)
		}
		s.Coding = append(s.Coding, c)
	}
	if len(s.varying()) == 0 {
		return s, errors.New("there is nothing to learn: no column has two different values")
	}
	return s, nil
}

// varying lists the column of each of the data layer's units.
func (s schema) varying() []int {
	var columns []int
	for j, c := range s.Coding {
		if c.Varies {
			columns = append(columns, j)
		}
	}
	return columns
}

// unit gives the data layer's unit for a column, or -1 if it does not vary.
func (s schema) unit(column int) int { return slices.Index(s.varying(), column) }

// A view is a table whose columns have been matched to a schema's.
type view struct {
	*dataset.Table
	rows   int
	places []int // where each of the schema's columns stands in the table
}

// match finds the schema's columns in data: by name in a table, and by position in any other matrix.
func (s schema) match(data mat.Matrix) (view, error) {
	t, err := asTable(data)
	if err != nil {
		return view{}, err
	}
	rows, columns := t.Dims()
	if _, named := data.(*dataset.Table); !named {
		if columns != len(s.Names) {
			return view{}, fmt.Errorf("the fit has %d columns, but this matrix has %d", len(s.Names), columns)
		}
		t.Columns = slices.Clone(s.Names)
	}
	v := view{Table: t, rows: rows}
	for _, name := range s.Names {
		place := slices.Index(t.Columns, name)
		if place < 0 {
			return view{}, fmt.Errorf("the fit has a column %q, but this table has no numeric column of that name", name)
		}
		v.places = append(v.places, place)
	}
	return v, nil
}

// farthest is how many standard deviations from the training mean a cell may lie. Its square must stay far from overflow.
const farthest = 1e50

// encode gives the engine's form of a view's varying columns.
func (s schema) encode(v view) ([]engine.Column, error) {
	var data []engine.Column
	for _, j := range s.varying() {
		var err error
		data = append(data, s.Coding[j].Encode(v.rows, func(t int) float64 {
			x := v.At(t, v.places[j])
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

// logScales gives what turns a row's cost for the coded cells into one for the table's own,
// and the number of its cells that count.
func (s schema) logScales(data []engine.Column, rows int) (offsets []float64, seen []int) {
	offsets, seen = make([]float64, rows), make([]int, rows)
	for i, j := range s.varying() {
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

// digest identifies a view's cells, in the schema's order.
func (v view) digest() []byte {
	hash := sha256.New()
	buffer := binary.LittleEndian.AppendUint64(nil, uint64(v.rows))
	for t := range v.rows {
		for _, place := range v.places {
			x := v.At(t, place) + 0 // −0 is 0
			if math.IsNaN(x) {
				x = math.Inf(1)
			}
			buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(x))
		}
		hash.Write(buffer)
		buffer = buffer[:0]
	}
	return hash.Sum(nil)
}
