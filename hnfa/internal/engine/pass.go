package engine

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A pass is one visit to every block.
type pass interface{ visit(b *block) }

// improving lowers the cost in every latent node.
type improving struct {
	held     []int // the hidden layers whose values stay still
	hastened bool  // see Runner.hasten
}

func (p *improving) visit(b *block) {
	b.fetch()
	if p.hastened {
		b.followStrides()
	}
	b.relate()
	b.improveValues(p.held)
	b.updateNoise()
	b.store()
}

// pricing improves the rows too, and gives the cost of each.
type pricing struct {
	costs []float64
	dry   bool // leave the network's rows as they were
}

func (p *pricing) visit(b *block) {
	b.load()
	b.improveValues(nil)
	b.updateNoise()
	if !p.dry {
		b.store()
	}
	b.rowCosts(b.part(p.costs))
}

// annealing improves the values with the data blurred. The variance neurons say nothing yet: they just follow their priors.
type annealing struct {
	held    []int
	ceiling float64 // no cell is taken to be more precise than this
}

func (p *annealing) visit(b *block) {
	b.load()
	b.blur(p.ceiling)
	b.improveValues(p.held)
	for _, l := range b.layers {
		u := &l.nodes[Variance]
		u.expected(u.mean)
	}
	b.store()
}

func (b *block) blur(ceiling float64) {
	precision := b.layers[Data].nodes[Value].precision
	vec.Clamp(precision, precision, 0, ceiling)
	for _, l := range b.layers {
		clear(l.nodes[Variance].precision)
	}
}

// sampling moves every latent node of a chain.
type sampling struct {
	seed     uint64
	forecast Forecast // if not nil, receives the conditional distribution of each gap
	learning bool     // the parameters move too
}

func (p *sampling) visit(b *block) {
	b.load()
	b.key(p.seed, b.turn, b.index)
	b.forecast = p.forecast
	if v, lagged := b.layers[b.forecaster].values.(*laggedValues); lagged && b.forecast != nil {
		v.reportGaps()
	}
	if v, plain := b.layers[b.forecaster].values.(*linearValues); plain && len(b.cells().windows) > 0 { // no gauss units or lags hold them as well
		v.slide()
	}
	b.layers[Data].values.draw()
	for _, r := range b.ridgeBlocks {
		r.draw()
	}
	for _, l := range b.hidden {
		b.layers[l].values.draw()
	}
	if p.learning {
		b.redrawEmpty()
	}
	b.updateNoise()
	b.store()
}

// redrawEmpty draws the hidden nodes of the rows that are not live from the prior, from the top down. The parameters move with those
// rows integrated out, which leaves them out of step. Moves of one node at a time would turn that misfit into ever wilder values.
func (b *block) redrawEmpty() {
	if b.liveRows == vec.Width {
		return
	}
	for _, l := range slices.Backward(b.layers) {
		if !l.Plan.Hidden() || l.Plan.Lags > 0 {
			continue
		}
		for _, part := range slices.Backward(l.Parts()) {
			y := &l.nodes[part]
			y.predict(y.residual)
			l.weigh(part)
			for t, live := range &b.live[0] {
				for j := 0; live == 0 && j < len(y.mean); j++ {
					y.mean[j][t] = y.residual[j][t] + b.rng.NormFloat64()/math.Sqrt(y.precision[j][t])
				}
			}
		}
		l.values.load()
	}
	b.relate()
}

// denoising gives the mean and variance of the data's A·x, and changes nothing.
type denoising struct{ signal []Node }

func (p *denoising) visit(b *block) {
	b.load()
	b.prepareValues(nil)
	data := b.layers[Data]
	mean, variance := data.nodes[Value].pulled, data.nodes[Value].square // nothing reads either after this
	data.nodes[Value].expected(mean)
	clear(variance)
	data.addDoubt(variance, Value)
	for i, node := range p.signal {
		*b.part(node.Mean), *b.part(node.Var) = mean[i], variance[i]
	}
}

func (b *block) prepareValues(held []int) {
	for _, l := range b.hidden {
		b.layers[l].values.prepare(slices.Contains(held, l))
	}
}

// improveValues lowers the cost in the values, from the data upwards.
func (b *block) improveValues(held []int) {
	b.prepareValues(held)
	b.layers[Data].values.improve()
	for _, r := range b.ridgeBlocks {
		if !slices.Contains(held, r.feed.From) && !slices.Contains(held, r.feed.To) {
			r.improve()
		}
	}
	for _, l := range b.hidden {
		if !slices.Contains(held, l) {
			b.layers[l].values.improve()
		}
	}
}

// updateNoise updates what sets the precision of each value, once the values have moved.
func (b *block) updateNoise() {
	for _, l := range b.layers {
		if l.Plan.Kind.traits().given {
			continue
		}
		l.squares()
		if l.Plan.VarianceNeurons {
			l.updateNeurons()
		}
		if l.heavyTailed() {
			l.updateTails()
		}
	}
}
