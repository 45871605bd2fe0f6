package search

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// BuildInTime is Build for any network, with or without time. The dynamics of the data's sources come first, since it is
// their innovations that have variances to explain. The slow parts come last: they could stand in for any source of variance.
func (s *Search) BuildInTime(revisit bool) {
	if !s.Net.Timed() {
		s.Build(revisit)
		return
	}
	full, same := s.Net.Architecture(), upTo(len(s.Net.Layers))
	early := engine.Architecture{Layers: slices.Clone(full.Layers), Links: full.Links}
	for l := range early.Layers {
		early.Layers[l].Persistent = learnt(s.Net.PastOf(l, engine.Variance))
	}
	s.Rewire(early, same)
	for _, l := range s.Net.Hidden() {
		if feedsDataLinearly(s.Net, l) && full.Layers[l].Lags > 0 && !learnt(s.Net.PastOf(l, engine.Value)) {
			s.startDynamics(l)
		}
	}
	s.Build(revisit)
	s.addSlowParts(full)
}

// addSlowParts continues under an architecture that differs in persistence at most. They take over from weak sources, which can then go.
func (s *Search) addSlowParts(a engine.Architecture) {
	if !slices.EqualFunc(a.Layers, s.Net.Layers, func(p engine.LayerPlan, l *engine.Layer) bool { return p.Persistent == l.Plan.Persistent }) {
		s.Rewire(a, upTo(len(a.Layers)))
		s.settle(rough, 2*window)
		for _, l := range s.Net.Hidden() {
			s.Bury(l)
		}
		s.settle(rough, settling)
	}
}

// Return continues from a state that may be of other cells. If that is sound, a breakdown since then is forgotten.
func (s *Search) Return(state State) {
	s.Resume(state)
	s.view(state.Net)
	if s.Cost, s.pace = state.Cost, state.pace; finite(s.Cost) && errors.Is(s.stop, ErrNotFinite) {
		s.stop = nil
	}
}

// Review continues with a copy of a fit's parameters on other cells, and lets them settle to those.
func (s *Search) Review(fit *engine.Network, rows int, data []engine.Column) {
	s.Return(State{Net: fit.Attach(engine.Variational, rows, data), Cost: math.Inf(1)})
	s.Infer(fit)
	s.settle(rough, 3*window)
}

// learnt reports whether there are weights, and they have been updated.
func learnt(link *engine.Link) bool {
	return link != nil && !link.Empty() && link.Weights[0][0].Var > 0
}

// startDynamics is findDynamics. In a new network it works under plain noise, and also finds which sources of a layer that walks return.
func (s *Search) startDynamics(l int) {
	if full := s.Net.Architecture(); !slices.ContainsFunc(s.Net.Sizes()[1:], func(size int) bool { return size > 0 }) {
		same := upTo(len(full.Layers))
		s.replace(s.Net.Rewire(s.plain(full, l), same))
		defer s.Rewire(full, same)
		if full.Layers[l].Walk {
			defer s.release(l)
		}
	}
	s.findDynamics(l)
}

// findDynamics gives the data's linear layer all the sources that time reveals.
func (s *Search) findDynamics(l int) {
	if s.Net.Layers[l].Size() == 0 {
		s.settle(rough, window)
		s.start(l)
	} else {
		s.settle(rough, settling/5)
	}
	for s.addLasting(l) {
		s.settle(rough, settling/5)
	}
}

// addLasting adds the sources that the residuals' memory calls for, and reports whether it did. The cost is too hard on
// a source that serves one column, so it decides only under gauss units, where the sources are not counted later.
func (s *Search) addLasting(l int) bool {
	seeds := lastingSeeds(s.Net, l)
	if len(seeds) == 0 {
		return false
	}
	m := move{kind: "add", layer: l, hold: 2, patience: 40, edit: func(n *engine.Network) { plant(n, l, seeds) }}
	if s.Net.Curved() {
		return s.try(m)
	}
	trial := s.attempt(m)
	if trial != nil {
		s.adopt(m, trial.State)
	}
	return trial != nil
}

