package engine

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/hamilton"
)

// A bridge is a flight in which a source fades in or out, while all else adapts to it. As β goes between 0 and 1,
// the weights w out of the source count as √β·w in the likelihood, and have the log prior
//
//	(1 − β)·ln q(w) + β·ln p(w).
//
// At 0 that is the posterior without the source, times the densities from which a birth draws it: the trap q
// for w, and the prior for the rest. At 1 it is the posterior with the source. β moves by one notch for each gradient,
// so a death retraces a birth, and Metropolis's test of the energies at the two ends is exact.
type bridge struct {
	*flight
	fans   [][]fan // by source
	source int

	notch, notches, direction int
	scaled                    []float64
}

// A fan is the weights out of a source that share a sigma. Their prior p has that integrated out.
type fan struct {
	tree    *Tree
	sub     int
	weights []strand
}

// A strand is one of those weights.
type strand struct {
	place      int     // in the position
	multiplier float64 // of its prior precision: its Student-t multiplier and its target's adjustment
	trap       float64 // its precision under q
}

// newBridge finds the fans of every source. A trap is about as tight as the likelihood of a source that noise has made up:
// of N rows and d columns, its curvature is √(d/N) of that of a clear one.
func (j jump) newBridge(f *flight) *bridge {
	n, l := f.net, j.integrated
	b, share := &bridge{flight: f, fans: make([][]fan, n.Layers[l].Size())}, math.Sqrt(min(float64(n.Layers[Data].Size())/float64(n.rows), 1))
	for _, r := range f.all {
		for _, m := range r.inputs {
			if !m.reads(l) {
				continue
			}
			each := m.sources / len(b.fans) // 1, or the lags
			for x := range m.sources {
				own := fan{tree: &m.Tree, sub: x}
				for i, row := range m.Weights {
					trap, alike := m.Tree.Group.Mean, n.nameOfWeight(m.Link, i, x)
					for label := range j.most {
						alike.source = label*each + x%each
						place := j.curvature.places[alike]
						trap += share * j.curvature.between(place, place) / float64(j.most)
					}
					own.weights = append(own.weights, strand{f.weights[r.layer][r.part] + i*r.width + m.offset + x, row[x].Tail * n.adjustment(m.Link, i).Mean, trap})
				}
				b.fans[x/each] = append(b.fans[x/each], own)
			}
		}
	}
	return b
}

// frailties gives the chance that a death picks each source. It is small for one whose weights lie far out in their traps, and
// could hardly go. What is left over is the chance of picking none, which saves a flight.
func (b *bridge) frailties(weight func(place int) float64) []float64 {
	const frail = 5 // the mean square of weights, in units of their traps, that is picked as often as none
	chances := make([]float64, len(b.fans))
	for j, fans := range b.fans {
		count, squares := 0.0, 0.0
		for _, fan := range fans {
			for _, w := range fan.weights {
				count, squares = count+1, squares+w.trap*weight(w.place)*weight(w.place)
			}
		}
		frailty := frail * count / (squares + count/100)
		chances[j] = frailty * frailty
	}
	floats.Scale(1/(1+floats.Sum(chances)), chances)
	return chances
}

// open takes off for so many steps. The masses do not depend on the source's sigmas, which only one end has.
func (b *bridge) open(steps int, dying bool) {
	b.notch, b.notches, b.direction, b.scaled = 0, steps*hamilton.Stages, 1, make([]float64, len(b.position))
	if dying {
		b.notch, b.direction = b.notches, -1
	}
	b.takeOff()
	for w := range b.strands {
		b.parameters[w.place].curvature = w.trap
	}
	b.weigh()
	for w := range b.strands {
		b.parameters[w.place].curvature = 0
	}
}

// strands ranges over the weights out of the source.
func (b *bridge) strands(yield func(strand) bool) {
	for _, fan := range b.fans[b.source] {
		for _, w := range fan.weights {
			if !yield(w) {
				return
			}
		}
	}
}

// scale multiplies their places in x.
func (b *bridge) scale(x []float64, factor float64) {
	for w := range b.strands {
		x[w.place] *= factor
	}
}

// Gradient is that at the present notch, and moves on to the next.
func (b *bridge) Gradient(gradient, position []float64) float64 {
	beta := float64(b.notch) / float64(b.notches)
	copy(b.scaled, position)
	b.scale(b.scaled, math.Sqrt(beta))
	logDensity := b.flight.Gradient(gradient, b.scaled)
	b.scale(gradient, math.Sqrt(beta))
	for _, fan := range b.fans[b.source] {
		logPrior, precision := fan.prior(position)
		logDensity += beta * logPrior
		for _, w := range fan.weights {
			x := position[w.place]
			logDensity += (1 - beta) * (math.Log(w.trap) - w.trap*x*x) / 2
			gradient[w.place] -= (beta*precision*w.multiplier + (1-beta)*w.trap) * x
		}
	}
	if b.notch == b.notches { // a death has to pick the source
		logDensity += math.Log(b.frailties(func(place int) float64 { return position[place] })[b.source])
	}
	b.notch += b.direction
	return logDensity
}

// conditional gives the shape and the rate of the Gamma density of the fan's precision, given its weights.
func (f fan) conditional(position []float64) (shape, rate float64) {
	h := f.tree.Prior.Subgroup / 2
	return h + float64(len(f.weights))/2, h*f.tree.Group.Inverse + f.squares(position)/2
}

func (f fan) squares(position []float64) (sum float64) {
	for _, w := range f.weights {
		sum += w.multiplier * position[w.place] * position[w.place]
	}
	return sum
}

// prior gives ln p of the weights, without its 2π as for the trap, and their expected precision.
func (f fan) prior(position []float64) (logDensity, precision float64) {
	for _, w := range f.weights {
		logDensity += math.Log(w.multiplier) / 2
	}
	group := f.tree.Group
	if !f.tree.LearnsSub() {
		return logDensity + (float64(len(f.weights))*group.Log-group.Mean*f.squares(position))/2, group.Mean
	}
	h := f.tree.Prior.Subgroup / 2
	shape, rate := f.conditional(position)
	return logDensity + h*math.Log(h*group.Inverse) - logGamma(h) + logGamma(shape) - shape*math.Log(rate), shape / rate
}

// drawSigma gives a source that has been born the sigma that the bridge left out.
func (f fan) drawSigma(position []float64, rng *rand.Rand) {
	if f.tree.LearnsSub() {
		shape, rate := f.conditional(position)
		f.tree.Sub[f.sub] = gammaPosterior(shape, rate, rng)
	}
}
