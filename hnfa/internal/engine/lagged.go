package engine

import "github.com/hnfalab/hnfalab/hnfa/internal/vec"

// laggedValues is what a block holds of a linear layer with lags. The block only reads the sources s: their track moves them.
// Their past x, the sources of the last rows, is one more parent of theirs, with which they are joint.
type laggedValues struct {
	*linearValues
	track *laggedTrack

	window         lanes // these three, and the covariance of s, side by side
	pastCovariance lanes // Cov x, packed
	cross          lanes // Cov(s_i, x), for each i in turn
	doubled        lanes // workspace
	pastVariance   lanes // of the earlier values, as stored

	stepper *stepper // nil unless x is in the basis of a layer that walks
}

// pastOf is the past of a layer's sources as a parent.
type pastOf struct{ *laggedValues }

func newLaggedValues(v *linearValues) *laggedValues {
	k := v.Size()
	m := k * v.Plan.Lags
	l := &laggedValues{linearValues: v, track: v.b.lagged[v.number], window: make(lanes, vec.Pairs(k+m)), doubled: make(lanes, vec.Pairs(m))}
	l.covariance, l.pastCovariance, l.cross = l.window[:vec.Pairs(k)], l.window[vec.Pairs(k):][:vec.Pairs(m)], l.window[vec.Pairs(k)+vec.Pairs(m):]
	allocate(m, &v.past.output, &v.past.outputSquare, &l.pastVariance)
	v.past.parent = pastOf{l}
	if v.Plan.levels() < v.Plan.Lags {
		l.stepper = &stepper{v.Plan.Lags, make(lanes, m)}
	}
	return l
}

// load brings in s and x. A row that opens a series has no x, and its regression is masked as that of a gap is.
func (v *laggedValues) load() {
	b, s, lags := v.b, &v.nodes[Value], v.Plan.Lags
	clock, units := b.net.clock, b.net.units[v.number]
	var seen vec.Lanes
	var rows [vec.Width]int
	for d := range lags {
		for lane, t := range b.ticks() {
			if clock.age[t] >= lags {
				seen[lane], rows[lane] = 1, clock.order[t-d-1]
			}
		}
		for j := range units {
			kept, output, variance := units[j].nodes[Value], &v.past.output[j*lags+d], &v.pastVariance[j*lags+d]
			for lane, row := range &rows {
				if output[lane] = seen[lane] * kept.Mean[row]; kept.Var != nil {
					variance[lane] = seen[lane] * kept.Var[row]
				}
			}
		}
	}
	if copy(v.past.outputSquare, v.pastVariance); v.stepper != nil { // its squares are put right with the covariances
		v.stepper.change(v.past.output)
	}
	vec.AddMul(v.past.outputSquare, v.past.output, v.past.output)
	for j := range units {
		kept := units[j].nodes[Value]
		if v.seen[j], s.mean[j] = seen, *b.part(kept.Mean); kept.Var != nil {
			s.variance[j] = *b.part(kept.Var)
		}
	}
	v.linearValues.load()
}

// prepare fetches the covariances from the track. Before that has any, the stored variances stand in.
func (v *laggedValues) prepare(bool) {
	defer v.changeWindow()
	if v.track.solved {
		v.track.fetchCovariances(v.b, v.window)
		return
	}
	clear(v.window)
	for j, variance := range v.nodes[Value].variance {
		v.covariance[vec.Pair(j, j)] = variance
	}
	for j, variance := range v.pastVariance {
		v.pastCovariance[vec.Pair(j, j)] = variance
	}
}

// changeWindow takes the covariances of the earlier values to the basis of x.
func (v *laggedValues) changeWindow() {
	if v.stepper == nil {
		return
	}
	v.stepper.change(v.cross)
	v.stepper.changeCovariance(v.pastCovariance)
	for j := range v.past.outputSquare {
		v.past.outputSquare[j] = v.pastCovariance[vec.Pair(j, j)]
	}
	vec.AddMul(v.past.outputSquare, v.past.output, v.past.output)
}

func (*laggedValues) improve() {}
func (*laggedValues) draw()    {}

// twiceCost is 0: the entropy is the track's.
func (*laggedValues) twiceCost(dst lanes) { clear(dst) }

// reportGaps forecasts the gaps with the whole track integrated out, from the marginal of its conditional in each row.
func (v *laggedValues) reportGaps() {
	k, g, offset := v.Size(), v.conditional, v.startSlope
	v.track.fetchCovariances(v.b, v.covariance)
	vec.Cholesky(v.covariance, k)
	vec.Invert(g.precision, v.covariance, v.packed, k)
	for lane, t := range v.b.ticks() {
		for j, d := range v.track.at(v.track.slope, t, t+1) {
			offset[j][lane] = d
		}
	}
	clear(g.slope)
	for j := range k {
		for i := range k {
			vec.AddMul(at(g.slope, j), at(g.precision, vec.Pair(max(i, j), min(i, j))), at(offset, i))
		}
	}
	if ridge := v.b.margins[v.number]; ridge != nil {
		ridge.reportGaps(g)
		return
	}
	g.factor()
	vec.Forward(g.precision, g.slope)
	v.b.report(&v.gaps, g, v.loadings)
}

// addSpread adds Var(s_i − φᵀx) − Var s_i = φᵀ·Cov x·φ − 2·φᵀ·Cov(x, s_i), for the weights φ into each source.
func (v pastOf) addSpread(dst lanes, m *matrix) {
	addQuadratic(dst, m, v.pastCovariance, v.doubled)
	for i := range dst {
		var linear single
		vec.Apply(linear[:], m.mean.From(i, 0), v.cross[i*m.sources:][:m.sources])
		vec.AddScaled(at(dst, i), -2, linear[:])
	}
}

func (v pastOf) addCovariance(second lanes, offset int) {
	addPackedAt(second, offset, v.pastCovariance, len(v.past.output))
}

// addCross completes Σ w·E s·E x, for each source, to Σ w·E s·x.
func (v pastOf) addCross(cross []float64, e edge, weight lanes) {
	for i := range weight {
		vec.Dots(cross[i*e.node.width+e.offset:], e.sources, at(weight, i), v.cross[i*e.sources:][:e.sources])
	}
}
