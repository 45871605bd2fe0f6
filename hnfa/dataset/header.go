package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// findHeader returns the indices in head of the record of names, or −1, and of the first row.
func findHeader(head []record, s shape, option string) (header, first int, err error) {
	switch option {
	case "yes":
		return 0, 1, head[0].err
	case "no":
		return -1, 0, nil
	}
	first = slices.IndexFunc(head, func(rec record) bool {
		numbers := rec.count(number, s.numeric)
		return len(rec.cells) >= s.width && !s.isUndated(rec) && 2*numbers >= s.nNumeric && numbers >= max(1, rec.count(word, s.numeric)) ||
			len(rec.cells) == s.width && s.isDated(rec) && rec.count(word, nil) <= s.width-s.nNumeric
	})
	if first < 0 {
		first = len(head)
	}
	header, most := s.mostNames(head[:first])
	if header >= 0 && (2*most > s.width || most >= min(s.width-1, s.nNumeric) || s.isStacked(head[header:first])) {
		return header, header + 1, nil
	}
	if first == len(head) {
		return -1, 0, nil
	}
	// Above dated rows, a line of numbers without a date can only name them, as maturities do.
	if k := slices.IndexFunc(head[:first], func(rec record) bool {
		return len(rec.cells) >= s.width && s.isUndated(rec) && rec.filled() >= s.nNumeric
	}); k >= 0 {
		return k, k + 1, nil
	}
	if isHeader, err := namesAreNumbers(head[first], head[first+1:]); isHeader || err != nil {
		return first, first + 1, err
	}
	if header >= 0 && len(head[header].cells) >= s.width && most > 1 {
		return header, header + 1, nil
	}
	// With no header, a title is what cannot be a row.
	for i, rec := range head[:first] {
		if len(rec.cells) >= s.width && rec.used() > 0 && (rec.count(word, s.numeric) == 0 || rec.count(number, nil) > 0) {
			return -1, i, nil
		}
	}
	return -1, first, nil
}

// mostNames returns the index of the line that best names the columns, or −1, and how many different names it has.
func (s shape) mostNames(lines []record) (header, most int) {
	header = -1
	var best []int
	for i, rec := range lines {
		numbers, words := rec.count(number, s.numeric), rec.count(word, s.numeric)
		if s.nNumeric == 0 {
			words = rec.count(word, nil)
		}
		if words <= numbers || 2*rec.filled() < min(s.width, s.nNumeric+1) || len(rec.cells) < min(s.width-1, s.nNumeric, 2) {
			continue
		}
		// Of two lines with as many names, a later one wins if something parts them.
		parted := header >= 0 && s.nNumeric > 0 && (lines[i-1].used() == 0 || areParted(lines[i-1], rec, s.spacing))
		score := []int{1, rec.distinct(), 0, -numbers}
		if s.key >= 0 && namesTime(rec.cell(s.key)) {
			score[2] = 1
		}
		if rec.used() > s.width+1 || rec.used() > s.width && !rec.isComment() {
			score[0] = 0
		} else if header >= 0 && best[0] > 0 && s.holdsUnits(rec) && lines[header].count(word, s.numeric) >= words &&
			lines[header].isComment() == rec.isComment() {
			continue
		}
		if c := slices.Compare(score, best); c > 0 || c == 0 && (parted || lines[header].isComment()) {
			header, most, best = i, rec.distinct(), score
		}
	}
	return header, most
}

// isStacked reports whether a line of few different names has a name for every column, or a line below it that has.
func (s shape) isStacked(lines []record) bool {
	return slices.ContainsFunc(lines, func(rec record) bool { return s.nNumeric > 1 && rec.count(word, s.numeric) >= s.nNumeric-1 })
}

// namesAreNumbers reports whether a first line of numbers names the columns, as
// wavelengths, years and pandas' 0, 1, 2 do: they step evenly, and no row does.
// Numbers of samples show themselves by an empty corner above labels, or as the only line without fractions.
func namesAreNumbers(first record, rows []record) (bool, error) {
	names := first.numbers()
	if len(rows) == 0 {
		return false, nil
	}
	fractions := func(rec record) bool {
		return slices.ContainsFunc(rec.cells, func(cell string) bool { return strings.ContainsAny(cell, ".,") && isNumber(strings.TrimSpace(cell)) })
	}
	every := func(is func(record) bool) bool {
		return !slices.ContainsFunc(rows, func(rec record) bool { return rec.hasNumber() && !is(rec) })
	}
	unclear := fmt.Errorf("line %d could hold the columns' names or a row of values; add --header yes or --header no", first.line)
	if len(names) >= 2 && len(names) < first.filled() && areYears(names) && len(rows) > 1 && every(func(rec record) bool { return !areYears(rec.numbers()) }) {
		return true, nil
	}
	if !stepsEvenly(names) || len(names) > 2 && slices.ContainsFunc(rows, func(rec record) bool { return stepsEvenly(rec.numbers()) }) {
		labelled := every(func(rec record) bool { return kindOf(rec.cell(0)) == word })
		switch {
		case len(names) < len(first.cells)-1 || len(names) < 2 || !allDifferent(names) || len(rows) < 2:
			return false, nil
		case labelled && first.cell(0) == "":
			return true, nil
		case len(names) < 4 || fractions(first) || slices.Min(names) <= 0 || !every(func(rec record) bool { return 2*rec.wholeNumbers() < len(names) }):
			return false, nil
		case labelled:
			return true, nil
		}
		return false, unclear
	}
	standsOut := !fractions(first) && slices.ContainsFunc(rows, fractions)
	indexed := first.cells[0] == "" && rows[0].used() > 0 && rows[0].cells[0] != ""
	switch {
	case len(names) >= 5, len(names) >= 3 && standsOut, indexed && (names[0] == 0 || len(names) >= 3):
		return true, nil
	case len(names) >= 3, names[0] == 0 && standsOut:
		return false, unclear
	}
	return false, nil
}

func (rec record) wholeNumbers() int {
	return len(slices.DeleteFunc(rec.numbers(), func(v float64) bool { return v != math.Trunc(v) }))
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

// areYears reports whether values are years that rise or fall throughout.
func areYears(values []float64) bool {
	return allDifferent(values) && !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) || v < 1800 || v > 2200 }) &&
		(slices.IsSorted(values) || slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) }))
}

func stepsEvenly(values []float64) bool {
	n := len(values)
	if n < 3 {
		return slices.Equal(values, []float64{0}) || slices.Equal(values, []float64{0, 1})
	}
	step := (values[n-1] - values[0]) / float64(n-1)
	if step < 0 && n < 5 {
		return false // as a row of scores well may
	}
	tolerance := 0.01
	if n >= 10 {
		tolerance = 0.6 // a grid that was rounded for printing
	}
	for i := 1; i < n; i++ {
		if !(math.Abs(values[i]-values[i-1]-step) < tolerance*math.Abs(step)) {
			return false
		}
	}
	return true
}
