package engine

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A Precedent is how the variances of the fitted rows varied, and under gauss units their [haunts], for simulated rows to follow.
//
// A fit with variance neurons weighs each row by its precision, so it learns mostly from the calm rows. A table's spread
// comes mostly from the stormy ones, of which the model knows only that log variances are Gaussian. So simulated rows
// take their variances from fitted rows, as in filtered historical simulation, and those are made to give the innovations
// the plain second moments that they had, as in variance targeting. Where the model is right, neither changes anything but by chance.
type Precedent struct {
	accounts []*account // one for a variational fit; for a sample, one for each of a few draws, since their sources differ in scale and kind
}

// An account is a precedent under one set of parameters.
type account struct {
	Posterior
	rows, draws int        // how many, and how often each was drawn
	layers      []*history // nil for a layer without variance neurons
	series      [][]int    // the rows of each, if they are in time
	haunts      haunts

	// openings are the first rows of each series, as simulateBy takes them. The prior draws
	// those independently, which would start a smooth source with a leap that it then keeps up.
	openings []map[int][][]float64
}

// A history is that of a layer. Its series run through the rows, in order of time if they have one, for one draw after another.
// A unit's log precision is level + state, and its innovation is its value less what its parents and its past predict.
type history struct {
	states              [][]float64
	levels, innovations [][]float64 // until it is calibrated; NaN at gaps in the latter
	wildest             []float64   // for each unit, the log precision at which its sd is its largest innovation
	mixing              *mat.Dense  // gives independent innovations their correlations; nil if they are to have none
}

// NewPrecedent draws the nodes of a network's rows under its posterior. It gives nil if there are no rows, or nothing in them to follow.
func NewPrecedent(n *Network, posterior Posterior, threads int, start Starter) *Precedent {
	const (
		mostRows, enoughRows    = 10_000, 20_000 // of a draw, and of all together
		mostDraws, mostAccounts = 32, 8
	)
	if n.rows == 0 || newHaunts(n) == nil && !slices.ContainsFunc(n.Layers, func(l *Layer) bool { return l.Plan.VarianceNeurons }) {
		return nil
	}
	if !n.Timed() {
		n = n.Pick(Spaced(n.rows, mostRows))
	}
	count := min(max(enoughRows/n.rows, 1), mostDraws)
	if !posterior.Sampled() {
		return &Precedent{[]*account{newAccount(n, posterior, count, threads)}}
	}
	p, draws := new(Precedent), posterior.Components(min(count, mostAccounts))
	for _, draw := range draws {
		p.accounts = append(p.accounts, newAccount(start(draw, n), Posterior{draw, []*Parameters{draw}}, count/len(draws), threads))
	}
	return p
}

func newAccount(n *Network, posterior Posterior, draws, threads int) *account {
	const burnIn, settling = 8, 3 // sweeps
	a := &account{Posterior: posterior, rows: n.rows, draws: draws, layers: make([]*history, len(n.Layers)), haunts: newHaunts(n)}
	if n.Timed() {
		a.series = n.clock.Members()
	}
	for l, size := range n.Sizes() {
		if n.Layers[l].Plan.VarianceNeurons {
			a.layers[l] = &history{states: make([][]float64, size), levels: make([][]float64, size), innovations: make([][]float64, size)}
		}
	}
	chain := n.Chain(0, rand.New(rand.NewPCG(0, 0)))
	runner := NewRunner(chain, threads)
	for k, sweeps := 0, burnIn; k < draws; k, sweeps = k+1, settling {
		for range sweeps {
			runner.DrawRows(0, nil)
		}
		a.record(chain)
	}
	a.openings = chain.openings()
	for l, h := range a.layers {
		if h != nil {
			h.calibrate(n.Layers[l].Plan.Kind == Linear, draws)
		}
	}
	for l, h := range slices.Backward(a.layers) {
		if h != nil && n.Layers[l].Plan.Lags > 0 {
			a.temper(l, chain)
		}
	}
	return a
}

// openings gives those of each series, in the layers with lags that feed means.
func (n *Network) openings() (all []map[int][][]float64) {
	for l, layer := range n.Layers {
		if layer.Plan.Lags == 0 {
			continue
		}
		for k, path := range n.Paths(l) {
			if k == len(all) {
				all = append(all, map[int][][]float64{})
			}
			if n.FeedsMeans(l) {
				all[k][l] = slices.Clone(path[:min(layer.Plan.Lags, len(path))])
			}
		}
	}
	return all
}

