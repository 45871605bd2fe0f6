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
	_, isTable := data.(*dataset.Table)
	if !isTable {
		if len(t.Columns) != len(s.Header()) {
			return View{}, fmt.Errorf("the fit has %d columns, but this matrix has %d", len(s.Header()), len(t.Columns))
		}
		t.Columns, t.Options = s.Header(), s.Loading.Unlogged()
		s.inputLevels(t)
	}
	for _, name := range s.Names {
		if _, isLabel := t.Label(name); !slices.Contains(t.Columns, name) && !isLabel {
			return View{}, lacking(name)
		}
	}
	if t, err = t.Like(s.Names, s.Loading); err != nil {
		return View{}, err
	}
	v, err := s.view(t)
	if err != nil {
		return v, err
	}
	return v, s.relevel(&v, isTable)
}

// relevel gives a view's categories the schema's levels, and after those any others that they have.
// A plain matrix holds indices into the schema's.
func (s Schema) relevel(v *View, isTable bool) error {
	copied := false
	for j, c := range s.Coding {
		name, place := s.Names[j], v.Places[j]
		theirs := v.Levels[name]
		switch {
		case slices.Equal(theirs, c.Levels):
			continue
		case c.Levels == nil:
			return fmt.Errorf("column %q is a category here, but was a number in the fitted table", name)
		case !isTable:
			theirs = c.Levels
		}
		if !copied {
			v.Table, copied = own(v.Table), true
		}
		levels := slices.Clone(c.Levels)
		for _, level := range theirs {
			if !slices.Contains(levels, level) {
				levels = append(levels, level)
			}
		}
		for t := range v.Rows {
			if x := v.At(t, place); x >= 0 && x < float64(len(theirs)) {
				v.Values.Set(t, place, float64(slices.Index(levels, theirs[int(x)])))
			} else if !math.IsNaN(x) {
				return fmt.Errorf("row %d of column %q is %g, but that is a category with %d levels, counted from 0", t+1, name, x, len(theirs))
			}
		}
		if v.Levels == nil {
			v.Levels = map[string][]string{}
		}
		v.Levels[name] = levels
	}
	return nil
}

func lacking(name string) error {
	return fmt.Errorf("the fit has a column %q, but this table has no numeric column of that name", name)
}

func (s Schema) view(t *dataset.Table) (View, error) {
	v := View{Table: t}
	v.Rows, _ = t.Dims()
	for _, name := range s.Names {
		place := slices.Index(t.Columns, name)
		if place < 0 {
			return View{}, lacking(name)
		}
		v.Places = append(v.Places, place)
	}
	return v, nil
}

// Fitted views a table that is fitted under the schema, just as it is.
func (s Schema) Fitted(t *dataset.Table) (View, error) {
	if !slices.Equal(t.Columns, s.Header()) {
		return View{}, fmt.Errorf("the table must have just the fit's columns, in its order: %q", s.Header())
	}
	return s.view(t)
}

// Conform returns a copy of data that can be fitted under the schema.
func (s Schema) Conform(data mat.Matrix) (View, error) {
	v, err := s.Match(data)
	if err != nil {
		return v, err
	}
	t := own(v.Table)
	putInputsLast(t, s.Inputs)
	if v, err = s.Fitted(t); err != nil {
		return v, fmt.Errorf("to continue a fit, %w", err)
	}
	for j, c := range s.Coding {
		cellAt, lone := s.cells(v, j), math.IsNaN(c.Centre) && v.Rows-v.Gaps()[j] < 2
		for t := 0; t < v.Rows && !lone; t++ {
			if _, miss := cellAt(t, 0); miss != 0 && !c.stray(v.Truth(t, j)) {
				return v, fmt.Errorf("column %q has a value in row %d that the fit left no room for; fit this table afresh", s.Names[j], t+1)
			}
		}
	}
	return v, nil
}

// own returns a copy of a table that later changes to it do not reach.
func own(t *dataset.Table) *dataset.Table {
	c := t.WithValues(mat.DenseCopyOf(t.Values))
	c.Columns, c.Labels, c.Notes, c.Units = slices.Clone(t.Columns), slices.Clone(t.Labels), slices.Clone(t.Notes), maps.Clone(t.Units)
	c.Levels, c.Censored, c.Untransformed = cloneLists(t.Levels), cloneLists(t.Censored), cloneLists(t.Untransformed)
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

// Digest identifies the cells that are fitted of a view, in the schema's order.
func (s Schema) Digest(v View) []byte {
	hash := sha256.New()
	buffer := binary.LittleEndian.AppendUint64(nil, uint64(v.Rows))
	for t := range v.Rows {
		for j, place := range v.Places {
			x := v.At(t, place) + 0 // −0 is 0
			if c := &s.Coding[j]; math.IsNaN(x) || c.Strays != nil && c.stray(v.Truth(t, j)) {
				x = math.Inf(1)
			}
			buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(x))
		}
		hash.Write(buffer)
		buffer = buffer[:0]
	}
	return hash.Sum(nil)
}
