package prior

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// minAlpha is the smallest alpha that can be used. One step down moves ln sigma
// by about 1/alpha, and beyond this even the logarithm has no decimals left.
const minAlpha = 1e-12

// A Role is what a specification is the prior of.
type Role int

// The roles.
const (
	Weights Role = iota // a matrix, with one sub-group for each source unit
	Bias                // a layer's biases, which have no sub-groups
	Offset              // a layer's offsets, which have no sub-groups
	Noise               // residuals, with one sub-group for each target
)

var roleNames = []string{"weights", "bias", "offset", "noise"}

// ParseRole returns the role whose String is name.
func ParseRole(name string) (Role, error) {
	i := slices.Index(roleNames, name)
	if i < 0 {
		return 0, fmt.Errorf("prior: unknown role %q: choose from %s", name, strings.Join(roleNames, ", "))
	}
	return Role(i), nil
}

// String returns "weights", "bias", "offset" or "noise".
func (r Role) String() string {
	if r < Weights || r > Noise {
		return fmt.Sprintf("Role(%d)", int(r))
	}
	return roleNames[r]
}

// A Level is a place in a hierarchy that has a sigma.
type Level int

// The levels, from the top down.
const (
	Group      Level = iota // common to the whole group
	Subgroup                // common to a sub-group
	Parameter               // of one parameter, before any adjustment
	Adjustment              // the destination unit's multiplier, on its own
	Adjusted                // of one parameter, times the adjustment
)

// String returns the level's name, such as "sub-group".
func (l Level) String() string {
	if l < Group || l > Adjusted {
		return fmt.Sprintf("Level(%d)", int(l))
	}
	return [...]string{"group", "sub-group", "parameter", "adjustment", "adjusted"}[l]
}

// A Hierarchy is a specification in a role: its width is scaled, and its alphas
// stand by meaning rather than by position.
type Hierarchy struct {
	Role Role
	// LogWidth is the logarithm of the scaled width.
	LogWidth float64
	// The alpha of each step down, +Inf where there is no step. The second alpha
	// of a bias or an offset is Parameter. Adjust is no part of a specification:
	// it is +Inf until the caller sets it.
	Group, Subgroup, Parameter, Adjust float64
	// TwoPoint makes a parameter ±sigma instead of Gaussian.
	TwoPoint bool
}

// For puts s in a role. The number of inputs (source units) matters only to a
// scaled specification. Whatever has no meaning in the role is an error.
func (s Spec) For(role Role, inputs int) (Hierarchy, error) {
	if err := s.validate(); err != nil {
		return Hierarchy{}, err
	}
	if reason := s.misfit(role, inputs); reason != "" {
		return Hierarchy{}, fmt.Errorf("prior %q for %v: %s", s, role, reason)
	}
	h := Hierarchy{
		Role:     role,
		LogWidth: math.Log(s.Width),
		Group:    s.AlphaGroup, Subgroup: s.AlphaSubgroup, Parameter: s.AlphaParameter, Adjust: math.Inf(1),
		TwoPoint: s.TwoPoint,
	}
	if !role.hasSubgroups() {
		h.Subgroup, h.Parameter = math.Inf(1), s.AlphaSubgroup
	}
	if s.Scaled {
		h.LogWidth -= logMultiplier(s.scalingAlpha(), float64(inputs)) / 2
	}
	return h, nil
}

// misfit says why s cannot play the role, or nothing if it can.
func (s Spec) misfit(role Role, inputs int) string {
	switch {
	case role < Weights || role > Noise:
		return "there is no such role"
	case s.Scaled && role != Weights:
		return `"x" scales by the number of inputs, and only weights have inputs; remove the "x"`
	case s.Scaled && inputs < 1:
		return fmt.Sprintf(`"x" needs at least one input, not %d`, inputs)
	case s.TwoPoint && role == Noise:
		return `"!" would allow a residual only two values; remove the "!"`
	case finite(s.AlphaParameter) && !role.hasSubgroups():
		return "there are no sub-groups, so at most two alphas: Width:Alpha-group:Alpha-parameter"
	case min(s.AlphaGroup, s.AlphaSubgroup, s.AlphaParameter) < minAlpha:
		return fmt.Sprintf("an alpha below %g spreads sigma too far to compute with", minAlpha)
	}
	return ""
}

// WithAdjustment returns h with the alpha of the destination units'
// adjustments set, +Inf for none. Only weights and biases are adjusted.
func (h Hierarchy) WithAdjustment(alpha float64) (Hierarchy, error) {
	if !(alpha >= minAlpha) {
		return Hierarchy{}, fmt.Errorf("prior: the adjustment alpha must be positive (at least %g), not %v", minAlpha, alpha)
	}
	if finite(alpha) && h.Role != Weights && h.Role != Bias {
		return Hierarchy{}, fmt.Errorf("prior: adjustments multiply a unit's weights and bias, not its %v", h.Role)
	}
	h.Adjust = alpha
	return h, nil
}

// Levels lists the levels that h has, from the top down, including those that
// merely copy the one above.
func (h Hierarchy) Levels() []Level {
	levels := []Level{Group, Parameter}
	if h.Role.hasSubgroups() {
		levels = []Level{Group, Subgroup, Parameter}
	}
	if finite(h.Adjust) {
		levels = append(levels, Adjustment, Adjusted)
	}
	return levels
}

// Alpha returns the alpha of the step down into a level: +Inf if the level
// copies the one above.
func (h Hierarchy) Alpha(level Level) float64 {
	return [...]float64{h.Group, h.Subgroup, h.Parameter, h.Adjust, h.Adjust}[level]
}

func (r Role) hasSubgroups() bool { return r == Weights || r == Noise }

// scalingAlpha is the alpha that decides how "x" scales: the lowest one given
// below the group.
func (s Spec) scalingAlpha() float64 {
	if finite(s.AlphaParameter) {
		return s.AlphaParameter
	}
	return s.AlphaSubgroup
}

// logMultiplier is ln k, where "x" makes the mean precision k/Width² for n inputs:
//
//	k = n               α infinite, or α = 2 and n < 3
//	k = n α/(α−2)       α > 2
//	k = n ln n          α = 2
//	k = n^(2/α)         α < 2
func logMultiplier(alpha, n float64) float64 {
	switch {
	case !finite(alpha), alpha == 2 && n < 3:
		return math.Log(n)
	case alpha > 2:
		return math.Log(n) + math.Log(alpha/(alpha-2))
	case alpha == 2:
		return math.Log(n * math.Log(n))
	}
	return 2 / alpha * math.Log(n)
}

func finite(alpha float64) bool { return !math.IsInf(alpha, 1) }
