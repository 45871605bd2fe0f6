package gonb

import "regexp"

// GoNB takes any line that begins with % or ! for a command, also behind the
// prefix //gonb:, unless the whole cell is text for another program.
var (
	foreignCell  = regexp.MustCompile(`^(//gonb:)?%%(writefile|script|bash|sh|gx)\b`)
	resetLine    = regexp.MustCompile(`(?m)^(//gonb:)?%[ \t]*reset\b.*$`)
	cdLine       = regexp.MustCompile(`(?m)^(//gonb:)?%[ \t]*cd\b`)
	emptyCommand = regexp.MustCompile(`(?m)^[%!]([ \t]+)$`)
)

// defuse blanks each % or ! that only spaces follow, on which GoNB crashes,
// even when it is just asked to complete. Positions in the cell stay the same.
func defuse(cell string) string {
	if foreignCell.MatchString(cell) {
		return cell
	}
	return emptyCommand.ReplaceAllString(cell, " $1")
}

// splitResets takes the %reset lines out of a cell and leaves blank lines in their place.
func splitResets(cell string) (resets []string, rest string) {
	if foreignCell.MatchString(cell) {
		return nil, cell
	}
	return resetLine.FindAllString(cell, -1), resetLine.ReplaceAllString(cell, "")
}
