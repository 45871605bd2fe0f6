// Package prior implements Radford Neal's hierarchical prior specifications,
//
//	[x]Width[:[Alpha-group][:[Alpha-sub-group][:[Alpha-parameter]]]][!]
//
// [Parse] reads one into a [Spec]. [Spec.For] puts it in a role, which gives a
// [Hierarchy] to draw from, to describe in words, or to ask for its [Marginals]:
// the distribution at any level. [Between] goes the other way, from a belief about
// sigma to a specification.
//
// Small alphas spread sigma over thousands of decades, so everything here is
// computed and returned as a natural logarithm. [FormatLog] prints one.
package prior

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	plusWidth      = 1e10      // the width written "+"
	smallestNormal = 0x1p-1022 // below it, a float64 loses digits
)

// A Spec is a prior specification as written. Specs are comparable, and the
// zero Spec is not valid.
type Spec struct {
	// Scaled reports a leading "x": the width shrinks with the number of inputs.
	Scaled bool
	// Width is the sigma at the mean of the top-level precision, before scaling.
	Width float64
	// The alphas, by position. Each is twice the shape of a Gamma distribution,
	// and +Inf when omitted.
	AlphaGroup, AlphaSubgroup, AlphaParameter float64
	// TwoPoint reports a final "!": a parameter is ±sigma instead of Gaussian.
	TwoPoint bool
}

// String returns the shortest text that parses to exactly s.
func (s Spec) String() string {
	fields := []string{formatField(s.Width), formatField(s.AlphaGroup), formatField(s.AlphaSubgroup), formatField(s.AlphaParameter)}
	if s.Width == plusWidth {
		fields[0] = "+"
	}
	text := strings.TrimRight(strings.Join(fields, ":"), ":")
	if s.Scaled {
		text = "x" + text
	}
	if s.TwoPoint {
		text += "!"
	}
	return text
}

func formatField(v float64) string {
	if math.IsInf(v, 1) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// MarshalText implements [encoding.TextMarshaler]. It refuses a Spec that could
// not be read back.
func (s Spec) MarshalText() ([]byte, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	return []byte(s.String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler] with [Parse].
func (s *Spec) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err != nil {
		return err
	}
	*s = parsed
	return nil
}

// validate refuses the hand-built Specs that Parse could not have returned.
func (s Spec) validate() error {
	if !(s.Width >= smallestNormal) || math.IsInf(s.Width, 1) {
		return fmt.Errorf("prior: the width must be positive and finite, not %v", s.Width)
	}
	for i, alpha := range []float64{s.AlphaGroup, s.AlphaSubgroup, s.AlphaParameter} {
		if !(alpha >= smallestNormal) {
			return fmt.Errorf("prior: %s must be positive, or +Inf to omit it, not %v", fieldNames[i+1], alpha)
		}
	}
	return nil
}
