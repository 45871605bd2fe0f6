package hnfa

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa/internal/contest"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// diagnose says in words what a reader should know about a variational fit. The first sentence is about convergence.
// Stop is what ended the fit early, if anything did.
func (f *Fit) diagnose(stop error, evidence []string, account explain.Account) []string {
	ending := "Converged after %d sweeps."
	switch {
	case errors.Is(stop, ErrNotFinite):
		ending = "Not converged: the cost stopped being finite at sweep %d, and this is the last good state."
	case stop != nil:
		ending = "Not converged: the fit was interrupted after %d sweeps, and this is its best state so far. Continue it with --from."
	case !f.report.Summary.Converged:
		ending = "Not converged: the fit hit its budget of %d sweeps. Continue it with --from."
	}
	return append([]string{fmt.Sprintf(ending, f.report.Summary.Sweeps)}, f.findings(evidence, account)...)
}

// findings says what a fit or a sample shows of the sources and the columns, with any evidence for the number of sources.
func (f *Fit) findings(evidence []string, account explain.Account) (said []string) {
	const fewRows, manyCopies = 20, 0.2
	s := &f.report.Summary
	say := func(format string, args ...any) { said = append(said, fmt.Sprintf(format, args...)) }
	var miss *explain.Miss
	if len(f.model.Layers) > 0 { // a model without any is not meant to relate columns
		miss = explain.Missed(f.net, account.Explained)
	}
	switch found := len(s.Shares) > 0; {
	case found && s.Rows < fewRows:
		say("Too few rows to tell: what was found in %d rows may be chance.", s.Rows)
	case found:
		said = append(said, evidence...)
	case len(f.schema.Inputs) > 0:
		say("There are no sources: given the inputs, each column stands alone.")
	case len(f.model.Layers) == 0 || !s.Converged || miss != nil:
		say("There are no sources: each column stands alone.")
	case s.Rows < fewRows:
		say("Too few rows to tell: no sources were found, but %d rows cannot show that the columns are independent.", s.Rows)
	default:
		say("No sources were found: this model sees no dependence between the columns, though a weak one could hide in %d rows.", s.Rows)
	}
	if miss != nil {
		names := f.schema.NamesOf([]int{miss.Unit, miss.Of})
		say("This fit misses a relation: %s alone explains %.0f%% of the variance of %s, and the fit %.0f%%. To predict that column, name the other in --inputs.",
			names[len(names)-1], 100*miss.Share, names[0], 100*miss.Fitted)
	}
	if account.Steady && len(s.Shares) > 0 {
		say("The variances hardly move from row to row, so no source is given a share of them.")
	}
	for _, v := range explain.Followers(f.net) {
		say("Source %d.%d goes with source %d.%d, with a correlation of %.2f: the variances that it drives follow that source's level.", v.Layer+1, v.Unit+1, v.OfLayer+1, v.OfUnit+1, v.Correlation)
	}
	if len(account.Wild) > 0 {
		var rows []string
		for _, t := range account.Wild {
			rows = append(rows, fmt.Sprintf("row %d", t+1))
		}
		say("Farther out than all the other rows together, and left out of the shares: %s. Check for a mistake.", listNames(rows))
	}
	if copies := explain.Copies(f.net); copies > manyCopies {
		say("%.0f%% of the rows are exact copies of earlier ones. Each counts as new evidence, so chance can pass for an effect: remove them, unless they were really seen again.", 100*copies)
	}
	return slices.Concat(said, f.layerRemarks(), f.strayRemarks(), f.columnRemarks(), f.timeRemarks(), f.inputRemarks())
}

