package engine

import "math/rand/v2"

// wiring is what a pass needs to know about a network's shape, worked out once.
type wiring struct {
	net         *Network
	regressions [][2]*regression // by layer and part
	all         []*regression    // those that have targets
	widest      int              // the most inputs that any has, of those that are solved exactly
	widestBound int              // and of the others
	readers     [][]*matrix      // by layer: the matrices that read it
	hidden      []int            // the hidden layers that have units, from the data upwards
	tails       []tail           // by layer: the lowest level of its noise
	forecaster  int              // see chooseForecaster

	// Updates of one thing at a time can crawl. Each of these speeds them up where its precondition,
	// stated at the function that finds it, holds. None is needed for a right result.
	couplings            []coupling
	ridges, laggedRidges []*ridge
	laggards             []*regression

	// What is joint along time. Only a runner's wiring has these.
	tracks []track
	lagged []*laggedTrack // by layer, or nil
	traces [][]trace      // by layer and unit
}

// A coupling is a step in which rows depend on one another, so that no block can take it alone. Each block
// emits what the step needs, the step is solved for all rows at once, and the blocks absorb the result when they next load.
type coupling interface {
	// size is the number of sums that it needs over the rows.
	size() int
	// emit adds a block's part to the sums. What it needs row by row, it writes to arrays of its own.
	emit(b *block, sums []float64)
	// solve changes the network.
	solve(sums []float64, rng *rand.Rand)
}

func newWiring(n *Network) *wiring {
	layers := len(n.Layers)
	w := &wiring{net: n, regressions: make([][2]*regression, layers), readers: make([][]*matrix, layers), tails: make([]tail, layers)}
	for l, layer := range n.Layers {
		w.tails[l] = newTail(layer.Noise.Prior.Parameter)
		if layer.Plan.Hidden() && layer.Size() > 0 {
			w.hidden = append(w.hidden, l)
		}
		for _, part := range layer.Parts() {
			w.add(newRegression(n, l, part))
		}
	}
	w.couplings, w.laggards = w.findExpansions(), w.findLaggards()
	w.ridges, w.laggedRidges = w.findRidges()
	w.chooseForecaster()
	return w
}

func (w *wiring) add(r *regression) {
	w.regressions[r.layer][r.part] = r
	if r.targets > 0 {
		if w.all = append(w.all, r); r.wide() {
			w.widestBound = max(w.widestBound, r.width)
		} else {
			w.widest = max(w.widest, r.width)
		}
	}
	for _, m := range r.inputs {
		if m.From != Constant && m.From != Past {
			w.readers[m.From] = append(w.readers[m.From], m)
		}
	}
}
