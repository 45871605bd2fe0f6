package engine

import (
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Under q a cell in a window holds its sources as if it had been seen exactly. A filter would then be sure
// that they lie just within the window, and forecast a yes or a no to change with the next small step.
// So its states come from expectation propagation (Minka, 2001). A window stands for a site exp(ν·f − ½τ·f²) in the
// cell's signal f = A·x, which gives f the mean and the variance that the window would, beside all else that is known.

// sites holds τ and ν, for each column that has windows and each row.
type sites struct{ precisions, slopes [][]float64 }

// newSites gives nil unless the data have windows, and sources with lags feed them linearly.
func newSites(f *filtering) *sites {
	n := f.net
	if n.Curved() || f.full.Layers[f.mainSources()].Plan.Lags == 0 || !slices.ContainsFunc(n.Modelled(), Column.Windowed) {
		return nil
	}
	s := &sites{make([][]float64, len(n.Modelled())), make([][]float64, len(n.Modelled()))}
	for i, c := range n.Modelled() {
		if c.Windowed() {
			s.precisions[i], s.slopes[i] = n.filled(0), n.filled(0)
		}
	}
	return s
}

// match moves a block's sites by a fraction of the way, and gives its cells the squares E (z − f)² that their windows imply.
//
// Without its site, f ~ N(m, v). Let α and −β be the first two derivatives in m of the window's log probability, under a noise of the precision p. Then
//
//	τ = β/(1 − βv),   ν = (α + βm)/(1 − βv),   E (z − f)² = 1/p + (α² − β)/p².
func (s *sites) match(b *block, fraction float64) {
	const least = 1e-12 // of what rounding can leave of 1 − τ·Var f
	o := b.layers[Data].values.(*observedValues)
	cells, q, squares, spread := &o.nodes[Value], &o.truncated, o.squares(), o.gaps.variance
	clear(spread)
	o.layerBlock.addDoubt(spread, Value)
	for _, i := range o.windows {
		c, tau, nu := &b.net.data[i], b.part(s.precisions[i]), b.part(s.slopes[i])
		var whole single // 1/(v + 1/p)
		for t, variance := range &spread[i] {
			left := max(1-tau[t]*variance, least)
			q.centre[0][t], spread[i][t] = (cells.mean[i][t]-cells.residual[i][t]-nu[t]*variance)/left, variance/left
			whole[0][t] = 1 / (spread[i][t] + 1/cells.precision[i][t])
		}
		lower, upper := o.rows(c.lower), o.rows(c.upper)
		q.cut(lower, upper, whole[:])
		for t, w := range &whole[0] {
			if !(lower[0][t] < upper[0][t]) {
				continue
			}
			alpha, beta, p := w*q.shift[0][t], w*max(1-w*q.variance[0][t], least), cells.precision[i][t]
			left := max(1-beta*spread[i][t], least)
			tau[t] += fraction * (beta/left - tau[t])
			nu[t] += fraction * ((alpha+beta*q.centre[0][t])/left - nu[t])
			squares[i][t] = (1 + (alpha*alpha-beta)/p) / p
		}
	}
}

// standIn gives the cells in windows the precisions and the pulls of their sites.
func (s *sites) standIn(b *block) {
	o := b.layers[Data].values.(*observedValues)
	cells := &o.nodes[Value]
	for _, i := range o.windows {
		c, tau, nu := &b.net.data[i], b.part(s.precisions[i]), b.part(s.slopes[i])
		var residual single
		for t, mean := range &cells.mean[i] {
			residual[0][t] = nu[t]/tau[t] - mean + cells.residual[i][t]
		}
		lower, upper := o.rows(c.lower), o.rows(c.upper)
		vec.Where(at(cells.residual, i), lower, upper, residual[:], at(cells.residual, i))
		vec.Where(at(cells.precision, i), lower, upper, o.rows(s.precisions[i]), at(cells.precision, i))
	}
}
