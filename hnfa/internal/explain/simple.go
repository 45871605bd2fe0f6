package explain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/rotation"
)

// turnable lists the layers whose rotation changes nothing but the shape of their own sources' distribution. Such a layer's
// sources are linear and uncorrelated and have no memory, and through Gaussian weights they feed variances alone, or else
// the data's means and no variances but the data's.
func turnable(p *engine.Parameters) []int {
	return slices.DeleteFunc(p.Hidden(), func(l int) bool {
		plan, direct, part := p.Layers[l].Plan, p.Link(l, engine.Data, engine.Value), engine.Value
		if direct == nil || direct.Empty() {
			part = engine.Variance
		}
		fed := slices.ContainsFunc(p.Links, func(link *engine.Link) bool { return link.To == l && link.Part == engine.Value && !link.Empty() })
		pinned := slices.ContainsFunc(linksOut(p, l), func(link *engine.Link) bool {
			return link.Part != part && (link.To != engine.Data || part != engine.Value) || !math.IsInf(link.Tree.Prior.Parameter, 1)
		})
		remembers := plan.Lags > 0 || plan.VarianceNeurons && p.Timed()
		return plan.Kind != engine.Linear || p.Layers[l].Size() < 2 || len(linksOut(p, l)) == 0 || fed || pinned || remembers
	})
}

func linksOut(p *engine.Parameters, l int) []*engine.Link {
	return slices.DeleteFunc(p.LinksFrom(l), (*engine.Link).Empty)
}

// FreeLinks returns the links out of the layers that are plain factor analysis: their
// sources are independent standard Gaussians with Gaussian weights, to the data's means alone.
func FreeLinks(p *engine.Parameters) []*engine.Link {
	var free []*engine.Link
	for _, l := range turnable(p) {
		if isFree(p, l) {
			free = append(free, p.Link(l, engine.Data, engine.Value))
		}
	}
	return free
}

func isFree(p *engine.Parameters, l int) bool {
	out := linksOut(p, l)
	return !p.Layers[l].Plan.VarianceNeurons && len(out) == 1 && out[0].Part == engine.Value
}

// Simplify turns to their varimax structure the sources whose directions the data leave open: all those of a layer without
// variance neurons, and otherwise the ones that [loose] finds. It lists the layers that it turned whole and [Unsimplify] does not turn back.
func Simplify(n *engine.Network, threads int) (whole []int) {
	for _, l := range turnable(n.Parameters) {
		loadings, turned := standardised(n, l), n.Layers[l].Size()
		switch {
		case isFree(n.Parameters, l):
			n.Rotate(l, mat.DenseCopyOf(rotation.Varimax(loadings).T()))
			continue
		case n.Layers[l].Plan.VarianceNeurons:
			var turn *mat.Dense
			if turn, turned = loose(n, l, loadings, threads); turn != nil {
				turnRows(n, l, turn, threads)
			}
		default:
			n.Turn(l, mat.DenseCopyOf(rotation.Varimax(loadings).T()))
		}
		if turned == n.Layers[l].Size() {
			whole = append(whole, l)
		}
	}
	return whole
}

// standardised gives the weights of a layer's standardised sources to each of their children, over that child's standard deviation.
// Gauss units count like columns, so a source that many of them bend along keeps its direction. Log variances have one scale as they are.
func standardised(n *engine.Network, l int) *mat.Dense {
	var loadings []float64
	scales := n.Scales(l)
	for _, link := range linksOut(n.Parameters, l) {
		for i, row := range link.Weights {
			var sd float64
			switch {
			case link.Part == engine.Variance:
				sd = 1
			case link.To == engine.Data:
				sd = ColumnSD(n, i)
			default:
				value := n.Node(link.To, i, engine.Value)
				sd = math.Sqrt(stat.PopVariance(value.Mean, nil) + stat.Mean(value.Var, nil))
			}
			for j, w := range row {
				loadings = append(loadings, w.Mean*scales[j]/sd)
			}
		}
	}
	return mat.NewDense(len(loadings)/n.Layers[l].Size(), n.Layers[l].Size(), loadings)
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
