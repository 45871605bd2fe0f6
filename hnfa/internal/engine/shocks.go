package engine

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A row's shocks are the innovations of its sources and then the noise of its cells, each in units of its own sd.
// A fit takes them to be independent. But its weights are an average over the years, and at any one time some shocks move together,
// which matters most to a sum of many columns. So where variances persist, a prediction gives the shocks the covariance that they have lately had.

const (
	shockDecay  = 0.985 // of a row's weight in that, from one tick to the next
	shockMemory = 300   // ticks, after which the weight is a hundredth
	mostShocks  = 320   // the work of a row grows with their cube
)

// A shockLog has one draw of each row's shocks, given that row and the earlier ones.
type shockLog struct {
	clock  *Clock
	size   int
	values []float64 // by tick
}

// newShockLog gives nil for a network whose shocks stay independent.
func newShockLog(w *wiring) *shockLog {
	data := w.net.Layers[Data]
	size := data.Size()
	if l := w.mainSources(); l != Data {
		size += w.net.Layers[l].Size()
	}
	if !data.Plan.Persistent || !w.conditionallyGaussian() || data.Size() < 2 || size > mostShocks {
		return nil
	}
	return &shockLog{w.net.clock, size, make([]float64, size*w.net.clock.Ticks())}
}

// recentShocks are those of the last ticks of a series, one tick after another.
type recentShocks struct {
	size   int
	values []float64
}

// before gives those of so many ticks that end before another.
func (s *shockLog) before(end, ticks int) recentShocks {
	return recentShocks{s.size, s.values[(end-min(ticks, shockMemory))*s.size : end*s.size]}
}

// covariance gives that of the shocks which follow these shocks e:
//
//	C = I + gain·E,   E = Σ w·(e·eᵀ − I),   gain = 1 − Σ w²·|e·eᵀ − I|² / |E|².
//
// The gain is Ledoit and Wolf's, the share of E that chance does not account for, so where the fit is right C stays near I.
func (s recentShocks) covariance() (c *mat.SymDense, gain float64) {
	m, n := s.size, len(s.values)/s.size
	weighted, excess := slices.Clone(s.values), dense(m, m)
	var total, chance float64
	for t, w := n-1, 1-shockDecay; t >= 0; t, w = t-1, w*shockDecay {
		e := weighted[t*m:][:m]
		square := floats.Dot(e, e)
		total, chance = total+w, chance+w*w*(square*square-2*square+float64(m))
		floats.Scale(w, e)
	}
	vec.AddProduct(excess, 1, vec.Matrix{Data: weighted, RowStride: 1, ColStride: m}, vec.Matrix{Data: s.values, RowStride: m, ColStride: 1}, m, n, m)
	addToDiagonal(excess, -total)
	if size := floats.Dot(excess.Data, excess.Data); size > chance {
		gain = 1 - chance/size
	}
	floats.Scale(gain, excess.Data)
	addToDiagonal(excess, 1)
	return mat.NewSymDense(m, excess.Data), gain
}

func addToDiagonal(m vec.Matrix, x float64) {
	for at := 0; at < len(m.Data); at += m.RowStride + 1 {
		m.Data[at] += x
	}
}

// A mingling turns independent shocks z into z + fade·(L − I)·z, for their covariance L·Lᵀ.
type mingling struct {
	excess vec.Matrix // L − I
	keeps  float64    // the share of the fade that outlasts a step, if the shocks to come are as C expects
}

// mingling gives that of the shocks which follow, or nil if they are independent.
func (s recentShocks) mingling() *mingling {
	if len(s.values) == 0 {
		return nil
	}
	c, gain := s.covariance()
	var factor mat.Cholesky
	if !factor.Factorize(c) { // a shock was not finite
		return nil
	}
	m := &mingling{dense(s.size, s.size), shockDecay + (1-shockDecay)*gain}
	factor.LTo(mat.NewTriDense(s.size, mat.Lower, m.excess.Data))
	addToDiagonal(m.excess, -1)
	return m
}
