package model

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// These stand in a place for the settings that belong to no layer, and for those of the inputs.
const topLevel, inputLevel = -1, -2

// A place is one setting of a model.
type place struct {
	layer int    // 0 for the data, topLevel or inputLevel
	key   string // as in the model file; empty for the layer as a whole
}

// A placedError says where and why a model is refused.
type placedError struct {
	place
	line   int // in the model file; 0 if there was none
	reason error
}

func (p place) errorf(format string, args ...any) *placedError {
	return &placedError{place: p, reason: fmt.Errorf(format, args...)}
}

func (e *placedError) Error() string {
	where := []string{"model"}
	if e.line > 0 {
		where = append(where, fmt.Sprintf("line %d", e.line))
	}
	switch {
	case e.layer == 0:
		where = append(where, DataLayer)
	case e.layer == inputLevel:
		where = append(where, InputLayer)
	case e.layer > 0:
		where = append(where, fmt.Sprintf("layer %d", e.layer+1))
	}
	if e.key != "" {
		where = append(where, e.key)
	}
	return strings.Join(where, ", ") + ": " + e.reason.Error()
}

func (e *placedError) Unwrap() error { return e.reason }

// suggestChoice tells someone who wrote word which of the choices to write instead.
func suggestChoice(word string, choices []string) string {
	// The nearest choice counts if at most a third of it is wrong; swapped letters cost 2.
	best, least := "", len(word)
	for _, choice := range choices {
		d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice))
		if d < least && d <= (len(choice)+2)/3 {
			best, least = choice, d
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "choose from " + strings.Join(choices, ", ")
}
