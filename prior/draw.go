package prior

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// StepDown draws ln sigma for a child whose parent has the given ln sigma. The
// child's precision is the parent's times a Gamma variate of shape alpha/2 and
// mean 1. An infinite alpha returns the parent and uses no random numbers.
func StepDown(logSigma, alpha float64, rng *rand.Rand) float64 {
	if !finite(alpha) {
		return logSigma
	}
	shape := alpha / 2
	if shape >= 1 {
		return logSigma - math.Log(distuv.Gamma{Alpha: shape, Beta: shape, Src: rng}.Rand())/2
	}
	// Gamma(a) = Gamma(a+1) · U^(1/a), whose last factor underflows for small a
	// unless it stays a logarithm.
	boosted := distuv.Gamma{Alpha: shape + 1, Beta: 1, Src: rng}.Rand()
	return logSigma - (math.Log(boosted/shape)-rng.ExpFloat64()/shape)/2
}

// A Draw is one path down a hierarchy, to one parameter.
type Draw struct {
	// LogSigma is ln sigma at each Level. A level that the hierarchy lacks
	// copies the one above.
	LogSigma [Adjusted + 1]float64
	// Value is the parameter, adjustment included.
	Value Signed
}

// Rand draws a whole hierarchy afresh.
func (h Hierarchy) Rand(rng *rand.Rand) Draw {
	var d Draw
	d.LogSigma[Group] = StepDown(h.LogWidth, h.Group, rng)
	d.LogSigma[Subgroup] = StepDown(d.LogSigma[Group], h.Subgroup, rng)
	d.LogSigma[Parameter] = StepDown(d.LogSigma[Subgroup], h.Parameter, rng)
	d.LogSigma[Adjustment] = StepDown(0, h.Adjust, rng)
	d.LogSigma[Adjusted] = d.LogSigma[Parameter] + d.LogSigma[Adjustment]
	d.Value = h.randValue(d.LogSigma[Adjusted], rng)
	return d
}

// WriteDraws writes n independent draws as CSV, one a row, under the header
// sigma_group,sigma_subgroup,sigma_parameter,value. Only the value includes the
// adjustment. Nothing is clipped, so an exponent may exceed a float64's.
func (h Hierarchy) WriteDraws(w io.Writer, n int, rng *rand.Rand) error {
	const digits = 12
	buffer := bufio.NewWriter(w)
	_, err := fmt.Fprintln(buffer, "sigma_group,sigma_subgroup,sigma_parameter,value")
	for ; n > 0 && err == nil; n-- {
		d := h.Rand(rng)
		_, err = fmt.Fprintf(buffer, "%s,%s,%s,%s\n", FormatLog(d.LogSigma[Group], digits),
			FormatLog(d.LogSigma[Subgroup], digits), FormatLog(d.LogSigma[Parameter], digits), d.Value.Text(digits))
	}
	if err != nil {
		return err
	}
	return buffer.Flush()
}

// randValue draws a parameter given its own sigma.
func (h Hierarchy) randValue(logSigma float64, rng *rand.Rand) Signed {
	z := rng.NormFloat64()
	if !h.TwoPoint {
		logSigma += math.Log(math.Abs(z))
	}
	return Signed{Negative: z < 0, Log: logSigma}
}
