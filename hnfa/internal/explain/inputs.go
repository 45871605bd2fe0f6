package explain

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// An Outlook is what the inputs alone say of one of the data's units, in each of some rows.
type Outlook struct {
	Mean, Variance []float64
	logPrecision   []float64 // of its own noise
}

// Outlooks passes some rows' inputs down through the expected weights. Nodes count as independent, and each variance neuron as at
// its expectation. What a gauss unit's own noise adds to a variance is averaged over the rows: it follows the slope of the mean, not the data's spread.
func Outlooks(p engine.Posterior, rows int, inputs []engine.Column) []Outlook {
	return meanOutlooks(p, rows, inputs)[engine.Data]
}

// meanOutlooks gives those of every layer. Under gauss units a sample's mean weights make another curve than its draws do, so it averages theirs.
func meanOutlooks(p engine.Posterior, rows int, inputs []engine.Column) [][]Outlook {
	const draws = 32
	means := allOutlooks(p.Moments, rows, inputs)
	if !p.Sampled() || !p.Moments.Curved() {
		return means
	}
	for k, draw := range p.Components(draws) {
		own := allOutlooks(draw, rows, inputs)
		for l, layer := range means {
			for i, mean := range layer {
				mean.approach(own[l][i], 1/float64(k+1))
			}
		}
	}
	return means
}

// approach moves a fraction of the way to another outlook.
func (o Outlook) approach(other Outlook, fraction float64) {
	for _, pair := range [...][2][]float64{{o.Mean, other.Mean}, {o.Variance, other.Variance}, {o.logPrecision, other.logPrecision}} {
		floats.Scale(1-fraction, pair[0])
		floats.AddScaled(pair[0], fraction, pair[1])
	}
}

// Unexplained gives the cells of each of the data's units, with NaN at gaps, less what any inputs alone lead one to expect.
func Unexplained(n *engine.Network, p engine.Posterior) (left [][]float64) {
	for _, column := range n.Modelled() {
		left = append(left, cells(n.Rows(), column))
	}
	if len(n.Given()) > 0 {
		for i, o := range Outlooks(p, n.Rows(), n.Given()) {
			floats.Sub(left[i], o.Mean)
		}
	}
	return left
}

// allOutlooks gives those of the outputs of every layer below the inputs.
func allOutlooks(p *engine.Parameters, rows int, inputs []engine.Column) [][]Outlook {
	last := p.Inputs()
	outputs, spreads := make([][][]float64, len(p.Layers)), make([][][]float64, len(p.Layers))
	for _, c := range inputs {
		values := make([]float64, rows)
		for t := range values {
			values[t] = c.Cell(t).Value
		}
		outputs[last] = append(outputs[last], values)
	}
	outlooks := make([][]Outlook, last)
	for l, layer := range slices.Backward(p.Layers[:last]) {
		for i := range layer.Size() {
			o := Outlook{Mean: p.Expected(l, i, engine.Value, rows, outputs), logPrecision: slices.Repeat([]float64{layer.Noise.Sub[i].Log}, rows)}
			if layer.Plan.VarianceNeurons {
				o.logPrecision = p.Expected(l, i, engine.Variance, rows, outputs)
			}
			o.Variance = variances(o.logPrecision)
			for from, spread := range spreads {
				if link := p.Link(from, l, engine.Value); link != nil {
					for j, variance := range spread {
						w := link.Weights[i][j].Mean
						floats.AddScaled(o.Variance, w*w, variance)
					}
				}
			}
			if l != engine.Data && layer.Plan.Kind == engine.Gauss {
				o.bend()
			}
			outlooks[l] = append(outlooks[l], o)
			outputs[l], spreads[l] = append(outputs[l], o.Mean), append(spreads[l], o.Variance)
		}
	}
	return outlooks
}

// bend turns the moments of s into those of exp(−s²).
func (o Outlook) bend() {
	spread := 0.0
	for t, m := range o.Mean {
		v := o.Variance[t]
		o.Mean[t] = math.Exp(-m*m/(1+2*v)) / math.Sqrt(1+2*v)
		spread += max(math.Exp(-2*m*m/(1+4*v))/math.Sqrt(1+4*v)-o.Mean[t]*o.Mean[t], 0)
	}
	clear(o.Variance)
	floats.AddConst(spread/float64(len(o.Mean)), o.Variance)
}

// part gives the means or the log variances.
func (o Outlook) part(part engine.Part) []float64 {
	if part == engine.Value {
		return o.Mean
	}
	logs := make([]float64, len(o.Variance))
	for t, v := range o.Variance {
		logs[t] = math.Log(v)
	}
	return logs
}

