package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A heading is the lines that describe a table's columns.
type heading struct {
	shape
	main         record   // the one with the most names
	above, below []record // further names, units or descriptions, from the top down
}

// newHeading gathers the lines around the one of names, and returns the index in head of the first row.
func newHeading(head []record, main int, s shape, several bool) (heading, int) {
	h := heading{shape: s, main: head[main]}
	for i := main - 1; i >= 0 && !areParted(head[i], head[i+1], s.spacing) && len(head[i].cells) == len(h.main.cells) && head[i].used() > 0; i-- {
		h.above = slices.Insert(h.above, 0, head[i])
	}
	first := main + 1
	for several && first < len(head) && h.describes(head[first], head[first+1:]) {
		h.below = append(h.below, head[first])
		first++
	}
	if !slices.ContainsFunc(head[first:], record.hasNumber) {
		return heading{shape: s, main: h.main}, main + 1
	}
	return h, first
}

// describes reports whether a line below the names says more of the columns, rather than being a row.
func (h heading) describes(rec record, rest []record) bool {
	words := rec.count(word, h.numeric)
	switch {
	case h.nNumeric == 0 || rec.used() == 0 || h.isDated(rec):
		return false
	case h.isUndated(rec), h.key >= 0 && rec.cell(h.key) == "" && words > 0 && !rec.hasNumber():
		return true
	case h.isLabelledAsRow(rec, rest):
		return false
	case rec.count(number, h.numeric) > 0:
		return h.holdsUnits(rec) && rec.count(number, h.numeric) < words
	case words == 0: // pandas puts the name of its index on a line of its own
		stacked := len(h.below) > 0 && (!h.holdsUnits(h.below[0]) || !h.tellApart([]record{h.main})) ||
			len(h.above) > 0 && h.above[len(h.above)-1].filled() >= h.nNumeric
		return stacked && rec.filled() == 1 && rec.count(word, nil) == 1 || len(h.below) > 0 && h.numeric[0] && rec.used() == 1
	}
	// A word that recurs among the numbers, or that fills a labelled row, marks gaps.
	for j := range rec.cells {
		if j < h.width && h.numeric[j] && kindOf(rec.cell(j)) == word &&
			slices.ContainsFunc(rest, func(row record) bool { return row.hasNumber() && row.cell(j) == rec.cell(j) }) {
			return false
		}
	}
	return h.holdsUnits(rec) || len(h.below) > 0 || len(setOf(h.values(rec))) > 1 || !h.tellApart([]record{h.main})
}

// isLabelledAsRow reports whether a line has a date among its labels, or only labels that rows have too.
func (s shape) isLabelledAsRow(rec record, rows []record) bool {
	shared, own := 0, 0
	for j, numeric := range s.numeric {
		switch cell := rec.cell(j); {
		case numeric || kindOf(cell) != word:
		case isDate(cell):
			return true
		case slices.ContainsFunc(rows, func(row record) bool { return row.cell(j) == cell && row.hasNumber() }):
			shared++
		default:
			own++
		}
	}
	return shared > 0 && own == 0
}

// values returns a line's cells in the numeric columns.
func (s shape) values(rec record) []string {
	var cells []string
	for j, numeric := range s.numeric {
		if numeric {
			cells = append(cells, rec.cell(j))
		}
	}
	return cells
}

var unitSpelling = sync.OnceValue(func() *regexp.Regexp {
	const unit = `[pnµμumcdhkMG]?(m|g|s|l|L|V|A|W|Wh|VA|J|N|Pa|Hz|K|T|S|bar|mol|M|Ω|[oO]hms?|b|B|t)[23]?|(?i:` +
		`[CF]|h|hr|min|d|yr|ft|in|mi|lbs?|oz|psi|atm|rad|rpm|bpm|dB[AM]?|pp[mbt]|mph|kph|kts?|cfs|lux|ntu|psu|mmHg|pct|percent|usd|eur|gbp|jpy|chf|` +
		`deg(ree)?s?[ _]?[CFKNET]?|celsius|fahrenheit|kelvin|unitless|(volt|amp|watt|meter|metre|second|minute|hour|day|year|knot|count|gram|dollar)s?)`
	return regexp.MustCompile(`^(` + unit + `|[(\[].*[)\]]|\S*[%‰°º²³^/\p{Sc}]\S*( \S+)?|(` + unit + `)([ .*·]\S+)* ?\S*-\d)$`)
})

// holdsUnits reports whether a line says that it gives units, or half of what it has in the numeric columns looks so.
func (s shape) holdsUnits(rec record) bool {
	if words := wordsOf(rec.cell(0)); len(words) == 1 && (words[0] == "unit" || words[0] == "units") {
		return true
	}
	units, others := 0, 0
	for _, cell := range s.values(rec) {
		if len(cell) <= 24 && !gapSpellings[cell] && !strings.HasSuffix(cell, "!") && unitSpelling().MatchString(cell) { // and not #DIV/0!
			units++
		} else if kindOf(cell) == word {
			others++
		}
	}
	return units > 0 && units >= others
}

// joined returns the names that some lines make together. Above the last, a blank cell continues the one to its left, as merged cells do.
func (h heading) joined(lines []record) []string {
	names := make([]string, len(h.main.cells))
	for k, line := range lines {
		carried := ""
		for j := range names {
			cell := line.cell(j)
			if cell == "" && k < len(lines)-1 && lines[len(lines)-1].cell(j) != "" {
				cell = carried
			}
			if j < h.width && !h.numeric[j] {
				continue
			}
			if carried = cell; cell != "" && names[j] != "" {
				names[j] += nameJoint
			}
			names[j] += unescapeFormula(cell)
		}
	}
	return names
}

