package gonb

import (
	"regexp"
	"strings"
)

// GoNB takes any line that begins with % or ! for a command, also behind the
// prefix //gonb:, unless the whole cell is text for another program.
var (
	foreignCell = regexp.MustCompile(`^(//gonb:)?%%(writefile|script|bash|sh|gx)\b`)
	resetLine   = regexp.MustCompile(`(?m)^(//gonb:)?%[ \t]*reset\b.*$`)
	cdLine      = regexp.MustCompile(`(?m)^(//gonb:)?%[ \t]*cd\b`)
	commandLine = regexp.MustCompile(`^(//gonb:)?[%!]`)
	mainLine    = regexp.MustCompile(`^(//gonb:)?(%%|%main)(\s|$)`)
)

// goCode returns a cell as GoNB would compile it, and where a cursor lands. It reports false if that is not in Go.
func goCode(cell string, cursor int) (code string, landed int, ok bool) {
	if foreignCell.MatchString(cell) {
		return "", 0, false
	}
	var out strings.Builder
	start, continued, ending := 0, false, ""
	for line := range strings.SplitSeq(cell, "\n") {
		command := continued || commandLine.MatchString(line)
		switch {
		case mainLine.MatchString(line):
			out.WriteString("func main() {")
			ending = "}"
		case !command && !strings.HasPrefix(line, "package "):
			if start <= cursor && cursor <= start+len(line) {
				landed, ok = out.Len()+cursor-start, true
			}
			out.WriteString(line)
		}
		out.WriteByte('\n')
		start, continued = start+len(line)+1, command && strings.HasSuffix(line, `\`)
	}
	return out.String() + ending, landed, ok
}

// splitResets takes the %reset lines out of a cell and leaves blank lines in their place.
func splitResets(cell string) (resets []string, rest string) {
	if foreignCell.MatchString(cell) {
		return nil, cell
	}
	return resetLine.FindAllString(cell, -1), resetLine.ReplaceAllString(cell, "")
}
