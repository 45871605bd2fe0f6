package report

import (
	"math"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// kinds says which columns are of which kind, unless all are plain real numbers.
func kinds(d *Document, columns, kinds []string) {
	var order, parts []string
	members := map[string][]string{}
	for j, kind := range kinds {
		if members[kind] = append(members[kind], shortened(columns[j])); len(members[kind]) == 1 {
			order = append(order, kind)
		}
	}
	if slices.Equal(order, []string{"real"}) {
		return
	}
	slices.SortStableFunc(order, func(a, b string) int { return len(members[b]) - len(members[a]) })
	for _, kind := range order[:min(len(order), 12)] {
		parts = append(parts, some(members[kind], 8)+" ("+kind+")")
	}
	if rest := len(order) - len(parts); rest > 0 {
		parts = append(parts, "and "+Count(rest, "other kind"))
	}
	d.Say("Kinds of column: %s.", strings.Join(parts, "; "))
}

// leftOut names the labels of a fitted table, if it has one, that could have been modelled: those whose few values recur.
func leftOut(d *Document, t *dataset.Table) {
	if t == nil {
		return
	}
	const mostLevels = 200
	var names []string
	for _, l := range t.Labels {
		levels := map[string]bool{}
		for _, value := range l.Values {
			if levels[value] = true; len(levels) > mostLevels {
				break
			}
		}
		if len(levels) < 2 || len(levels) > min(mostLevels, len(l.Values)/2) || l.Name == t.Options.By || l.Name == "" {
			continue
		}
		if _, dated := l.Times(); !dated {
			names = append(names, shortened(l.Name))
		}
	}
	if len(names) > 0 {
		d.Say("Left out as labels: %s. To model them, name them in --categorical.", some(names, 8))
	}
}

// Accuracy sets the errors of predictions beside those of a baseline.
func Accuracy(all []hnfa.Accuracy) *Document {
	shown := func(x float64, text string) string {
		if math.IsNaN(x) {
			return ""
		}
		return text
	}
	var rows [][]string
	for _, a := range all {
		for k, e := range []hnfa.Errors{a.Fit, a.Baseline} {
			if !math.IsNaN(e.NLPD) {
				rows = append(rows, []string{
					shortened(a.Column), []string{"the fit", "the column alone"}[k], number(float64(a.Cells), 9),
					shown(e.RMSE, number(e.RMSE, 4)), shown(e.Misses, percent(e.Misses)), fixed(e.NLPD, 3), shown(e.Coverage, percent(e.Coverage)),
				})
			}
		}
	}
	return new(Document).Grid("llrrrrr", []string{"Target", "Predicted by", "True values", "RMSE", "Wrong level", "NLPD", "90% coverage"}, rows)
}
