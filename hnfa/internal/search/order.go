package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// FindOrder starts the dynamics of the data's sources, under plain noise. It leaves them as few of their lags as the rows call for, but at least the fewest, and gives their number.
func (s *Search) FindOrder(l, fewest int) int {
	plain := s.plain(s.Net.Architecture(), l)
	for k := range plain.Layers {
		plain.Layers[k].Persistent = false
	}
	if plain.Layers[l].Walk {
		return s.walkOrder(plain, l, fewest)
	}
	before, learn := s.State, func() { s.startDynamics(l) }
	lags := s.raiseOrder(plain, l, fewest, learn)
	if before.Net.Layers[l].Size() > 0 || lags == plain.Layers[l].Lags {
		return lags
	}
	// Spare sources hide an order: they can hold the past of the others, as two with one lag make a cycle.
	s.Appraise()
	spare := s.State
	s.Resume(before)
	if wanted := s.factorsOrder(plain, l, fewest); wanted > lags && s.Cost < spare.Cost {
		s.Resume(before)
		return s.raiseOrder(plain, l, wanted, learn)
	}
	s.Resume(spare)
	return lags
}

// factorsOrder starts only the sources that the rows show without time, and gives their order.
func (s *Search) factorsOrder(plain engine.Architecture, l, fewest int) int {
	s.setLags(plain, l, 0)
	s.settle(rough, window)
	s.start(l)
	s.Pare(l)
	return s.raiseOrder(plain, l, fewest, func() { s.settle(rough, settling/5) })
}

// raiseOrder gives a layer the fewest lags, and then more, up to those of the architecture, for as long as a draw of its sources asks for more.
// With enough lags that is an autoregression of their order, however many cells are gaps. The cost could not tell, since q takes Φ's weights to be independent.
func (s *Search) raiseOrder(a engine.Architecture, l, fewest int, learn func()) (lags int) {
	for wanted := fewest; wanted > lags; wanted = s.drawnOrder(l, a.Layers[l].Lags) {
		lags = wanted
		s.setLags(a, l, lags)
		learn()
	}
	return lags
}

// setLags continues under an architecture, but with so many lags in one layer.
func (s *Search) setLags(a engine.Architecture, l, lags int) {
	a.Layers = slices.Clone(a.Layers)
	a.Layers[l].Lags = lags
	s.replace(s.Net.Rewire(a, upTo(len(a.Layers))))
}

// drawnOrder gives the order that a draw of a layer's sources has, up to the most.
func (s *Search) drawnOrder(l, most int) int {
	if s.Stopped() || s.Net.Layers[l].Size() == 0 {
		return 0
	}
	if s.Net.Layers[l].Plan.Walk {
		return order(centredSteps(s.drawPaths(l)), 0, most-1) + 1
	}
	return order(s.drawPaths(l), 1, most)
}

// drawPaths gives a draw of a layer's sources under the means of the weights, by series, tick and unit.
func (s *Search) drawPaths(l int) [][][]float64 {
	chain := s.Net.Chain(0, s.rng)
	chain.Collapse(0, s.rng)
	engine.NewRunner(chain, s.opts.Threads).Draw(s.rng.Uint64())
	return chain.Paths(l)
}

// rowsForEachWeight into a source are needed to judge an order.
const rowsForEachWeight = 5

// order gives that of a vector autoregression, within bounds, from series that hold each tick's values in turn. The criterion is Akaike's,
// since the aim is to predict, but a lag must also gain three standard deviations more than chance would give it.
// All orders are fitted to the same ticks, so the most is cut to leave half of them, and enough for its weights.
// Series that move in step have few distinct ticks, which the highest orders would fit whatever they were. So there the last lag must gain less than the average one.
func order(series [][][]float64, fewest, most int) int {
	k := len(series[0][0])
	usable := func(lags int) (ticks int) {
		for _, path := range series {
			ticks += max(len(path)-lags, 0)
		}
		return ticks
	}
	for most > 1 && usable(most) < max(usable(0)/2, rowsForEachWeight*k*most) {
		most--
	}
	// With the stack [x(t−1), …, x(t−most), x(t)], one factorisation gives the residuals under every order.
	stack, gram := mat.NewVecDense(k*(most+1), nil), mat.NewSymDense(k*(most+1), nil)
	for _, path := range series {
		for t := most; t < len(path); t++ {
			for d := range most {
				copy(stack.RawVector().Data[d*k:], path[t-d-1])
			}
			copy(stack.RawVector().Data[most*k:], path[t])
			gram.SymRankOne(gram, 1, stack)
		}
	}
	var factor mat.Cholesky
	if !factor.Factorize(gram) {
		return fewest
	}
	var root mat.TriDense
	factor.LTo(&root)
	last, n, scores := mat.DenseCopyOf(&root), float64(usable(most)), make([]float64, most+1)
	chance := float64(k * k) // what a needless lag gains, on average
	price := chance + max(chance, 3*math.Sqrt(2*chance))
	for d := range scores {
		var residuals mat.SymDense
		residuals.SymOuterK(1, last.Slice(most*k, (most+1)*k, d*k, (most+1)*k))
		logDet, _ := mat.LogDet(&residuals)
		scores[d] = n*logDet + float64(d)*price
	}
	gaining := func() bool {
		return scores[most-1]-scores[most] > max(scores[fewest]-scores[most], 0)/float64(most-fewest)
	}
	for distinct := n / repetition(series); most > fewest && distinct < 2*float64(most) && gaining(); {
		most--
	}
	return fewest + floats.MinIdx(scores[fewest:most+1])
}

// repetition is the number of series that count as one: the variance of the sum of their steps at an age, over the sum of
// their variances, in the value for which that is most. It is about 1 for independent series, and their number for copies.
func repetition(series [][][]float64) float64 {
	most := 1.0
	for j := range series[0][0] {
		var sums, counts []float64 // by age
		var squares float64
		for _, path := range series {
			more := make([]float64, max(len(path)-len(sums), 0))
			sums, counts = append(sums, more...), append(counts, more...)
			for t := 1; t < len(path); t++ {
				step := path[t][j] - path[t-1][j]
				sums[t], counts[t], squares = sums[t]+step, counts[t]+1, squares+step*step
			}
		}
		drift := floats.Sum(sums) / floats.Sum(counts)
		floats.AddScaled(sums, -drift, counts)
		if squares -= drift * drift * floats.Sum(counts); squares > 0 {
			most = max(most, floats.Dot(sums, sums)/squares)
		}
	}
	return most
}
