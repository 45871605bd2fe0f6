package dataset

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A kind is what a cell's text holds.
type kind int

const (
	gap kind = iota
	number
	word
	ambiguous // a number whose value depends on the decimal mark, such as 1,234
)

var gapSpellings = setOf([]string{
	"", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "#NA", "<NA>", "NaN", "nan", "NAN", "-nan", "-NaN", "NaT",
	"NULL", "null", "Null", "None", "none", "nil", "missing", `\N`, "?", ".", "..", "-", "--", "–", "—",
	"...", "…", "---", ":", "*", "**", "***", "****", "*****", "#N/A N/A", "#NULL!",
})

// A cellReader reads cells under one file's conventions.
type cellReader struct {
	decimal   byte // '.' or ',', or 0 while the file has not shown which
	missing   map[string]bool
	sentinels []float64
}

func newCellReader(opts Options) *cellReader {
	c := &cellReader{missing: setOf(opts.Missing)}
	if opts.Decimal != "" {
		c.decimal = opts.Decimal[0]
	}
	for _, text := range opts.Missing {
		if v, ok := parsePlain(text); ok {
			c.sentinels = append(c.sentinels, v, float64(float32(v))) // as a file of single precision would hold it
		}
	}
	return c
}

// read returns NaN for all but a number. The first cell that shows the decimal mark settles it.
func (c *cellReader) read(text string) (float64, kind) {
	if c.missing[text] {
		return math.NaN(), gap
	}
	mark := c.decimal
	if mark == 0 {
		var unclear bool
		if mark, unclear = decimalShown(text); unclear {
			return math.NaN(), ambiguous
		}
		c.decimal = mark
	}
	v, ok := parseNumber(text, mark)
	switch {
	case ok && !c.isSentinel(v):
		return v, number
	case ok || gapSpellings[text]:
		return math.NaN(), gap
	}
	return math.NaN(), word
}

func (c *cellReader) isSentinel(v float64) bool { return slices.Contains(c.sentinels, v) }

// decimalShown returns the only decimal mark under which text is a number, or 0.
func decimalShown(text string) (mark byte, unclear bool) {
	if !strings.ContainsAny(text, ".,") {
		return 0, false
	}
	_, point := parseNumber(text, '.')
	_, comma := parseNumber(text, ',')
	switch {
	case point && !comma:
		return '.', false
	case comma && !point:
		return ',', false
	}
	return 0, point
}

// kindOf judges a cell before the decimal mark is known.
func kindOf(text string) kind {
	if _, short := parseShort(text, '.'); short {
		return number
	}
	if len(text) > len("-Infinity") && !strings.ContainsFunc(text, isDigit) {
		return word
	}
	var cells cellReader
	_, k := cells.read(text)
	if k == word {
		_, _, k = cells.readDressed(text)
	}
	if k == ambiguous {
		return number
	}
	return k
}

func isNumber(text string) bool { return kindOf(text) == number }

// isPlainNumber reports whether text is a number under either decimal mark, perhaps as a percentage.
func isPlainNumber(text string) bool {
	_, k := new(cellReader).read(strings.TrimSuffix(text, "%"))
	return k == number || k == ambiguous
}

// parseNumber reads a decimal number or an infinity. A mark of 0 means the point.
func parseNumber(text string, mark byte) (float64, bool) {
	mark = cmp.Or(mark, '.')
	if v, ok := parseShort(text, mark); ok {
		return v, true
	}
	if mark != ',' {
		if v, ok := parsePlain(text); ok {
			return v, true
		}
	} else if !strings.Contains(text, ".") {
		if v, ok := parsePlain(strings.Replace(text, ",", ".", 1)); ok {
			return v, true
		}
	}
	if text == "" || text[0] >= 'A' && text[0] <= 'z' {
		return 0, false
	}
	if rest, ok := strings.CutPrefix(text, "−"); ok {
		v, ok := parseNumber(rest, mark)
		return -v, ok
	}
	return parseGrouped(text, mark)
}

// parseShort is the quick way for most cells: up to 15 digits and no exponent. The digits
// and the power of ten are then exact as floats, so their quotient is correctly rounded.
func parseShort(text string, mark byte) (float64, bool) {
	sign := 1.0
	if text != "" && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	whole, digits, decimals := int64(0), 0, -1
	for i := range len(text) {
		switch b := text[i]; {
		case b-'0' <= 9 && digits < 15:
			whole, digits = 10*whole+int64(b-'0'), digits+1
		case b == mark && decimals < 0:
			decimals = len(text) - 1 - i
		default:
			return 0, false
		}
	}
	return sign * float64(whole) / math.Pow10(max(decimals, 0)), digits > 0
}

func parsePlain(text string) (float64, bool) {
	for i := range len(text) {
		if text[i] == '_' || text[i] == 'x' || text[i] == 'X' {
			return 0, false // Go's own notations
		}
	}
	v, err := strconv.ParseFloat(text, 64)
	return v, (err == nil || errors.Is(err, strconv.ErrRange)) && !math.IsNaN(v)
}

var groupedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([-+]?[1-9]\d{0,2})((?:[., '’\x{a0}\x{202f}]\d{3})+?)(?:([.,])(\d*))?$`)
})

// parseGrouped reads a number with its thousands set apart, such as 1,234.5 or 1 234,5.
func parseGrouped(text string, mark byte) (float64, bool) {
	if len(text) < len("1,000") || len(text) > 64 || strings.ContainsAny(text[1:], "-/:;\t") { // sparing dates and unsplit lines the search
		return 0, false
	}
	parts := groupedNumber().FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	groups, separator := parts[2], string([]rune(parts[2])[0])
	if parts[3] == separator && len(parts[4]) == 3 { // a last group, not a fraction
		groups, parts[3], parts[4] = groups+separator+parts[4], "", ""
	}
	if separator == string(mark) || parts[3] != "" && parts[3] != string(mark) {
		return 0, false
	}
	digits := strings.ReplaceAll(groups, separator, "")
	if strings.Trim(digits, "0123456789") != "" {
		return 0, false
	}
	return parsePlain(parts[1] + digits + "." + parts[4])
}

var dressedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+(]?(\p{Sc}?)\s?([-+]?[\d.,]*\d)\s?([%‰°\p{Sc}\pL/²³]{0,8})[-)]?$`)
})

// unitOf returns what surrounds the number in a word such as 12 kg.
func unitOf(text string) (unit string, ok bool) {
	parts := dressedNumber().FindStringSubmatch(text)
	if parts == nil || kindOf(parts[2]) != number {
		return "", false
	}
	return parts[1] + parts[3], true
}
