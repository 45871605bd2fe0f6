package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// Shape returns a table's size, as in "202 rows × 9 columns".
func Shape(t *dataset.Table) string {
	rows, columns := t.Dims()
	return Count(rows, "row") + " × " + Count(columns, "column")
}

// Table shows a table's shape, its gaps and its first rows.
func Table(name string, t *dataset.Table, rows int) *Document {
	d := new(Document).Heading("%s, %s", titled(name, Shape(t)), gaps(t))
	preview(d, t, rows)
	var labels []string
	for _, l := range t.Labels {
		labels = append(labels, cmp.Or(shortened(l.Name), "the index"))
	}
	var facts []string
	for _, fact := range []struct {
		what    string
		columns []string
	}{
		{"Row labels, not modelled", labels}, {"Most gaps", mostGaps(t)},
		{"Logarithms", t.Options.Log}, {"Logarithms of 1 + x", t.Options.Log1p},
		{"Differences", t.Options.Diff}, {"Log returns", t.Options.LogReturn},
	} {
		if len(fact.columns) > 0 {
			facts = append(facts, fact.what+": "+some(fact.columns, 6)+".")
		}
	}
	if len(facts) > 0 {
		d.Say("%s", strings.Join(facts, " "))
	}
	return d
}

// Data is Table for one that may be fitted: it also says what a fit would take its columns to be.
func Data(name string, t *dataset.Table, rows int) *Document {
	d := Table(name, t, rows)
	if found, err := hnfa.Kinds(t); err == nil {
		kinds(d, t.Columns, found)
	}
	return d
}

func gaps(t *dataset.Table) string {
	total := 0
	for _, n := range t.Gaps() {
		total += n
	}
	if total == 0 {
		return "no gaps"
	}
	rows, columns := t.Dims()
	return fmt.Sprintf("%s (%s)", Count(total, "gap"), percent(float64(total)/float64(rows*columns)))
}

// mostGaps names the columns that have gaps, the emptiest first.
func mostGaps(t *dataset.Table) []string {
	gaps := t.Gaps()
	var columns []int
	for j, n := range gaps {
		if n > 0 {
			columns = append(columns, j)
		}
	}
	slices.SortStableFunc(columns, func(a, b int) int { return gaps[b] - gaps[a] })
	names := make([]string, len(columns))
	for i, j := range columns {
		names[i] = fmt.Sprintf("%s (%s)", shortened(t.Columns[j]), grouped(strconv.Itoa(gaps[j])))
	}
	return names
}

// preview adds the first rows. Of a wide table it shows the first and the last columns.
func preview(d *Document, t *dataset.Table, rows int) {
	const first, last = 9, 4
	n, _ := t.Dims()
	header, align, body := []string{""}, "r", make([][]string, min(n, rows))
	for i := range body {
		body[i] = []string{strconv.Itoa(i + 1)}
	}
	position, width := 0, len(t.Columns)+len(t.Labels)
	add := func(name, side string, cell func(row int) string) {
		position++
		if width > first+1+last && position > first && position <= width-last {
			if position > first+1 {
				return
			}
			name, cell = "…", func(int) string { return "…" }
		}
		header, align = append(header, shortened(name)), align+side
		for i := range body {
			body[i] = append(body[i], shortened(cell(i)))
		}
	}
	t.EachColumn(
		func(l dataset.Label) { add(l.Name, "l", func(i int) string { return l.Values[i] }) },
		func(j int) {
			name := t.Columns[j]
			add(name, "r", func(i int) string {
				if t.Levels[name] != nil || t.Censored[name] != nil && t.Censored[name][i] != 0 {
					return t.Text(i, j)
				}
				return number(t.At(i, j), 6)
			})
		})
	d.Grid(align, header, body)
}
