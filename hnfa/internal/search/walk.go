package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/factor"
)

// walkOrder is FindOrder for sources that walk. Their steps are far less alike than their levels, so here the cost can
// tell: it judges one more lag, and as many as a draw asks for, for as long as either pays.
func (s *Search) walkOrder(a engine.Architecture, l, fewest int) int {
	s.setLags(a, l, fewest)
	s.findDynamics(l)
	for {
		s.Appraise()
		from, best, lags := s.State, s.State, s.Net.Layers[l].Plan.Lags
		most := a.Layers[l].Lags
		if fewest == 1 { // a season has shown that it needs more than the rows would support
			most = min(most, s.supportedLags(l))
		}
		for _, wanted := range slices.Compact([]int{min(lags+1, most), s.drawnOrder(l, most)}) {
			if wanted > lags {
				s.Resume(from)
				s.setLags(a, l, wanted)
				if s.findDynamics(l); s.Cost < best.Cost {
					best = s.State
				}
			}
		}
		if s.Resume(best); best.Net == from.Net {
			s.release(l)
			return lags
		}
	}
}

// supportedLags is the most for which a layer has enough rows. The cost takes series that move in step for so much more evidence, but here they count once.
func (s *Search) supportedLags(l int) int {
	if s.Net.Layers[l].Size() == 0 {
		return 1
	}
	return max(int(float64(s.Net.Clock().Ticks())/repetition(s.Net.Paths(l)))/(rowsForEachWeight*s.Net.Layers[l].Size()), 1)
}

// release finds the mixes of a layer's walks that return to a level, turns the sources to those, and lets them. The noise must be plain. It judges
// a draw, which is free of that and of gaps, from a fit in which all may return: a walk would leave most of such a source to the noise.
func (s *Search) release(l int) {
	count, walks := s.Net.Layers[l].Size(), s.State
	if s.Stopped() || count == 0 {
		return
	}
	s.replace(s.Net.Clone())
	for j := range count {
		s.Net.SetWalks(l, j, false)
	}
	s.settle(rough, settling/5)
	mixes, returning := returningMixes(slices.Concat(s.drawPaths(l)...), s.Net.Link(l, engine.Data, engine.Value))
	if returning == 0 && !walks.Net.Returns(l) || s.Stopped() {
		s.Resume(walks)
		return
	}
	if s.replace(s.Net); returning > 0 {
		s.Net.Rotate(l, mixes)
		s.Net.SuitOpenings(l)
	}
	for j := returning; j < count; j++ {
		s.Net.SetWalks(l, j, true)
	}
	s.settle(rough, settling/5)
}

