package mcmc

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
)

// Quantity is a property of a column that the data identify: it does not depend on the order, signs or rotation
// of the sources, nor on whether a variation is put down to a source or to the noise.
type Quantity struct {
	Kind   Kind
	Column int
}

// Kind is what a Quantity measures. All follow from the covariances that the model implies in some evenly spaced rows.
type Kind int

// The kinds.
const (
	Spread     Kind = iota // the column's standard deviation in a typical row
	Residual               // the same, given the other columns that are followed
	Volatility             // the standard deviation over rows of the logarithm of its spread, where there are variance neurons
)

// followed lists the columns whose quantities are traced: all of them, or evenly spaced ones of a wide table.
func followed(n *engine.Network) []int {
	const most = 32
	return engine.Spaced(n.Layers[engine.Data].Size(), most)
}

func quantities(n *engine.Network) []Quantity {
	var all []Quantity
	for _, i := range followed(n) {
		all = append(all, Quantity{Spread, i}, Quantity{Residual, i})
		if n.Layers[engine.Data].Plan.VarianceNeurons {
			all = append(all, Quantity{Volatility, i})
		}
	}
	return all
}

// measure gives the quantities of a chain's present state.
func measure(chain *engine.Network) []float64 {
	const mostRows = 128
	covariance, columns := explain.NewCovariance(chain.Pick(engine.Spaced(chain.Rows(), mostRows))), followed(chain)
	typical := covariance.Typical(columns)
	var factor mat.Cholesky
	var precision mat.SymDense
	if factor.Factorize(typical) {
		_ = factor.InverseTo(&precision) // an ill-conditioned inverse still has a usable diagonal
	}
	var values []float64
	for k, i := range columns {
		residual := 0.0 // if the others determine the column to within rounding
		if !precision.IsEmpty() {
			residual = 1 / math.Sqrt(precision.At(k, k))
		}
		values = append(values, math.Sqrt(typical.At(k, k)), residual)
		if chain.Layers[engine.Data].Plan.VarianceNeurons {
			logs := covariance.Between(i, i)
			for t, variance := range logs {
				logs[t] = math.Log(variance) / 2
			}
			values = append(values, stat.PopStdDev(logs, nil))
		}
	}
	return values
}
