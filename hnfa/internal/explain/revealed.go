package explain

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Revealed gives, for each unit but the inputs, layer after layer, the fraction of its innovation's variance that a typical row reveals.
func Revealed(n *engine.Network) (fractions []float64) {
	n = manageable(n, nil)
	outputs := n.Outputs()
	for l, size := range n.Sizes() {
		for i := 0; i < size && l != n.Inputs(); i++ {
			fraction, _ := revealed(n, l, i, outputs)
			fractions = append(fractions, fraction)
		}
	}
	return fractions
}

// revealed gives that of one unit, and the share of the rows that see it. It is less
// than all in a window, or where a source or a column's noise could as well be the cause.
func revealed(n *engine.Network, l, i int, outputs [][][]float64) (fraction, share float64) {
	var seen []float64
	if share = 1; l == engine.Data {
		seen = seenRows(n, i)
		share = stat.Mean(seen, nil)
	}
	squares := n.Signal(l, i, engine.Value, outputs)
	floats.Sub(squares, n.Node(l, i, engine.Value).Mean)
	if remembered := n.Remembered(l, i); remembered != nil {
		floats.Add(squares, remembered)
	}
	for t, u := range n.LogPrecision(l, i).Mean {
		squares[t] = min(squares[t]*squares[t]*math.Exp(u), wildSquare)
	}
	if fraction = stat.Mean(squares, seen); !(fraction < 1) {
		return 1, share
	}
	return fraction, share
}

// wildSquare is the most that one row counts for, such as the first of a walk.
const wildSquare = 25

// information is Fisher's, in a typical row, on a unit's log variance.
func information(n *engine.Network, l, i int, outputs [][][]float64) float64 {
	fraction, share := revealed(n, l, i, outputs)
	return share * fraction * fraction / 2
}
