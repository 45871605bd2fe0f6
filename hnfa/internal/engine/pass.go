package engine

import (
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// pass says what one visit to every row does.
type pass struct {
	number   int     // of the sweep: it varies the gauss units' candidates, and keys the random streams
	draw     bool    // sample instead of optimising
	regain   bool    // while sampling, let ridges descend instead
	ceiling  float64 // if not 0, anneal: no cell is taken to be more precise than this
	seed     uint64
	held     []int     // the hidden layers whose values stay still
	gather   bool      // add up the statistics that the parameters need
	look     *Sight    // if not nil, receives what the rows say of the data, and the rows stay as they were
	rowCosts []float64 // if not nil, receives each row's cost
	forecast Forecast  // if not nil, receives the conditional distribution of each gap
}

func (p *pass) holds(l int) bool { return slices.Contains(p.held, l) }

// visit updates the latent nodes of one block.
func (b *block) visit(index int, p *pass, stats *statistics) {
	b.rng = nil
	if p.draw {
		b.key(p.seed, p.number, index)
	}
	b.load(index)
	if p.ceiling > 0 {
		b.anneal(p)
		return
	}
	if p.draw {
		b.draw(p)
	} else {
		b.improve(p)
	}
	for l, layer := range b.net.Layers {
		b.squares(l)
		if layer.Plan.VarianceNeurons {
			b.updateNeurons(l)
		}
		if layer.heavyTailed() {
			b.updateTails(l)
		}
	}
	if p.look != nil {
		b.look(p.look)
	} else {
		b.exchange(true)
	}
	if p.gather {
		b.gather(stats)
	}
	if p.rowCosts != nil {
		b.rowCosts(lanesOf(p.rowCosts, index))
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

// improve lowers the cost in the hidden layers' values. The covariances of linear layers are
// not kept between passes, so they come first: they depend on precisions alone.
func (b *block) improve(p *pass) {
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
	b.exchange(true)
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
		if p.regain {
			r.descend()
		} else {
			r.leap()
		}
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
