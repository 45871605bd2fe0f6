package command

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// A line is a line of a cell, joined with those that a final backslash continues it on.
type line struct {
	text   string
	number int // from 1
	start  int // offset in the cell
}

func splitLines(cell string) []line {
	var lines []line
	number, start, continued := 0, 0, false
	for text := range strings.Lines(cell) {
		number++
		if continued {
			last := &lines[len(lines)-1]
			last.text = cell[last.start : start+len(text)]
		} else {
			lines = append(lines, line{text, number, start})
		}
		continued = lines[len(lines)-1].magic() != "" && strings.HasSuffix(strings.TrimRight(text, "\r\n"), `\`)
		start += len(text)
	}
	return lines
}

// magic returns the first word of a line that starts with %, or nothing.
func (l line) magic() string {
	text := strings.TrimLeft(l.text, " \t")
	if !strings.HasPrefix(text, "%") {
		return ""
	}
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end]
	}
	return text
}

func (l line) isBlank() bool {
	text := strings.TrimSpace(l.text)
	return text == "" || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "#")
}

// GoNB's magics. Those that stand alone may share a cell with ours.
var (
	gonbAlone = []string{
		"%env", "%goflags", "%autoget", "%noautoget", "%version", "%ls", "%list", "%rm", "%remove", "%track", "%untrack", "%goworkfix",
	}
	gonbWithCode = []string{
		"%%", "%main", "%args", "%test", "%exec", "%wasm", "%widgets", "%widgets_hb", "%reset", "%with_inputs", "%with_password", "%capture",
	}
	gonbWholeCell = []string{"%%writefile", "%%script", "%%bash", "%%sh"}
)

func (l line) isGoNBAlone() bool {
	return slices.Contains(gonbAlone, l.magic()) || strings.HasPrefix(l.text, "!")
}

// isOurs reports whether the line is a magic that GoNB does not have, and so is ours or a mistake.
func (l line) isOurs() bool {
	name := l.magic()
	if m := spacedMagic.FindStringSubmatch(l.text); m != nil {
		return !isGoNBs("%"+m[1]) && m[1] != "cd"
	}
	if l.text[0] != '%' {
		// An indented % is more likely Go than a misspelt magic.
		_, known := findMagic(name)
		return known
	}
	first := strings.TrimLeft(name, "%")
	return first != "" && unicode.IsLetter(rune(first[0])) && !isGoNBs(name)
}

func isGoNBs(magic string) bool {
	return slices.Contains(slices.Concat(gonbAlone, gonbWithCode, gonbWholeCell), magic)
}

func findMagic(typed string) (command, bool) {
	c, ok := find(commands(notebook), strings.TrimLeft(typed, "%"))
	return c, ok && c.typed(notebook) == typed
}

// A word is an argument with its quotes taken off, and the bytes of the line that it came from.
type word struct {
	text       string
	start, end int
}

var errOpenQuote = errors.New("a quote is never closed")

// splitWords splits a line at blanks. Quotes of either kind keep blanks in a word,
// as does a backslash before one. A lone # or // starts a comment. Nothing is expanded.
// With errOpenQuote, the last word is what there is of it.
func splitWords(text string) ([]word, error) {
	var words []word
	for i := 0; i < len(text); {
		if isBlank(text[i]) || continues(text[i:]) {
			i++
			continue
		}
		w, closed := readWord(text, i)
		if raw := text[w.start:w.end]; raw == "#" || raw == "//" {
			break
		}
		if words, i = append(words, w), w.end; !closed {
			return words, errOpenQuote
		}
	}
	return words, nil
}

func readWord(text string, start int) (w word, closed bool) {
	var unquoted []byte
	var quote byte
	i := start
	for ; i < len(text); i++ {
		switch b := text[i]; {
		case quote != 0 && b == quote:
			quote = 0
		case quote != 0:
			unquoted = append(unquoted, b)
		case isBlank(b) || continues(text[i:]):
			return word{string(unquoted), start, i}, true
		case b == '"' || b == '\'':
			quote = b
		case b == '\\' && i+1 < len(text) && strings.IndexByte(` "'`, text[i+1]) >= 0:
			i++
			unquoted = append(unquoted, text[i])
		default:
			unquoted = append(unquoted, b)
		}
	}
	return word{string(unquoted), start, i}, quote == 0
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\n' || b == '\r' }

func continues(rest string) bool {
	return strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r")
}

// quoted returns text as one word.
func quoted(text string) string {
	if text != "" && text != "#" && text != "//" && !strings.ContainsAny(text, " \t\r\n\"'\\") {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `"'"'"`) + `"`
}
