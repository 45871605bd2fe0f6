package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A margin is a ridge in a block whose sources have lags, and so are for a track or a filter to move. It integrates the gauss
// units g out of the ridge's model. With Λ_gg = L·Lᵀ, X = L⁻¹·Λ_gs and c = L⁻¹·slope_g, that leaves the sources
//
//	the precision Λ_ss − XᵀX   and the slope slope_s − Xᵀc,
//
// and given their step δ, that of the gauss units is N(L⁻ᵀ(c − X·δ), Λ_gg⁻¹).
type margin struct {
	*ridgeBlock
	left  gaussian // of the sources
	given gaussian // L and c
	cross lanes    // the columns of X
}

func newMargin(r *ridgeBlock) *margin {
	m := r.units.Size()
	return &margin{r, newGaussian(r.k), newGaussian(m), make(lanes, r.k*m)}
}

func (r *margin) column(i int) lanes { return r.cross[i*r.units.Size():][:r.units.Size()] }

func (r *margin) integrate() {
	k := r.k
	r.prepare()
	r.expand()
	for j := range r.given.slope {
		row := r.model.precision[vec.Pair(k+j, 0):]
		copy(r.given.precision[vec.Pair(j, 0):], row[k:][:j+1])
		for i := range k {
			r.column(i)[j] = row[i]
		}
	}
	copy(r.given.slope, r.model.slope[k:])
	r.given.factor()
	vec.Forward(r.given.precision, r.given.slope)
	copy(r.left.precision, r.model.precision)
	copy(r.left.slope, r.model.slope)
	for i := range k {
		vec.Forward(r.given.precision, r.column(i))
		vec.Neg(r.term, r.column(i))
		vec.SumProducts(&r.left.slope[i], r.term, r.given.slope)
		for earlier := range i + 1 {
			vec.SumProducts(&r.left.precision[vec.Pair(i, earlier)], r.term, r.column(earlier))
		}
	}
}

// reportGaps forecasts the gaps from the model, with the marginal that the whole series gives the sources in place of the row's own.
func (r *margin) reportGaps(marginal gaussian) {
	r.integrate()
	precision, slope := r.model.precision[:vec.Pairs(r.k)], r.model.slope[:r.k]
	vec.Sub(precision, precision, r.left.precision)
	vec.Add(precision, precision, marginal.precision)
	vec.Sub(slope, slope, r.left.slope)
	vec.Add(slope, slope, marginal.slope)
	r.whiten()
	r.report()
}

// A trail says, row by row, how the gauss units of a ridge follow a step δ of its sources: by step + G·δ.
type trail struct {
	net          *Network
	layer, k, m  int
	steps, gains []float64
	origin       []float64 // the values where it was laid
}

func newTrail(n *Network, r *ridge) *trail {
	k, m := r.feed.sources, len(r.feed.Weights)
	return &trail{n, r.feed.To, k, m, make([]float64, n.span()*m), make([]float64, n.span()*k*m), make([]float64, n.span()*m)}
}

func (t *trail) step(row int) []float64 { return t.steps[row*t.m:][:t.m] }

// lay fills a block's part of a trail, whose steps are to be L⁻ᵀc. That spends X and c.
func (r *margin) lay(t *trail) {
	vec.Neg(r.cross, r.cross)
	for i := range r.k {
		vec.Backward(r.given.precision, r.column(i))
	}
	steps := r.given.step(nil)
	for lane := range r.b.ticks() {
		row := r.b.index*vec.Width + lane
		for j := range steps {
			t.steps[row*t.m+j], t.origin[row*t.m+j] = steps[j][lane], r.units.nodes[Value].mean[j][lane]
		}
		for x := range r.cross {
			t.gains[row*len(r.cross)+x] = r.cross[x][lane]
		}
	}
}

// follow completes a row's step, and gives the fraction of it that can be trusted, as [ridgeBlock.trusted] does.
func (t *trail) follow(row int, sources []float64) (trusted float64) {
	for i, d := range sources {
		floats.AddScaled(t.step(row), d, t.gains[(row*t.k+i)*t.m:][:t.m])
	}
	return 1 / max(1, floats.Norm(t.step(row), math.Inf(1)))
}

func (t *trail) move(row int, factor float64) {
	for j, d := range t.step(row) {
		t.net.units[t.layer][j].nodes[Value].Mean[row] = t.origin[row*t.m+j] + factor*d
	}
}
