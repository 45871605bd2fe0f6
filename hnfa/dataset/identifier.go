package dataset

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// codeSigns are what a column's cells show of being codes rather than amounts.
type codeSigns struct {
	fractions  bool // which rule it out
	notDigits  bool // some cell has a sign, a point or an exponent
	spelledOut bool // some cell has leading zeros, or more digits than a float holds
	keepText   bool
}

func (c *codeSigns) see(text string, v float64) {
	const exact = 15 // digits
	switch {
	case v != math.Trunc(v):
		*c = codeSigns{fractions: true}
	case c.notDigits:
	case !allDigits(text):
		c.notDigits, c.spelledOut = true, false
	case text[0] == '0' && len(text) > 1:
		c.keepText, c.spelledOut = true, c.spelledOut || len(text) >= 4 // hours and bearings are padded too
	case len(text) > exact:
		c.keepText, c.spelledOut = true, c.spelledOut || strconv.FormatFloat(v, 'f', -1, 64) != text && strconv.FormatFloat(v, 'f', 0, 64) != text
	}
}

// foresees reports whether see would learn nothing of weight from a short number.
func (c *codeSigns) foresees(text string, v float64) bool {
	return v == math.Trunc(v) && (c.notDigits || text[0] > '0' || len(text) == 1)
}

// wordsOf splits a name such as "SampleID" or "patient_id" into words in lower case.
func wordsOf(name string) []string {
	var spaced []rune
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced = append(spaced, ' ')
		}
		if previous = r; !unicode.IsLetter(r) && r != '#' {
			r = ' '
		}
		spaced = append(spaced, unicode.ToLower(r))
	}
	return strings.Fields(string(spaced))
}

const (
	things    = `(subject|subj|patient|participant|respondent|person|student|employee|customer|client|user|member|household|account|acct|card|case|sample|specimen|record|rec|row|obs|observation|item|order|invoice|ticket|serial|station|site|store|product|run|trial)`
	numberOfs = `(no|nr|num|number|#|code|key)`
)

var identifierName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^| )(id|uuid|guid|identifier|fips|isbn|ssn|mrn|seqn|cusip|permno|gvkey|zipcode|postcode|plz)$|^id |` +
		`(^| )` + things + `(id| ?` + numberOfs + `)$|(^| )(zip|postal|post) code$|^zip$|^(tele)?phone( ` + numberOfs + `)?$|^(subject|participant|respondent)$`)
})

var counterName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(` + things + `|` + numberOfs + `|index|idx|rownames|seq|counter|s no|sl no|sr no|date|datetime|timestamp|year|quarter|month|week|day)$`)
})

// namesIdentifier reports whether a column of this name holds identifiers, if it holds whole numbers.
func namesIdentifier(name string) bool {
	return identifierName().MatchString(strings.Join(wordsOf(name), " "))
}

func namesCounter(name string) bool {
	return counterName().MatchString(strings.Join(wordsOf(name), " ")) && !strings.ContainsFunc(name, isDigit)
}

// mayBeCode reports whether a name alone is reason to keep a column's text.
func mayBeCode(name string) bool { return namesIdentifier(name) || namesCounter(name) }

// isOpen reports whether a column is as yet numeric, and was not asked for.
func (b *columnBuilder) isOpen() bool {
	return b.role != asLabel && b.role != dropped && !b.chosen && b.nNumbers > 0
}

func (b *columnBuilder) isWhole() bool { return b.isOpen() && !b.code.fractions }

// identifies reports whether a column of whole numbers names or counts the rows.
func (b *columnBuilder) identifies(first bool) bool {
	if b.code.spelledOut {
		return true
	}
	if namesIdentifier(b.name) {
		return !slices.ContainsFunc(b.numbers, func(v float64) bool { return v < -1 })
	}
	// So many rows keep chance from doing it.
	const fewestCounted, fewestRising, fewestUnnamed = 4, 10, 20
	counts, rises := true, true
	for i := 1; i < b.rows && rises; i++ {
		step := b.numbers[i] - b.numbers[i-1]
		counts, rises = counts && step == 1, step > 0
	}
	if !namesCounter(b.name) {
		return first && counts && b.rows >= fewestUnnamed && (b.numbers[0] == 0 || b.numbers[0] == 1)
	}
	return counts && b.rows >= fewestCounted || rises && b.rows >= fewestRising ||
		b.rows >= fewestUnnamed && partNamed(b.name) == noPart && slices.Min(b.numbers) >= 0 && allDifferent(b.numbers)
}