// lastingSeeds proposes a source for each direction in which the residuals agree by more than chance, at the shortest lag that has any.
// Within a row, such a source can look just like noise. For white residuals of d variables in n pairs of rows,
// the eigenvalues of the symmetric part of their covariance across a step lie within √(2d/n).
//
// A column that has a cell only now and then agrees with the last that it had. It is weighted so that chance moves it as far as any other.
func lastingSeeds(n *engine.Network, l int) []seed {
	var x, held [][]float64
	for _, signal := range signals(n, l) {
		if signal.link.To == engine.Data && signal.link.Part == engine.Value {
			cells := standardised(n, signal)
			floats.Scale(math.Pow(float64(len(cells))/float64(max(len(cells)-floats.Count(math.IsNaN, signal.residual), 1)), 0.25), cells)
			x, held = append(x, cells), append(held, holdAcrossGaps(cells, n.Clock()))
		}
	}
	room := n.Layers[l].Plan.Units - n.Layers[l].Size()
	if room == 0 || n.Rows() < 3 {
		return nil
	}
	chance := 1.5 * math.Sqrt(2*float64(len(x))/float64(n.Rows()))
	var seeds []seed
	for lag := 1; lag <= n.Layers[l].Plan.Lags && len(seeds) == 0; lag++ {
		values, axes := lastingDirections(x, held, n.Clock(), lag)
		for k := range values {
			values[k] = -math.Abs(values[k]) // to alternate is to remember too
		}
		for _, k := range ascending(values) {
			if len(seeds) == room || -values[k] <= chance {
				break
			}
			means := make([]float64, n.Rows())
			for i := range x {
				floats.AddScaled(means, axes.At(i, k), held[i])
			}
			floats.Scale(0.8/stat.PopStdDev(means, nil), means)
			seeds = append(seeds, seed{means: means, variance: 0.36})
		}
	}
	return seeds
}

// holdAcrossGaps gives a copy in which each 0, which is a gap, has the last value of its series.
func holdAcrossGaps(x []float64, clock *engine.Clock) []float64 {
	held := slices.Clone(x)
	for _, rows := range clock.Members() {
		for k, row := range rows {
			if k > 0 && x[row] == 0 {
				held[row] = held[rows[k-1]]
			}
		}
	}
	return held
}

// lastingDirections gives the eigenvalues, ascending, and the axes of the symmetric part of E x(t)·held(t − lag)ᵀ, in which a variable counts where it has no gap.
func lastingDirections(x, held [][]float64, clock *engine.Clock, lag int) ([]float64, *mat.Dense) {
	rows := len(x[0])
	now, before := mat.NewDense(len(x), rows, slices.Concat(x...)), mat.NewDense(len(x), rows, nil)
	for t := range rows {
		for i, earlier := 0, clock.Before(t, lag); earlier != engine.Missing && i < len(x); i++ {
			if x[i][t] != 0 {
				before.Set(i, t, held[i][earlier])
			}
		}
	}
	var across, sum, axes mat.Dense
	across.Mul(now, before.T())
	sum.Add(&across, across.T())
	sum.Scale(0.5/float64(rows), &sum)
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(len(x), sum.RawMatrix().Data), true) {
		return nil, nil
	}
	eigen.VectorsTo(&axes)
	return eigen.Values(nil), &axes
}

// slowSeeds starts sources of variance that have lags. A row tells so little of its variances that they would die before they had learnt
// to persist. So they start as principal components of moving averages, scaled to steps of about 1. One is left for what a row shares in passing.
func slowSeeds(unexplained []signal, clock *engine.Clock, count int) []seed {
	const memory = 0.9
	averages := make([]signal, len(unexplained))
	for i, s := range unexplained {
		averages[i].residual = movingAverage(s.residual, clock, memory)
	}
	seeds := principalSeeds(averages, max(count-1, 1))
	for k := range seeds {
		floats.Scale(3/max(stat.PopStdDev(seeds[k].means, nil), 1e-12), seeds[k].means)
		seeds[k].variance = 0.3
	}
	if count > 1 {
		for i, s := range unexplained {
			floats.Sub(s.residual, averages[i].residual)
		}
		seeds = append(seeds, principalSeeds(unexplained, 1)...)
	}
	return seeds
}

// movingAverage weighs the rows d ticks before and after by memory^d. It takes a gap as 0.
func movingAverage(x []float64, clock *engine.Clock, memory float64) []float64 {
	average := make([]float64, len(x))
	for _, rows := range clock.Series() {
		for range 2 {
			sum := 0.0
			for _, row := range rows {
				if sum *= memory; row == engine.Missing {
					continue
				}
				half := 0.0
				if !math.IsNaN(x[row]) {
					half = (1 - memory) * x[row] / 2
				}
				average[row], sum = average[row]+sum+half, sum+2*half
			}
			slices.Reverse(rows)
		}
	}
	return average
}
