package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Loadings shows the columns in groups, under the source that each loads on most.
func Loadings(l *hnfa.Loadings) *Document {
	const mostColumns, mostSources = 100, 12
	type line struct {
		column, source int
		size           float64
	}
	sources := min(len(l.Sources), mostSources)
	lines := make([]line, len(l.Columns))
	for i := range lines {
		sizes := mat.Row(nil, i, l.Mean)[:sources]
		for j, x := range sizes {
			sizes[j] = math.Abs(x)
		}
		lines[i] = line{i, floats.MaxIdx(sizes), floats.Max(sizes)}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(b.size, a.size) })
	lines = lines[:min(len(lines), mostColumns)]
	slices.SortStableFunc(lines, func(a, b line) int { return a.source - b.source })
	var rows [][]string
	for _, line := range lines {
		row := []string{shortened(l.Columns[line.column])}
		for j := range sources {
			mark := "\u00a0"
			if j == line.source && line.size > 2*l.SD.At(line.column, j) {
				mark = "*"
			}
			row = append(row, fixed(l.Mean.At(line.column, j), 2)+mark)
		}
		rows = append(rows, append(row, number(floats.Max(l.SD.RawRowView(line.column)[:sources]), 2)))
	}
	title := "Loadings"
	if l.Rotation != hnfa.Unrotated {
		title += " under " + string(l.Rotation)
	}
	d := new(Document).Heading("%s", title).
		Grid("l"+strings.Repeat("r", sources+1), slices.Concat([]string{"column"}, l.Sources[:sources], []string{"largest sd"}), rows).
		Say("Columns and sources are standardised. A star marks a column's largest loading, if that is more than 2 sd from zero.")
	if len(lines) < len(l.Columns) || sources < len(l.Sources) {
		d.Say("These are the first %s and the %s with the largest loadings; -o writes them all.", Count(sources, "source"), Count(len(lines), "column"))
	}
	if l.Correlations != nil {
		d.Append(FactorCorrelations(l))
	}
	return d
}

// FactorCorrelations shows the correlations of an oblique rotation.
func FactorCorrelations(l *hnfa.Loadings) *Document {
	var rows [][]string
	for i, name := range l.Sources {
		row := []string{name}
		for j := range l.Sources {
			row = append(row, fixed(l.Correlations.At(i, j), 2))
		}
		rows = append(rows, row)
	}
	return new(Document).Grid("l"+strings.Repeat("r", len(rows)), append([]string{"correlation"}, l.Sources...), rows)
}
