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
		if layer.Plan.Kind == engine.Linear && !layer.Plan.VarianceNeurons && layer.Plan.Lags == 0 && link.To == engine.Data && link.Part == engine.Value &&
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

// ColumnSD is the standard deviation of a column's observed cells or, if it has windows, that which the model gives its latent value.
func ColumnSD(n *engine.Network, i int) float64 {
	column := n.Data()[i]
	if column.Windowed() {
		return math.Sqrt(impliedVariance(n, i))
	}
	var seen []float64
	for t := range n.Rows() {
		if cell := column.Cell(t); cell.Seen() {
			seen = append(seen, cell.Value)
		}
	}
	return stat.PopStdDev(seen, nil)
}

// impliedVariance adds up that of a column's expected mean over the rows, the doubt about its sources, and its noise.
func impliedVariance(n *engine.Network, i int) float64 {
	n = manageable(n, nil)
	sum := stat.PopVariance(n.Expected(engine.Data, i, engine.Value, n.Rows(), n.Outputs()), nil) + stat.Mean(variances(n.LogPrecision(engine.Data, i).Mean), nil)
	for _, l := range n.Hidden() {
		if link := n.Link(l, engine.Data, engine.Value); link != nil {
			for j, w := range link.Weights[i] {
				sum += w.Mean * w.Mean * stat.Mean(n.Output(l, j).Var, nil)
			}
		}
	}
	return sum
}
