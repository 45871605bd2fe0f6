package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Column is one column of a table yet to be made. It has Numbers or Text.
type Column struct {
	Name    string
	Numbers []float64 // NaN is a gap
	Text    []string  // read as the cells of a CSV file are
	Label   bool      // it is a label, whatever it looks like, unless the options ask for its numbers

	unit     string
	censored []int8
	settled  bool // it comes from a table, where it was searched for identifiers and codes
	spread   bool // it comes from a pivot, and is numeric whatever its name
}

func (c Column) rows() int { return max(len(c.Numbers), len(c.Text)) }

// settledAfter is how many numbers make a column numeric for good, so that its text need not be kept.
// Five times as many words, and nothing else, make it a label.
const settledAfter = 200

// A columnBuilder gathers one column and decides whether it is numeric.
type columnBuilder struct {
	name    string
	role    role
	chosen  bool // the options asked for its numbers
	settled bool
	hidden  bool // it is dropped, once it has had its say on the order of the rows
	cells   *cellReader
	unit    string // as the heading gives it
	place   string // what places are counted in: "line" or "row"

	rows           int
	numbers        []float64
	text           []string // up to the last cell that is not empty
	nNumbers       int
	nWords         int
	firstWord      string
	firstWordPlace int
	worn           wardrobe
	code           codeSigns
}

func (b *columnBuilder) errorAt(place int, format string, args ...any) error {
	return fmt.Errorf("%s %d, column %s: %s", b.place, place, quote(b.name), fmt.Sprintf(format, args...))
}

func (b *columnBuilder) addColumn(c Column) error {
	b.unit, b.worn.censored, b.settled = c.unit, slices.Clone(c.censored), c.settled
	b.chosen = b.chosen || c.spread
	if c.Label && (b.role == byContent || b.role == labelOrNone) {
		b.role = asLabel
	}
	for i, text := range c.Text {
		if err := b.add(text, i+1); err != nil {
			return err
		}
	}
	if c.Numbers == nil {
		return nil
	}
	b.rows, b.numbers, b.nNumbers = len(c.Numbers), slices.Clone(c.Numbers), len(c.Numbers)
	for i, v := range c.Numbers {
		switch {
		case b.role == asLabel:
			b.text = append(b.text, censorSign(c.censored, i)+numberText(v))
		case b.role == dropped || math.IsNaN(v):
		case b.cells.isSentinel(v):
			b.numbers[i] = math.NaN()
		case math.IsInf(v, 0) && b.role != labelOrNone:
			return b.infinite(i+1, numberText(v))
		case v != math.Trunc(v):
			b.code.fractions = true
		}
	}
	return nil
}

func (b *columnBuilder) infinite(place int, text string) error {
	return b.errorAt(place, "%s is infinite and cannot be modelled; to treat it as a gap, add --missing=%s", quote(text), text)
}

func (b *columnBuilder) unclear(place int, text string) error {
	return b.errorAt(place, "%s could have a decimal point or a decimal comma; add --decimal . or --decimal ,", quote(text))
}

func (b *columnBuilder) add(cell string, place int) error {
	b.rows++
	if b.role == dropped || b.role == asNumbers && b.addShort(cell) {
		return nil
	}
	if b.role != asLabel {
		if err := b.addValue(strings.TrimSpace(cell), place); err != nil {
			return err
		}
	}
	if cell == "" || b.role == dropped || b.role == asNumbers && !b.code.keepText {
		return nil
	}
	if !b.hidden && !utf8.ValidString(cell) {
		return b.errorAt(place, "%v", errEncoding)
	}
	b.text = append(padded(b.text, b.rows-1), strings.Clone(unescapeFormula(cell)))
	return nil
}

// addShort is the quick way for most cells of a long column: a short number that shows nothing new.
func (b *columnBuilder) addShort(cell string) bool {
	if b.code.keepText || b.cells.decimal == 0 || b.worn.plainPlace == 0 || len(b.numbers) == cap(b.numbers) || len(b.cells.missing) > 0 {
		return false
	}
	v, ok := parseShort(cell, b.cells.decimal)
	if !ok || !b.code.fractions && !b.code.foresees(cell, v) {
		return false
	}
	b.numbers = append(b.numbers, v)
	b.nNumbers++
	return true
}

