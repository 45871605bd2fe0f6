package prior

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	fieldNames = [...]string{"the width", "Alpha-group", "Alpha-sub-group", "Alpha-parameter"}
	decimal    = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
)

// A SyntaxError says where and why a text is not a specification.
type SyntaxError struct {
	Text   string // the whole text given to Parse
	Offset int    // in bytes, of the first character that is wrong
	Reason string
}

// Error names the place by its character, counted from 1.
func (e *SyntaxError) Error() string {
	return fmt.Sprintf("prior %q, at character %d: %s", e.Text, utf8.RuneCountInString(e.Text[:e.Offset])+1, e.Reason)
}

// Parse reads a specification such as "x0.05:0.5::4". Numbers are positive
// decimals, and blanks around the whole are ignored. The error is a
// [*SyntaxError].
func Parse(text string) (Spec, error) {
	inf := math.Inf(1)
	s := Spec{AlphaGroup: inf, AlphaSubgroup: inf, AlphaParameter: inf}

	body := strings.TrimLeftFunc(text, unicode.IsSpace)
	body, s.Scaled = strings.CutPrefix(body, "x")
	offset := len(text) - len(body)
	body, s.TwoPoint = strings.CutSuffix(strings.TrimRightFunc(body, unicode.IsSpace), "!")

	values := [...]*float64{&s.Width, &s.AlphaGroup, &s.AlphaSubgroup, &s.AlphaParameter}
	for i, field := range strings.SplitN(body, ":", len(values)+1) {
		switch {
		case i == len(values):
			return Spec{}, &SyntaxError{text, offset - 1, "too many colons: there are at most three alphas"}
		case i == 0 && field == "+":
			s.Width = plusWidth
		case i == 0 || field != "":
			value, at, reason := parseField(field, fieldNames[i])
			if reason != "" {
				return Spec{}, &SyntaxError{text, offset + at, reason}
			}
			*values[i] = value
		}
		offset += len(field) + len(":")
	}
	return s, nil
}

// MustParse is like [Parse] but panics on error. It is for constants.
func MustParse(text string) Spec {
	s, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return s
}

// parseField reads a whole field as a positive number, or says why it is not
// one and at which byte.
func parseField(field, name string) (value float64, at int, reason string) {
	number := decimal.FindStringSubmatch(field)
	switch {
	case field == "":
		return 0, 0, "the width is missing, as in 0.05 or x0.05:0.5"
	case number == nil:
		return 0, 0, fmt.Sprintf("%s must be a positive number, not %q%s", name, field, hint(field))
	case number[0] != field:
		rest := field[len(number[0]):]
		return 0, len(number[0]), fmt.Sprintf("unexpected %q after %s%s", rest, name, hint(rest))
	case field[0] == '-' || strings.Trim(number[1], "0.") == "":
		return 0, 0, fmt.Sprintf("%s must be positive, not %s", name, field)
	}
	value, err := strconv.ParseFloat(field, 64)
	if err != nil || value < smallestNormal {
		return 0, 0, fmt.Sprintf("%s is beyond the range of floating-point numbers", name)
	}
	return value, 0, ""
}

// hint says what to type instead, for the usual slips.
func hint(wrong string) string {
	switch wrong = strings.ToLower(wrong); {
	case wrong[0] == ',':
		return " (decimals take a point, and fields are separated by colons)"
	case wrong[0] == '!':
		return ` (a single "!" may come at the very end)`
	case wrong[0] == 'x':
		return ` (a single lower-case "x" may come at the very start)`
	case wrong == "+", strings.HasPrefix(wrong, "inf"):
		return ` (leave an alpha out to make it infinite; "+" is a very large width)`
	}
	return ""
}
