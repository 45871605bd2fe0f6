package engine

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// observed is the kind of the data. A [Cell] is a latent value known to lie in a bin or a window.
type observed struct{}

func (observed) String() string         { return "observed" }
func (observed) traits() traits         { return traits{} }
func (observed) output(value Node) Node { return value }
func (observed) work(float64) float64   { return 0 }

type observedValues struct {
	*layerBlock
	known
	bins      lanes // the variance of each cell's bin
	twice     lanes // see twiceCost
	zero, one lanes
	windows   []int // the columns that have any
	walls     lanes // in flight, P and Q for each of those,
	doubts    lanes // or the variance of its cells if they are integrated out
	truncated truncated
	gaps      forecastSpace
}

var logTwoPi = math.Log(2 * math.Pi)

func (observed) open(l *layerBlock) values {
	o := &observedValues{layerBlock: l, gaps: newForecastSpace(l.Size(), 0), truncated: newTruncated()}
	allocate(l.Size(), &o.twice, &o.zero, &o.one)
	o.bins = l.nodes[Value].variance
	for i, c := range l.b.net.Modelled() {
		if c.Windowed() {
			o.windows = append(o.windows, i)
		}
	}
	if len(o.windows) > 0 {
		allocate(l.Size(), &o.bins)
		allocate(2*len(o.windows), &o.walls)
		allocate(len(o.windows), &o.doubts)
	}
	vec.Fill(o.one, 1)
	vec.Fill(o.twice, logTwoPi)
	return o
}

// rows is the block's share of one of a column's arrays.
func (o *observedValues) rows(array []float64) lanes { return at(vec.View(array), o.b.index) }

// load brings in the cells, and finds the gaps and the rows that have nothing else.
func (o *observedValues) load() {
	b, s := o.b, &o.nodes[Value]
	for i, c := range b.net.Modelled() {
		vec.Stream(&o.bins[i], b.part(c.variance))
		switch {
		case b.drawn() && o.moves(i):
		case c.Windowed():
			lower, upper := o.rows(c.lower), o.rows(c.upper)
			vec.Where(at(s.mean, i), lower, upper, at(s.mean, i), o.rows(c.centre))
			vec.Where(at(s.variance, i), lower, upper, at(s.variance, i), at(o.bins, i))
		default:
			vec.Stream(&s.mean[i], b.part(c.centre))
			s.variance[i] = o.bins[i]
		}
	}
	vec.Where(o.seen, o.zero, o.bins, o.one, o.zero)
	clear(b.live)
	vec.SumProducts(&b.live[0], o.seen, o.seen)
	vec.Clamp(b.live, b.live, 0, 1)
	b.liveRows = vec.Sum(&b.live[0])
}

// moves reports whether the network keeps a column's latent values, which otherwise stay at the centres of their bins.
func (o *observedValues) moves(column int) bool {
	return o.b.net.units[o.number][column].nodes[Value].Mean != nil
}

func (o *observedValues) prepare(bool) {}

// cut works out the conditional of a column's cells in their windows, which it returns, and gives them its mean residual.
func (o *observedValues) cut(i int) (lower, upper lanes) {
	s, q, c := &o.nodes[Value], &o.truncated, &o.b.net.data[i]
	lower, upper = o.rows(c.lower), o.rows(c.upper)
	vec.Sub(q.centre, at(s.mean, i), at(s.residual, i))
	q.cut(lower, upper, at(s.precision, i))
	vec.Where(at(s.residual, i), lower, upper, q.shift, at(s.residual, i))
	return lower, upper
}

// improve gives each cell in a window its optimal q, which is N(E A·x, 1/p) cut to the window.
func (o *observedValues) improve() {
	s, q := &o.nodes[Value], &o.truncated
	for _, i := range o.windows {
		lower, upper := o.cut(i)
		vec.Add(q.centre, q.centre, q.shift)
		vec.Where(at(s.mean, i), lower, upper, q.centre, at(s.mean, i))
		vec.Where(at(s.variance, i), lower, upper, q.variance, at(s.variance, i))
		vec.Fill(at(o.twice, i), logTwoPi)
		vec.Where(at(o.twice, i), lower, upper, q.twiceCost, at(o.twice, i))
		o.squared = false
	}
}

// draw takes each cell from its conditional, a truncated Gaussian. In a window that is exact. In a bin it
// is a Metropolis move with a uniform proposal, whose log ratio is ½·p·(e² − e′²).
func (o *observedValues) draw() {
	b, s := o.b, &o.nodes[Value]
	for i, c := range b.net.Modelled() {
		if !o.moves(i) {
			continue
		}
		lower, upper := &o.zero[0], &o.zero[0]
		if c.Windowed() {
			lower, upper = b.part(c.lower), b.part(c.upper)
		}
		mean, residual, precision := &s.mean[i], &s.residual[i], &s.precision[i]
		b.try(withinBin)
		for t, centre := range b.part(c.centre) {
			if lower[t] < upper[t] {
				expected := mean[t] - residual[t]
				residual[t] = noiseWithin(lower[t]-expected, upper[t]-expected, precision[t], b.rng)
				mean[t] = expected + residual[t]
				continue
			}
			proposal := centre + (b.rng.Float64()-0.5)*math.Sqrt(12*o.bins[i][t])
			after := residual[t] + proposal - mean[t]
			if b.accept(withinBin, t, precision[t]*(residual[t]*residual[t]-after*after)/2) {
				mean[t], residual[t] = proposal, after
			}
		}
	}
	o.squared = false
	if b.forecaster == Data {
		b.report(&o.gaps, gaussian{}, nil)
	}
}

// twiceCost of a bin is ln 2π alone: it counts as a density, so its entropy is left out.
func (o *observedValues) twiceCost(dst lanes) { copy(dst, o.twice) }

// keepCells gives the network a place for the latent values of the columns that have windows.
func (n *Network) keepCells() {
	for i, c := range n.Modelled() {
		if value := &n.units[Data][i].nodes[Value]; c.Windowed() && value.Mean == nil {
			*value = Node{slices.Clone(c.centre), slices.Clone(c.variance)}
		} else if kept := len(value.Var); kept > 0 && kept < len(c.centre) { // a clock has added rows
			*value = Node{append(value.Mean, c.centre[kept:]...), append(value.Var, c.variance[kept:]...)}
		}
	}
}
