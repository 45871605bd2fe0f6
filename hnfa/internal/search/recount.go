package search

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/rotation"
)

// Recount adds the linear sources that wide windows have hidden from the cost, and returns their number. Such a source pays in every
// row for what it would know if the cells had been seen exactly, so no number of rows brings it out. The sampler has no such bias.
// It runs with spare sources, and as many stay as its weights give evidence for. The cost is still a bound for the model.
func (s *Search) Recount() (added int) {
	if s.Net.Timed() || !hasWideWindows(s.Net) {
		return 0
	}
	l := s.Net.Counted()
	if l == engine.Data {
		s.revive()
		return 0
	}
	before := s.Net.Layers[l].Size()
	for full := true; full && !s.Stopped(); {
		wide := Widen(s.Net, false, s.opts.Threads)
		room, size := wide.Layers[l].Size(), s.Net.Layers[l].Size()
		if room == size || !s.follow(wide, windowedRun(wide)) {
			break
		}
		count := size + evidentSources(wide, l, size)
		if count == size {
			break
		}
		spare, weights := ascending(strengths(wide, l))[:room-size], signalToNoise(wide, l)
		slices.SortStableFunc(spare, func(a, b int) int {
			return cmp.Compare(windowedGain(wide, mat.Col(nil, a, weights)), windowedGain(wide, mat.Col(nil, b, weights)))
		})
		wide.RemoveUnits(l, spare[:room-count]...)
		s.Net, full = wide, count == room
		s.Mark("start", l)
	}
	return s.Net.Layers[l].Size() - before
}

// revive starts afresh the dead among a fixed number of linear sources. From weights of 0 a brief run might not find them a place.
func (s *Search) revive() {
	for _, l := range s.Net.Hidden() {
		if dead := len(s.dead(l)); dead > 0 && feedsDataLinearly(s.Net, l) && !s.Stopped() {
			seeds := principalSeeds(leftInMeans(s.Net, l), dead)
			s.Net.Arrange(l, ascending(strengths(s.Net, l))[len(seeds):])
			plant(s.Net, l, seeds)
			engine.NewRunner(s.Net, s.opts.Threads).Sweep(s.Net.Hidden()...)
		}
	}
}

// evidentSources counts the principal axes of a layer's weights to the data, after the first few, that pay for themselves through
// the columns with windows. The cost has been a fair judge of the rest.
//
// Take each cell for a Gaussian one that says as much, and an axis's weights a in units of its noise in a typical row, with ℓ = Σ a². In a row it gains
// ½·(Σ ln(1 + a²) − ln(1 + ℓ)) over noise of the columns' own. By Laplace's method, each of d weights costs ½·(1 + ln(1 + v·I)),
// where v = ℓ/d is the variance of its prior, and n rows give it the information I = n·ℓ/(1 + ℓ).
func evidentSources(n *engine.Network, l, first int) (count int) {
	weights := signalToNoise(n, l)
	rows, columns := float64(n.Rows()), float64(weights.RawMatrix().Rows)
	weights.Mul(weights, rotation.Principal(weights))
	for j := first; j < n.Layers[l].Size(); j++ {
		axis := mat.Col(nil, j, weights)
		if signal := floats.Dot(axis, axis); rows*windowedGain(n, axis) > columns*(1+math.Log1p(rows/columns*signal*signal/(1+signal))) {
			count++
		}
	}
	return count
}

// windowedGain is twice what the columns with windows add to that gain of an axis, or of a source.
func windowedGain(n *engine.Network, axis []float64) (gain float64) {
	exact := 0.0
	for i, a := range axis {
		if n.Data()[i].Windowed() {
			gain += math.Log1p(a * a)
		} else {
			exact += a * a
		}
	}
	return gain - (math.Log1p(floats.Dot(axis, axis)) - math.Log1p(exact))
}

// signalToNoise gives a layer's weights to the data, for standardised sources and in units of the noise in a typical row.
func signalToNoise(n *engine.Network, l int) *mat.Dense {
	link, spreads, noise := n.Link(l, engine.Data, engine.Value), typicalSDs(n, l), typicalSDs(n, engine.Data)
	weights := mat.NewDense(len(link.Weights), len(spreads), nil)
	for i, row := range link.Weights {
		root := math.Sqrt(n.Exact(i)/float64(n.Rows())) / noise[i]
		for j, w := range row {
			weights.Set(i, j, root*w.Mean*spreads[j])
		}
	}
	return weights
}

// typicalSDs gives the geometric mean of the standard deviation of each unit's noise.
func typicalSDs(n *engine.Network, l int) []float64 {
	sds := make([]float64, n.Layers[l].Size())
	for j := range sds {
		sds[j] = math.Exp(-stat.Mean(n.LogPrecision(l, j).Mean, nil) / 2)
	}
	return sds
}
