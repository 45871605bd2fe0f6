package coding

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
)

// A View is a table whose columns have been matched to a schema's, and are transformed as those were.
type View struct {
	*dataset.Table
	Rows   int
	Places []int // where each of the schema's columns stands in the table
}

// AsTable views any matrix as a table.
func AsTable(data mat.Matrix) (*dataset.Table, error) {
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

// Match finds the schema's columns in data: by name in a table, and by position in any other matrix.
// A table gets the gaps and transforms that it lacks. A matrix is in the units of answers.
func (s Schema) Match(data mat.Matrix) (View, error) {
	t, err := AsTable(data)
	if err != nil {
		return View{}, err
	}
	if _, named := data.(*dataset.Table); !named {
		if len(t.Columns) != len(s.Names) {
			return View{}, fmt.Errorf("the fit has %d columns, but this matrix has %d", len(s.Names), len(t.Columns))
		}
		t.Columns, t.Options = slices.Clone(s.Names), s.Loading.Unlogged()
	}
	if _, err := s.view(t); err != nil {
		return View{}, err
	}
	if t, err = t.Like(s.Names, s.Loading); err != nil {
		return View{}, err
	}
	return s.view(t)
}

func (s Schema) view(t *dataset.Table) (View, error) {
	v := View{Table: t}
	v.Rows, _ = t.Dims()
	for _, name := range s.Names {
		place := slices.Index(t.Columns, name)
		if place < 0 {
			return View{}, fmt.Errorf("the fit has a column %q, but this table has no numeric column of that name", name)
		}
		v.Places = append(v.Places, place)
	}
	return v, nil
}

// Fitted views a table that is fitted under the schema, just as it is.
func (s Schema) Fitted(t *dataset.Table) (View, error) {
	if !slices.Equal(t.Columns, s.Names) {
		return View{}, fmt.Errorf("the table must have just the fit's columns, in its order: %q", s.Names)
	}
	return s.view(t)
}

// Conform returns a copy of data that can be fitted under the schema.
func (s Schema) Conform(data mat.Matrix) (View, error) {
	v, err := s.Match(data)
	if err != nil {
		return v, err
	}
	if v, err = s.Fitted(own(v.Table)); err != nil {
		return v, fmt.Errorf("to continue a fit, %w", err)
	}
	for j, c := range s.Coding {
		for t := 0; t < v.Rows && !c.Varies; t++ {
			if x := v.At(t, j); x != c.Centre && !math.IsNaN(x) {
				return v, fmt.Errorf("the fit left out column %q, which did not vary, but here it has a new value in row %d; fit this table afresh", s.Names[j], t+1)
			}
		}
	}
	return v, nil
}

// own returns a copy of a table that later changes to it do not reach.
func own(t *dataset.Table) *dataset.Table {
	c := t.WithValues(mat.DenseCopyOf(t.Values))
	c.Columns, c.Labels, c.Notes, c.Units = slices.Clone(t.Columns), slices.Clone(t.Labels), slices.Clone(t.Notes), maps.Clone(t.Units)
	c.Levels, c.Censored, c.BeforeLog = cloneLists(t.Levels), cloneLists(t.Censored), cloneLists(t.BeforeLog)
	for k, label := range c.Labels {
		c.Labels[k].Values = slices.Clone(label.Values)
	}
	return c
}

func cloneLists[T any](lists map[string][]T) map[string][]T {
	lists = maps.Clone(lists)
	for name, list := range lists {
		lists[name] = slices.Clone(list)
	}
	return lists
}

// Digest identifies a view's cells, in the schema's order.
func (v View) Digest() []byte {
	hash := sha256.New()
	buffer := binary.LittleEndian.AppendUint64(nil, uint64(v.Rows))
	for t := range v.Rows {
		for _, place := range v.Places {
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
