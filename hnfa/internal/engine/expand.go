package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// An expansion moves a linear layer along the directions that its children cannot see: s → R·s + c, with
// weights and biases that make up for it. Updates of the sources and the weights in turn crawl along these,
// the more slowly the less noise there is. Only the priors of the two are in play, and each of R's
// entries has a simple conditional (parameter expansion: Liu and Wu; Luttinen and Ilin).
type expansion struct {
	layer, sources int
	links, biases  []*Link // biases has that of each link's targets, or is nil if some have none

	// For each source, Σ precision·E x xᵀ over the rows, packed, where x stacks the sources and 1. The precision is
	// the source's own, plus what the doubt about its weights adds.
	grams    []float64
	pull     []float64
	backward bool // the order of the sources alternates
}

// newExpansion returns nil for a layer that has none, because it is not linear or has parents in its mean.
func newExpansion(w *wiring, l int) *expansion {
	layer := w.net.Layers[l]
	if !layer.Plan.Linear || w.regressions[l][Value].width > 0 || len(w.children[l]) == 0 {
		return nil
	}
	k := layer.Size()
	e := &expansion{layer: l, sources: k, grams: make([]float64, k*vec.Pairs(k+1)), pull: make([]float64, k+1)}
	for _, m := range w.children[l] {
		e.links, e.biases = append(e.links, m.Link), append(e.biases, w.net.Link(Constant, m.To, m.Part))
	}
	if slices.Contains(e.biases, nil) {
		e.biases = nil
	}
	return e
}

// gatherExpansion adds the block's rows to an expansion's Gram matrices.
func (b *block) gatherExpansion(e *expansion, grams []float64) {
	lb, k := &b.layers[e.layer], e.sources
	precision, _, _ := b.scratch(k)
	b.sumOverChildren(precision, e.layer, weightVariances)
	vec.Add(precision, precision, lb.nodes[Value].precision)
	vec.Scale(precision, precision, &b.live[0])
	x, second := b.stacked[:k+1], b.packed[:vec.Pairs(k+1)]
	copy(x, lb.output)
	vec.Fill(x[k:], 1)
	vec.Outer(second, x)
	if b.rng == nil {
		vec.Add(second[:len(lb.covariance)], second[:len(lb.covariance)], lb.covariance)
	}
	vec.Dots(grams, len(second), precision, second)
}

// apply visits each source. It shears it only by those yet to be visited, whose moments are still the gathered ones.
func (e *expansion) apply(n *Network, rows float64, rng *rand.Rand) {
	k, units := e.sources, n.Layers[e.layer].units
	e.backward = !e.backward
	order := func(turn int) int {
		if e.backward {
			return k - 1 - turn
		}
		return turn
	}
	for turn := range k {
		j := order(turn)
		s, gram := units[j].nodes[Value].Mean, e.grams[j*vec.Pairs(k+1):]
		entry := func(a, b int) float64 { return gram[vec.Pair(max(a, b), min(a, b))] }
		for a := range e.pull {
			e.pull[a] = entry(a, j) // Σ precision·x·s, kept up to date as s changes
		}
		square := entry(j, j)
		shear := func(by int, readers []*Link, place int) float64 {
			c := e.shear(n, j, readers, place, entry(by, by), -e.pull[by], rng)
			square += c * (2*e.pull[by] + c*entry(by, by))
			for a := range e.pull {
				e.pull[a] += c * entry(a, by)
			}
			return c
		}
		for later := turn + 1; later < k; later++ {
			by := order(later)
			floats.AddScaled(s, shear(by, e.links, by), units[by].nodes[Value].Mean)
		}
		shift := 0.0
		if e.biases != nil {
			shift = shear(k, e.biases, 0)
		}
		c := e.scale(n, j, rows, square, rng)
		vec.Affine(vec.View(s), c, vec.View(s), c*shift)
	}
}

// shear finds c for s → s + c·x, given the precision and slope of the source's own part in its conditional,
// and takes c times the source's weights from those that read x.
func (e *expansion) shear(n *Network, j int, readers []*Link, place int, precision, slope float64, rng *rand.Rand) float64 {
	for m, link := range e.links {
		for i, row := range link.Weights {
			p := n.priorPrecision(readers[m], i, place) * row[j].Mean
			precision, slope = precision+p*row[j].Mean, slope+p*readers[m].Weights[i][place].Mean
		}
	}
	c := slope / precision
	if rng != nil {
		c += rng.NormFloat64() / math.Sqrt(precision)
	}
	for m, link := range e.links {
		for i, row := range link.Weights {
			readers[m].Weights[i][place].Mean -= c * row[j].Mean
		}
	}
	return c
}

// scale finds c for s → c·s, and divides the source's weights by it. With the Jacobian, c² is a generalised inverse Gaussian.
func (e *expansion) scale(n *Network, j int, rows, square float64, rng *rand.Rand) float64 {
	count, weights := 0.0, 0.0
	for _, link := range e.links {
		for i, row := range link.Weights {
			count, weights = count+1, weights+n.priorPrecision(link, i, j)*row[j].Mean*row[j].Mean
		}
	}
	if !(weights > 0 && square > 0) {
		return 1
	}
	c := math.Sqrt(newLogPrecision(rows/2, square/2, weights/2).mode)
	if rng != nil {
		c = math.Sqrt(gigPosterior((rows-count)/2, square/2, weights/2, rng).Mean)
	}
	for _, link := range e.links {
		for _, row := range link.Weights {
			row[j].Mean /= c
		}
	}
	return c
}
