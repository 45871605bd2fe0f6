package search

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Strangers are two blocks of the data's units that no row has together, such as the questions of two waves of a survey.
type Strangers struct {
	Some, Others []int
	rows         int // in which the rarer block is seen
}

// PartStrangers gives blocks that are never seen together their own copies of the linear sources that no other column ties to both,
// and lists those blocks. To share such a source saves cost, but relates them in a way that is pure chance. Parted, they
// are independent given the other columns, which is the relation of greatest entropy that the rows allow.
// That leaves the rows' covariances as they are, and sweeps would undo it, so it comes last.
func (s *Search) PartStrangers() (parted []Strangers) {
	l := s.Net.Counted()
	if l == engine.Data || s.Net.Timed() || s.Net.Curved() || s.Net.Layers[l].Size() == 0 {
		return nil
	}
	for _, pair := range strangers(s.Net) {
		if loose := pair.untied(s.Net, l); len(loose) > 0 && s.Net.Layers[l].Size()+len(loose) <= s.Net.Layers[l].Plan.Units && !s.Stopped() {
			pair.part(s.Net, l, loose)
			s.Mark("start", l)
			parted = append(parted, pair)
		}
	}
	if parted != nil {
		engine.Refine(s.Net, s.opts.Threads, func(sweeps int, _ float64) bool { return sweeps < window })
	}
	return parted
}

// HasStrangers reports whether a network has any.
func HasStrangers(n *engine.Network) bool { return len(strangers(n)) > 0 }

// strangers pairs each set of columns that are never seen with the same others with those, once. A lone column has no source of its own.
func strangers(n *engine.Network) (pairs []Strangers) {
	if !slices.ContainsFunc(upTo(len(n.Modelled())), func(i int) bool { return 2*rowsWith(n, i) <= n.Rows() }) { // any two must meet
		return nil
	}
	seen := make([]big.Int, len(n.Modelled()))
	for i, column := range n.Modelled() {
		for t := n.Rows() - 1; t >= 0; t-- {
			if column.Seen(t) {
				seen[i].SetBit(&seen[i], t, 1)
			}
		}
	}
	var both big.Int
	places := map[string]int{}
	for i := range seen {
		others := slices.DeleteFunc(upTo(len(seen)), func(j int) bool { return j == i || both.And(&seen[i], &seen[j]).Sign() > 0 })
		place, known := places[fmt.Sprint(others)]
		if !known {
			place, pairs = len(pairs), append(pairs, Strangers{Others: others})
			places[fmt.Sprint(others)] = place
		}
		pairs[place].Some = append(pairs[place].Some, i)
	}
	var earlier []int
	pairs = slices.DeleteFunc(pairs, func(p Strangers) bool {
		if len(p.Some) < 2 || len(p.Others) < 2 {
			return true
		}
		earlier = append(earlier, p.Some...)
		return !slices.ContainsFunc(p.Others, func(i int) bool { return !slices.Contains(earlier, i) })
	})
	for k, p := range pairs {
		pairs[k].rows = min(rowsWith(n, p.Some...), rowsWith(n, p.Others...))
	}
	return pairs
}

func rowsWith(n *engine.Network, block ...int) (rows int) {
	for t := range n.Rows() {
		if slices.ContainsFunc(block, func(i int) bool { return n.Data()[i].Seen(t) }) {
			rows++
		}
	}
	return rows
}

// untied gives the directions of a layer's standardised sources along which one block moves, and the columns of neither do, if the
// other block moves along them too. Chance gives m weights on each of k sources singular values of up to √m + √k standard errors.
func (p Strangers) untied(n *engine.Network, l int) (directions []*mat.VecDense) {
	const margin = 2 // standard errors
	weights := signalToNoise(n, l)
	columns, size := weights.Dims()
	axes := func(block []int, within mat.Matrix) (evident []*mat.VecDense) {
		information, row := mat.NewSymDense(size, nil), mat.NewVecDense(size, nil)
		for _, i := range block {
			row.MulVec(within, weights.RowView(i))
			information.SymRankOne(information, float64(p.rows), row)
		}
		var eigen mat.EigenSym
		var vectors mat.Dense
		if !eigen.Factorize(information, true) {
			return nil
		}
		eigen.VectorsTo(&vectors)
		for j, value := range eigen.Values(nil) {
			if math.Sqrt(value) > math.Sqrt(float64(len(block)))+math.Sqrt(float64(size))+margin {
				evident = append(evident, mat.VecDenseCopyOf(vectors.ColView(j)))
			}
		}
		return evident
	}
	free, own := mat.DenseCopyOf(mat.NewDiagDense(size, slices.Repeat([]float64{1}, size))), mat.NewDense(size, size, nil)
	shared := slices.DeleteFunc(upTo(columns), func(i int) bool { return slices.Contains(p.Some, i) || slices.Contains(p.Others, i) })
	for _, tied := range axes(shared, free) {
		free.RankOne(free, -1, tied, tied)
	}
	directions = axes(p.Some, free)
	for _, d := range directions {
		own.RankOne(own, 1, d, d)
	}
	if axes(p.Others, own) == nil {
		return nil
	}
	return directions
}

// part moves the first block's weights along some directions to new sources, which start as copies of those directions.
func (p Strangers) part(n *engine.Network, l int, directions []*mat.VecDense) {
	spreads := typicalSDs(n, l)
	for _, d := range directions {
		values := make([]float64, n.Rows())
		for j, sd := range spreads {
			floats.AddScaled(values, d.AtVec(j)/sd, n.Output(l, j).Mean)
		}
		unit := n.AddUnit(l, values, 0.1)
		for _, link := range n.LinksFrom(l) {
			for i, row := range link.Weights {
				var along float64
				for j, sd := range spreads {
					share := sd * d.AtVec(j)
					along, row[unit].Var = along+row[j].Mean*share, row[unit].Var+row[j].Var*share*share
				}
				if link.To != engine.Data || !slices.Contains(p.Some, i) {
					continue
				}
				row[unit].Mean = along
				for j, sd := range spreads {
					row[j].Mean -= along * d.AtVec(j) / sd
				}
			}
		}
	}
}
