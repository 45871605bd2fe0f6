package dataset

import (
	"math"
	"slices"
	"strings"
)

// A shape is what the rows of a table in text look like.
type shape struct {
	width    int
	numeric  []bool // the columns that hold mostly numbers
	nNumeric int
	spacing  int // blank lines between one row and the next
	key      int // the first column, past any margin, if it dates every row; else −1
}

// typical returns the later half of the records that have numbers, which is away from any title or footer.
func typical(records []record) []record {
	for _, isNoRow := range []func(record) bool{func(rec record) bool { return !rec.hasNumber() }, record.isComment} {
		if rows := slices.DeleteFunc(slices.Clone(records), isNoRow); len(rows) > 0 {
			records = rows
		}
	}
	return records[len(records)/2:]
}

// commonWidth returns the most frequent number of cells in the typical records.
func commonWidth(records []record) int {
	width, count := 0, map[int]int{}
	for _, rec := range typical(records) {
		n := len(rec.cells)
		if count[n]++; count[n] > count[width] || count[n] == count[width] && n > width {
			width = n
		}
	}
	return width
}

func shapeOf(head []record) shape {
	s := shape{width: commonWidth(head), key: -1}
	s.spacing = spacingOf(head)
	numbers, words := make([]int, s.width), make([]int, s.width)
	// Unlike the typical records, these include the rows of a table of text, whose header alone has a number.
	from := len(head) / 2
	if rows := typical(head); len(rows) > 1 {
		from = slices.IndexFunc(head, func(rec record) bool { return rec.line == rows[0].line })
	}
	for _, rec := range head[from:] {
		for j := 0; j < s.width && len(rec.cells) >= s.width; j++ {
			switch kindOf(rec.cell(j)) {
			case number:
				numbers[j]++
			case word:
				words[j]++
			}
		}
	}
	s.numeric = make([]bool, s.width)
	for j := range s.numeric {
		if s.numeric[j] = numbers[j] > 0 && numbers[j] >= words[j]; s.numeric[j] {
			s.nNumeric++
		}
	}
	first := 0
	for first < s.width && numbers[first]+words[first] == 0 {
		first++
	}
	if datesEveryRow(head, first) {
		s.key = first
	}
	return s
}

// spacingOf returns the fewest blank lines that stand between two records.
func spacingOf(records []record) int {
	fewest := math.MaxInt
	for i := 1; i < len(records); i++ {
		fewest = min(fewest, records[i].line-records[i-1].end-1)
	}
	if len(records) < 4 {
		return 0 // too few to tell
	}
	return fewest
}

// areParted reports whether more blank lines than usual stand between two records.
func areParted(above, below record, spacing int) bool { return below.line-above.end-1 > spacing }

// datesEveryRow reports whether the records with numbers have an unbroken run of dates in a column, and few stand outside it.
func datesEveryRow(head []record, j int) bool {
	dated, others, ended := 0, 0, false
	for _, rec := range head {
		switch cell := rec.cell(j); {
		case !rec.hasNumber() || cell == "":
		case len(cell) > len("2006") && (allDigits(cell) || kindOf(cell) == word) && isDate(cell):
			if dated++; ended {
				return false
			}
		case dated > 0:
			others, ended = others+1, true
		case kindOf(cell) == number:
			others++
		}
	}
	return dated >= 2 && dated >= others
}

// isDated reports whether a record has a date in the key column.
func (s shape) isDated(rec record) bool { return s.key >= 0 && isDate(rec.cell(s.key)) }

// isUndated reports whether a record has a word in the key column that is not even a mistyped date.
func (s shape) isUndated(rec record) bool {
	return s.key >= 0 && kindOf(rec.cell(s.key)) == word && !strings.ContainsFunc(rec.cell(s.key), isDigit)
}

// lookAhead is how many lines of names and units may stand above a further table.
const lookAhead = 5

// opensTable reports whether the first record is a line of names, with rows of numbers close below it.
func opensTable(records []record) bool {
	names := records[0]
	if names.used() < 2 || names.hasNumber() || isDate(names.cell(0)) {
		return false
	}
	k := slices.IndexFunc(records[:min(len(records), 1+lookAhead)], record.hasNumber)
	if k < 0 {
		return false
	}
	row := records[k]
	return len(names.cells) <= len(row.cells)+1 && names.used() >= row.used()-1 && 2*names.filled() >= row.used()
}

// firstTable returns the part of head that holds the first table, without the export details above it or what follows below.
func firstTable(head []record) (from, to int) {
	var rows []record // with numbers, since from
	parted := false   // from the last of them, by a blank line or a title
	spacing := spacingOf(head)
	to = len(head)
	for i, rec := range head {
		if rec.hasNumber() {
			rows, to, parted = append(rows, rec), i+1, false
			continue
		}
		if len(rows) == 0 {
			continue
		}
		if parted = parted || areParted(head[i-1], rec, spacing) || rec.used() < 2; !opensTable(head[i:]) {
			continue
		}
		last, row := rows[len(rows)-1], head[i+slices.IndexFunc(head[i:], record.hasNumber)]
		if !parted && len(rec.cells) == len(last.cells) && rec.distinct() < max(3, rec.filled()) {
			continue // a row of words
		}
		if !areDetails(rows, rec, row) && (parted || len(row.cells) <= len(last.cells)) {
			break
		}
		from, rows = i, nil
		for from > to && !areParted(head[from-1], head[from], spacing) && head[from-1].used() > 1 {
			from--
		}
	}
	if len(rows) < 2 { // the numbers may be in the names alone
		to = len(head)
	}
	return from, to
}

// areDetails reports whether the lines with numbers above a table's names are details such as "Latitude,45.0", and no table themselves.
func areDetails(lines []record, names, row record) bool {
	named := func(rec record) bool { return kindOf(rec.cell(0)) == word && !isDate(rec.cell(0)) }
	widest := slices.MaxFunc(lines, func(a, b record) int { return a.used() - b.used() })
	if len(widest.cells) == len(row.cells) && widest.used() >= min(names.used(), row.used()) && widest.used() <= names.used() &&
		named(widest) == named(row) && isNumber(widest.cell(0)) == isNumber(row.cell(0)) && !widest.isComment() {
		return false
	}
	lines = slices.DeleteFunc(slices.Clone(lines), record.isComment)
	return len(lines) <= 1 || !slices.ContainsFunc(lines, func(rec record) bool { return !named(rec) }) &&
		slices.ContainsFunc(lines, func(rec record) bool { return rec.count(number, nil) == 1 })
}
