// Package explain says what a network's sources account for.
package explain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Share is a unit's part of the variation in the data's means, and in their log variances.
// Over all hidden units, each adds up to at most 1.
type Share struct {
	Means, Variances float64
	// Drives is the variance that the unit contributes to each child, as a fraction of that child's. Through a variance neuron, it is
	// that of the logarithm of the child's squared innovation: the unit can be all that moves a neuron, and yet hardly move it.
	Drives []Drive
}

// Drive is a unit's effect on one child.
type Drive struct {
	Layer, Unit int
	Fraction    float64
}

// A division says what fraction of a node's variation over the rows each parent accounts for.
type division struct {
	variation float64
	explained float64
	evident   float64 // the part of the rest that the rows bear out, for a variance neuron
	parts     []part
}

type part struct {
	layer, unit int
	fraction    float64
}

// divide shares out what a node's parents explain together, in proportion to what each contributes alone.
func divide(n *engine.Network, l, i int, p engine.Part, outputs [][][]float64, spreads, doubts [][]float64) division {
	expected := n.Signal(l, i, p, outputs)
	node := n.Node(l, i, p)
	var seen []float64
	doubt := 0.0
	if l == 0 {
		seen = seenRows(n, i)
	}
	if l > 0 || p == engine.Variance {
		doubt = stat.Mean(node.Var, seen)
	}
	d := division{variation: stat.PopVariance(node.Mean, seen) + doubt}
	floats.Sub(expected, node.Mean)
	if d.variation > 0 {
		d.explained = max(1-(stat.PopVariance(expected, seen)+doubt)/d.variation, 0)
	}
	switch {
	case p == engine.Variance && d.variation > 0:
		inherited, missed := min(inheritedDoubt(n, l, i, doubts), doubt), stat.PopVariance(expected, seen)
		own := missed + doubt - inherited
		d.explained, d.evident = max(1-own/d.variation, 0), evident(missed/own, n.Rows())
	case l > 0 || p == engine.Variance:
	case n.Data()[i].Windowed(): // its cells are no surer than its sources, so their residuals say little
		signal, whole := latentVariances(n, i)
		d = division{variation: whole, explained: signal / whole}
	default: // a column's own cells help to infer its sources, which flatters the residuals
		noise := stat.Mean(variances(n.LogPrecision(0, i).Mean), seen)
		if n.Layers[l].Plan.VarianceNeurons { // which can expect far more noise of a stormy row than it has
			noise = min(noise, stat.PopVariance(expected, seen)+math.Pow(signalDoubt(n, i, doubts), 2))
		}
		d.explained = min(d.explained, max(1-noise/d.variation, 0))
	}
	total := 0.0
	for _, link := range n.Links {
		if link.To != l || link.Part != p || link.From == engine.Constant {
			continue
		}
		for j, w := range link.Weights[i] {
			alone := w.Mean * w.Mean * spreads[link.From][j]
			d.parts, total = append(d.parts, part{link.From, j, alone}), total+alone
		}
	}
	if !(total > 0 && d.explained > 0) {
		return division{variation: d.variation, evident: d.evident}
	}
	for k := range d.parts {
		d.parts[k].fraction *= d.explained / total
	}
	return d
}

// signalDoubt bounds the posterior standard deviation of a column's signal, however its parents correlate.
func signalDoubt(n *engine.Network, i int, doubts [][]float64) (sd float64) {
	for _, link := range n.Links {
		for j := 0; link.To == engine.Data && link.Part == engine.Value && link.From != engine.Constant && j < len(link.Tree.Sub); j++ {
			sd += math.Abs(link.Weights[i][j].Mean) * math.Sqrt(doubts[link.From][j])
		}
	}
	return sd
}

// inheritedDoubt is the part of a variance neuron's posterior variance that is that of its parents.
func inheritedDoubt(n *engine.Network, l, i int, doubts [][]float64) (doubt float64) {
	for _, link := range n.Links {
		if link.To != l || link.Part != engine.Variance || link.From == engine.Constant {
			continue
		}
		for j, w := range link.Weights[i] {
			doubt += w.Mean * w.Mean * doubts[link.From][j]
		}
	}
	return doubt
}

// evident gives the part of a variance neuron's own noise that the rows bear out; the rest is there because its prior has it.
// The rows reveal the fraction r of its variance σ², which is about σ²/2 if that is small. The standard error of σ² is then
// √(8/3n), so z² = 1.5·n·r².
func evident(revealed float64, rows int) float64 {
	return beyondChance(1.5 * float64(rows) * revealed * revealed)
}

// beyondChance is the part of an estimate that counts, given its z². One within two standard errors of 0 counts as none, and a larger one is shrunk.
func beyondChance(z2 float64) float64 {
	if z2 > 4 {
		return 1 - 4/z2
	}
	return 0
}

// logSquareVariance is that of the logarithm of a standard normal's square.
const logSquareVariance = math.Pi * math.Pi / 2

