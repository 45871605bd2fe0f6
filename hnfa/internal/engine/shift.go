package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A node that persists hardly knows its own level, which other things can make up for exactly: the bias of
// a child, or the scale of a source whose variance it sets. Moves of one at a time crawl along that ridge.
//
// A shift adds δ to such a node in every row, and makes up for it. No row's density changes, so only priors judge δ.
type shift struct {
	*weaver
	slope, curvature float64     // of the Gaussian terms of the log density in δ
	lowest, highest  float64     // of δ
	moved            []movement  // what changes by δ·rate
	rates            [][]float64 // by layer and unit: how fast a source's variance neuron rises, which shrinks the source by exp(−δ·rate/2)
}

type movement struct {
	bias *float64
	rate float64
}

// shiftLevels shifts each slow part, and each source with lags whose children can make up for that.
func (w *weaver) shiftLevels() {
	for l, layer := range w.Layers {
		absorbed := layer.Plan.Lags > 0 && !slices.ContainsFunc(w.LinksFrom(l), func(link *Link) bool {
			return link.Part == Value && w.Link(Constant, link.To, Value) == nil
		})
		for j := 0; layer.Plan.Persistent && j < layer.Size(); j++ {
			w.shiftSlow(l, j)
		}
		if absorbed {
			w.shiftSources(l)
		}
	}
}

func (w *weaver) newShift() *shift {
	return &shift{weaver: w, lowest: math.Inf(-1), highest: math.Inf(1), rates: make([][]float64, len(w.Layers))}
}

// add takes in a Gaussian residual e of the given precision, which changes by δ·rate.
func (s *shift) add(e, precision, rate float64) {
	s.slope, s.curvature = s.slope-precision*e*rate, s.curvature+precision*rate*rate
}

// absorb makes up for a rise of δ·rate in the mean of a node.
func (s *shift) absorb(l, i int, part Part, rate float64) {
	if link := s.Link(Constant, l, part); link != nil {
		bias := &link.Weights[i][0].Mean
		s.add(*bias, s.priorPrecision(link, i, 0), -rate)
		s.moved = append(s.moved, movement{bias, -rate})
		return
	}
	if s.rates[l] == nil {
		s.rates[l] = make([]float64, s.Layers[l].Size())
	}
	s.rates[l][i] += rate
}

func (w *weaver) shiftSlow(l, j int) {
	s, g, phi, tau := w.newShift(), w.units[l][j].slow.Mean[:w.span()], w.Persistence(l, j), w.Layers[l].Drift.Sub[j].Mean
	for t, row := range w.clock.order {
		if w.clock.age[t] == 0 {
			s.add(g[row], tau/slowOpening, 1)
		} else {
			s.add(g[row]-phi*g[w.clock.order[t-1]], tau, 1-phi)
		}
	}
	s.lowest, s.highest = -farthestSlow-floats.Min(g), farthestSlow-floats.Max(g)
	s.absorb(l, j, Variance, 1)
	floats.AddConst(s.make(), g)
}

// shiftSources shifts those of a layer in turn. That changes each one's innovations alike in every row, so their weighted means stand for them.
func (w *weaver) shiftSources(l int) {
	layer, lags := w.Layers[l], w.Layers[l].Plan.Lags
	means, precisions, rates := make([]float64, layer.Size()), make([]float64, layer.Size()), make([]float64, layer.Size())
	for i := range means {
		means[i], precisions[i] = w.meanInnovation(l, i)
	}
	for j := range means {
		s, values := w.newShift(), w.units[l][j].nodes[Value].Mean[:w.span()]
		clear(rates)
		rates[j] = 1
		for i := range rates {
			for d := range lags {
				rates[i] -= w.phi(w.PastOf(l, Value), i, j*lags+d)
			}
			s.add(means[i], precisions[i], rates[i])
		}
		for t, row := range w.clock.order {
			if w.clock.age[t] < lags {
				s.add(values[row], layer.Opening.Sub[j].Mean, 1)
			}
		}
		for _, link := range w.LinksFrom(l) {
			for i, row := range link.Weights {
				s.absorb(link.To, i, link.Part, row[j].Mean)
			}
		}
		delta := s.make()
		floats.AddConst(delta, values)
		floats.AddScaled(means, delta, rates)
	}
}

