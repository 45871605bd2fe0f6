package hnfa

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
)

// diagnose says in words what a reader should know about a variational fit. The first sentence is about convergence.
func (f *Fit) diagnose(stop error) []string {
	s := &f.report.Summary
	var said []string
	say := func(format string, args ...any) { said = append(said, fmt.Sprintf(format, args...)) }
	switch {
	case errors.Is(stop, ErrNotFinite):
		say("Not converged: the cost stopped being finite at sweep %d, and this is the last good state.", s.Sweeps)
	case stop != nil:
		say("Not converged: the fit was interrupted after %d sweeps, and this is its best state so far. Continue it with --from.", s.Sweeps)
	case !s.Converged:
		say("Not converged: the fit hit its budget of %d sweeps. Continue it with --from.", s.Sweeps)
	default:
		say("Converged after %d sweeps.", s.Sweeps)
	}
	switch {
	case len(s.Shares) > 0:
		said = append(said, f.layerRemarks()...)
	case len(f.schema.Inputs) > 0:
		say("There are no sources: given the inputs, each column stands alone.")
	case len(f.model.Layers) > 0 && s.Converged:
		say("No sources were found: under this model and its priors, the data give no evidence that the columns depend on one another.")
	default:
		say("There are no sources: each column stands alone.")
	}
	return slices.Concat(said, f.columnRemarks(), f.timeRemarks())
}

func (f *Fit) layerRemarks() []string {
	var said []string
	for l, declared := range f.model.stack() {
		layer := f.net.Layers[l]
		saturated := layer.Plan.Kind == engine.Linear && f.net.Link(l, 0, engine.Value) != nil && layer.Size() >= f.net.Layers[0].Size()-1
		if l > 0 && layer.Size() == declared.Units && !layer.Plan.KeepAll && !saturated {
			said = append(said, fmt.Sprintf("The upper bound of %d units in %q was reached: the data may support more.", declared.Units, declared.Name))
		}
	}
	return said
}

func (f *Fit) columnRemarks() []string {
	const unexplained, persistent, standardErrors = 0.05, 0.2, 4
	var empty, constant, alone, correlated []string
	correlations, pairs := explain.Persistence(f.net)
	strongest, unit := 0.0, 0
	for j, c := range f.schema.Coding {
		name := f.schema.Names[j]
		switch {
		case math.IsNaN(c.Centre):
			empty = append(empty, name)
			continue
		case !c.Varies:
			constant = append(constant, name)
			continue
		case f.report.Summary.Explained[j] < unexplained && len(f.report.Summary.Shares) > 0:
			alone = append(alone, name)
		}
		if r := math.Abs(correlations[unit]); !f.Timed() && r > persistent && r*math.Sqrt(float64(pairs[unit])) > standardErrors {
			correlated, strongest = append(correlated, name), max(strongest, r)
		}
		unit++
	}
	var said []string
	for _, remark := range []struct {
		columns      []string
		before, rest string
	}{
		{empty, "Empty or seen only once, and left out: ", "."},
		{constant, "Constant, and left out of the cost: ", "."},
		{alone, "Unexplained: the sources account for under 5% of the variance of ", "."},
		{correlated, "Residuals are correlated along the rows in ", fmt.Sprintf(" (up to %.2f between neighbours). "+
			"The model takes rows to be exchangeable, so it misses this, and is surer of its parameters than it should be.", strongest)},
	} {
		if len(remark.columns) > 0 {
			said = append(said, remark.before+listNames(remark.columns)+remark.rest)
		}
	}
	return said
}

func listNames(names []string) string {
	const most = 5
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
