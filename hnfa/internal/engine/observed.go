package engine

import (
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// observed is the kind of the data. A cell is a latent value known to lie in a bin; q is uniform there.
type observed struct{}

func (observed) String() string         { return "observed" }
func (observed) traits() traits         { return traits{} }
func (observed) output(value Node) Node { return value }
func (observed) work(float64) float64   { return 0 }

type observedValues struct {
	*layerBlock
	known
	zero, one lanes
	gaps      forecastSpace
}

func (observed) open(l *layerBlock) values {
	o := &observedValues{layerBlock: l, gaps: newForecastSpace(l.Size(), 0)}
	allocate(l.Size(), &o.zero, &o.one)
	vec.Fill(o.one, 1)
	return o
}

// load brings in the cells, and finds the gaps and the rows that have nothing else.
func (o *observedValues) load() {
	b, s := o.b, &o.nodes[Value]
	for i, c := range b.net.Modelled() {
		if !o.moves(i) {
			s.mean[i] = *b.part(c.centre)
		}
		s.variance[i] = *b.part(c.variance)
	}
	vec.Where(o.seen, o.zero, s.variance, o.one, o.zero)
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
func (o *observedValues) improve()     {}

// draw moves each cell within its bin, where its conditional is a truncated Gaussian, by a
// Metropolis move with a uniform proposal. The log ratio is ½·p·(e² − e′²).
func (o *observedValues) draw() {
	b, s := o.b, &o.nodes[Value]
	for i, c := range b.net.Modelled() {
		if !o.moves(i) {
			continue
		}
		b.try(withinBin)
		for t, centre := range b.part(c.centre) {
			proposal := centre + (b.rng.Float64()-0.5)*math.Sqrt(12*s.variance[i][t])
			before := s.residual[i][t]
			after := before + proposal - s.mean[i][t]
			if b.accept(withinBin, t, s.precision[i][t]*(before*before-after*after)/2) {
				s.mean[i][t], s.residual[i][t] = proposal, after
			}
		}
	}
	o.squared = false
	if b.forecaster == Data {
		b.report(&o.gaps, gaussian{}, nil)
	}
}

// twiceCost is ln 2π. The cost is that of a density, so the bin's entropy is left out.
func (o *observedValues) twiceCost(dst lanes) { vec.Fill(dst, math.Log(2*math.Pi)) }
