package explain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/rotation"
)

// FreeLinks returns the links out of the layers that are free to rotate. Such a layer's sources are
// independent standard Gaussians with Gaussian weights, to the data's means alone, so the density
// of a row is the same in every rotation.
func FreeLinks(p *engine.Parameters) []*engine.Link {
	var free []*engine.Link
	for _, l := range p.Hidden() {
		layer, out := p.Layers[l], p.LinksFrom(l)
		fed := slices.ContainsFunc(p.Links, func(link *engine.Link) bool { return link.To == l && !link.Empty() })
		if out = slices.DeleteFunc(out, (*engine.Link).Empty); fed || len(out) != 1 || layer.Size() < 2 {
			continue
		}
		link := out[0]
		if layer.Plan.Kind == engine.Linear && !layer.Plan.VarianceNeurons && link.To == engine.Data && link.Part == engine.Value &&
			math.IsInf(link.Tree.Prior.Parameter, 1) {
			free = append(free, link)
		}
	}
	return free
}

// Simplify turns each layer that is free to rotate to its varimax structure.
func Simplify(n *engine.Network) {
	for _, link := range FreeLinks(n.Parameters) {
		loadings := means(link)
		for i := range link.Weights {
			row := loadings.RowView(i).(*mat.VecDense)
			row.ScaleVec(1/ColumnSD(n, i), row)
		}
		n.Rotate(link.From, mat.DenseCopyOf(rotation.Varimax(loadings).T()))
	}
}

// Unsimplify turns those layers to their principal axes, where a sigma for each source has its least cost.
func Unsimplify(n *engine.Network) {
	for _, link := range FreeLinks(n.Parameters) {
		n.Rotate(link.From, mat.DenseCopyOf(rotation.Principal(means(link)).T()))
	}
}

func means(link *engine.Link) *mat.Dense {
	m := mat.NewDense(len(link.Weights), len(link.Tree.Sub), nil)
	m.Apply(func(i, j int, _ float64) float64 { return link.Weights[i][j].Mean }, m)
	return m
}

// ColumnSD is the standard deviation of the latent values of a column's observed cells.
func ColumnSD(n *engine.Network, i int) float64 {
	var seen []float64
	node, within := n.Node(engine.Data, i, engine.Value), 0.0
	for t, mean := range node.Mean {
		if cell := n.Data()[i].Cell(t); cell.Seen() {
			if seen = append(seen, mean); cell.Windowed() {
				within += node.Var[t]
			}
		}
	}
	return math.Sqrt(stat.PopVariance(seen, nil) + within/float64(len(seen)))
}
