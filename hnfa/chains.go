package hnfa

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/mcmc"
	"github.com/hnfalab/hnfalab/hnfa/internal/mixing"
)

// Chains says how well a sample's chains mixed.
type Chains struct {
	Chains, Draws int // Draws is the length of each trace: every iteration, thinned to at most 1000
	Traces        []Trace
	Verdict       string
}

// A Trace follows a quantity that the data identify, whatever the sources' order, signs and rotation. For each
// column, up to 32, these are its "spread", the standard deviation that the model implies in a typical row;
// its "residual spread", the same given the other columns; and, with variance neurons, its
// "volatility", the standard deviation over rows of the logarithm of its spread. For each input, up to 32, it is the
// largest "sigma" of the weights out of it.
type Trace struct {
	Name  string
	Draws [][]float64 // by chain
	// The rank-normalised diagnostics of Vehtari and others (2021); NaN for too few draws.
	RHat, BulkESS, TailESS float64
}

// A trace is trusted when its R-hat is at most trustedRHat, and it holds trustedESS effective draws.
const trustedRHat, trustedESS = 1.05, 100

func (t Trace) trusted() bool {
	return t.RHat <= trustedRHat && min(t.BulkESS, t.TailESS) >= trustedESS
}

func (c *Chains) mixed() bool {
	return c.Chains > 1 && !slices.ContainsFunc(c.Traces, func(t Trace) bool { return !t.trusted() })
}

func (c *Chains) clone() *Chains {
	if c == nil {
		return nil
	}
	copied := *c
	copied.Traces = slices.Clone(c.Traces)
	for k, t := range c.Traces {
		copied.Traces[k].Draws = make([][]float64, len(t.Draws))
		for chain, draws := range t.Draws {
			copied.Traces[k].Draws[chain] = slices.Clone(draws)
		}
	}
	return &copied
}

func (f *Fit) judgeChains(result mcmc.Result, chains int) *Chains {
	c, columns := &Chains{Chains: chains}, f.schema.Varying()
	for q, quantity := range result.Quantities {
		if draws := result.Traces[q]; quantity.Kind == mcmc.Relevance {
			d := mixing.Diagnose(draws)
			c.Traces = append(c.Traces, Trace{"sigma of " + f.inputOf(quantity.Column), draws, d.RHat, d.BulkESS, d.TailESS})
			continue
		}
		j, draws := columns[quantity.Column], result.Traces[q]
		for _, chain := range draws {
			if c.Draws = len(chain); quantity.Kind != mcmc.Volatility {
				floats.Scale(f.schema.Coding[j].Scale, chain)
			}
		}
		d := mixing.Diagnose(draws)
		name := [...]string{"spread", "residual spread", "volatility"}[quantity.Kind] + " of " + f.unitName(engine.Data, quantity.Column)
		c.Traces = append(c.Traces, Trace{name, draws, d.RHat, d.BulkESS, d.TailESS})
	}
	c.Verdict = c.verdict()
	return c
}

func (c *Chains) verdict() string {
	worst, fewest, doubted := c.Traces[0], math.Inf(1), 0
	for _, t := range c.Traces {
		if t.RHat > worst.RHat {
			worst = t
		}
		if fewest = min(fewest, t.BulkESS, t.TailESS); !t.trusted() {
			doubted++
		}
	}
	figures := fmt.Sprintf("the largest R-hat is %.2f, for the %s, and the smallest effective sample size is %.0f", worst.RHat, worst.Name, fewest)
	switch {
	case math.IsNaN(fewest):
		return "There are too few draws to tell whether the chains have mixed."
	case doubted == 0 && c.Chains == 1:
		return fmt.Sprintf("One chain cannot show that it has mixed, though its halves agree: %s. Sample with two or more.", figures)
	case doubted == 0:
		return fmt.Sprintf("The chains have mixed: %s.", figures)
	}
	return fmt.Sprintf("The chains have not mixed in %d of %d quantities: %s (wanted: at most %g, and at least %d). "+
		"Sample with more iterations before relying on those.", doubted, len(c.Traces), figures, trustedRHat, trustedESS)
}