// InputShares gives, by input, unit of the data and part, the fraction of that unit's variation that the input accounts for, and of the
// variation in its log variance. What the inputs explain together is divided in proportion to their total effects:
// the mean squared change when one input's values are shuffled among the rows. Like inputs whose effects cancel would change
// it without bound, so none counts for more than shuffling all of them together would.
func InputShares(n *engine.Network, p engine.Posterior) (shares [][][2]float64) {
	const rows = 2000
	carried, fitted := carriedVariances(n), n.Rows()
	n = manageable(n, wildRows(n))
	picked := engine.Spaced(n.Rows(), rows)
	n = n.Pick(slices.Repeat(picked, rows/len(picked))) // a short table is shuffled several times over
	inputs, tied := n.Given(), n.Layers[n.Inputs()].Plan.Tied
	all, shuffle := meanOutlooks(p, n.Rows(), inputs), rand.New(rand.NewPCG(1, 1)).Perm(n.Rows())
	base, ofVariances := all[engine.Data], varianceFractions(n, all, fitted)
	for from := range tied {
		if tied[from] {
			continue
		}
		shuffled, effects := slices.Clone(inputs), make([][2]float64, len(base))
		for k := from; k == from || k < len(tied) && tied[k]; k++ {
			shuffled[k] = engine.PickRows(inputs[k:k+1], shuffle)[0]
		}
		for i, o := range Outlooks(p, n.Rows(), shuffled) {
			for _, part := range bothParts {
				own := base[i].part(part)
				effects[i][part] = min(math.Pow(floats.Distance(o.part(part), own, 2), 2)/float64(len(own)), 2*stat.PopVariance(own, nil))
			}
		}
		shares = append(shares, effects)
	}
	for i, o := range base {
		unexplained := max(stat.Mean(o.Variance, nil)+carried[i], varianceAbout(n, i, o.Mean)) // the first has no tails, and the second flatters a close fit
		explained := stat.PopVariance(o.Mean, nil)
		fractions := [2]float64{explained / (explained + unexplained), ofVariances[i]}
		for _, part := range bothParts {
			total := 0.0
			for _, effects := range shares {
				total += effects[i][part]
			}
			for _, effects := range shares {
				if total > 0 {
					effects[i][part] *= fractions[part] / total
				}
			}
		}
	}
	return shares
}

// varianceFractions gives, for each of the data's units, the fraction of the variation in its log variance that the inputs explain. They act through its own
// neuron and those of its linear sources. Each has such a fraction, and counts by how much the inputs move the unit's variance through it.
// A variance that is constant has next to no scatter either, so an effect counts only as far as so many fitted rows bear it out.
func varianceFractions(n *engine.Network, outlooks [][]Outlook, fitted int) (fractions []float64) {
	type effect struct{ moved, explained float64 }
	effects, outputs := make([][]effect, len(outlooks)), n.Outputs()
	for l, layer := range slices.Backward(outlooks) {
		for i := 0; i < len(layer) && (l == engine.Data || n.Layers[l].Plan.Kind == engine.Linear); i++ {
			expected, u := layer[i].logPrecision, n.LogPrecision(l, i)
			swing, scatter := stat.PopVariance(expected, nil), stat.PopVariance(floats.SubTo(make([]float64, n.Rows()), expected, u.Mean), nil)+stat.Mean(u.Var, nil)
			var e effect
			if swing > 0 {
				e.moved = stat.PopVariance(variances(expected), nil)
				e.explained = e.moved * swing / (swing + scatter) * beyondChance(swing*float64(fitted)*information(n, l, i, outputs))
			}
			for from, sources := range effects {
				for j, link := 0, n.Link(from, l, engine.Value); link != nil && j < len(sources); j++ {
					gain := math.Pow(link.Weights[i][j].Mean, 4)
					e = effect{e.moved + gain*sources[j].moved, e.explained + gain*sources[j].explained}
				}
			}
			effects[l] = append(effects[l], e)
		}
	}
	for _, e := range effects[engine.Data] {
		fractions = append(fractions, e.explained/max(e.moved, math.SmallestNonzeroFloat64))
	}
	return fractions
}

// carriedVariances gives the variance of what earlier rows contribute to each of the data's units.
func carriedVariances(n *engine.Network) []float64 {
	carried := make([]float64, n.Layers[engine.Data].Size())
	if n.Timed() {
		covariance := NewCovariance(n)
		for i := range carried {
			carried[i] = stat.PopVariance(covariance.Carried(i), nil)
		}
	}
	return carried
}

var bothParts = []engine.Part{engine.Value, engine.Variance}

// InputLinks lists the places among the links of those by which the inputs reach a part of the data. A path leads
// to the variance if it passes through any variance neuron.
func InputLinks(p *engine.Parameters, part engine.Part) (places []int) {
	var reaches func(link *engine.Link, through engine.Part) bool
	reaches = func(link *engine.Link, through engine.Part) bool {
		if through = max(through, link.Part); link.Empty() || link.To == engine.Data {
			return !link.Empty() && through == part
		}
		return slices.ContainsFunc(p.LinksFrom(link.To), func(next *engine.Link) bool { return reaches(next, through) })
	}
	for k, link := range p.Links {
		if link.From == p.Inputs() && reaches(link, engine.Value) {
			places = append(places, k)
		}
	}
	return places
}
