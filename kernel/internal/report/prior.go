package report

import (
	"github.com/hnfalab/hnfalab/prior"
)

// Prior says what each level of a specification means, and tabulates its quantiles.
func Prior(spec prior.Spec, h prior.Hierarchy, inputs int) *Document {
	d := new(Document).Heading("%v, for %v", spec, h.Role)
	var meanings []string
	if spec.Scaled {
		meanings = append(meanings, spec.ExplainScaling(inputs))
	}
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
		meanings = append(meanings, h.Explain(level))
		rows = append(rows, quantiles(level.String()+" sigma", marginals.Sigma(level)))
	}
	rows = append(rows, quantiles("|"+h.Role.Noun()+"|", marginals.Value().Magnitude))
	return d.List(meanings...).Grid("lrrrrrrr", []string{"quantile", "1%", "5%", "25%", "50%", "75%", "95%", "99%"}, rows)
}
