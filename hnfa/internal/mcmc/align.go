package mcmc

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

// align reorders, flips and turns the units of a draw so that their outputs match those of the fit in the same rows.
// That changes no row's density. It does the same to the copies, which may have other rows.
// A draw with fewer units than the fit takes the first places, and absent units fill the rest.
func align(draw, fit *engine.Network, copies ...*engine.Network) {
	all := append([]*engine.Network{draw}, copies...)
	for _, l := range draw.Hidden() {
		size := draw.Layers[l].Size()
		order := match(directions(draw, l), directions(fit, l)[:size], draw.Layers[l].Plan.Kind == engine.Linear)
		for _, n := range all {
			n.Arrange(l, order)
		}
		for j := range order {
			if floats.Dot(draw.Node(l, j, engine.Value).Mean, fit.Node(l, j, engine.Value).Mean) < 0 {
				for _, n := range all {
					n.Flip(l, j)
				}
			}
		}
		if draw.Isotropic(l) {
			turn := mat.DenseCopyOf(rotation.Procrustes(values(draw, l, size), values(fit, l, size)).T())
			for _, n := range all {
				n.Rotate(l, turn)
			}
		}
		for _, n := range all {
			n.Resize(l, fit.Layers[l].Size())
		}
	}
}

// match gives, for each wanted direction, the own one that takes its place: the closest pairs first.
func match(own, wanted [][]float64, eitherSign bool) []int {
	type pair struct {
		unit, place int
		cosine      float64
	}
	var pairs []pair
	for j := range own {
		for k := range wanted {
			cosine := floats.Dot(own[j], wanted[k])
			if eitherSign {
				cosine = math.Abs(cosine)
			}
			pairs = append(pairs, pair{j, k, cosine})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.cosine, a.cosine) })
	order := slices.Repeat([]int{-1}, len(own))
	for _, p := range pairs {
		if order[p.place] < 0 && !slices.Contains(order, p.unit) {
			order[p.place] = p.unit
		}
	}
	return order
}

// directions gives the outputs of each unit of a layer, centred and of unit length.
func directions(n *engine.Network, l int) [][]float64 {
	all := make([][]float64, n.Layers[l].Size())
	for j := range all {
		d := slices.Clone(n.Output(l, j).Mean)
		floats.AddConst(-stat.Mean(d, nil), d)
		floats.Scale(1/max(floats.Norm(d, 2), 1e-300), d)
		all[j] = d
	}
	return all
}

// values gives those of a layer's first units, with a column for each.
func values(n *engine.Network, l, units int) mat.Matrix {
	m := mat.NewDense(units, n.Rows(), nil)
	for j := range units {
		m.SetRow(j, n.Node(l, j, engine.Value).Mean)
	}
	return m.T()
}
