package plotting

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// usualPanels is how many small multiples a figure shows unless told which.
const usualPanels = 12

// ranked returns 0, …, n−1 in order of falling score. Ties keep their order, and
// NaN comes last.
func ranked(n int, score func(i int) float64) []int {
	order, scores := upTo(n), make([]float64, n)
	for i := range scores {
		scores[i] = score(i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func pick[T any](from []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = from[index]
	}
	return picked
}

// evenly picks n things at even steps.
func evenly[T any](from []T, n int) []T {
	picked := make([]T, n)
	for i := range picked {
		picked[i] = from[i*len(from)/n]
	}
	return picked
}

// A column is one of a table's numeric columns, with what figures call it.
type column struct {
	index int
	label string
}

// findColumns returns the indices of the columns asked for, by name or else by
// number.
func findColumns(names, asked []string) ([]int, error) {
	indices := make([]int, len(asked))
	for i, name := range asked {
		index := slices.Index(names, name)
		if index < 0 {
			index = slices.Index(names, strings.TrimSpace(name))
		}
		if n, err := strconv.Atoi(name); index < 0 && err == nil && n >= 1 && n <= len(names) {
			index = n - 1
		}
		if index < 0 {
			return nil, fmt.Errorf("there is no numeric column %q: choose from %s, or give a number from 1 to %d",
				name, list(columnLabels(names)), len(names))
		}
		indices[i] = index
	}
	return indices, nil
}

// A preference says which columns to show when there are too many for a figure.
type preference struct {
	most  int
	which string // such as "the best explained"
	score func(index int) float64
}

// chooseColumns returns the columns asked for, or all of them if they are few,
// or else the preferred ones, with a note of what is left out.
func (f *Figure) chooseColumns(names []string, o Options, prefer preference) ([]column, error) {
	indices, err := f.chooseIndices(names, o, prefer)
	labels, columns := columnLabels(names), make([]column, len(indices))
	for i, index := range indices {
		columns[i] = column{index, labels[index]}
	}
	return columns, err
}

func (f *Figure) chooseIndices(names []string, o Options, prefer preference) ([]int, error) {
	switch limit := max(maxPanels, prefer.most); {
	case len(o.Columns) > limit:
		return nil, fmt.Errorf("this figure shows at most %d columns, not %d", limit, len(o.Columns))
	case len(o.Columns) > 0:
		return findColumns(names, o.Columns)
	case len(names) <= prefer.most:
		return upTo(len(names)), nil
	}
	f.omit(prefer.most, len(names), "columns", "Of %s, %s shown: %s.", count(len(names), "column"), isOrAre(prefer.most), prefer.which)
	return ranked(len(names), prefer.score)[:prefer.most], nil
}

// inOrder prefers the first columns.
func inOrder(most int) preference {
	return preference{most, "the first", func(int) float64 { return 0 }}
}
