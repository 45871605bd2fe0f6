package hnfa

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/mcmc"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// countTrace is the name of the trace of the number of linear sources.
const countTrace = "number of linear sources"

// Chains are given this many iterations to mix in the number of sources, unless they are to run for longer anyway.
const patience = 4000

// planCount plans chains that count the sources, and gives the network that they start from, or nil if they should not try.
// That has a few more sources than a variational fit, or as many as the draws of a sample that has counted.
func (s *sampler) planCount() (*engine.Network, mcmc.Plan) {
	plan := func(n *engine.Network) mcmc.Plan { return mcmc.NewCountingPlan(n, s.Chains, s.Warmup, s.Iterations) }
	affordable := func(p mcmc.Plan) bool { return p.Steps > 0 && (s.Iterations > 0 || p.Iterations >= patience/2) }
	switch l := s.net.Counted(); {
	case l == engine.Data:
	case s.Sampled() && s.report.Summary.Chains.Sources != nil:
		wide := s.net.Clone()
		wide.Resize(l, s.draws[0].Layers[l].Size())
		return wide, plan(wide)
	case !s.Sampled() && affordable(plan(s.net)):
		if wide := search.Widen(s.net, false, s.Threads); wide.Layers[l].Size() > 0 && affordable(plan(wide)) {
			return wide, plan(wide)
		}
	}
	return nil, mcmc.Plan{}
}

// hopeless reports whether, at their pace so far, chains will not have mixed in the number of sources in time. Where
// a source cannot come or go without the others rearranging, each chain keeps its own number, and nothing else mixes either.
//
// Short chains that disagree seem to have a handful of effective draws, whether they are slow or stuck, so at
// first those are reckoned from how often the number changes. It often changes straight back, so a draw takes several.
func (s *sampler) hopeless(counts [][]float64, iterations int) bool {
	const short, changesPerDraw = patience / 6, 4
	count := diagnose(countTrace, counts)
	draws := count.BulkESS
	if iterations < short && !(count.RHat <= trustedRHat) {
		draws = float64(changes(counts)) / changesPerDraw
	}
	return draws*float64(max(patience, s.Iterations)) < trustedESS*float64(iterations) && draws < trustedESS
}

func changes(trace [][]float64) (count int) {
	for _, draws := range trace {
		count += len(slices.Compact(slices.Clone(draws))) - 1
	}
	return count
}

// uncountedRemark says why a sample has not counted the sources, if the model leaves their number open.
func (s *sampler) uncountedRemark() string {
	switch {
	case s.net.Counted() == engine.Data:
		return ""
	case s.apart == nil:
		return " Counting its linear sources would take a longer run."
	}
	return fmt.Sprintf(" Chains in which the linear sources came and went did not mix: they had from %.0f to %.0f.", slices.Min(s.apart), slices.Max(s.apart))
}

// frequencies gives how often a trace has each number from 0 to most.
func frequencies(trace [][]float64, most int) []float64 {
	shares, all := make([]float64, most+1), slices.Concat(trace...)
	for _, count := range all {
		shares[int(count)]++
	}
	for count := range shares {
		shares[count] /= float64(len(all))
	}
	return shares
}

// sourcesRemark gives the probabilities of the numbers of sources, and says what the sample shows of them.
func (f *Fit) sourcesRemark() string {
	probabilities, layer := f.report.Summary.Chains.Sources, f.net.Layers[f.net.Counted()]
	slight := min(0.005, slices.Max(probabilities))
	var items []string
	for count, p := range probabilities {
		if p >= slight {
			items = append(items, fmt.Sprintf("%d (%.0f%%)", count, math.Round(100*p)))
		}
	}
	last, most := len(items)-1, len(probabilities)-1
	if last > 0 {
		items[last] = strings.Join(items[:last], ", ") + " or " + items[last]
	}
	remark := fmt.Sprintf("The %s is %s.", countTrace, items[last])
	if slices.ContainsFunc(probabilities[layer.Size()+1:], func(p float64) bool { return p >= slight }) {
		remark += fmt.Sprintf(" Tables and figures show %d, and predictions use all that each draw has.", layer.Size())
	}
	if most < layer.Plan.Units && probabilities[most] >= slight {
		remark += fmt.Sprintf(" The chains had room for %d, so there may be more.", most)
	}
	return remark
}

// countsAgree reports whether a sample that was read from a file has room for the sources that it says it counted.
func (f *Fit) countsAgree() bool {
	c, l := f.report.Summary.Chains, f.net.Counted()
	room := f.draws[0].Layers[l].Size()
	if c.Sources == nil {
		return room == f.net.Layers[l].Size()
	}
	last := c.Traces[len(c.Traces)-1]
	return l != engine.Data && len(c.Sources) == room+1 && last.Name == countTrace &&
		!slices.ContainsFunc(slices.Concat(last.Draws...), func(count float64) bool { return !(count >= 0 && count <= float64(room)) })
}
