package command

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
)

// The values of the keys that have only a few.
var (
	onOrOff     = []string{"false", "true"}
	modelValues = map[string][]string{
		"activation": {"gauss", "linear"}, "variance_neurons": onOrOff, "prune": onOrOff, "scale": onOrOff, "persistent": onOrOff, "walk": onOrOff,
	}
)

var (
	// A yamlToken is a comment, a quoted text, a key with its colon, a word or a sign.
	yamlToken = regexp.MustCompile(`#.*|"[^"\n]*"?|'[^'\n]*'?|[\pL_]+:(?:[ \t\r]|(?m:$))|[^\s\[\]{},]+|[\[\]{},\n]`)
	layerName = regexp.MustCompile(`(?m)^[^#\n]*?\bname:[ \t]+([^\n#,}]*[^\s#,}])`)
)

// completeModel completes the key or the value that the text of a model ends in.
func completeModel(text string) magic.Completion {
	typing := text[strings.LastIndexAny(text, " \t\n[{,")+1:]
	start := len(text) - len(typing)
	open, inComment := scopes(text[:start])
	key, layerStart := "", 0
	for i, s := range open {
		if s.key != "" && s.key != "-" {
			key, layerStart = s.key, open[max(i-1, 0)].offset
		}
	}
	var candidates []string
	switch {
	case inComment:
	case key == "mean" || key == "variance":
		candidates = []string{"data"}
		for _, m := range layerName.FindAllStringSubmatch(text[:layerStart], -1) { // a layer feeds only those before it
			candidates = append(candidates, m[1])
		}
	case modelValues[key] != nil:
		candidates = modelValues[key]
	default:
		for _, k := range hnfa.ModelKeys(key) {
			candidates = append(candidates, k+":")
		}
	}
	return magic.Completion{Matches: beginning(typing, candidates), Start: start, End: len(text)}
}

// A scope is a key or a list's dash whose value is still being written, or a bracket that is still open.
type scope struct {
	key    string // empty for a bracket
	column int
	offset int
}

// scopes returns what is open at the end of unfinished YAML, from the outside in.
func scopes(text string) (open []scope, inComment bool) {
	bracket := func() int { // the innermost, or -1
		for i, s := range slices.Backward(open) {
			if s.key == "" {
				return i
			}
		}
		return -1
	}
	lineStart, fresh := 0, true
	text += "x" // for what is typed next
	for _, at := range yamlToken.FindAllStringIndex(text, -1) {
		token, column := strings.TrimRight(text[at[0]:at[1]], " \t\r"), at[0]-lineStart
		if inComment = token[0] == '#'; inComment {
			continue
		}
		if token == "\n" {
			lineStart, fresh = at[1], true
			continue
		}
		if fresh && bracket() < 0 {
			// The dashes of a list may stand right below their key.
			open = slices.DeleteFunc(open, func(s scope) bool { return s.column > column || s.column == column && (token != "-" || s.key == "-") })
		}
		fresh = false
		switch key, isKey := strings.CutSuffix(token, ":"); {
		case token == "[" || token == "{":
			open = append(open, scope{offset: at[0]})
		case token == "]" || token == "}":
			open = open[:max(bracket(), 0)]
		case token == "," && bracket() >= 0:
			open = open[:bracket()+1]
		case isKey && key != "" || token == "-":
			open = append(open, scope{key, column, at[0]})
		}
	}
	return open, inComment
}