// countRemark gives the evidence for the number of linear sources, of which the sampler has added some.
func countRemark(c *contest.Count, added int) []string {
	switch {
	case added > 0:
		return []string{fmt.Sprintf("The number of linear sources: the cost is hard on those of coarse answers, such as a yes or a no, and a run of the sampler found %d more.", added)}
	case c == nil:
		return nil
	case c.Kept && !c.Lead.Clear():
		return []string{fmt.Sprintf("The number of linear sources is in doubt: the cost is lowest with %d, but it is hard on weak sources. "+
			"More were kept, which on a part of the cells gain %.3f ± %.3f nats a cell.", c.Pared, c.Lead.Nats, c.Lead.SE)}
	case c.Kept:
		return []string{fmt.Sprintf("The number of linear sources: the cost is lowest with %d, but more were kept, "+
			"since they predict held-back cells better by %.3f ± %.3f nats a cell.", c.Pared, c.Lead.Nats, c.Lead.SE)}
	case math.IsNaN(c.Weakest):
		return nil
	}
	remark := fmt.Sprintf("The number of linear sources: the cost is about %.0f nats higher with %d", c.Weakest, c.Pared-1)
	if c.Found > c.Pared {
		remark += fmt.Sprintf(", and %.0f higher with %d, which predict no better", c.Saving, c.Found)
	}
	return []string{remark + "."}
}

func (f *Fit) layerRemarks() []string {
	var said []string
	for l, declared := range f.model.stack() {
		layer := f.net.Layers[l]
		saturated := layer.Plan.Kind == engine.Linear && f.net.Link(l, 0, engine.Value) != nil && layer.Size() >= f.net.Layers[0].Size()-1
		if l > 0 && layer.Size() == declared.Units && !layer.Plan.KeepAll && !saturated {
			said = append(said, fmt.Sprintf("The layer %q has reached its upper bound of %d: the data may support more units.", declared.Name, declared.Units))
		}
	}
	return said
}

func (f *Fit) strayRemarks() []string {
	var places []string
	for j, name := range f.schema.Header() {
		switch rows := f.schema.StrayRows(f.table, j); {
		case len(rows) == 1:
			places = append(places, fmt.Sprintf("%s in row %d", name, rows[0]+1))
		case len(rows) > 1:
			places = append(places, fmt.Sprintf("%s in %d rows from row %d on", name, len(rows), rows[0]+1))
		}
	}
	if places == nil {
		return nil
	}
	return []string{fmt.Sprintf("Taken for mistakes and not learnt from, since they lie far from the rest of their column in rows that are otherwise ordinary: %s. "+
		"If they are right, name the column in --real.", listNames(places))}
}

func (f *Fit) strangerRemarks(parted []search.Strangers) (said []string) {
	for _, p := range parted {
		said = append(said, fmt.Sprintf("No row has one of %s together with one of %s. They are taken to be related only through the other columns, which the table cannot confirm.",
			listNames(f.schema.NamesOf(p.Some)), listNames(f.schema.NamesOf(p.Others))))
	}
	return said
}

func (f *Fit) columnRemarks() []string {
	const unexplained, persistent, standardErrors = 0.05, 0.2, 4
	var empty, constant, alone, correlated, derived []string
	correlations, pairs := explain.Persistence(f.net)
	var varying []int
	strongest, units := 0.0, f.schema.Units()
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
		unit := units[j][0]
		if r := math.Abs(correlations[unit]); !f.Timed() && r > persistent && r*math.Sqrt(float64(pairs[unit])) > standardErrors {
			correlated, strongest = append(correlated, name), max(strongest, r)
		}
		varying = append(varying, j)
	}
	for _, j := range explain.Combinations(f.table, varying) {
		if !f.Loading().Patches.Centre { // the last pixel of those is meant to be one
			derived = append(derived, f.schema.Names[j])
		}
	}
	var said []string
	for _, remark := range []struct {
		columns      []string
		before, rest string
	}{
		{empty, "Empty or seen only once, and left out: ", "."},
		{constant, "Constant, and left out of the cost: ", "."},
		{derived, "An exact linear combination of earlier columns, such as their total, which can take a source of its own: ", ". Consider leaving it out."},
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