// StandsIn reports whether a gauss unit is more its own noise than a function of its parents, and so acts as one more source.
func StandsIn(n *engine.Network) bool {
	outputs := n.Outputs()
	for _, l := range n.Hidden() {
		for j := 0; n.Layers[l].Plan.Kind == engine.Gauss && j < n.Layers[l].Size(); j++ {
			if value := n.Node(l, j, engine.Value); 2*stat.PopVariance(n.Signal(l, j, engine.Value, outputs), nil) < value.Spread()*value.Spread() {
				return true
			}
		}
	}
	return false
}

// An Account says what a network's units explain.
type Account struct {
	Shares    [][]Share // by layer and unit
	Explained []float64 // the fraction of each column's variance
	Wild      []int     // the rows that were left out, since they would drown the others
	// Steady says that there are variance neurons, but that all move too little for shares of their movement to mean anything.
	Steady bool
}

// Shares gives every unit's share.
//
// Every column counts alike. A unit hands on to its parents the fraction of its share that they
// explain, except to those that reach the data directly as well. The variation in variances is that of every
// variance neuron, weighted by its unit's share of the means; what its parents leave of it belongs to its unit, if it is evident.
func Shares(n *engine.Network) Account {
	var shares [][]Share
	var explained []float64
	wild := wildRows(n)
	n = manageable(n, wild)
	outputs := n.Outputs()
	spreads, doubts := make([][]float64, len(outputs)), make([][]float64, len(outputs)) // of each output: over the rows, and within one
	for l, layer := range n.Layers {
		shares = append(shares, make([]Share, layer.Size()))
		for j, output := range outputs[l] {
			spreads[l], doubts[l] = append(spreads[l], stat.PopVariance(output, nil)), append(doubts[l], stat.Mean(n.Output(l, j).Var, nil))
		}
	}
	for i := range shares[0] {
		shares[0][i].Means = 1 / float64(len(shares[0]))
	}
	var pool float64
	var moves []float64
	for l, layer := range n.Layers {
		for i := range layer.Size() {
			own := &shares[l][i]
			d := divide(n, l, i, engine.Value, outputs, spreads, doubts)
			if l == 0 {
				explained = append(explained, d.explained)
			}
			means, variances := own.Means, own.Variances
			for _, p := range d.parts {
				parent := &shares[p.layer][p.unit]
				if l > 0 && n.Link(p.layer, 0, engine.Value) != nil {
					continue
				}
				parent.drive(l, i, p.fraction)
				parent.Means, own.Means = parent.Means+means*p.fraction, own.Means-means*p.fraction
				parent.Variances, own.Variances = parent.Variances+variances*p.fraction, own.Variances-variances*p.fraction
			}
			if !layer.Plan.VarianceNeurons {
				continue
			}
			d = divide(n, l, i, engine.Variance, outputs, spreads, doubts)
			amount := max(own.Means, 0) * d.variation
			moves = append(moves, stat.PopStdDev(n.Node(l, i, engine.Variance).Mean, nil))
			left := amount * (1 - d.explained) * d.evident
			pool, own.Variances = pool+amount*d.explained+left, own.Variances+left
			for _, p := range d.parts {
				shares[p.layer][p.unit].Variances += amount * p.fraction
				shares[p.layer][p.unit].drive(l, i, p.fraction*d.variation/(d.variation+logSquareVariance))
			}
		}
	}
	const slight = 0.2 // the sd of a log variance whose sigma moves by a tenth
	steady := moves != nil && slices.Max(moves) < slight
	if steady {
		pool = math.Inf(1)
	}
	for l := range shares {
		for i := range shares[l] {
			s := &shares[l][i]
			s.Means, s.Variances = max(s.Means, 0), max(s.Variances, 0)/max(pool, 1e-300)
			slices.SortStableFunc(s.Drives, func(a, b Drive) int { return cmp.Compare(b.Fraction, a.Fraction) })
		}
	}
	return Account{shares, explained, wild, steady}
}

// manageable gives a network without its wild rows and, of a long table, only evenly spaced runs of rows.
func manageable(n *engine.Network, wild []int) *engine.Network {
	const runs, length = 100, 500
	rows := make([]int, min(n.Rows(), runs*length))
	for k := range rows {
		if rows[k] = k; len(rows) < n.Rows() {
			rows[k] = k/length*(n.Rows()/runs) + k%length
		}
	}
	if rows = slices.DeleteFunc(rows, func(t int) bool { return slices.Contains(wild, t) }); len(rows) == n.Rows() {
		return n
	}
	return n.Pick(rows)
}

func (s *Share) drive(layer, unit int, fraction float64) {
	k := slices.IndexFunc(s.Drives, func(d Drive) bool { return d.Layer == layer && d.Unit == unit })
	if k < 0 {
		s.Drives = append(s.Drives, Drive{layer, unit, fraction})
		return
	}
	s.Drives[k].Fraction = max(s.Drives[k].Fraction, fraction)
}
