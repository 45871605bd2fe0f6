package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Count returns a number and its noun, as in "1 row" and "1,500 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(strconv.Itoa(n)) + " " + noun
}

// Nats returns a cost, to a tenth.
func Nats(cost float64) string {
	if !(math.Abs(cost) < 1e15) {
		return number(cost, 6)
	}
	whole, tenths, _ := strings.Cut(strconv.FormatFloat(cost, 'f', 1, 64), ".")
	return grouped(whole) + "." + tenths
}

func grouped(integer string) string {
	for i := len(integer) - 3; i > 0 && integer[i-1] != '-'; i -= 3 {
		integer = integer[:i] + "," + integer[i:]
	}
	return integer
}

// number returns so many significant digits, and nothing for NaN.
func number(v float64, digits int) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}

func fixed(v float64, decimals int) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

// longestCell is the most characters of a name or a label that a table shows.
const longestCell = 32

// shortened drops the middle of a long name, since such names tend to differ at their ends.
func shortened(s string) string {
	if runes := []rune(s); len(runes) > longestCell {
		return string(runes[:longestCell/2]) + "…" + string(runes[len(runes)-longestCell/2+1:])
	}
	return s
}

// some lists the first few items and counts the rest.
func some(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// titled puts a name, if there is one, before a description.
func titled(name, description string) string {
	if name == "" {
		return description
	}
	return name + ": " + description
}
