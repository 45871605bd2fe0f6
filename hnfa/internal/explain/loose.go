package explain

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

// slight is a gain, in nats for each value of a source, that is not worth an unreadable source, however certain it is:
// given enough rows, any table departs from the Gaussian in some direction. Unmixing Laplace sources gains about 0.04.
const slight = 0.01

// loose finds the sources of a layer with variance neurons whose directions the data do not clearly support over the
// varimax ones. It gives their number and the rotation that turns them, which is nil if there are no two.
//
// The sources whose variances move most are the first to be left as they are. A set may turn if the rows lose no more than slightly
// by that, for each source. Its wildest source must pass alone as well, for itself and a partner, or many calm ones would hide its loss.
func loose(n *engine.Network, l int, loadings *mat.Dense, threads int) (turn *mat.Dense, sources int) {
	const enough = 2000 // rows
	n = n.Pick(engine.Spaced(n.Rows(), enough))
	order, own := calmestFirst(n, l), engine.RowCosts(n, threads)
	turns, costs := map[int]*mat.Dense{}, map[int][]float64{1: own}
	costsOf := func(count int) []float64 {
		if costs[count] == nil {
			turns[count] = varimaxOf(loadings, order[:count])
			costs[count] = turnRows(n.Clone(), l, turns[count], threads)
		}
		return costs[count]
	}
	scales := 2*len(slices.DeleteFunc(slices.Clone(n.Modelled()), engine.Column.Windowed)) < len(n.Modelled())
	passed, failed := 1, len(order)+1
	for count := len(order); count > passed; count = (passed + failed) / 2 {
		turned, all, last := costsOf(count), allowance{}, allowance{}
		if gain := simplicity(loadings, turns[count], order[:count]); gain > 0 && scales {
			all, last = allowance{gain, count * (count - 1) / 2}, allowance{gain, count - 1}
		}
		if clearlyAbove(turned, own, all, slight*float64(count)) || clearlyAbove(turned, costsOf(count-1), last, 2*slight) {
			failed = count
		} else {
			passed = count
		}
	}
	return turns[passed], passed
}

func calmestFirst(n *engine.Network, l int) []int {
	order, swings := make([]int, n.Layers[l].Size()), make([]float64, n.Layers[l].Size())
	for j := range order {
		order[j], swings[j] = j, stat.PopVariance(n.Node(l, j, engine.Variance).Mean, nil)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(swings[a], swings[b]) })
	return order
}

// varimaxOf gives the rotation of all the sources that turns some of them to their varimax structure.
func varimaxOf(loadings *mat.Dense, some []int) *mat.Dense {
	rows, size := loadings.Dims()
	part, whole := mat.NewDense(rows, len(some), nil), mat.NewDense(size, size, nil)
	part.Apply(func(i, k int, _ float64) float64 { return loadings.At(i, some[k]) }, part)
	for j := range size {
		whole.Set(j, j, 1)
	}
	turn := rotation.Varimax(part)
	for a, j := range some {
		for b, k := range some {
			whole.Set(j, k, turn.At(b, a))
		}
	}
	return whole
}

// simplicity is by how many nats a turn makes the loadings of some sources sparser than chance would, in their log density under
// Laplace's distribution. By simulation, varimax gains √(loadings · angles)/2 on only a few Gaussian matrices in 100.
func simplicity(loadings, turn *mat.Dense, some []int) float64 {
	var turned mat.Dense
	turned.Mul(loadings, turn.T())
	var before, after float64
	for _, j := range some {
		before, after = before+mat.Norm(loadings.ColView(j), 1), after+mat.Norm(turned.ColView(j), 1)
	}
	rows, _ := loadings.Dims()
	count, angles := float64(rows*len(some)), float64(len(some)*(len(some)-1)/2)
	return count*math.Log(before/after) - math.Sqrt(count*angles)/2
}

// turnRows turns a layer, lets the rows settle under it, and gives their costs.
func turnRows(n *engine.Network, l int, turn *mat.Dense, threads int) []float64 {
	const most, settled = 6, 1e-3 // sweeps, and nats a cell
	n.Turn(l, turn)
	return engine.Refine(n, threads, func(sweeps int, fall float64) bool { return sweeps < most && fall > settled })
}

// An allowance is what a turn that shows a simple structure may cost rows that are mostly in windows: the nats that its loadings gain, and what the fit gained by choosing so many angles.
// An answer at the end of a scale can lie as far out as a source likes. So each angle can point one at a few such rows, and together they gain the root of their number in standard errors.
type allowance struct {
	nats   float64
	angles int
}

// clearlyAbove reports whether some costs of rows exceed others on average, beyond an allowance, by two standard errors and by a margin.
// One of n rows counts for at most ln n nats, so that no wild row decides alone.
func clearlyAbove(costs, others []float64, a allowance, margin float64) bool {
	rows := float64(len(costs))
	excesses, most := floats.SubTo(make([]float64, len(costs)), costs, others), math.Log(rows)
	for t, excess := range excesses {
		excesses[t] = min(max(excess, -most), most)
	}
	mean, sd := stat.MeanStdDev(excesses, nil)
	se := sd / math.Sqrt(rows)
	return !(mean-a.nats/rows-math.Sqrt(float64(a.angles))*se <= max(2*se, margin))
}
