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
	rng   *rand.Rand
	moves *acceptance
	live  []float64 // 1 for a row that has an observed cell; the others are integrated out

	windows                *truncated
	outputs                [][][]float64
	seen, z, step, growths []float64 // one number a row
}

// newWeaver prepares the moves of a chain. They use the given worker's random stream and workspace.
func newWeaver(n *Network, b *block) *weaver {
	w := &weaver{Network: n, rng: b.rng, moves: &b.moves, windows: &b.cells().truncated, live: n.filled(0), seen: n.filled(0), z: n.filled(0), step: n.filled(0), growths: n.filled(0)}
	for _, column := range n.data {
		for t := range n.span() {
			if n.Timed() || column.Seen(t) {
				w.live[t] = 1
			}
		}
	}
	return w
}

func (w *weaver) weave() {
	w.outputs = nil
	for i, column := range w.Modelled() {
		if column.Windowed() {
			w.loosenColumn(i)
		}
		if scale, free := w.freeScale(i); free {
			w.stretchColumn(scale)
		}
	}
	for l, layer := range w.Layers {
		for i := 0; layer.Plan.VarianceNeurons && i < layer.Size(); i++ {
			w.carryNeuron(l, i)
		}
	}
	if w.Timed() {
		w.shiftLevels()
	}
}

// bestStride is that of a random walk on a Gaussian, in standard deviations.
const bestStride = 2.4

// allows is the Metropolis test. It refuses a NaN.
func (w *weaver) allows(m move, logRatio float64) bool {
	return w.moves.count(m, logRatio > -w.rng.ExpFloat64())
}

// allOutputs gives every unit's output, and works those of gauss units out only once in a weave.
func (w *weaver) allOutputs() [][][]float64 {
	if w.outputs == nil {
		w.outputs = w.paddedOutputs()
	}
	return w.outputs
}

// residual gives y − W·x.
func (w *weaver) residual(dst []float64, l, i int, part Part) {
	copy(dst, w.padded(l, i, part).Mean)
	w.addExpected(dst, -1, l, i, part, w.allOutputs())
	w.addRemembered(dst, -1, l, i, part)
}

// input is the output of a link's source j. The constant stands as 1 in the rows that count.
func (w *weaver) input(link *Link, j int) []float64 {
	if link.From == Constant {
		return w.live
	}
	return w.allOutputs()[link.From][j]
}

// rowsOf gives 1 for each row in which a unit's value counts, and otherwise 0. It lasts until the next call.
func (w *weaver) rowsOf(l, i int) []float64 {
	copy(w.seen, w.live)
	w.silenceOpenings(w.seen, l)
	for t := 0; l == Data && t < w.span(); t++ {
		if !w.data[i].Seen(t) {
			w.seen[t] = 0
		}
	}
	return w.seen
}

// carryNeuron makes Metropolis moves of the parameters of a variance neuron that carry the neuron along
// in every row: of one weight from each parent, and of its noise level.
func (w *weaver) carryNeuron(l, i int) {
	layer := w.Layers[l]
	u, seen, z := w.units[l][i].nodes[Variance].Mean, w.rowsOf(l, i), w.z
	w.residual(z, l, i, Value)
	weighed, mask, step, growths := vec.View(z), vec.View(seen), vec.View(w.step), vec.View(w.growths)
	vec.Square(weighed, weighed)
	vec.Mul(growths, mask, vec.View(u))
	vec.Exp(growths, growths)
	vec.Mul(weighed, weighed, growths)
	vec.Mul(weighed, weighed, mask) // exp(u)·(s − A·x)², twice the curvature

	// try adds the step Δ to the neuron if the given log ratio and its value's, ½·Σ(Δ − z·(exp Δ − 1)), allow it.
	try := func(m move, logRatio float64) bool {
		vec.Exp(growths, step)
		logRatio += (floats.Sum(w.step) - floats.Dot(z, w.growths) + floats.Sum(z)) / 2
		if !w.allows(m, logRatio) || passesCeiling(u, w.step) {
			return false
		}
		floats.Add(u, w.step)
		vec.Mul(weighed, weighed, growths)
		return true
	}
	for _, link := range w.Links {
		if link.To != l || link.Part != Variance || link.Empty() {
			continue
		}
		j := w.rng.IntN(len(link.Tree.Sub))
		weight, precision := &link.Weights[i][j].Mean, w.priorPrecision(link, i, j)
		vec.Mul(step, mask, vec.View(w.input(link, j)))
		c := bestStride * w.rng.NormFloat64() / math.Sqrt(precision+floats.Dot(w.step, w.step)/2)
		floats.Scale(c, w.step)
		if try(carriedWeight, -precision*c*(*weight+c/2)) {
			*weight += c
		}
	}
	if !layer.Noise.LearnsSub() {
		return
	}
	// A step d in the log precision scales the neuron's residuals by exp(−d/2).
	noise, h, count := &layer.Noise.Sub[i], layer.Noise.Prior.Subgroup/2, floats.Sum(seen)
	spread := func(precision float64) float64 { return bestStride / math.Sqrt(h+count/(8*precision)) }
	forth := w.rng.NormFloat64()
	d := forth * spread(noise.Mean)
	proposal := point(noise.Mean * math.Exp(d))
	back := d / spread(proposal.Mean)
	w.residual(w.step, l, i, Variance)
	vec.Mul(step, step, mask)
	floats.Scale(math.Expm1(-d/2), w.step)
	prior := h * (d - (proposal.Mean-noise.Mean)*layer.Noise.Group.Inverse)
	if try(carriedNoise, prior+(forth*forth-back*back)/2+math.Log(spread(noise.Mean)/spread(proposal.Mean))) {
		*noise = proposal
	}
}
