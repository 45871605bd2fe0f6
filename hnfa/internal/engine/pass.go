package engine

import (
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// pass says what one visit to every row does.
type pass struct {
	number   int   // of the sweep: it varies the gauss units' candidates, and keys the random streams
	held     []int // the hidden layers whose values stay still
	hastened bool  // see Runner.Hasten
	gather   bool  // add up the statistics that the parameters need

	draw     bool // sample instead of optimising
	seed     uint64
	forecast Forecast // if not nil, receives the conditional distribution of each gap

	ceiling  float64   // if not 0, anneal: no cell is taken to be more precise than this
	rowCosts []float64 // if not nil, receives each row's cost
	dry      bool      // leave the rows as they were
	signal   []Node    // if not nil, receives the data's A·x, and nothing else is done
}

func (p *pass) holds(l int) bool { return slices.Contains(p.held, l) }

// visit updates the latent nodes of one block.
func (b *block) visit(index int, p *pass, stats *statistics) {
	b.rng = nil
	b.load(index, p.hastened)
	switch {
	case p.signal != nil:
		b.reportSignal(p)
		return
	case p.ceiling > 0:
		b.anneal(p)
	case p.draw:
		b.key(p.seed, p.number, index)
		b.draw(p)
		b.updateNoise()
	default:
		b.improve(p)
		b.updateNoise()
	}
	if !p.dry {
		b.exchange(true)
	}
	if p.gather {
		b.gather(stats)
	}
	if p.rowCosts != nil {
		b.rowCosts(lanesOf(p.rowCosts, index))
	}
}

// updateNoise updates what sets the precision of each value, once the values have moved.
func (b *block) updateNoise() {
	for l, layer := range b.net.Layers {
		b.squares(l)
		if layer.Plan.VarianceNeurons {
			b.updateNeurons(l)
		}
		if layer.heavyTailed() {
			b.updateTails(l)
		}
	}
}

// key points the block's random stream at a place that depends on nothing but the arguments,
// so that draws do not depend on which worker makes them.
func (b *block) key(seed uint64, sweep, task int) {
	b.stream.Seed(mix(mix(seed)+uint64(sweep)), mix(uint64(task)))
	b.rng = b.random
}

// mix is the SplitMix64 finaliser, which spreads nearby keys over the whole range.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// restoreCovariances gives the linear layers their optimal covariances, which are not kept between passes.
// They depend on precisions alone, so they can come before any mean moves.
func (b *block) restoreCovariances(p *pass) {
	for _, l := range b.hidden {
		switch {
		case !b.net.Layers[l].Plan.Linear:
		case p.holds(l):
			b.holdLinear(l)
		default:
			b.condition(l, true)
			b.spreadLinear(l)
		}
	}
}

// improve lowers the cost in the hidden layers' values.
func (b *block) improve(p *pass) {
	b.restoreCovariances(p)
	for _, r := range b.ridgeBlocks {
		if !p.holds(r.feed.From) && !p.holds(r.feed.To) {
			r.prepare()
			r.descend()
		}
	}
	for _, l := range b.hidden {
		switch {
		case p.holds(l):
		case b.net.Layers[l].Plan.Linear:
			b.improveLinear(l)
		default:
			b.updateGauss(l, p.number)
		}
	}
}

// anneal is improve with the data blurred. The variance neurons say nothing yet: they just follow their priors.
func (b *block) anneal(p *pass) {
	precision := b.layers[0].nodes[Value].precision
	vec.Clamp(precision, precision, 0, p.ceiling)
	for l := range b.layers {
		clear(b.layers[l].nodes[Variance].precision)
	}
	b.improve(p)
	for l := range b.layers {
		neuron := &b.layers[l].nodes[Variance]
		vec.Sub(neuron.mean, neuron.mean, neuron.residual)
	}
}

// draw moves the cells and the hidden layers' values.
func (b *block) draw(p *pass) {
	b.drawCells()
	forecast := p.forecast
	for _, r := range b.ridgeBlocks {
		r.prepare()
		if forecast != nil && b.net.Link(r.feed.To, 0, Value) != nil {
			r.forecast(forecast)
			forecast = nil
		}
		r.leap()
	}
	if forecast != nil && b.integrated == 0 {
		b.forecast(forecast, gaussian{}, nil)
	}
	for _, l := range b.hidden {
		switch {
		case !b.net.Layers[l].Plan.Linear:
			b.updateGauss(l, p.number)
		case l == b.integrated:
			b.drawLinear(l, forecast)
		default:
			b.drawLinear(l, nil)
		}
		if b.leads[l] {
			b.leapLinear(l)
		}
	}
}
