package engine

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Given a variance neuron in every row, its parameters are far more certain than they are in the posterior,
// so Gibbs sampling alone creeps. A weaver also moves them with the neuron's residuals held,
// carrying the neuron along (Yu and Meng's interweaving).
type weaver struct {
	*Network
	rng  *rand.Rand
	live []float64 // 1 for a row that has an observed cell; the others are integrated out

	outputs                 [][][]float64
	weights, pull, step, ez []float64 // one number a row
}

func newWeaver(n *Network) *weaver {
	w := &weaver{Network: n, live: n.filled(0), weights: n.filled(0), pull: n.filled(0), step: n.filled(0), ez: n.filled(0)}
	w.outputs = make([][][]float64, len(n.Layers))
	for l := 1; l < len(n.Layers); l++ {
		for range n.Layers[l].Size() {
			w.outputs[l] = append(w.outputs[l], n.filled(0))
		}
	}
	for _, column := range n.data {
		for t := range n.rows {
			if column.Seen(t) {
				w.live[t] = 1
			}
		}
	}
	return w
}

func (w *weaver) weave(rng *rand.Rand) {
	w.rng = rng
	for l := 1; l < len(w.Layers); l++ {
		for j, output := range w.outputs[l] {
			copy(output, w.values(l, j))
			if x := vec.View(output); !w.Layers[l].Plan.Linear {
				vec.Mul(x, x, x)
				vec.Affine(x, -1, x, 0)
				vec.Exp(x, x)
			}
		}
	}
	for l, layer := range w.Layers {
		for i := range layer.units {
			if layer.Plan.VarianceNeurons {
				w.carryNeuron(l, i)
			}
		}
	}
}

// values is a unit's value in each row of a chain.
func (n *Network) values(l, j int) []float64 {
	if values := n.Layers[l].units[j].nodes[Value].Mean; values != nil {
		return values
	}
	return n.data[j].centre
}

// residual gives a node less W·x.
func (w *weaver) residual(dst, node []float64, l, i int, part Part) {
	copy(dst, node)
	for _, link := range w.Links {
		if link.To != l || link.Part != part {
			continue
		}
		for j, weight := range link.Weights[i] {
			vec.AddScaled(vec.View(dst), -weight.Mean, vec.View(w.input(link, j)))
		}
	}
}

// input is the output of a link's source j. The constant stands as 1 in the rows that count.
func (w *weaver) input(link *Link, j int) []float64 {
	if link.From == Constant {
		return w.live
	}
	return w.outputs[link.From][j]
}

// carryNeuron makes Metropolis moves of the parameters of a variance neuron that carry the neuron along
// in every row: of one weight from each parent, and of its noise level.
func (w *weaver) carryNeuron(l, i int) {
	layer := w.Layers[l]
	u, seen, z := layer.units[i].nodes[Variance].Mean, w.weights, w.pull
	copy(seen, w.live)
	for t := 0; l == 0 && t < w.rows; t++ {
		if !w.data[i].Seen(t) {
			seen[t] = 0
		}
	}
	w.residual(z, w.values(l, i), l, i, Value)
	floats.Mul(z, z)
	floats.MulTo(w.ez, seen, u)
	vec.Exp(vec.View(w.ez), vec.View(w.ez))
	floats.Mul(z, w.ez)
	floats.Mul(z, seen) // twice the curvature

	// try adds the step to the neuron if its value's likelihood and the given log ratio allow it.
	try := func(logRatio float64) bool {
		vec.Exp(vec.View(w.ez), vec.View(w.step))
		logRatio += (floats.Sum(w.step) - floats.Dot(z, w.ez) + floats.Sum(z)) / 2
		if !(logRatio > -w.rng.ExpFloat64()) {
			return false
		}
		floats.Add(u, w.step)
		floats.Mul(z, w.ez)
		return true
	}
	const stride = 2.4 // the best for a Gaussian, in standard deviations
	for _, link := range w.Links {
		if link.To != l || link.Part != Variance || link.Empty() {
			continue
		}
		j := w.rng.IntN(len(link.Tree.Sub))
		weight, precision := &link.Weights[i][j].Mean, w.priorPrecision(link, i, j)
		floats.MulTo(w.step, seen, w.input(link, j))
		c := stride * w.rng.NormFloat64() / math.Sqrt(precision+floats.Dot(w.step, w.step)/2)
		floats.Scale(c, w.step)
		if try(-precision * c * (*weight + c/2)) {
			*weight += c
		}
	}
	if !layer.Noise.LearnsSub() {
		return
	}
	// A step d in the log precision scales the neuron's residuals by exp(−d/2).
	noise, h, count := &layer.Noise.Sub[i], layer.Noise.Prior.Subgroup/2, floats.Sum(seen)
	spread := func(precision float64) float64 { return stride / math.Sqrt(h+count/(8*precision)) }
	forth := w.rng.NormFloat64()
	d := forth * spread(noise.Mean)
	proposal := point(noise.Mean * math.Exp(d))
	back := d / spread(proposal.Mean)
	w.residual(w.step, u, l, i, Variance)
	floats.Mul(w.step, seen)
	floats.Scale(math.Expm1(-d/2), w.step)
	prior := h * (d - (proposal.Mean-noise.Mean)*layer.Noise.Group.Inverse)
	if try(prior + (forth*forth-back*back)/2 + math.Log(spread(noise.Mean)/spread(proposal.Mean))) {
		*noise = proposal
	}
}
