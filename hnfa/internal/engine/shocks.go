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
	mostShocks  = 96    // the work of a row grows with their cube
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

// covariance gives that of the shocks e which follow so many ticks, the last of them before end:
//
//	C = I + gain·E,   E = Σ w·(e·eᵀ − I),   gain = 1 − Σ w²·|e·eᵀ − I|² / |E|².
//
// The gain is Ledoit and Wolf's, the share of E that chance does not account for, so where the fit is right C stays near I.
func (s *shockLog) covariance(end, ticks int) (c *mat.SymDense, gain float64) {
	m, n := s.size, min(ticks, shockMemory)
	recent := s.values[(end-n)*m : end*m]
	weighted, excess := slices.Clone(recent), dense(m, m)
	var total, chance float64
	for t, w := n-1, 1-shockDecay; t >= 0; t, w = t-1, w*shockDecay {
		e := weighted[t*m:][:m]
		square := floats.Dot(e, e)
		total, chance = total+w, chance+w*w*(square*square-2*square+float64(m))
		floats.Scale(w, e)
	}
	vec.AddProduct(excess, 1, vec.Matrix{Data: weighted, RowStride: 1, ColStride: m}, vec.Matrix{Data: recent, RowStride: m, ColStride: 1}, m, n, m)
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

// after gives the mingling of the shocks that follow a row.
func (s *shockLog) after(row int) *mingling {
	c, gain := s.covariance(s.clock.tick[row]+1, s.clock.Age(row)+1)
	var factor mat.Cholesky
	if !factor.Factorize(c) { // a shock was not finite
		return nil
	}
	m := &mingling{dense(s.size, s.size), shockDecay + (1-shockDecay)*gain}
	factor.LTo(mat.NewTriDense(s.size, mat.Lower, m.excess.Data))
	addToDiagonal(m.excess, -1)
	return m
}

// shockSpace is the part of a tightener's workspace that draws shocks.
type shockSpace struct {
	shocks, noise lanes
	form          lanes  // ½·(C⁻¹ − I), packed, with the entries off the diagonal counted twice
	logRoot       single // ½·ln det C
}

// drawShocks takes them from their posterior, given the precisions and the conditional of the sources that integrate has left.
// It uses up the noise. With lags, the innovation has only a share in a source's deviation δ from its prediction, whose
// covariance is S. Matheron's rule finds that from a draw ẽ of the prior and the δ̃ which comes with it: e = ẽ + S⁻¹·(δ − δ̃)/√p.
func (t *tightener) drawShocks() {
	data, k := t.neurons[0], len(t.shocks)-t.layers[Data].Size()
	cells, own := &data.nodes[Value], t.shocks[k:]
	copy(own, cells.residual)
	if s := t.sources; s != nil {
		step, prior, past, sd := t.noise[:k], t.noise[k:2*k], t.noise[2*k:3*k], s.fall
		vec.Add(step, step, s.prior.slope)
		vec.Backward(s.prior.precision, step)
		vec.Neg(s.step, step)
		vec.Apply(own, s.children[0].mean, s.step)

		vec.Plus(sd, t.sourcePrecisions(), tiny)
		vec.Div(sd, s.seen, sd)
		vec.Sqrt(sd, sd)
		colour(s.step, s.spreadRoot, past)
		vec.AddMul(s.step, sd, prior)
		vec.Add(step, step, s.offset)
		vec.Sub(step, step, s.step)
		vec.Forward(s.conditional.precision, step)
		vec.Backward(s.conditional.precision, step)
		copy(t.shocks, prior)
		vec.AddMul(t.shocks[:k], sd, step)
	}
	work := data.change
	vec.Sqrt(work, data.weight)
	vec.Mul(own, own, work)
	vec.Minus(work, 1, data.seen) // the variance that is left: all at a gap, and that of a cell in its bin or window
	vec.AddMul(work, data.weight, cells.variance)
	vec.Sqrt(work, work)
	vec.AddMul(own, work, t.noise[3*k:])
}

// logShocks draws those of the block's rows under q's precisions. A row's age keys its noise, so the order of the file has no say.
func (t *tightener) logShocks(log *shockLog) {
	if t.sources != nil {
		t.sources.recall()
	}
	for _, u := range t.neurons {
		copy(u.weight, u.nodes[Value].precision)
	}
	t.integrate()
	for lane, tick := range t.ticks() {
		t.key(0, 1, log.clock.age[tick])
		for j := range t.noise {
			t.noise[j][lane] = t.rng.NormFloat64()
		}
	}
	t.drawShocks()
	for lane, tick := range t.ticks() {
		for j := range t.shocks {
			log.values[tick*log.size+j] = t.shocks[j][lane]
		}
	}
}

// recallShocks works out the covariance that the earlier rows give each row's shocks.
func (t *tightener) recallShocks(log *shockLog) {
	for lane, tick := range t.ticks() {
		c, _ := log.covariance(tick, log.clock.age[tick])
		for j := range log.size {
			for i := range j + 1 {
				t.form[vec.Pair(j, i)][lane] = c.At(i, j)
			}
		}
	}
	vec.Cholesky(t.form, log.size)
	t.cost = single{}
	t.addLogRoot(1, t.form, log.size)
	t.logRoot = t.cost
	vec.Invert(t.form, slices.Clone(t.form), make(lanes, len(t.form)), log.size)
	for j := range log.size {
		diagonal := at(t.form, vec.Pair(j, j))
		vec.Affine(diagonal, 0.5, diagonal, -0.5)
	}
}

// mingle weighs a draw by N(e; 0, C) / N(e; 0, I), at one draw of its shocks e.
func (t *tightener) mingle() {
	clear(t.noise)
	addNoise(t.noise, t.rng)
	t.drawShocks()
	vec.Add(t.cost[:], t.cost[:], t.logRoot[:])
	for j := range t.shocks {
		var sum single
		vec.SumProducts(&sum[0], t.form[vec.Pair(j, 0):][:j+1], t.shocks[:j+1])
		vec.AddMul(t.cost[:], sum[:], at(t.shocks, j))
	}
}
