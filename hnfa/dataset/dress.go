package dataset

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A dress is what surrounds the digits in a cell such as ($1,200.50), -1.96%, 1.2K or <0.5.
type dress struct {
	digits    string
	unit      string // a currency's sign, or %
	negative  bool
	bracketed bool
	power     int  // of ten
	censored  int8 // −1 for <, +1 for >
}

var multiples = []struct {
	suffix string
	power  int
}{{"K", 3}, {"k", 3}, {"M", 6}, {"mn", 6}, {"B", 9}, {"bn", 9}, {"T", 12}}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

// undress takes a cell apart. It reports whether there was anything to take off, and not whether the rest is a number.
func undress(text string) (d dress, ok bool) {
	if text == "" || isDigit(rune(text[0])) && isDigit(rune(text[len(text)-1])) {
		return d, false
	}
	s := text
	prefix := func(p string) (found bool) {
		if s, found = strings.CutPrefix(s, p); found {
			s = strings.TrimSpace(s)
		}
		return found
	}
	suffix := func(p string) (found bool) {
		if s, found = strings.CutSuffix(s, p); found {
			s = strings.TrimSpace(s)
		}
		return found
	}
	sign := func() {
		switch {
		case d.negative || len(s) < 2:
		case s[0] == '(' && s[len(s)-1] == ')':
			d.negative, d.bracketed = prefix("("), suffix(")")
		case s[0] == '(' && strings.HasSuffix(s, ")%"):
			d.negative, d.bracketed, d.unit = prefix("("), suffix(")%"), "%"
		default:
			d.negative = !prefix("+") && (prefix("-") || prefix("−"))
		}
	}
	if prefix("<=") || prefix("<") || prefix("≤") {
		d.censored = -1
	} else if prefix(">=") || prefix(">") || prefix("≥") {
		d.censored = 1
	}
	sign()
	country := len(s) - len(strings.TrimLeftFunc(s, func(r rune) bool { return r >= 'A' && r <= 'Z' })) // as in US$
	if r, size := utf8.DecodeRuneInString(s[country:]); country <= 2 && isCurrency(r) && d.unit == "" {
		d.unit = s[:country+size]
		prefix(d.unit)
		if sign(); s == "-" { // an accountant's zero
			s = "0"
		}
	}
	if r, size := utf8.DecodeLastRuneInString(s); d.unit == "" && (r == '%' || isCurrency(r)) {
		d.unit = s[len(s)-size:]
		suffix(d.unit)
	}
	for _, m := range multiples {
		if suffix(m.suffix) {
			d.power = m.power
			break
		}
	}
	d.digits = s
	return d, s != text && s != "" && (isDigit(rune(s[0])) || s[0] == '.' || s[0] == ',')
}

// shown returns the decimal mark that the cell shows, as decimalShown does. Where $ or £ goes first, a comma parts thousands.
func (d dress) shown() (mark byte, unclear bool) {
	if mark, unclear = decimalShown(d.digits); unclear && (d.unit == "$" || d.unit == "£") && strings.Contains(d.digits, ",") {
		return '.', false
	}
	return mark, unclear
}

// readDressed reads a cell that read took for a word.
func (c *cellReader) readDressed(text string) (float64, dress, kind) {
	d, ok := undress(text)
	if !ok {
		return math.NaN(), d, word
	}
	if c.decimal == 0 {
		var unclear bool
		if c.decimal, unclear = d.shown(); unclear {
			return math.NaN(), d, ambiguous
		}
	}
	v, ok := parseNumber(d.digits, c.decimal)
	if d.power > 0 { // a product could be a bit off
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', -1, 64)+"e"+strconv.Itoa(d.power), 64)
	}
	if d.negative {
		v = -v
	}
	switch {
	case !ok || math.IsInf(v, 0):
		return math.NaN(), d, word
	case d.censored == 0 && c.isSentinel(v):
		return math.NaN(), d, gap
	}
	return v, d, number
}

// A wardrobe is what the cells of one column have worn.
type wardrobe struct {
	unit                 string
	bracketed, multiples string // the first cell of each sort
	censored             []int8 // up to the last cell that is
	nCensored            int
	doubtful             int // cells such as 3M and <18, which among words are words too
	plainPlace           int // of the first plain number other than 0
	fault                error
}

// addDressed notes the dress of the column's latest cell.
func (b *columnBuilder) addDressed(text string, d dress, place int) {
	w := &b.worn
	if d.unit != w.unit && d.unit != "" {
		if w.unit != "" && w.fault == nil {
			w.fault = b.errorAt(place, "%s is in %s, but cells above it are in %s; convert them, or add --labels %s", quote(text), d.unit, w.unit, quote(b.name))
		}
		w.unit = strings.Clone(d.unit)
	}
	if d.bracketed && w.bracketed == "" {
		w.bracketed = strings.Clone(text)
	}
	if d.power > 0 && w.multiples == "" {
		w.multiples = strings.Clone(text)
	}
	if d.censored != 0 {
		w.censored = append(padded(w.censored, b.rows-1), d.censored)
		w.nCensored++
	}
	if d.unit == "" {
		w.plainPlace = cmp.Or(w.plainPlace, place)
	}
	if d.censored != 0 || d.power > 0 {
		w.doubtful++
	} else {
		b.nNumbers++
	}
}

// checkDress fails if the cells of a numeric column are not in one unit.
func (b *columnBuilder) checkDress() error {
	if w := b.worn; w.fault == nil && w.unit == "%" && w.plainPlace > 0 {
		return b.errorAt(w.plainPlace, "this number has no %% as others in the column do, and could be a fraction; write them all one way")
	}
	return b.worn.fault
}

// dressNotes tells how the columns' dressed numbers were read.
func dressNotes(columns []columnBuilder) []string {
	var notes []string
	for _, sort := range []struct {
		example func(wardrobe) string
		reading string
	}{
		{func(w wardrobe) string { return w.bracketed }, "brackets make a number negative"},
		{func(w wardrobe) string { return w.multiples }, "K, M, B and T are thousands, millions, billions and trillions"},
	} {
		var names []string
		example := ""
		for _, b := range columns {
			if b.role == asNumbers && sort.example(b.worn) != "" {
				names, example = append(names, b.name), cmp.Or(example, sort.example(b.worn))
			}
		}
		if names != nil {
			notes = append(notes, "In "+someOf(names)+", "+sort.reading+", as in "+quote(example)+".")
		}
	}
	return notes
}