// temper scales the innovations of each source with lags, until its values, in series like those of a chain, have the spread that they have there. Fitted
// innovations can undo one another from row to row, as those of a heartbeat do, and fresh ones of the same size would leave the dynamics ringing.
// It spares a source whose half-life fits only a few times into the rows: the spread of that one is mostly chance.
func (a *account) temper(l int, fitted *Network) {
	const rounds, trials = 4, 4 // sources feed one another, so each round changes what the others need
	const fewest = 20           // half-lives
	rng, states, lives := rand.New(rand.NewPCG(0, 1)), a.layers[l].states, fitted.HalfLives(l, a.rows/fewest)
	for range rounds {
		excess := make([]float64, len(states))
		for range trials {
			values := make([][]float64, len(states))
			for k, rows := range a.series {
				_, simulated := a.simulate(len(rows), a.openings[k:k+1], rng, PickRows(fitted.Given(), rows))
				for j := range values {
					values[j] = append(values[j], simulated.Output(l, j).Mean[:len(rows)]...)
				}
			}
			for j := range excess {
				excess[j] += math.Log(stat.PopVariance(values[j], nil)/stat.PopVariance(fitted.Output(l, j).Mean, nil)) / trials
			}
		}
		for j, e := range excess {
			if math.Abs(e) <= largestLog && !math.IsInf(lives[j], 1) {
				floats.AddConst(e, states[j])
				a.layers[l].wildest[j] += e
			}
		}
	}
}

// withoutVolatility gives a copy in which the layers that have no parents and feed only variances feed nothing.
// Their effect belongs to a row's state. That of any other parent belongs to the level, since simulated rows draw it afresh.
func (p *Parameters) withoutVolatility() *Parameters {
	p = p.Clone()
	for _, l := range p.Hidden() {
		if slices.ContainsFunc(p.Links, func(k *Link) bool { return k.From == l && k.Part == Value || k.To == l && k.From != Constant }) {
			continue
		}
		for _, link := range p.LinksFrom(l) {
			for _, row := range link.Weights {
				clear(row)
			}
		}
	}
	return p
}

// record adds the rows of a chain to the histories.
func (a *account) record(chain *Network) {
	order := Spaced(chain.rows, chain.rows)
	if chain.Timed() {
		slices.SortFunc(order, func(a, b int) int { return chain.clock.Tick(a) - chain.clock.Tick(b) })
	}
	calm, outputs := chain.withoutVolatility(), chain.Outputs()
	a.haunts.record(chain, outputs)
	for l, h := range a.layers {
		for i := 0; h != nil && i < len(h.states); i++ {
			level, expected := calm.Expected(l, i, Variance, chain.rows, outputs), calm.Expected(l, i, Value, chain.rows, outputs)
			if remembered := chain.Remembered(l, i); remembered != nil {
				floats.Add(expected, remembered)
			}
			neuron, value, lags := chain.Node(l, i, Variance).Mean, chain.Node(l, i, Value).Mean, chain.Layers[l].Plan.Lags
			for _, t := range order {
				innovation := value[t] - expected[t]
				if l == Data && !chain.data[i].Seen(t) || lags > 0 && chain.clock.Age(t) < lags {
					innovation = math.NaN()
				}
				h.states[i], h.levels[i], h.innovations[i] = append(h.states[i], neuron[t]-level[t]), append(h.levels[i], level[t]), append(h.innovations[i], innovation)
			}
		}
	}
}

// calibrate matches the second moments of the innovations, which so many draws recorded, and then forgets those.
func (h *history) calibrate(correlated bool, draws int) {
	for i, innovations := range h.innovations {
		h.innovations[i] = slices.DeleteFunc(innovations, math.IsNaN)
		largest := cmp.Or(floats.Norm(h.innovations[i], math.Inf(1)), math.Inf(1)) // one that was never seen has no limit
		h.wildest = append(h.wildest, -2*math.Log(largest))
		stretch(h.states[i], h.levels[i], h.wildest[i], floats.Dot(h.innovations[i], h.innovations[i])/float64(len(h.innovations[i])))
	}
	if correlated && len(h.innovations) > 1 && len(h.innovations[0]) > 0 {
		h.mixing = mixingOf(h.innovations, draws)
	}
	h.levels, h.innovations = nil, nil
}