// nDistinct returns how many different names some lines give the numeric columns.
func (h heading) nDistinct(lines []record) int {
	return record{cells: h.values(record{cells: h.joined(lines)})}.distinct()
}

// tellApart reports whether some lines give each numeric column a name of its own.
func (h heading) tellApart(lines []record) bool { return h.nDistinct(lines) == h.nNumeric }

// naming returns the lines that name the columns: the main one, and as many others as it takes to tell them apart.
func (h heading) naming() []record {
	lines := []record{h.main}
	nearestFirst := slices.Clone(h.above)
	slices.Reverse(nearestFirst)
	for _, line := range slices.Concat(h.below, nearestFirst) {
		more := append(slices.Clone(lines), line)
		slices.SortFunc(more, func(a, b record) int { return a.line - b.line })
		if line.count(word, h.numeric) > 0 && h.nDistinct(more) > h.nDistinct(lines) && !h.namesAllButIndex(lines) {
			lines = more
		}
	}
	return lines
}

// namesAllButIndex is tellApart, except that a first column may go without a name.
func (h heading) namesAllButIndex(lines []record) bool {
	return h.tellApart(lines) || h.numeric[0] && h.joined(lines)[0] == "" && h.nDistinct(lines) == h.nNumeric-1
}

// read returns a name and a unit, perhaps empty, for every column of the rows, and says what it made of the further lines.
func (h heading) read(rows []record) (names, units, notes []string, err error) {
	naming := h.naming()
	if len(naming) > 1 {
		names = h.joined(naming)
		notes = append(notes, fmt.Sprintf("The columns are named from %s together.", lineNumbers(naming)))
	}
	names = padded(names, len(h.main.cells))
	for j := range names {
		if len(naming) == 1 || j < h.width && !h.numeric[j] {
			names[j] = unescapeFormula(h.main.cell(j))
		}
		for _, line := range naming {
			if j < h.width && !h.numeric[j] && names[j] == "" {
				names[j] = line.cell(j)
			}
		}
	}
	var skipped []record
	for _, line := range h.below {
		switch {
		case slices.ContainsFunc(naming, func(used record) bool { return used.line == line.line }):
		case line.filled() == 1 && line.used() <= len(names) && len(h.above)+len(h.below) > 1 && (line.used() == 1 && h.width > 1 || line.count(word, h.numeric) == 0):
			names[line.used()-1] = line.cell(line.used() - 1)
		case units == nil && h.holdsUnits(line):
			units = make([]string, len(line.cells))
			for j := range units {
				if cell := line.cell(j); !gapSpellings[cell] && utf8.ValidString(cell) {
					units[j] = unbracketed(strings.TrimLeft(cell, "# "))
				}
			}
			notes = append(notes, fmt.Sprintf("Line %d gives the units.", line.line))
		default:
			skipped = append(skipped, line)
		}
	}
	if skipped != nil {
		notes = append(notes, fmt.Sprintf("Below the names, what is on %s (%s) is taken to describe the columns, and was skipped.", lineNumbers(skipped), skipped[0].excerpt()))
	}
	for j, name := range names {
		if !utf8.ValidString(name) {
			return nil, nil, nil, fmt.Errorf("line %d, column %d: %w", h.main.line, j+1, errEncoding)
		}
	}
	aligned := alignNames(names, rows)
	if shift := len(units) - commonWidth(rows); shift == -1 && len(aligned) > len(names) && aligned[0] == "" {
		units = slices.Insert(units, 0, "")
	} else if shift == 1 && len(aligned) < len(names) {
		units = units[1:]
	}
	return aligned, units, notes, nil
}

func unbracketed(unit string) string {
	if n := len(unit); n > 2 && (unit[0] == '(' && strings.IndexByte(unit, ')') == n-1 || unit[0] == '[' && unit[n-1] == ']') {
		unit = unit[1 : n-1]
	}
	if gapSpellings[unit] {
		return ""
	}
	return unit
}

// lineNumbers says "line 2" or "lines 2 to 4".
func lineNumbers(lines []record) string {
	if len(lines) == 1 {
		return fmt.Sprintf("line %d", lines[0].line)
	}
	if len(lines) == 2 {
		return fmt.Sprintf("lines %d and %d", lines[0].line, lines[1].line)
	}
	return fmt.Sprintf("lines %d to %d", lines[0].line, lines[len(lines)-1].line)
}

// alignNames puts the names above the columns of the rows.
func alignNames(names []string, rows []record) []string {
	width := commonWidth(rows)
	filled := func(rec record) bool { return rec.used() == width }
	if names[0] == "#" && len(names) > max(1, width) { // numpy.savetxt comments its header out
		names = names[1:]
	}
	names[0] = strings.TrimPrefix(names[0], "# ")
	if len(names) == width-1 && slices.ContainsFunc(rows, filled) && distinctFirstCells(rows) {
		names = slices.Insert(names, 0, "") // R writes no name above its row names
	}
	if len(names) < width && !slices.ContainsFunc(rows, filled) {
		names = padded(names, width)
	}
	return names
}

// distinctFirstCells reports whether the first column can be row names: all different, and none a fraction.
func distinctFirstCells(rows []record) bool {
	seen := map[string]bool{}
	for _, rec := range rows {
		if len(rec.cells) == 0 || seen[rec.cells[0]] || kindOf(rec.cells[0]) == number && strings.ContainsAny(rec.cells[0], ".,") {
			return false
		}
		seen[rec.cells[0]] = true
	}
	return true
}
