package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/factor"
)

// A chart is a start for gauss units and the linear sources that bypass them: a few coordinates for
// each row, and ridges in those whose bumps explain the table. The residuals of a linear fit are no use
// for this, since its sources hide the bends in their weaker directions, or find nothing at all.
type chart struct {
	coordinates [][]float64 // of unit variance
	ridges      [][]float64
	cost        float64 // of a triangular regression, by which those of the same cells can be compared
}

// charts proposes up to three, with at most so many coordinates and ridges. One is for columns that are
// functions of others: the best triangular regression, on the principal components or on the columns
// in a few random orders. Another follows a path through the rows, which can be a loop. The last
// bends the strongest component alone, which is enough to part clusters, and leaves the rest to linear sources.
func (s *Search) charts(coordinates, ridges int) []chart {
	const orders, fewRows = 12, 500
	cells := cellsOf(s.Net)
	scores, filled := components(cells)
	if len(scores) < 2 {
		return nil
	}
	triangle := s.triangular(scores, coordinates, ridges)
	if len(scores) == len(cells) {
		var best []int
		least := math.Inf(1)
		for range orders {
			order, rows := s.rng.Perm(len(cells)), engine.Spaced(s.Net.Rows(), fewRows)
			few := make([][]float64, len(order))
			for k, i := range order {
				few[k] = pick(filled[i], rows)
			}
			if c := s.triangular(few, coordinates, ridges); c.cost < least {
				best, least = order, c.cost
			}
		}
		if best != nil {
			if c := s.triangular(pick(filled, best), coordinates, ridges); c.cost < triangle.cost {
				triangle = c
			}
		}
	}
	var path chart
	s.extend(&path, newGreedy(append([][]float64{factor.Path(cells, s.rng)}, scores...)), (ridges+1)/2)
	return slices.DeleteFunc([]chart{triangle, path, s.triangular(scores, 1, ridges)}, func(c chart) bool { return len(c.ridges) == 0 })
}

func cellsOf(n *engine.Network) [][]float64 {
	cells := make([][]float64, len(n.Modelled()))
	for i, column := range n.Modelled() {
		cells[i] = make([]float64, n.Rows())
		for t := range cells[i] {
			if cells[i][t] = column.Cell(t).Value; !column.Seen(t) {
				cells[i][t] = math.NaN()
			}
		}
	}
	return cells
}

// components gives the scores of the strongest principal components, and the centred columns as those have them, gaps filled.
func components(cells [][]float64) (scores, filled [][]float64) {
	const most = 64
	_, axes, scores, _ := factor.Principal(cells, most)
	for i, column := range cells {
		filled = append(filled, make([]float64, len(column)))
		for k, score := range scores {
			floats.AddScaled(filled[i], axes[k][i], score)
		}
	}
	return scores, filled
}

func pick[T any](x []T, places []int) []T {
	picked := make([]T, len(places))
	for k, place := range places {
		picked[k] = x[place]
	}
	return picked
}

// triangular regresses each series in turn on bumps of what was new in those before it.
func (s *Search) triangular(series [][]float64, coordinates, ridges int) chart {
	const mostCoordinates, mostEach = 8, 4
	var c chart
	g, used := newGreedy(series), 0
	for len(c.coordinates) < min(mostCoordinates, coordinates) && len(g.targets) > 1 {
		if s.extend(&c, g, min(ridges-len(c.ridges), mostEach)) {
			used = len(c.coordinates)
		}
	}
	for len(g.targets) > 0 {
		g.promote()
	}
	c.coordinates, c.cost = c.coordinates[:used], g.cost
	return c
}

// extend makes a coordinate of what is left of the first target, and adds up to count ridges that involve it.
// It reports whether any was worth its price.
func (s *Search) extend(c *chart, g *greedy, count int) bool {
	const candidates = 120
	direction := g.promote()
	if direction == nil || count == 0 {
		return false
	}
	c.coordinates = append(c.coordinates, floats.ScaleTo(make([]float64, len(direction)), math.Sqrt(float64(len(direction))), direction))
	ridges := make([]ridge, candidates)
	for k := range ridges {
		ridges[k] = s.randomRidge(c.coordinates)
	}
	g.candidates.set(ridges, c.coordinates)
	chosen := g.choose(count)
	for _, k := range chosen {
		c.ridges = append(c.ridges, ridges[k].values(c.coordinates))
	}
	return len(chosen) > 0
}

// plantChart gives an empty gauss layer a chart's ridges. The sources that bypass it start
// afresh: as the chart's coordinates, and then on what the chart leaves of the data.
func (s *Search) plantChart(n *engine.Network, l, sources int, c chart) {
	// With all the sources back, the noise would start so low that the doubt about a bump's output
	// would cost more than the bump saves, before the weights had settled.
	further := (7*n.Layers[sources].Size()+9)/10 - len(c.coordinates)
	n.Arrange(sources, nil)
	plant(n, l, s.pad(sure(c.ridges), n.Layers[l].Plan))
	seeds := sure(c.coordinates)
	if further > 0 {
		seeds = append(seeds, principalSeeds(leftOver(n, slices.Concat(c.coordinates, n.Outputs()[l][:len(c.ridges)])), further)...)
	}
	plant(n, sources, s.pad(seeds, n.Layers[sources].Plan))
}

// sure gives seeds that are in little doubt about their values.
func sure(values [][]float64) (seeds []seed) {
	for _, means := range values {
		seeds = append(seeds, seed{means: means, variance: 0.001})
	}
	return seeds
}

// leftOver gives the residuals of the columns' regressions on some series.
func leftOver(n *engine.Network, regressors [][]float64) (left []signal) {
	_, filled := components(cellsOf(n))
	g := newGreedy(slices.Concat(regressors, filled))
	for range regressors {
		g.promote()
	}
	for i, residual := range g.targets {
		for t := range residual {
			if !n.Data()[i].Seen(t) {
				residual[t] = math.NaN()
			}
		}
		left = append(left, signal{residual: residual})
	}
	return left
}