// stretch scales the states about their mean, until the variances exp(−level − state), as far as the wildest allows them, average target.
// That leaves the typical row as it is, and moves the stormiest most. The logarithm of that average is convex in the factor, so Newton's method serves.
func stretch(states, levels []float64, wildest, target float64) {
	const steps, widest = 6, 2
	centre, factor := stat.Mean(states, nil), 1.0
	for range steps {
		sum, slope := 0.0, 0.0
		for t, state := range states {
			logPrecision := levels[t] + centre + factor*(state-centre)
			variance := math.Exp(-max(logPrecision, wildest))
			if sum += variance; logPrecision > wildest {
				slope -= variance * (state - centre)
			}
		}
		step := math.Log(sum/float64(len(states))/target) * sum / slope
		if !(slope > 0) || math.IsNaN(step) {
			break
		}
		factor = min(max(factor-step, 0), widest)
	}
	for t, state := range states {
		states[t] = centre + factor*(state-centre)
	}
}

// mixingOf gives D·√R·D⁻¹, for the root mean squares D of some series and their correlations R. Those are shrunk as by
// Ledoit and Wolf, by the share of them that chance accounts for, so that one wild row has no say. It gives nil if that is all.
func mixingOf(series [][]float64, draws int) *mat.Dense {
	size, rows := len(series), float64(len(series[0]))
	norms, products, correlations := make([]float64, size), make([]float64, len(series[0])), mat.NewSymDense(size, nil)
	var chance, total float64
	for i, x := range series {
		norms[i] = floats.Norm(x, 2)
		for j, y := range series[:i] {
			floats.Scale(1/(norms[i]*norms[j]), floats.MulTo(products, x, y))
			r := floats.Sum(products)
			correlations.SetSym(i, j, r)
			chance, total = chance+float64(draws)*(floats.Dot(products, products)-r*r/rows), total+r*r
		}
	}
	if !(total > chance) {
		return nil
	}
	correlations.ScaleSym(1-chance/total, correlations)
	for i := range size {
		correlations.SetSym(i, i, 1)
	}
	var root mat.SymDense
	if root.PowPSD(correlations, 0.5) != nil {
		return nil
	}
	var mixing mat.Dense
	mixing.Apply(func(i, j int, x float64) float64 { return norms[i] * x / norms[j] }, &root)
	return &mixing
}

// Simulate is [Parameters.Simulate] under one draw of the parameters, for rows with the variances of fitted rows.
// Those are picked at random or, under time, follow one another from a random start. Values may grow in a series that is no longer than the fitted ones.
func (p *Precedent) Simulate(rows int, rng *rand.Rand, inputs ...Column) [][]float64 {
	a := p.accounts[0]
	if a.Sampled() {
		a = p.accounts[rng.IntN(len(p.accounts))]
	}
	values, _ := a.simulate(rows, a.openings, rng, inputs)
	return values
}

// simulate starts from one of some openings, if there are any.
func (a *account) simulate(rows int, openings []map[int][][]float64, rng *rand.Rand, inputs []Column) (values [][]float64, chain *Network) {
	k, origins := rng.IntN(a.draws), make([]int, rows)
	parameters := a.Draw(rng).withoutVolatility()
	if !slices.ContainsFunc(a.series, func(own []int) bool { return len(own) >= rows }) {
		parameters = parameters.Stable()
	}
	for t := range origins {
		if t > 0 && parameters.Timed() {
			origins[t] = k*a.rows + (origins[t-1]+1)%a.rows
		} else {
			origins[t] = k*a.rows + rng.IntN(a.rows)
		}
	}
	var opening map[int][][]float64
	if openings != nil {
		opening = openings[rng.IntN(len(openings))]
	}
	return parameters.simulateBy(inOrder(rows), rng, inputs, func(n *Network, l int, outputs [][][]float64, rng *rand.Rand) {
		if h := a.layers[l]; h != nil {
			h.simulate(n, l, origins, outputs, rng)
		} else {
			n.simulateLayer(l, outputs, rng)
		}
		a.haunts.attract(n, l, origins, a.rows, outputs)
	}, opening)
}

// simulate is [Network.simulateLayer] with the states at the given places. No sd exceeds the wildest, however far out the parents of a level lie.
func (h *history) simulate(n *Network, l int, origins []int, outputs [][][]float64, rng *rand.Rand) {
	for i := range h.states {
		n.units[l][i].nodes[Value].Mean = n.filled(0)
		copy(n.units[l][i].nodes[Value].Mean, n.Expected(l, i, Value, n.rows, outputs))
	}
	for j, states := range h.states {
		innovations := n.Expected(l, j, Variance, n.rows, outputs)
		for t, level := range innovations {
			innovations[t] = rng.NormFloat64() * math.Exp(-max(level+states[origins[t]], h.wildest[j])/2)
		}
		if h.mixing == nil {
			floats.Add(n.Node(l, j, Value).Mean, innovations)
			continue
		}
		for i := range h.states {
			floats.AddScaled(n.Node(l, i, Value).Mean, h.mixing.At(i, j), innovations)
		}
	}
}
