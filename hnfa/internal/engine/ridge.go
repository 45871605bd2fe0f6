package engine

import (
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A ridge is a gauss layer whose means a linear layer feeds. Where the gauss units have little noise,
// the two layers pin each other, and updates of one at a time hardly move. So they also move
// together, along the Gauss–Newton direction of the stacked values [sources; gauss units].
type ridge struct {
	feed     *matrix
	bends    []bend
	affected []*regression // whose residuals the move changes
}

// A bend holds, for a matrix out of the gauss layer, the products of its weights with those of the
// sources into the same targets and with one another: the gauss units' rows of a packed matrix.
type bend struct {
	gauss, linear *matrix // linear is nil if the sources do not feed these targets
	sources       int
	products      vec.Matrix
}

func (w *wiring) newRidge(feed *matrix) *ridge {
	r := &ridge{feed: feed, affected: []*regression{w.regressions[feed.From][Value]}}
	for _, m := range slices.Concat(w.children[feed.From], w.children[feed.To]) {
		target := w.regressions[m.To][m.Part]
		if !slices.Contains(r.affected, target) {
			r.affected = append(r.affected, target)
		}
		if m.From != feed.To {
			continue
		}
		length := vec.Pairs(feed.sources+m.sources) - vec.Pairs(feed.sources)
		b := bend{gauss: m, sources: feed.sources, products: vec.Matrix{Data: make([]float64, target.targets*length), RowStride: length, ColStride: 1}}
		for _, input := range target.inputs {
			if input.From == feed.From {
				b.linear = input
			}
		}
		r.bends, target.bends = append(r.bends, b), append(target.bends, b)
	}
	return r
}

func (b bend) refresh(target int) {
	products := b.products.Data[target*b.products.RowStride:]
	own := b.gauss.row(target)
	for j, w := range own {
		if b.linear != nil {
			scaleTo(products, w, b.linear.row(target))
		}
		scaleTo(products[b.sources:], w, own[:j+1])
		products = products[b.sources+j+1:]
	}
}

// ridgeBlock is the workspace of a ridge's move.
type ridgeBlock struct {
	*block
	*ridge
	sources, units int

	base            []vec.Lanes // the packed precision, before each gauss unit's rows and columns are scaled by its slope
	model           gaussian    // the Gauss–Newton approximation at the current point
	step, back, row []vec.Lanes
	doubt           []vec.Lanes // Σ precision·Var w over the children, for the sources and then the gauss units
	squared, slope  []vec.Lanes // for the gauss units: Σ precision·(E w)² over the children, and d E f/d E s
}

func newRidgeBlock(b *block, r *ridge) *ridgeBlock {
	k, g := r.feed.sources, b.net.Layers[r.feed.To].Size()
	lanes := func(n int) []vec.Lanes { return make([]vec.Lanes, n) }
	return &ridgeBlock{
		block: b, ridge: r, sources: k, units: g, base: lanes(vec.Pairs(k + g)), model: newGaussian(k + g),
		step: lanes(k + g), back: lanes(k + g), row: lanes(k + g), doubt: lanes(k + g), squared: lanes(g), slope: lanes(g),
	}
}

// prepare works out what a move does not change, and the model at the point that it starts from.
func (r *ridgeBlock) prepare() {
	own := vec.Pairs(r.sources)
	r.linearPrecision(r.base[:own], r.feed.From, false)
	clear(r.base[own:])
	for _, b := range r.bends {
		vec.Apply(r.base[own:], b.products.T(), r.target(b.gauss).precision)
	}
	r.sumOverChildren(r.doubt[:r.sources], r.feed.From, weightVariances)
	r.sumOverChildren(r.doubt[r.sources:], r.feed.To, weightVariances)
	r.sumOverChildren(r.squared, r.feed.To, weightSquares)
	r.linearise()
}

// energy gives the terms of each row's expected energy that the move changes.
func (r *ridgeBlock) energy() (e single) {
	for _, target := range r.affected {
		node := &r.layers[target.layer].nodes[target.part]
		pull, _, _ := r.scratch(target.targets)
		vec.Mul(pull, node.precision, node.residual)
		vec.SumProducts(&e[0], pull, node.residual)
	}
	gauss := &r.layers[r.feed.To]
	vec.SumProducts(&e[0], r.doubt[:r.sources], r.layers[r.feed.From].outputSquare)
	vec.SumProducts(&e[0], r.doubt[r.sources:], gauss.outputSquare)
	vec.SumProducts(&e[0], r.squared, gauss.outputVar)
	vec.Affine(e[:], 0.5, e[:], 0)
	return e
}

// linearise makes the model at the current point: its precision factored, and its slope c = L⁻¹·gradient.
func (r *ridgeBlock) linearise() {
	gauss := &r.layers[r.feed.To]
	value, k := &gauss.nodes[Value], r.sources
	r.linearSlope(r.model.slope[:k], r.feed.From, false)

	// d E f = −m·E f/(v + ½) and d E f² = −m·E f²/(v + ¼).
	gradient := r.model.slope[k:]
	vec.Mul(gradient, r.squared, gauss.output)
	for _, b := range r.bends {
		target := r.target(b.gauss)
		pull, _, _ := r.scratch(len(target.mean))
		vec.Mul(pull, target.precision, target.residual)
		vec.Apply(gradient, b.gauss.mean.T(), pull)
	}
	term, denominator, _ := r.scratch(r.units)
	vec.Affine(denominator, -1, value.variance, -0.5)
	vec.Mul(r.slope, value.mean, gauss.output)
	vec.Div(r.slope, r.slope, denominator)
	vec.Mul(gradient, gradient, r.slope)
	vec.Affine(denominator, 2, value.variance, 0.5)
	vec.Add(term, r.squared, r.doubt[k:])
	vec.Mul(term, term, gauss.outputSquare)
	vec.Div(term, term, denominator)
	vec.AddMul(gradient, term, value.mean)
	vec.Mul(term, value.precision, value.residual)
	vec.Sub(gradient, gradient, term)

	copy(r.model.precision, r.base[:vec.Pairs(k)])
	for j := range r.units {
		start := vec.Pair(k+j, 0)
		row := r.model.precision[start:][:k+j+1]
		vec.Scale(row, r.base[start:][:k+j+1], &r.slope[j])
		vec.Mul(row[k:], row[k:], r.slope[:j+1])
		vec.Affine(at(term, 0), -1, at(value.precision, j), 0)
		vec.Apply(row[:k], vec.Matrix{Data: r.feed.row(j), RowStride: 1}, at(term, 0))
		vec.Add(row[k+j:], row[k+j:], at(value.precision, j))
	}
	r.model.factor()
	vec.Forward(r.model.precision, r.model.slope)
}

// move adds factor·step to the values, with a factor for each row.
func (r *ridgeBlock) move(factor *single) {
	vec.Scale(r.back, r.step, &factor[0])
	gauss, change := &r.layers[r.feed.To], r.back[r.sources:]
	value := &gauss.nodes[Value]
	vec.Add(value.mean, value.mean, change)
	vec.Add(value.residual, value.residual, change)
	copy(change, gauss.output)
	r.activate(r.feed.To)
	vec.Sub(change, gauss.output, change)
	r.shift(r.feed.To, 0, change)
	r.moveLinear(r.feed.From, r.back[:r.sources], false)
}

// descend takes the Gauss–Newton step, cut short in the rows where it would not lower the energy.
func (r *ridgeBlock) descend() {
	before := r.energy()
	copy(r.step, r.model.slope)
	vec.Backward(r.model.precision, r.step)
	var factor single
	vec.Fill(factor[:], 1)
	r.limit(&factor)
	r.move(&factor)
	taken := factor
	for _, shorter := range [...]float64{0.3, 0.2, 0} {
		after, failed := r.energy(), false
		for t, e := range &after[0] {
			if factor[0][t] = 0; e > before[0][t] {
				factor[0][t], failed = (shorter-1)*taken[0][t], true
				taken[0][t] *= shorter
			}
		}
		if !failed {
			return
		}
		r.move(&factor)
	}
}

// limit keeps a step within the range over which a bump is anything like its tangent.
func (r *ridgeBlock) limit(factor *single) {
	var longest single
	square, _, _ := r.scratch(r.units)
	vec.Mul(square, r.step[r.sources:], r.step[r.sources:])
	for j := range square {
		vec.Max(longest[:], longest[:], at(square, j))
	}
	for t, s := range &longest[0] {
		factor[0][t] /= max(1, math.Sqrt(s))
	}
}

// leap is a Metropolis–Hastings move that would be exact if the model were: with a random a in (0, 1],
// the step L⁻ᵀ(a·c + √(2a − a²)·ε) leaves the model's Gaussian as it is. Rows in which the bumps bend within
// the width of the posterior accept only the small values of a.
func (r *ridgeBlock) leap() {
	var a, spread, one, undo single
	for t := range a[0] {
		u := r.rng.Float64()
		a[0][t] = min(0.005+2*u*u*u, 1)
		spread[0][t] = math.Sqrt(a[0][t] * (2 - a[0][t]))
	}
	logRatio, noise := r.energy(), r.step
	clear(noise)
	addNoise(noise, r.rng)
	r.addLogProposal(&logRatio, -1, noise)
	vec.Scale(r.step, noise, &spread[0])
	vec.Scale(r.back, r.model.slope, &a[0])
	vec.Add(r.step, r.step, r.back)
	vec.Backward(r.model.precision, r.step)
	vec.Fill(one[:], 1)
	r.move(&one)

	// The way back is −step, which takes the noise −(Lᵀ·step + a·c)/spread.
	after := r.energy()
	vec.Sub(logRatio[:], logRatio[:], after[:])
	r.linearise()
	vec.Scale(r.back, r.model.slope, &a[0])
	r.model.addTransposed(r.back, r.step, r.row)
	vec.Div(spread[:], one[:], spread[:])
	vec.Scale(r.back, r.back, &spread[0])
	r.addLogProposal(&logRatio, 1, r.back)
	for t, ratio := range &logRatio[0] {
		if !r.accept(ratio) {
			undo[0][t] = -1
		}
	}
	r.move(&undo)
}

// addLogProposal adds sign times the log density of a step that took the given noise: ln det L − ½|noise|².
func (r *ridgeBlock) addLogProposal(dst *single, sign float64, noise []vec.Lanes) {
	var sum, term single
	vec.SumProducts(&sum[0], noise, noise)
	vec.Affine(sum[:], 0.5, sum[:], 0)
	for j := range noise {
		vec.Log(term[:], r.model.diagonal(j))
		vec.Add(sum[:], sum[:], term[:])
	}
	vec.AddScaled(dst[:], -sign, sum[:])
}