func allDifferent(values []float64) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(values)))) == len(values)
}

// findIdentifiers makes labels of the columns of whole numbers that date, name or count the rows.
func (d *draft) findIdentifiers() {
	var names []string
	label := func(b *columnBuilder) {
		if b.role = asLabel; !b.hidden {
			names = append(names, b.name)
		}
	}
	for _, b := range d.datingNumbers() {
		label(b)
	}
	for j := range d.columns {
		if b := &d.columns[j]; b.isWhole() && !b.settled && b.identifies(j == 0 && len(d.columns) > 1) {
			label(b)
		}
	}
	if len(names) == 1 {
		d.note("Column %s dates, names or counts the rows, so it is a label; to model it, name it in --columns.", quote(names[0]))
	} else if names != nil {
		d.note("Columns %s date, name or count the rows, so they are labels; to model one, name it in --columns.", someOf(names))
	}
}

// datingNumbers returns the numeric columns that date the rows: those like 20240131, years with their months and
// days, and the hours of days that repeat. Years that repeat are amounts like any other, unless the options treat the rows as series.
func (d *draft) datingNumbers() []*columnBuilder {
	inSeries := d.Time != timeRows && d.Time != timeNone && (d.Pivot != "" || d.By != "" || d.differences())
	var found []*columnBuilder
	var glimpses []Label
	builders := map[string]*columnBuilder{}
	for j := range d.columns {
		if b := &d.columns[j]; b.role == asLabel {
			glimpses = append(glimpses, Label{Name: b.name, Values: b.text})
		} else if (b.isWhole() || b.isOpen() && namesDate(b.name)) && (inSeries || !b.settled) {
			glimpses, builders[b.name] = append(glimpses, b.glimpse()), b
		}
	}
	for _, l := range glimpses {
		if !l.looksDated() {
			continue
		}
		var parts []*columnBuilder
		for _, part := range append([]Label{l}, finer(l, glimpses)...) {
			if b := builders[part.Name]; b != nil && !slices.Contains(found, b) {
				parts = append(parts, b)
			}
		}
		isYear := len(l.sample()[0]) == len("2006")
		if inSeries || parts != nil && (isYear || !d.neverRepeat(l)) && d.neverRepeat(append([]Label{l}, finer(l, glimpses)...)...) {
			found = append(found, parts...)
		} else if b := builders[l.Name]; b != nil && !isYear {
			found = append(found, b)
		}
	}
	return found
}

// glimpse returns some of a numeric column's cells as a label.
func (b *columnBuilder) glimpse() Label {
	const enough = 24
	l := Label{Name: b.name}
	for i := 0; i < b.rows; i++ {
		if isValue(b.numbers[i]) {
			l.Values, i = append(l.Values, numberText(b.numbers[i])), i+b.rows/enough
		}
	}
	return l
}

// neverRepeat reports whether no two rows agree in all of some parts of their times.
func (d *draft) neverRepeat(parts ...Label) bool {
	keys := make([]float64, d.columns[0].rows)
	for _, l := range parts {
		b := d.columns[slices.IndexFunc(d.columns, func(b columnBuilder) bool { return b.name == l.Name })]
		base, values := 61.0, b.numbers
		if b.role == asLabel {
			of, n := group(make([]int, b.rows), b.texts())
			base, values = float64(n), nil
			for _, g := range of {
				values = append(values, float64(g))
			}
		}
		for i, v := range values {
			keys[i] = base*keys[i] + v
		}
	}
	return len(keys) >= 3 && allDifferent(keys)
}