func (b *columnBuilder) addValue(text string, place int) error {
	v, k := b.cells.read(text)
	plain := k != word
	if !plain {
		var d dress
		if v, d, k = b.cells.readDressed(text); k == number {
			b.addDressed(text, d, place)
			b.code = codeSigns{fractions: true}
		}
	}
	if n := len(b.numbers); n == cap(b.numbers) {
		b.numbers = append(make([]float64, 0, 2*n), b.numbers...) // append alone would copy a long column five times over
	}
	b.numbers = append(b.numbers, v)
	switch {
	case k == word:
		return b.addWord(text, place)
	case !plain && k == ambiguous:
		b.worn.fault = cmp.Or(b.worn.fault, b.unclear(place, text))
		return nil
	case !plain || k == gap:
		return nil
	case b.role == labelOrNone:
	case k == ambiguous:
		return b.unclear(place, text)
	case math.IsInf(v, 0):
		return b.infinite(place, text)
	}
	if b.nNumbers++; !b.code.fractions {
		b.code.see(text, v)
	}
	if b.worn.plainPlace == 0 && v != 0 && (v > 0 || !isCustomary(v)) {
		b.worn.plainPlace = place
	}
	switch {
	case b.role == asNumbers || b.code.keepText:
	case b.role == byContent && b.nNumbers > settledAfter && b.nWords == 0:
		b.role, b.text = asNumbers, nil
	case b.role == labelOrNone && b.nNumbers > settledAfter+b.nWords && b.code.fractions && !namesDate(b.name):
		b.role, b.text, b.numbers = dropped, nil, nil
	}
	return nil
}

func (b *columnBuilder) addWord(text string, place int) error {
	if b.nWords++; b.nWords == 1 {
		b.firstWord, b.firstWordPlace = strings.Clone(text), place
	}
	switch {
	case b.role == asNumbers && !utf8.ValidString(text):
		return b.errorAt(place, "%v", errEncoding)
	case b.role == asNumbers:
		return b.strayWord()
	case b.nWords == 5*settledAfter && b.nNumbers == 0 && b.hasManyWords() && b.doubtLabels() == nil:
		b.role, b.numbers = asLabel, nil
	}
	return nil
}

// hasManyWords tells a column of names from one that starts with a long run of some word for a gap.
func (b *columnBuilder) hasManyWords() bool { return len(setOf(b.text)) > 10 }

func padded[T any](cells []T, rows int) []T {
	return append(cells, make([]T, rows-len(cells))...)
}

func (b *columnBuilder) strayWord() error {
	return b.errorAt(b.firstWordPlace, "%s is not a number; correct it, or add --missing %[1]s if it marks a gap, "+
		"or --labels %s or --categorical %[2]s if the column holds labels or levels", quote(b.firstWord), quote(b.name))
}

// settleWords decides the role of a column that has words in it, if the options left it open.
func (b *columnBuilder) settleWords() error {
	onlyBounds := b.nNumbers == 0 && b.worn.nCensored > 0 && b.worn.nCensored == b.worn.doubtful
	if b.role != byContent && b.role != labelOrNone || b.nWords == 0 && !onlyBounds {
		return nil
	}
	var doubt error
	if isCode := b.code.keepText && (b.code.spelledOut || namesIdentifier(b.name)); b.nWords > 0 && !isCode {
		doubt = b.doubtLabels()
	}
	switch {
	case doubt == nil:
		b.role = asLabel
	case b.role == labelOrNone:
		b.role, doubt = dropped, nil
	}
	return doubt
}

// doubtLabels returns an error if a column with words in it may yet be meant as numbers.
func (b *columnBuilder) doubtLabels() error {
	if b.nNumbers >= b.nWords+b.worn.doubtful || b.worn.doubtful > 4*b.nWords {
		return b.strayWord()
	}
	const enough = 1000 // cells to judge by
	numbers, words, dressed := map[string]bool{}, map[string]bool{}, 0
	unit, _ := unitOf(b.firstWord)
	seen := 0
	for i, text := range b.text {
		text = strings.TrimSpace(text)
		sure := isValue(b.numbers[i])
		if sure && b.worn.doubtful > 0 {
			d, _ := undress(text)
			sure = d.censored == 0 && d.power == 0
		}
		if sure {
			numbers[text] = true
		} else if (seen < enough || len(words) <= b.nNumbers) && !gapSpellings[text] {
			seen++
			words[text] = true
			if u, ok := unitOf(text); ok && u == unit {
				dressed++
			}
		}
	}
	if len(numbers) >= len(words) {
		return b.strayWord()
	}
	if 2*dressed > seen && !isDate(b.firstWord) {
		return b.errorAt(b.firstWordPlace, "%s and the cells below it are not plain numbers with the file's decimal mark; "+
			"remove their units, or add --labels %s or --categorical %[2]s", quote(b.firstWord), quote(b.name))
	}
	return nil
}

// texts returns the cells as they came. Those whose text was not kept are plain whole numbers.
func (b *columnBuilder) texts() []string {
	b.text = padded(b.text, b.rows)
	for i, v := range b.numbers {
		if b.text[i] == "" {
			b.text[i] = numberText(v)
		}
	}
	return b.text
}
