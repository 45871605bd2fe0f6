package report

import (
	"github.com/hnfalab/hnfalab/prior"
)

// Meanings says what each level of a specification commits one to.
func Meanings(spec prior.Spec, h prior.Hierarchy, inputs int) *Document {
	var meanings []string
	if spec.Scaled {
		meanings = append(meanings, spec.ExplainScaling(inputs))
	}
	for _, level := range h.Levels() {
		meanings = append(meanings, h.Explain(level))
	}
	return new(Document).List(meanings...)
}

// Quantiles tabulates those of each level's sigma, and of a parameter's magnitude.
func Quantiles(h prior.Hierarchy) *Document {
	quantiles := func(name string, m prior.Marginal) []string {
		row := []string{name}
		for _, p := range []float64{0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99} {
			row = append(row, prior.FormatLog(m.Log.Quantile(p), 3))
		}
		return row
	}
	marginals := h.Marginals()
	var rows [][]string
	for _, level := range h.Levels() {
		rows = append(rows, quantiles(level.String()+" sigma", marginals.Sigma(level)))
	}
	rows = append(rows, quantiles("|"+h.Role.Noun()+"|", marginals.Value().Magnitude))
	return new(Document).Grid("lrrrrrrr", []string{"quantile", "1%", "5%", "25%", "50%", "75%", "95%", "99%"}, rows)
}
