package command

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// parameters are a notebook's settings, which papermill can replace from outside.
// A cell of lines NAME=VALUE sets them, in the form that papermill writes for bash.
type parameters map[string]string

var (
	assignment = regexp.MustCompile(`^([A-Za-z_]\w*)=`)
	reference  = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)
)

// setsParameters reports whether a cell has assignments or # comments, neither of which is Go, and nothing else.
func setsParameters(cell string) (sets bool) {
	for _, l := range splitLines(cell) {
		if assignment.MatchString(l.text) || strings.HasPrefix(l.text, "#") {
			sets = true
		} else if !l.isBlank() {
			return false
		}
	}
	return sets
}

// set runs such a cell. Go cells and !commands find the values in their environment.
func (p parameters) set(c *call, cell string) error {
	next, forGoNB := maps.Clone(p), ""
	for _, l := range slices.DeleteFunc(splitLines(cell), line.isBlank) {
		name, text, _ := strings.Cut(l.text, "=")
		values, err := next.arguments(text)
		if err == nil && len(values) > 1 {
			err = errors.New("a parameter takes one value; a list takes commas with no spaces, and text with spaces takes quotes")
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", l.number, err)
		}
		next[name] = strings.Join(values, "")
		forGoNB += fmt.Sprintf("%%env %s \"%s\"\n", name, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(next[name]))
	}
	if maps.Copy(p, next); forGoNB == "" {
		return nil
	}
	return c.gonb(c.ctx, forGoNB)
}

// arguments splits a line into words, and fills in parameters and ~. A value stays within its word.
func (p parameters) arguments(line string) ([]string, error) {
	words, err := splitWords(line)
	if err != nil {
		return nil, err
	}
	args := make([]string, len(words))
	for i, w := range words {
		if line[w.start] != '\'' {
			if w.text, err = p.fill(w.text); err != nil {
				return nil, err
			}
		}
		args[i] = expandHome(w.text)
	}
	return args, nil
}

// fill replaces each ${NAME} by that parameter or, failing it, that environment variable.
func (p parameters) fill(text string) (filled string, err error) {
	return reference.ReplaceAllStringFunc(text, func(typed string) string {
		name := typed[2 : len(typed)-1]
		value, ok := p[name]
		if !ok {
			value, ok = os.LookupEnv(name)
		}
		if !ok && err == nil {
			err = fmt.Errorf("there is no parameter %s%s\nA cell with the line %[1]s=VALUE sets it", name, didYouMean(name, slices.Sorted(maps.Keys(p))))
		}
		return value
	}), err
}