// meanInnovation gives that of a source with lags, weighted by the innovations' precisions, and the sum of those.
func (w *weaver) meanInnovation(l, i int) (mean, precision float64) {
	weights := w.rowsOf(l, i)
	if u := w.units[l][i].nodes[Variance].Mean; u != nil {
		floats.MulTo(w.growths, weights, u)
		vec.Exp(vec.View(w.growths), vec.View(w.growths))
		floats.Mul(weights, w.growths)
	}
	w.residual(w.z, l, i, Value)
	precision = floats.Sum(weights)
	return floats.Dot(weights, w.z) / (precision + tiny), precision
}

// A stretched term is a Gaussian whose value is multiplied by exp(δ·rate). Square is that of its value now, times its precision.
type stretched struct {
	weight       *float64 // nil for a node
	square, rate float64
}

// stretches lists what the change in the sources' scales does: to their weights, in and out, and to their opening rows.
func (s *shift) stretches() (terms []stretched) {
	rate := func(l, j int) float64 { // of the logarithm of a unit's value
		if l < Data || s.rates[l] == nil {
			return 0
		}
		return -s.rates[l][j] / 2
	}
	for _, link := range s.allLinks() {
		from, each := link.From, 1
		if link.From == Past && link.Part == Value {
			from, each = link.To, s.Layers[link.To].Plan.Lags
		}
		for i, row := range link.Weights {
			for j := range row {
				own := -rate(from, j/each)
				if link.Part == Value {
					own += rate(link.To, i)
				}
				if w := &row[j].Mean; own != 0 {
					terms = append(terms, stretched{w, s.priorPrecision(link, i, j) * *w * *w, own})
				}
			}
		}
	}
	for l, rates := range s.rates {
		for t := 0; rates != nil && t < s.span(); t++ {
			for j := 0; s.clock.age[t] < s.Layers[l].Plan.Lags && j < len(rates); j++ {
				value := s.units[l][j].nodes[Value].Mean[s.clock.order[t]]
				terms = append(terms, stretched{nil, s.Layers[l].Opening.Sub[j].Mean * value * value, rate(l, j)})
			}
		}
	}
	return terms
}

func (s *shift) respectCeiling() {
	for l, rates := range s.rates {
		for j, rate := range rates {
			if rate > 0 {
				s.highest = min(s.highest, s.headroom(l, j)/rate)
			} else if rate < 0 {
				s.lowest = max(s.lowest, s.headroom(l, j)/rate)
			}
		}
	}
}

// make draws δ, makes up for it, and returns it. With the Jacobian, a stretched term adds δ·rate − ½·square·exp(2δ·rate) to the log density.
func (s *shift) make() (delta float64) {
	const steps = 4
	s.respectCeiling()
	terms, stiffness := s.stretches(), s.curvature
	for _, term := range terms {
		stiffness += 2 * term.rate * term.rate
	}
	logDensity := func(delta float64) float64 {
		sum := delta * (s.slope - delta*s.curvature/2)
		for _, term := range terms {
			sum += delta*term.rate - term.square*math.Exp(2*delta*term.rate)/2
		}
		return sum
	}
	present := logDensity(0)
	for range steps {
		proposal := delta + bestStride*s.rng.NormFloat64()/math.Sqrt(stiffness)
		if after := logDensity(proposal); s.allows(ofLevel, after-present) && s.lowest <= proposal && proposal <= s.highest {
			delta, present = proposal, after
		}
	}
	for _, m := range s.moved {
		*m.bias += delta * m.rate
	}
	for _, term := range terms {
		if term.weight != nil {
			*term.weight *= math.Exp(delta * term.rate)
		}
	}
	for l, rates := range s.rates {
		for j, rate := range rates {
			nodes := s.units[l][j].nodes
			floats.Scale(math.Exp(-delta*rate/2), nodes[Value].Mean[:s.span()])
			floats.AddConst(delta*rate, nodes[Variance].Mean[:s.span()])
		}
	}
	return delta
}
