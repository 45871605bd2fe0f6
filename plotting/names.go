package plotting

import (
	"fmt"
	"slices"
	"unicode"
)

// longName is the number of characters beyond which a name may have to be cut.
const longName = 22

// columnLabels returns what figures call a table's columns. Long names lose the
// words that they all start or end with. If they are still long, they lead with
// the column's number, so that no two are alike however they are cut.
func columnLabels(names []string) []string {
	var long [][]rune
	for _, name := range names {
		if chars := []rune(name); len(chars) > longName {
			long = append(long, chars)
		}
	}
	if len(long) < 2 {
		return names
	}
	head := sharedWords(long, func(chars []rune, i int) rune { return chars[i] })
	tail := sharedWords(long, func(chars []rune, i int) rune { return chars[len(chars)-1-i] })
	longest := len(slices.MaxFunc(long, func(a, b []rune) int { return len(a) - len(b) }))
	if shortest := len(slices.MinFunc(long, func(a, b []rune) int { return len(a) - len(b) })); head+tail >= shortest {
		tail = 0
	}
	numbered := longest-head-tail > longName
	// What is left may be a bare number, so the words before it return while they fit.
	for start := head - 1; start >= 0 && longest-start-tail < longName; start-- {
		if start == 0 || isBreak(long[0][start-1]) {
			head = start
		}
	}

	labels := slices.Clone(names)
	for i, name := range names {
		if chars := []rune(name); len(chars) > longName {
			labels[i] = string(chars[head : len(chars)-tail])
			if head > 0 {
				labels[i] = "…" + labels[i]
			}
			if tail > 0 {
				labels[i] += "…"
			}
			if numbered {
				labels[i] = fmt.Sprintf("#%d %s", i+1, labels[i])
			}
		}
	}
	return labels
}

// sharedWords counts the characters, in the order that at reads them, up to the
// last break between words that all the names share. It leaves each name something.
func sharedWords(names [][]rune, at func(chars []rune, i int) rune) int {
	shared := 0
	for i := 0; ; i++ {
		if slices.ContainsFunc(names, func(chars []rune) bool { return i+1 >= len(chars) || at(chars, i) != at(names[0], i) }) {
			return shared
		}
		if isBreak(at(names[0], i)) {
			shared = i + 1
		}
	}
}

func isBreak(char rune) bool { return unicode.IsSpace(char) || char == '_' }
