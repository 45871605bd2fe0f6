package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// findHeader returns the indices in head of the record of names, or −1, and of the first row.
func findHeader(head []record, option string) (header, first int, err error) {
	switch option {
	case "yes":
		return 0, 1, head[0].err
	case "no":
		return -1, 0, nil
	}
	numeric, nNumeric := numericColumns(head)
	width := commonWidth(head)
	header, first = -1, len(head)
	most := 0
	for i, rec := range head {
		numbers, words := rec.count(number, numeric), rec.count(word, numeric)
		if len(rec.cells) >= width && numbers >= max(1, words) && 2*numbers >= nNumeric {
			first = i
			break
		}
		if nNumeric == 0 {
			words = rec.count(word, nil)
		}
		// Of two lines with as many names, a later one wins if something parts them.
		names := rec.distinct()
		parted := header >= 0 && nNumeric > 0 && (head[i-1].used() == 0 || rec.line > head[i-1].line+1 || head[header].isComment())
		if words > numbers && 2*names >= min(width, nNumeric+1) && len(rec.cells) >= min(width-1, nNumeric, 2) &&
			(names > most || names == most && parted) {
			header, most = i, names
		}
	}
	if header >= 0 && (2*most > width || most >= min(width-1, nNumeric)) {
		return header, header + 1, nil
	}
	if first == len(head) {
		return -1, 0, nil
	}
	if isHeader, err := namesAreNumbers(head[first], head[first+1:]); isHeader || err != nil {
		return first, first + 1, err
	}
	if header >= 0 && len(head[header].cells) >= width && most > 1 {
		return header, header + 1, nil
	}
	// With no header, a title is what cannot be a row.
	for i, rec := range head[:first] {
		if len(rec.cells) >= width && rec.used() > 0 && (rec.count(word, numeric) == 0 || rec.count(number, nil) > 0) {
			return -1, i, nil
		}
	}
	return -1, first, nil
}

// numericColumns marks the columns that hold mostly numbers in the later half of head.
func numericColumns(head []record) (numeric []bool, n int) {
	width := commonWidth(head)
	numbers, words := make([]int, width), make([]int, width)
	for _, rec := range head[len(head)/2:] {
		for j, cell := range rec.cells[:min(width, len(rec.cells))] {
			switch kindOf(strings.TrimSpace(cell)) {
			case number:
				numbers[j]++
			case word:
				words[j]++
			}
		}
	}
	numeric = make([]bool, width)
	for j := range numeric {
		if numeric[j] = numbers[j] > 0 && numbers[j] >= words[j]; numeric[j] {
			n++
		}
	}
	return numeric, n
}

// distinct returns the number of different cells that are not blank.
func (rec record) distinct() int {
	names := setOf(rec.cells)
	delete(names, "")
	return len(names)
}

func (rec record) isComment() bool {
	return len(rec.cells) > 0 && kindOf(rec.cells[0]) != gap &&
		(strings.HasPrefix(rec.cells[0], "#") || strings.HasPrefix(rec.cells[0], "```"))
}

// namesAreNumbers reports whether a first line of numbers names the columns, as
// wavelengths, years and pandas' 0, 1, 2 do: they rise evenly, and no row does.
func namesAreNumbers(first record, rows []record) (bool, error) {
	names := first.numbers()
	if len(rows) == 0 || !risesEvenly(names) ||
		len(names) > 2 && slices.ContainsFunc(rows, func(rec record) bool { return risesEvenly(rec.numbers()) }) {
		return false, nil
	}
	fractions := func(rec record) bool { return strings.ContainsAny(strings.Join(rec.cells, ""), ".,") }
	standsOut := !fractions(first) && slices.ContainsFunc(rows, fractions)
	indexed := first.cells[0] == "" && rows[0].used() > 0 && rows[0].cells[0] != ""
	switch {
	case len(names) >= 5, len(names) >= 3 && standsOut, indexed && names[0] == 0:
		return true, nil
	case len(names) >= 3, names[0] == 0 && standsOut:
		return false, fmt.Errorf("line %d could hold the columns' names or a row of values; add --header yes or --header no", first.line)
	}
	return false, nil
}

func (rec record) numbers() []float64 {
	var values []float64
	for _, cell := range rec.cells {
		v, ok := parseNumber(strings.TrimSpace(cell), '.')
		if !ok {
			v, ok = parseNumber(strings.TrimSpace(cell), ',')
		}
		if ok {
			values = append(values, v)
		}
	}
	return values
}

func risesEvenly(values []float64) bool {
	n := len(values)
	if n < 3 {
		return slices.Equal(values, []float64{0}) || slices.Equal(values, []float64{0, 1})
	}
	step := (values[n-1] - values[0]) / float64(n-1)
	tolerance := 0.01
	if n >= 10 {
		tolerance = 0.6 // a grid that was rounded for printing
	}
	for i := 1; i < n; i++ {
		if !(math.Abs(values[i]-values[i-1]-step) < tolerance*step) {
			return false
		}
	}
	return true
}
