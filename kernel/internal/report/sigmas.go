package report

import (
	"cmp"
	"fmt"

	"github.com/hnfalab/hnfalab/hnfa"
)

// sigmas lists the posterior of each learnt sigma, and only the first few under any one prior.
func sigmas(d *Document, f *hnfa.Fit) {
	const most = 12
	var rows [][]string
	columns, counts, leftOut := f.DataUnits(), map[string]int{}, 0
	hidden := len(f.Structure().Layers)
	for _, h := range f.Hyperparameters() {
		prior, layer := fmt.Sprintf("%s of layer %d", h.Prior, h.To), cmp.Or(h.From, h.To)
		if h.From != 0 {
			prior = fmt.Sprintf("%s from layer %d to %d", h.Prior, h.From, h.To)
		}
		of := fmt.Sprintf("source %d.%d", layer, h.Unit+1)
		switch {
		case h.Removed:
			continue
		case counts[prior] == most:
			leftOut++
			continue
		case h.Unit < 0:
			of = "the group"
		case layer > hidden:
			of = shortened(f.Inputs()[h.Unit])
		case layer == 1:
			of = shortened(columns[h.Unit])
		}
		counts[prior]++
		quantile := func(p float64) string { return number(h.Posterior.Quantile(p), 3) }
		rows = append(rows, []string{prior, of, quantile(0.5), quantile(0.05), quantile(0.95)})
	}
	d.Grid("llrrr", []string{"prior", "sigma of", "median", "5%", "95%"}, rows)
	if leftOut > 0 {
		d.Say("An export has the other %s.", Count(leftOut, "sigma"))
	}
}
