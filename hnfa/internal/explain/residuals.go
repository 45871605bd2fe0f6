package explain

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Persistence gives, for each column, the correlation of its residuals in neighbouring rows and
// the number of such pairs. Residuals are in units of their noise, so that no burst decides it.
func Persistence(n *engine.Network) (correlations []float64, pairs []int) {
	n = manageable(n, nil)
	outputs := n.Outputs()
	for i, column := range n.Modelled() {
		residual, cells := n.Signal(0, i, engine.Value, outputs), n.Node(0, i, engine.Value).Mean
		var before, after []float64
		for t, u := range n.LogPrecision(0, i).Mean {
			residual[t] = (cells[t] - residual[t]) * math.Exp(u/2)
			if t > 0 && column.Seen(t) && column.Seen(t-1) {
				before, after = append(before, residual[t-1]), append(after, residual[t])
			}
		}
		correlation := 0.0
		if len(before) > 2 {
			correlation = stat.Correlation(before, after, nil)
		}
		correlations, pairs = append(correlations, correlation), append(pairs, len(before))
	}
	return correlations, pairs
}
