package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// fewLevels is the most levels of a label that All takes for a category.
const fewLevels = 20

// isCategory reports whether the options make a category of a column that was gathered as a label.
func (d *draft) isCategory(b *columnBuilder) bool {
	named := slices.Contains(d.Categorical, b.name) || slices.Contains(d.Inputs, b.name)
	return d.Pivot == "" && !b.hidden && (named || d.takenByAll(b))
}

// takenByAll reports whether the options make a category of every column of a few levels, and this is one.
func (d *draft) takenByAll(b *columnBuilder) bool {
	if !slices.Contains(d.Categorical, All) || b.name == d.By || b.name == d.Time || b.name == "" || namesIdentifier(b.name) {
		return false
	}
	if l := (Label{Name: b.name, Values: b.texts()}); l.looksDated() || l.holdsClocks() {
		return false
	}
	levels, _ := b.levels()
	return len(levels) >= 2 && len(levels) <= min(fewLevels, b.rows/2)
}

// wordsForNothing are gaps among numbers and truth values, but answers among other words.
var wordsForNothing = setOf([]string{"None", "none", "nil"})

// levels returns the sorted levels of a column of text, and each row's index among them.
func (b *columnBuilder) levels() (levels []string, indices []float64) {
	spellings := map[string]string{} // a cell's level
	values := map[string]float64{}   // a level's number, or NaN
	for _, cell := range b.texts() {
		if _, seen := spellings[cell]; seen {
			continue
		}
		level := strings.TrimSpace(cell)
		v, k := b.cells.read(level)
		if k == gap && (!wordsForNothing[level] || b.cells.missing[level]) {
			level = ""
		} else if k == number && v == math.Trunc(v) && strings.ContainsAny(level, ".,") {
			level = numberText(v) // a column of codes with gaps is often written as 1.0, 2.0
		}
		if spellings[cell] = level; level != "" {
			values[level] = v
		}
	}
	levels = slices.Sorted(maps.Keys(values))
	others := slices.DeleteFunc(slices.Clone(levels), func(level string) bool { return wordsForNothing[level] })
	isWord := func(level string) bool { return !isValue(values[level]) }
	if len(others) > 0 && !slices.ContainsFunc(others, func(level string) bool {
		return isWord(level) && !strings.EqualFold(level, "true") && !strings.EqualFold(level, "false")
	}) {
		levels = others
	}
	if !slices.ContainsFunc(levels, isWord) {
		slices.SortStableFunc(levels, func(a, b string) int { return cmp.Compare(values[a], values[b]) })
	}
	index := make(map[string]float64, len(levels))
	for k, level := range levels {
		index[level] = float64(k)
	}
	indices = gaps(b.rows)
	for i, cell := range b.text {
		if k, ok := index[spellings[cell]]; ok {
			indices[i] = k
		}
	}
	return append([]string{}, levels...), indices
}

func gaps(rows int) []float64 { return slices.Repeat([]float64{math.NaN()}, rows) }

func (t *Table) isCategorical(name string) bool {
	_, ok := t.Levels[name]
	return ok
}

// Text returns a cell of one of the Columns as it is written: a number, a bound such as <0.5, a level, or nothing for a gap.
func (t *Table) Text(row, column int) string {
	v, name := t.At(row, column), t.Columns[column]
	if !isValue(v) {
		return ""
	}
	if levels, ok := t.Levels[name]; ok {
		return levels[int(v)]
	}
	return censorSign(t.Censored[name], row) + numberText(v)
}

func censorSign(censored []int8, row int) string {
	if censored == nil {
		return ""
	}
	return [...]string{"<", "", ">"}[censored[row]+1]
}

// texts returns the cells of the named label or column, or nil if there is none.
func (t *Table) texts(name string) []string {
	if l, ok := t.Label(name); ok {
		return l.Values
	}
	j := slices.Index(t.Columns, name)
	if j < 0 {
		return nil
	}
	rows, _ := t.Dims()
	texts := make([]string, rows)
	for i := range texts {
		texts[i] = t.Text(i, j)
	}
	return texts
}

// validateCells checks Levels and Censored against the values.
func (t *Table) validateCells() error {
	rows, _ := t.Dims()
	for j, name := range t.Columns {
		censored, ok := t.Censored[name]
		if ok && (len(censored) != rows || slices.Min(censored) < -1 || slices.Max(censored) > 1) {
			return fmt.Errorf("column %q needs −1, 0 or 1 for each of its %d rows to say which are censored", name, rows)
		}
		levels, ok := t.Levels[name]
		for i := 0; ok && i < rows; i++ {
			if v := t.At(i, j); isValue(v) && (v != math.Trunc(v) || v < 0 || v >= float64(len(levels))) {
				return fmt.Errorf("row %d, column %q: %v is not the index of one of its %d levels", i+1, name, v, len(levels))
			}
		}
	}
	return nil
}
