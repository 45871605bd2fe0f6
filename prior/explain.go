package prior

import (
	"fmt"
	"math"
)

// vocabulary names the parts of a hierarchy in each role.
var vocabulary = [...]struct{ value, group, subgroup string }{
	Weights: {"weight", "all the weights of the group", "source unit"},
	Bias:    {"bias", "all the biases of the layer", ""},
	Offset:  {"offset", "all the offsets of the layer", ""},
	Noise:   {"residual", "the noise of all the targets", "target"},
}

// Noun names one parameter in the role: "weight", "bias", "offset" or "residual".
func (r Role) Noun() string { return vocabulary[r].value }

// Explain says in a sentence or two what a level of h commits one to.
func (h Hierarchy) Explain(level Level) string {
	words, alpha := vocabulary[h.Role], h.Alpha(level)
	above := "the group's"
	if finite(h.Subgroup) {
		above = "its " + words.subgroup + "'s"
	}
	switch {
	case level == Group && !finite(alpha):
		return fmt.Sprintf("One sigma, fixed at %s, stands over %s.", FormatLog(h.LogWidth, 4), words.group)
	case level == Group:
		return fmt.Sprintf("One sigma stands over %s, and is learnt. %s", words.group, spread(alpha, "the width, "+FormatLog(h.LogWidth, 4)))
	case level == Subgroup && !h.Role.hasSubgroups():
		return "There are no sub-groups."
	case level == Subgroup && !finite(alpha):
		return fmt.Sprintf("Every %s uses the group's sigma.", words.subgroup)
	case level == Subgroup && h.Role == Weights:
		return "The weights out of each source unit share a sigma of their own, so the data can switch a unit off. " + spread(alpha, "the group's")
	case level == Subgroup:
		return "Each target's noise has a sigma of its own. " + spread(alpha, "the group's")
	case level == Parameter && !finite(alpha) && h.TwoPoint:
		return fmt.Sprintf("Each %s is plus or minus %s sigma, with equal probability.", words.value, above)
	case level == Parameter && !finite(alpha):
		return fmt.Sprintf("Each %s is Gaussian, with mean zero and %s sigma.", words.value, above)
	case level == Parameter && h.TwoPoint:
		return fmt.Sprintf("Each %s is plus or minus a sigma of its own. %s", words.value, spread(alpha, above))
	case level == Parameter:
		return fmt.Sprintf("Each %s has a sigma of its own, which makes it Student-t with %g degrees of freedom. %s",
			words.value, alpha, spread(alpha, above))
	case !finite(alpha):
		return "There are no adjustments."
	case level == Adjustment:
		return "Each destination unit has an adjustment, a sigma that multiplies its weights and bias. " + spread(alpha, "one")
	}
	return fmt.Sprintf("The sigma of each %s is multiplied by its destination unit's adjustment.", words.value)
}

// spread words the central 90% of one step down from the named parent.
func spread(alpha float64, parent string) string {
	step := logGammaDensity(alpha, -0.5, finalDepth)
	return fmt.Sprintf("With alpha %g, that sigma is 90%% likely to be between %s and %s times %s.",
		alpha, FormatLog(step.quantile(0.05, 0.95), 3), FormatLog(step.quantile(0.95, 0.05), 3), parent)
}

// ExplainScaling says what "x" does to the width for so many inputs, and what a
// sum over the inputs tends to as they grow in number. It is empty without "x".
func (s Spec) ExplainScaling(inputs int) string {
	if !s.Scaled {
		return ""
	}
	alpha := s.scalingAlpha()
	var rule string
	switch {
	case !finite(alpha), alpha == 2 && inputs < 3:
		rule = "√N"
	case alpha > 2:
		rule = fmt.Sprintf("√(N·α/(α−2)) with α = %g", alpha)
	case alpha == 2:
		rule = "√(N·ln N)"
	default:
		rule = fmt.Sprintf("N^(1/α) with α = %g", alpha)
	}
	logWidth := math.Log(s.Width) - logMultiplier(alpha, float64(inputs))/2
	return fmt.Sprintf(`"x" divides the width by %s: for N = %d inputs, %g becomes %s. %s`,
		rule, inputs, s.Width, FormatLog(logWidth, 4), s.Limit())
}

// Limit says in a sentence what a layer's output tends to as its units grow in
// number, given the group's sigma.
func (s Spec) Limit() string {
	alpha := s.scalingAlpha()
	switch {
	case !s.Scaled:
		return `Without "x", the output grows without limit as N grows.`
	case s.AlphaSubgroup < 2 && s.AlphaSubgroup <= alpha && finite(s.AlphaParameter):
		return "The scaling ignores the heavy tail of Alpha-sub-group, so the output has no limit as N grows."
	case s.AlphaSubgroup == 2 && alpha >= 2 && finite(s.AlphaParameter):
		return "The scaling ignores Alpha-sub-group, so the output grows slowly without limit as N grows."
	case alpha < 2:
		return fmt.Sprintf("As N grows, the output tends to a stable process of index %g: a few units dominate.", alpha)
	}
	return "As N grows, the output tends to a Gaussian process: no unit stands out."
}
