package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Sizes returns the hidden layers' sizes, as in "18 + 2 units".
func Sizes(s hnfa.Structure) string {
	var sizes []string
	for _, layer := range s.Layers[1:] {
		sizes = append(sizes, strconv.Itoa(layer.Units))
	}
	switch len(sizes) {
	case 0:
		return "no hidden layers"
	case 1:
		return Count(s.Layers[1].Units, "unit")
	}
	return strings.Join(sizes, " + ") + " units"
}

// Fit describes a fit in a few lines or, if full, in all its tables.
func Fit(name string, f *hnfa.Fit, full bool) *Document {
	s := f.Summary()
	d := new(Document).Heading("%s", titled(name, headline(f, s)))
	size := fmt.Sprintf("%s × %s", Count(s.Rows, "row"), Count(len(f.Columns()), "column"))
	if s.Structure.Inputs != nil {
		size += " and " + Count(s.Structure.Inputs.Units, "input")
	}
	if s.Gaps > 0 {
		size += " with " + Count(s.Gaps, "gap")
	}
	if full {
		d.Say("%s; %s in %.1f s.", size, effort(s), s.Seconds)
	} else { // no timing, so that a notebook run again has the same outputs
		d.Say("%s; %s.", size, effort(s))
	}
	kinds(d, f.Columns(), f.Kinds())
	leftOut(d, f.Table())
	layers(d, s.Structure)
	inputs(d, f)
	if shown := 8; full || len(s.Shares) <= shown+1 {
		shares(d, s.Shares)
	} else {
		shares(d, largest(s.Shares, shown))
		d.Say("The summary command lists the other %d sources.", len(s.Shares)-shown)
	}
	if slices.ContainsFunc(s.Shares, func(share hnfa.Share) bool { return share.Variances > 0 && !feedsVariances(s.Structure, share.Layer) }) {
		d.Say("A source that feeds no variances has a share of them through its own variance neuron.")
	}
	if full {
		explained(d, f.Columns(), s.Explained)
		halfLives(d, f, s)
		sigmas(d, f)
		stages(d, s.Stages)
	}
	findings := s.Diagnosis
	if s.Chains != nil {
		if full {
			traces(d, s.Chains.Traces)
		}
		if !slices.Contains(findings, s.Chains.Verdict) {
			findings = append([]string{s.Chains.Verdict}, findings...)
		}
	}
	return d.List(findings...)
}

func feedsVariances(s hnfa.Structure, layer int) bool {
	return slices.ContainsFunc(s.Links, func(l hnfa.Link) bool { return l.From == layer && l.Matrix == hnfa.B })
}

func headline(f *hnfa.Fit, s hnfa.Summary) string {
	state := "not converged"
	switch {
	case s.Interrupted:
		state = "interrupted"
	case f.Sampled() && s.Converged:
		state = "sampled"
	case f.Sampled():
		state = "sampled, not mixed"
	case s.Converged:
		state = "converged"
	}
	if f.Sampled() {
		return Sizes(s.Structure) + ", " + state
	}
	return fmt.Sprintf("%s, cost %s nats, %s", Sizes(s.Structure), Nats(s.Cost), state)
}

func effort(s hnfa.Summary) string {
	if c := s.Chains; c != nil && c.Iterations > 0 {
		return Count(c.Chains, "chain") + " of " + Count(c.Iterations, "iteration")
	}
	if s.Chains != nil {
		return Count(s.Chains.Chains, "chain") + ", " + Count(s.Chains.Draws, "draw")
	}
	return Count(s.Sweeps, "sweep")
}

func layers(d *Document, s hnfa.Structure) {
	var rows [][]string
	above := s.Layers[1:]
	if s.Inputs != nil {
		above = append(above, *s.Inputs)
	}
	for _, layer := range above {
		feeds := map[hnfa.Matrix][]string{}
		for _, link := range s.Links {
			if link.From == layer.Number {
				feeds[link.Matrix] = append(feeds[link.Matrix], s.Layers[link.To-1].Name)
			}
		}
		units, activation := fmt.Sprintf("%d of %d", layer.Units, layer.Declared), layer.Activation.String()
		if layer.Number > len(s.Layers) {
			units, activation = strconv.Itoa(layer.Units), ""
		}
		rows = append(rows, []string{
			strconv.Itoa(layer.Number), layer.Name, units, activation,
			strings.Join(feeds[hnfa.A], ", "), strings.Join(feeds[hnfa.B], ", "),
		})
	}
	d.Grid("rlrlll", []string{"layer", "name", "units", "activation", "feeds means of", "feeds variances of"}, rows)
}

