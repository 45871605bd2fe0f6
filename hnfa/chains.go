package hnfa

import (
	"fmt"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/mixing"
	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
)

// Chains says how well a sample's chains mixed.
type Chains struct {
	Chains int
	// Iterations is the length of each chain after its warm-up, or 0 if the saved sample does not say.
	// Draws is the length of each trace: every iteration, thinned to at most 1000.
	Iterations, Draws int
	Traces            []Trace
	Verdict           string
	// Sources has the probability of each number of the data's linear sources, from none to as many as the chains had
	// room for, under a Poisson prior of mean 1. It is nil if the sample is conditional on the fit's number.
	Sources []float64
}

// A Trace follows something that is read off a sample. With at most 32 of each kind, these are:
//   - a column's "spread", the standard deviation that the model implies in a typical row; its "residual spread", the same
//     given the other columns; and, with variance neurons, its "volatility", the standard deviation over rows of the logarithm of its spread;
//   - the "largest loading" of a linear source, in size, once the draw's units have been aligned;
//   - the "sigma" of each [Hyperparameter], among which are those that say how relevant an input is;
//   - a source's "persistence", the sum of its weights on its own past, and the "variance persistence" φ of a slow part;
//   - the "number of linear sources", if they come and go.
type Trace struct {
	Name  string
	Draws [][]float64 // by chain
	// The rank-normalised diagnostics of Vehtari and others (2021); NaN for too few draws.
	RHat, BulkESS, TailESS float64
}

const trustedRHat, trustedESS = 1.05, 100

// Trusted reports whether the chains have mixed in the quantity: its R-hat is at most 1.05, with 100 effective draws in the bulk and the tails.
func (t Trace) Trusted() bool {
	return t.RHat <= trustedRHat && min(t.BulkESS, t.TailESS) >= trustedESS
}

func (c *Chains) mixed() bool {
	return c.Chains > 1 && !slices.ContainsFunc(c.Traces, func(t Trace) bool { return !t.Trusted() })
}

func (c *Chains) clone() *Chains {
	if c == nil {
		return nil
	}
	copied := *c
	copied.Traces, copied.Sources = slices.Clone(c.Traces), slices.Clone(c.Sources)
	for k, t := range c.Traces {
		copied.Traces[k].Draws = make([][]float64, len(t.Draws))
		for chain, draws := range t.Draws {
			copied.Traces[k].Draws[chain] = slices.Clone(draws)
		}
	}
	return &copied
}

// judge diagnoses traces, which are by quantity, chain and draw.
func (t *traced) judge(traces [][][]float64, threads int) *Chains {
	c := &Chains{Chains: len(traces[0]), Draws: len(traces[0][0]), Traces: make([]Trace, len(traces))}
	parallel.NewPool(threads).Run(len(traces), func(_, q int) { c.Traces[q] = diagnose(t.names[q], traces[q]) })
	if t.within == nil {
		return c
	}
	c.Sources = frequencies(traces[len(traces)-1], t.most)
	within := t.within[t.shown(c.Sources)]
	c.Traces = slices.DeleteFunc(c.Traces, func(t Trace) bool { return !within[t.Name] })
	return c
}

// orLater gives the judgement of the later half of some traces if that does better than the whole, and otherwise the whole's.
// The half has fewer draws, so it can only do so if the chains were still on their way from where they started.
func (t *traced) orLater(whole *Chains, later [][][]float64, last bool, threads int) *Chains {
	worst, _, doubted := whole.worst()
	if doubted == 0 || !last && !diagnose(worst.Name, later[slices.Index(t.names, worst.Name)]).Trusted() {
		return whole
	}
	half := t.judge(later, threads)
	if _, _, doubtedLater := half.worst(); doubtedLater < doubted {
		return half
	}
	return whole
}

func diagnose(name string, draws [][]float64) Trace {
	if name == countTrace { // unlike a real number, it can be certain
		if all := slices.Concat(draws...); slices.Min(all) == slices.Max(all) {
			return Trace{name, draws, 1, float64(len(all)), float64(len(all))}
		}
	}
	d := mixing.Diagnose(draws)
	return Trace{name, draws, d.RHat, d.BulkESS, d.TailESS}
}

// worst gives the trace with the largest R-hat, the smallest effective sample size, and the number of traces that are not trusted.
func (c *Chains) worst() (worst Trace, fewest float64, doubted int) {
	worst, fewest = c.Traces[0], math.Inf(1)
	for _, t := range c.Traces {
		if t.RHat > worst.RHat {
			worst = t
		}
		if fewest = min(fewest, t.BulkESS, t.TailESS); !t.Trusted() {
			doubted++
		}
	}
	return worst, fewest, doubted
}

func (c *Chains) verdict() string {
	worst, fewest, doubted := c.worst()
	figures := fmt.Sprintf("the largest R-hat is %.2f, for the %s, and the smallest effective sample size is %.0f", worst.RHat, worst.Name, fewest)
	if worst.RHat > trustedRHat && !slices.ContainsFunc(worst.Draws, func(x []float64) bool { return slices.Min(x) < slices.Max(x) }) {
		figures = "each stays at its own " + worst.Name + ", so that R-hat has no bound"
	}
	switch {
	case math.IsNaN(fewest):
		return "There are too few draws to tell whether the chains have mixed."
	case doubted == 0 && c.Chains == 1:
		return fmt.Sprintf("One chain cannot show that it has mixed, though its halves agree: %s. Sample with two or more.", figures)
	case doubted == 0:
		return fmt.Sprintf("The chains have mixed in %d iterations each: %s.", c.Iterations, figures)
	}
	return fmt.Sprintf("The chains have not mixed in %d of %d quantities after %d iterations each: %s (wanted: at most %g, and at least %d). "+
		"Continue the sample before relying on those, or on the weights and sources behind them.", doubted, len(c.Traces), c.Iterations, figures, trustedRHat, trustedESS)
}
