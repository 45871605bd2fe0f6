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
	net           *Network
	own           *regression // of the layer's values
	links, biases []*Link     // biases has that of each link's targets, or is nil if some have none

	pull     []float64
	backward bool // the last solve took the sources in reverse: the order alternates
}

// findExpansions gives one for each linear layer whose mean is 0, or follows from its own past and a bias. Under a parent, R·s would need other weights from that too.
func (w *wiring) findExpansions() []coupling {
	var expansions []coupling
	for _, l := range w.hidden {
		own := w.regressions[l][Value]
		fed := slices.ContainsFunc(own.inputs, func(m *matrix) bool { return m.From != Past && m.From != Constant })
		if w.net.Layers[l].Plan.Kind != Linear || fed || len(w.readers[l]) == 0 {
			continue
		}
		e := &expansion{net: w.net, own: own, pull: make([]float64, own.targets+1)}
		for _, m := range w.readers[l] {
			e.links, e.biases = append(e.links, m.Link), append(e.biases, w.net.Link(Constant, m.To, m.Part))
		}
		if slices.Contains(e.biases, nil) {
			e.biases = nil
		}
		if own.width > 0 {
			expansions = append(expansions, newLaggedExpansion(e))
		} else {
			expansions = append(expansions, e)
		}
	}
	return expansions
}

func (e *expansion) size() int { return e.own.targets * vec.Pairs(e.own.targets+1) }

// emit adds, for each source, Σ precision·E x xᵀ, packed, where x stacks the sources and 1.
// The precision is the source's own, plus what the doubt about its weights adds.
func (e *expansion) emit(b *block, grams []float64) {
	l, k, space := b.layers[e.own.layer], e.own.targets, &b.gathering
	precision, x, second := space.weight[:k], space.x[:k+1], space.second[:vec.Pairs(k+1)]
	l.sumDoubts(precision)
	vec.Add(precision, precision, l.nodes[Value].precision)
	vec.Scale(precision, precision, &b.live[0])
	copy(x, l.output)
	vec.Fill(x[k:], 1)
	vec.Outer(second, x)
	if !b.drawn() {
		l.addCovariance(second, 0)
	}
	// Of a source's sums, the next solve reads only those over itself, the sources after it in its order, and 1.
	const group = 6
	stride := len(second)
	for from := 0; from < k; from += group {
		to := min(from+group, k)
		add := func(first, end int) {
			vec.Dots(grams[from*stride+first:], stride, precision[from:to], second[first:end])
		}
		if !e.backward {
			add(0, vec.Pairs(to))
			add(vec.Pair(k, 0), stride)
			continue
		}
		for a := from; a <= k; a++ {
			add(vec.Pair(a, from), vec.Pairs(a+1))
		}
	}
}

// solve visits each source. It shears it only by those yet to be visited, whose moments are still the emitted ones.
func (e *expansion) solve(grams []float64, rng *rand.Rand) {
	k, units := e.own.targets, e.net.units[e.own.layer]
	e.backward = !e.backward
	order := func(turn int) int {
		if e.backward {
			return k - 1 - turn
		}
		return turn
	}
	for turn := range k {
		j := order(turn)
		s, gram := units[j].nodes[Value].Mean, grams[j*vec.Pairs(k+1):]
		entry := func(a, b int) float64 { return gram[vec.Pair(max(a, b), min(a, b))] }
		for a := range e.pull {
			e.pull[a] = entry(a, j) // Σ precision·x·s, kept up to date as s changes
		}
		square := entry(j, j)
		shear := func(by int, readers []*Link, place int) float64 {
			c := e.shear(j, readers, place, entry(by, by), -e.pull[by], rng)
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
		c := e.scale(j, square, rng)
		vec.Affine(vec.View(s), c, vec.View(s), c*shift)
	}
}

// shear finds c for s → s + c·x, given the precision and slope of the source's own part in its conditional,
// and takes c times the source's weights from those that read x.
func (e *expansion) shear(j int, readers []*Link, place int, precision, slope float64, rng *rand.Rand) float64 {
	for m, link := range e.links {
		for i, row := range link.Weights {
			p := e.net.priorPrecision(readers[m], i, place) * row[j].Mean
			precision, slope = precision+p*row[j].Mean, slope+p*readers[m].Weights[i][place].Mean
		}
	}
	c := slope / precision
	if rng != nil {
		c += rng.NormFloat64() / math.Sqrt(precision)
	}
	if !e.shearLags(j, place, c, slope*c/2, rng) {
		return 0
	}
	for m, link := range e.links {
		for i, row := range link.Weights {
			readers[m].Weights[i][place].Mean -= c * row[j].Mean
		}
	}
	return c
}

// scale finds c for s → c·s, and divides the source's weights by it. With the Jacobian, c² is a generalised inverse Gaussian.
func (e *expansion) scale(j int, square float64, rng *rand.Rand) float64 {
	rows, count, weights := e.own.total.count[0], 0.0, 0.0
	if e.own.width > 0 { // that count leaves out the rows that open a series
		rows = float64(e.net.span())
	}
	for _, link := range e.links {
		for i, row := range link.Weights {
			count, weights = count+1, weights+e.net.priorPrecision(link, i, j)*row[j].Mean*row[j].Mean
		}
	}
	if !(weights > 0 && square > 0) {
		return 1
	}
	c := math.Sqrt(newLogPrecision(rows/2, square/2, weights/2).mode)
	if rng != nil {
		c = math.Sqrt(gigPosterior((rows-count)/2, square/2, weights/2, rng).Mean)
	}
	if !e.scaleLags(j, c, rows*math.Log(c)+square*(1-c*c)/2+weights*(1-1/(c*c))/2, rng) {
		return 1
	}
	for _, link := range e.links {
		for _, row := range link.Weights {
			row[j].Mean /= c
		}
	}
	return c
}