// largest returns the n largest shares, of means and variances together, in order of layer and unit.
func largest(shares []hnfa.Share, n int) []hnfa.Share {
	shares = slices.SortedStableFunc(slices.Values(shares), func(a, b hnfa.Share) int {
		return cmp.Compare(b.Means+b.Variances, a.Means+a.Variances)
	})[:n]
	slices.SortFunc(shares, func(a, b hnfa.Share) int { return cmp.Or(a.Layer-b.Layer, a.Unit-b.Unit) })
	return shares
}

func shares(d *Document, shares []hnfa.Share) {
	var rows [][]string
	for _, s := range shares {
		rows = append(rows, []string{
			strconv.Itoa(s.Layer), strconv.Itoa(s.Unit + 1), percent(s.Means), percent(s.Variances), driven(s.Drives),
		})
	}
	d.Grid("rrrrl", []string{"layer", "unit", "share of means", "share of variances", "drives most"}, rows)
}

// driven lists as many whole names as suit a line, and at least one.
func driven(names []string) string {
	const room = 60
	n := len(names)
	for n > 1 && utf8.RuneCountInString(strings.Join(names[:n], ", ")) > room {
		n--
	}
	if n < len(names) {
		return strings.Join(names[:n], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}

// explained lists the columns from the least explained up.
func explained(d *Document, columns []string, fractions []float64) {
	var order []int
	for j, fraction := range fractions {
		if fraction >= 0 { // not NaN
			order = append(order, j)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(fractions[a], fractions[b]) })
	var items []string
	for _, j := range order {
		items = append(items, columns[j]+" "+percent(fractions[j]))
	}
	if len(items) > 0 {
		d.Say("Variance that the sources explain, from the least: %s.", some(items, 15))
	}
}

func stages(d *Document, stages []hnfa.Stage) {
	var rows [][]string
	for _, s := range stages {
		row := []string{s.Name, "", "", "", "dropped out"}
		if !math.IsNaN(s.NLPD) {
			row = []string{s.Name, number(s.RMSE, 4), fixed(s.NLPD, 3), "", ""}
		}
		if s.SE > 0 && !math.IsInf(s.SE, 1) {
			row[3] = fixed(s.SE, 3)
		}
		switch {
		case s.Chosen:
			row[4] = "chosen"
		case s.Pending:
			row[4] = "not reached"
		}
		rows = append(rows, row)
	}
	d.Grid("lrrrl", []string{"stage", "held-back RMSE", "held-back NLPD", "± against the chosen", ""}, rows)
}

// traces lists the quantities that mixed worst.
func traces(d *Document, traces []hnfa.Trace) {
	const shown = 10
	traces = slices.SortedStableFunc(slices.Values(traces), func(a, b hnfa.Trace) int { return cmp.Compare(b.RHat, a.RHat) })
	var rows [][]string
	for _, t := range traces[:min(shown, len(traces))] {
		rows = append(rows, []string{t.Name, fixed(t.RHat, 3), fixed(t.BulkESS, 0), fixed(t.TailESS, 0)})
	}
	if len(traces) > shown {
		d.Say("The %d of %d monitored quantities with the highest R-hat:", shown, len(traces))
	}
	d.Grid("lrrr", []string{"quantity", "R-hat", "bulk ESS", "tail ESS"}, rows)
}

// Comparison shows the ranking of the named fits.
func Comparison(names []string, fits []*hnfa.Fit, ranks []hnfa.Rank) *Document {
	var rows [][]string
	for _, rank := range ranks {
		fit, converged := fits[rank.Index], "no"
		if fit.Summary().Converged {
			converged = "yes"
		}
		behind := ""
		if rank.SE > 0 {
			behind = fixed(rank.Behind, 3) + " ± " + fixed(rank.SE, 3)
		}
		rows = append(rows, []string{names[rank.Index], behind, Nats(rank.Cost), Sizes(fit.Structure()), converged})
	}
	verdict := "%s predicts best"
	note := "Behind is the loss in log density on held-back cells, with its standard error."
	if math.IsNaN(ranks[0].Behind) {
		verdict, note = "%s has the lowest cost", "These fits have no cells to hold back, so they are ranked by cost."
	} else if len(ranks) > 1 && ranks[1].Behind <= 2*ranks[1].SE {
		verdict += ", but not clearly"
	}
	return new(Document).Heading(verdict, names[ranks[0].Index]).
		Grid("lrrll", []string{"fit", "behind (nats a cell)", "cost (nats)", "size", "converged"}, rows).
		Say("%s The cost is an upper bound on −ln p(data | model), and how tight it is differs between models.", note)
}