// returningMixes gives a rotation of sources with white innovations, from their values by row, and how many of its first rows return to a level.
// A mix that has the variance v correlates with its last value by about r = 1 − 1/2v. Among m simulated walks of n rows,
// the largest n·(1 − r) of any mix is below 12 + 9m in 99 long series of 100, and in more of the short ones.
func returningMixes(values [][]float64, loadings *engine.Link) (mixes *mat.Dense, returning int) {
	rows, count := len(values), len(values[0])
	var covariance mat.SymDense
	var eigen mat.EigenSym
	stat.CovarianceMatrix(&covariance, mat.NewDense(rows, count, slices.Concat(values...)), nil)
	if !finite(mat.Sum(&covariance)) || !eigen.Factorize(&covariance, true) {
		return nil, 0
	}
	variances := eigen.Values(nil)
	if loadings != nil {
		returning = returningColumns(&covariance, rows, loadings.Weights)
	}
	for returning < count && float64(rows)/(2*variances[returning]) > float64(12+9*(count-returning)) {
		returning++
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	return mat.DenseCopyOf(axes.T()), returning
}

// returningColumns counts the independent mixes that are the signal of a column and return to a level. Those
// are not the best of all mixes, so less is asked of them: among d walks, the largest n·(1 − r) is as seldom above 21 + 4·ln d.
func returningColumns(covariance *mat.SymDense, rows int, loadings [][]engine.Weight) int {
	var found []*mat.VecDense
	for _, weights := range loadings {
		mix := mat.NewVecDense(len(weights), nil)
		for j, w := range weights {
			mix.SetVec(j, w.Mean)
		}
		whole := mix.Norm(2)
		for _, earlier := range found {
			mix.AddScaledVec(mix, -mat.Dot(mix, earlier), earlier)
		}
		if own := mix.Norm(2); own > whole/2 {
			if mix.ScaleVec(1/own, mix); float64(rows)/(2*mat.Inner(mix, covariance, mix)) > 21+4*math.Log(float64(len(loadings))) {
				found = append(found, mix)
			}
		}
	}
	return len(found)
}

// walkSeeds starts sources that walk: one for each principal component of the signals' steps, in units of its own steps.
// The components of the levels would not do. A few of those hold nearly all the variance of any walks, even of independent ones.
//
// If there is room for more sources than signals, each series gets a level of its own, and those are measured from it.
// They start free to return to it: as walks, any that soon do would die.
func walkSeeds(unexplained []signal, clock *engine.Clock, count int) (seeds []seed) {
	var levels, steps [][]float64
	for _, signal := range unexplained {
		level, step := walkOf(signal.residual, clock)
		levels, steps = append(levels, level), append(steps, step)
	}
	if count > len(steps) {
		seeds = levelSeeds(levels, clock, max(count-len(steps), count/2))
	}
	levelled := len(seeds) > 0
	values, axes, _, _ := factor.Principal(steps, min(count-len(seeds), len(steps)))
	for k, value := range values {
		means := make([]float64, len(levels[0]))
		for i, level := range levels {
			floats.AddScaled(means, axes[k][i]/math.Sqrt(value), level)
		}
		seeds = append(seeds, seed{means, walkDoubt, levelled})
	}
	return seeds
}

// walkDoubt is the variance that such a source starts with, in that of its step.
const walkDoubt = 0.1

// levelSeeds takes each series' mean out of some variables, and starts a source for each principal component of those means.
// A level that stays is a walk whose steps are too small to see, so it is very many of those from 0.
func levelSeeds(x [][]float64, clock *engine.Clock, count int) (seeds []seed) {
	series, means := clock.Members(), make([][]float64, len(x))
	for i, values := range x {
		means[i] = make([]float64, len(values))
		for _, rows := range series {
			mean := 0.0
			for _, row := range rows {
				mean += values[row] / float64(len(rows))
			}
			for _, row := range rows {
				means[i][row] = mean
			}
		}
		floats.Sub(values, means[i])
	}
	_, _, scores, _ := factor.Principal(means, min(count, len(x), len(series)-1))
	for _, score := range scores {
		floats.Scale(3*float64(clock.Ticks())/float64(len(series)), score)
		seeds = append(seeds, seed{means: score, variance: walkDoubt})
	}
	return seeds
}

// walkOf gives a variable's levels, with the last value in place of a gap, and the steps between them. Both are centred, and in sds of a step.
func walkOf(x []float64, clock *engine.Clock) (levels, steps []float64) {
	levels, steps = make([]float64, len(x)), make([]float64, len(x))
	for _, rows := range clock.Members() {
		first := slices.IndexFunc(rows, func(row int) bool { return !math.IsNaN(x[row]) })
		if first < 0 {
			continue
		}
		last := x[rows[first]]
		for _, row := range rows {
			if !math.IsNaN(x[row]) {
				steps[row], last = x[row]-last, x[row]
			}
			levels[row] = last
		}
	}
	sd := max(stat.PopStdDev(steps, nil), 1e-12)
	for _, y := range [][]float64{levels, steps} {
		floats.AddConst(-stat.Mean(y, nil), y)
		floats.Scale(1/sd, y)
	}
	return levels, steps
}

// centredSteps gives the steps of some paths, less their mean. A path begins with a step of 0.
func centredSteps(paths [][][]float64) [][][]float64 {
	sum, count := make([]float64, len(paths[0][0])), 0.0
	for _, path := range paths {
		floats.Add(sum, path[len(path)-1])
		floats.Sub(sum, path[0])
		count += float64(len(path) - 1)
	}
	for _, path := range paths {
		for t := len(path) - 1; t > 0; t-- {
			floats.Sub(path[t], path[t-1])
			floats.AddScaled(path[t], -1/count, sum)
		}
		clear(path[0])
	}
	return paths
}
