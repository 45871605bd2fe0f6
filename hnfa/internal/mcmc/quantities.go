package mcmc

import (
	"math"
	"slices"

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

// Kind is what a Quantity measures. The first three follow from the covariances that the model implies in some evenly spaced rows.
type Kind int

// The kinds.
const (
	Spread     Kind = iota // the column's standard deviation in a typical row
	Residual               // the same, given the other columns that are followed
	Volatility             // the standard deviation over rows of the logarithm of its spread, where there are variance neurons

	// Relevance is of an input, whose first unit stands in Column: the largest sigma of the weights out of it.
	Relevance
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
	for _, unit := range followedInputs(n) {
		all = append(all, Quantity{Relevance, unit})
	}
	return all
}

// followedInputs lists the first unit of each input, or of evenly spaced ones, if inputs have sigmas of their own.
func followedInputs(n *engine.Network) (units []int) {
	const most = 32
	if n.Inputs() < 0 || !slices.ContainsFunc(n.LinksFrom(n.Inputs()), hasSigmas) {
		return nil
	}
	var firsts []int
	for unit, tied := range n.Layers[n.Inputs()].Plan.Tied {
		if !tied {
			firsts = append(firsts, unit)
		}
	}
	for _, k := range engine.Spaced(len(firsts), most) {
		units = append(units, firsts[k])
	}
	return units
}

func hasSigmas(link *engine.Link) bool { return !link.Empty() && link.Tree.LearnsSub() }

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
	for _, unit := range followedInputs(chain) {
		sigma := 0.0
		for _, link := range chain.LinksFrom(chain.Inputs()) {
			if hasSigmas(link) {
				sigma = max(sigma, 1/math.Sqrt(link.Tree.Sub[unit].Mean))
			}
		}
		values = append(values, sigma)
	}
	return values
}
