package engine

// wiring is what a pass needs to know about a network's shape, worked out once.
type wiring struct {
	net         *Network
	regressions [][2]*regression // by layer and part
	all         []*regression    // those that have targets
	laggards    []*regression    // those that Runner.Hasten hastens
	children    [][]*matrix      // by layer: the matrices that read it
	hidden      []int            // the hidden layers that have units, from the data upwards
	expansions  []*expansion
	ridges      []*ridge
	leads       []bool // by layer: some variance neurons are joint with it
	tails       []tail // by layer: the lowest level of its noise
	integrated  int    // the largest linear layer that feeds the data's means, which forecasts integrate out, or 0
}

func newWiring(n *Network) *wiring {
	layers := len(n.Layers)
	w := &wiring{
		net: n, regressions: make([][2]*regression, layers), children: make([][]*matrix, layers),
		leads: make([]bool, layers), tails: make([]tail, layers),
	}
	complete := true
	for _, c := range n.data {
		complete = complete && c.complete(n.rows)
	}
	for l, layer := range n.Layers {
		w.tails[l] = newTail(layer.Noise.Prior.Parameter)
		if l > 0 && layer.Size() > 0 {
			w.hidden = append(w.hidden, l)
		}
		for _, part := range layer.Parts() {
			w.add(newRegression(n, l, part, complete))
		}
	}
	for _, l := range w.hidden {
		if e := newExpansion(w, l); e != nil {
			w.expansions = append(w.expansions, e)
		}
		for _, m := range w.regressions[l][Value].inputs {
			if m.linear && !n.Layers[l].Plan.Linear {
				w.ridges = append(w.ridges, w.newRidge(m))
			}
		}
	}
	for _, m := range w.regressions[0][Value].inputs {
		if m.linear && (w.integrated == 0 || m.sources > n.Layers[w.integrated].Size()) {
			w.integrated = m.From
		}
	}
	w.laggards = w.findLaggards()
	return w
}

func (w *wiring) add(r *regression) {
	w.regressions[r.layer][r.part] = r
	if r.targets > 0 {
		w.all = append(w.all, r)
	}
	for _, m := range r.inputs {
		if m.From != Constant {
			w.children[m.From] = append(w.children[m.From], m)
			w.leads[m.From] = w.leads[m.From] || m.joint
		}
	}
}
