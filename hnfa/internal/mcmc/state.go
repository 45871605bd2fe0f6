package mcmc

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A Quantity is something to trace.
type Quantity func(*State) float64

// A State is a draw in some evenly spaced rows, with its units aligned.
// What its methods give does not depend on whether a variation is put down to one source or another.
type State struct {
	*engine.Network
	levelled   *engine.Network
	covariance *explain.Covariance
	typical    *mat.SymDense // of the followed columns
	precision  mat.SymDense  // its inverse, or empty
}

// Followed lists those of so many things that are traced: all of them, or evenly spaced ones of many.
func Followed(count int) []int {
	const most = 32
	return engine.Spaced(count, most)
}

func newState(draw, levelled *engine.Network) *State {
	s := &State{Network: draw, levelled: levelled, covariance: explain.NewCovariance(draw)}
	s.typical = s.covariance.Typical(Followed(draw.Layers[engine.Data].Size()))
	var factor mat.Cholesky
	if factor.Factorize(s.typical) {
		_ = factor.InverseTo(&s.precision) // an ill-conditioned inverse still has a usable diagonal
	}
	return s
}

// Spread is the standard deviation, in a typical row, of the k-th followed column.
func (s *State) Spread(k int) float64 { return math.Sqrt(s.typical.At(k, k)) }

// Residual is the same given the other followed columns, or 0 if they determine it to within rounding.
func (s *State) Residual(k int) float64 {
	if s.precision.IsEmpty() {
		return 0
	}
	return 1 / math.Sqrt(s.precision.At(k, k))
}

// LargestLoading is the size of a linear source's strongest weight to the data.
func (s *State) LargestLoading(l, j int) (largest float64) {
	for _, row := range s.levelled.Link(l, engine.Data, engine.Value).Weights {
		largest = max(largest, math.Abs(row[j].Mean))
	}
	return largest
}

// Retention is the sum of a source's weights on its own past.
func (s *State) Retention(l, j int) float64 { return s.levelled.Retention(l, j, j) }

// Volatility is the standard deviation over rows of the logarithm of a column's spread.
func (s *State) Volatility(column int) float64 {
	logs := s.covariance.Between(column, column)
	vec.InPlace(vec.Log, logs)
	return stat.PopStdDev(logs, nil) / 2
}
