package model

import (
	"fmt"
	"slices"
)

// An Activation is the function of its value s that a unit passes down.
type Activation int

// The activations.
const (
	Gauss  Activation = iota // exp(−s²)
	Linear                   // s
)

var activationNames = []string{"gauss", "linear"}

// String returns "gauss" or "linear".
func (a Activation) String() string {
	if a != Gauss && a != Linear {
		return fmt.Sprintf("Activation(%d)", int(a))
	}
	return activationNames[a]
}

// MarshalText implements [encoding.TextMarshaler].
func (a Activation) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (a *Activation) UnmarshalText(text []byte) error {
	i := slices.Index(activationNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not an activation; write gauss or linear", text)
	}
	*a = Activation(i)
	return nil
}
