package regress

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A Start is the data's means, and the log precisions of what those leave, as functions of the inputs.
type Start struct {
	Leads [2]Lead // by engine.Part

	parts [2]function
	data  []engine.Column

	swayed int       // the layer of sources whose log precisions are the last targets of the variances' function, or 0
	noise  []float64 // each column's precision, since sources may explain much of what the means' function took for noise

	routes [2]route
	means  problem // the inputs and the columns, unweighted
	live   []int   // the rows that the regressions see
	rng    *rand.Rand
}

// A route is how an architecture lets the inputs reach one part of the data.
type route struct {
	direct bool
	layer  int // a gauss layer between the two, or 0. One that feeds both parts counts for the means.
	room   int // its most units
}

func routes(a engine.Architecture) (found [2]route) {
	inputs := len(a.Layers) - 1
	linked := func(from, to int, part engine.Part) bool {
		return slices.ContainsFunc(a.Links, func(l engine.LinkPlan) bool { return l.From == from && l.To == to && l.Part == part })
	}
	for _, part := range []engine.Part{engine.Value, engine.Variance} {
		found[part].direct = linked(inputs, engine.Data, part)
		for l := inputs - 1; l > engine.Data; l-- {
			if a.Layers[l].Kind == engine.Gauss && linked(inputs, l, engine.Value) && linked(l, engine.Data, part) &&
				(part == engine.Value || !linked(l, engine.Data, engine.Value)) {
				found[part].layer, found[part].room = l, a.Layers[l].Units
			}
		}
	}
	return found
}

// Find fits the functions that an architecture with inputs allows. If ctx ends, they are as far as they got.
func Find(ctx context.Context, a engine.Architecture, rows int, data []engine.Column, seed uint64, threads int) *Start {
	columns, rng := a.Layers[engine.Data].Units, rand.New(rand.NewPCG(seed, 0x4e64e55))
	s := &Start{data: data, routes: routes(a), rng: rng}
	p := problem{x: newTable(len(data)-columns, rows), y: newTable(columns, rows), sharpness: slices.Repeat([]float64{1}, rows), tied: a.Layers[len(a.Layers)-1].Tied, threads: threads}
	var live []int
	for t := range rows {
		for k, c := range data[columns:] {
			p.x[k][t] = c.Cell(t).Value
		}
		for i, c := range data[:columns] {
			if p.y[i][t] = c.Cell(t).Value; !c.Seen(t) {
				p.y[i][t] = math.NaN()
			}
		}
		if slices.ContainsFunc(data[:columns], func(c engine.Column) bool { return c.Seen(t) }) {
			live = append(live, t)
		}
	}
	const mostRows, mostCells, fewestRows = 3000, 100_000, 300 // the sweeps see the rest
	rng.Shuffle(len(live), func(a, b int) { live[a], live[b] = live[b], live[a] })
	s.means, s.live = p, live[:min(len(live), mostRows, max(mostCells/columns, fewestRows))]
	s.learn(ctx, engine.Value, p)
	s.learnNoise(ctx, s.parts[engine.Value].residuals(p))
	if p.sharpness = make([]float64, rows); p.sharpen(s.parts[engine.Variance].predict(p.x)) && ctx.Err() == nil {
		s.learn(ctx, engine.Value, p)
	}
	return s
}

func (s *Start) learn(ctx context.Context, part engine.Part, p problem) {
	p.indirect = !s.routes[part].direct
	s.parts[part], s.Leads[part] = fit(ctx, p.pick(s.live), s.routes[part].room, s.rng)
}

// sharpen weighs the rows by their mean log precision, and reports whether that varies enough to matter.
// Unweighted, units would chase the noise of the wild rows, and an input that only widens it would seem to move the mean.
func (p problem) sharpen(logPrecisions [][]float64) bool {
	const matters, farthest = 0.5, 3
	levels := combine(append(slices.Repeat([]float64{1 / float64(len(logPrecisions))}, len(logPrecisions)), 0), logPrecisions)
	for t, level := range levels {
		p.sharpness[t] = math.Exp(min(max(level, -farthest), farthest) / 2)
	}
	return stat.PopStdDev(levels, nil) > matters
}

// Units is the number of gauss units between the inputs and a part of the data.
func (s *Start) Units(part engine.Part) int { return s.parts[part].units() }

// Residuals gives the data's columns less their predictions, without the inputs.
func (s *Start) Residuals() (columns []engine.Column) {
	for i, prediction := range s.parts[engine.Value].predict(s.means.x) {
		columns = append(columns, engine.NewColumn(len(prediction), func(t int) engine.Cell {
			cell := s.data[i].Cell(t)
			if cell.Seen() {
				cell.Value, cell.Lower, cell.Upper = cell.Value-prediction[t], cell.Lower-prediction[t], cell.Upper-prediction[t]
			}
			return cell
		}))
	}
	return columns
}

// Graft turns a network of the residuals into one of the data. It must have a layer of inputs that feed nothing so far, and
// empty gauss layers with room for the units. Any sources that are [Start.Swayed] must have variance neurons,
// which are fed like the data's.
func (s *Start) Graft(n *engine.Network) {
	n.Observe(s.data)
	x, columns := s.means.x, len(s.means.y)
	if s.noise == nil {
		s.noise = noiseOf(n)
	}
	for k, r := range routes(n.Architecture()) {
		part, f := engine.Part(k), s.parts[k]
		weights, units := mat.NewDense(len(f.out), len(f.out[0]), slices.Concat(f.out...)), f.units()
		feed := func(from, first, end int) {
			n.Feed(from, engine.Data, part, weights.Slice(0, columns, first, end))
			if len(f.out) > columns {
				n.Feed(from, s.swayed, part, weights.Slice(columns, len(f.out), first, end))
			}
		}
		if part == engine.Value || r.direct || units > 0 {
			n.Shift(part, mat.Col(nil, units+len(x), weights))
		}
		if units > 0 {
			if part == engine.Value {
				f.noise = s.noise
			}
			for j, variance := range f.unitNoise(x) {
				n.AddFeature(r.layer, f.in[j][:len(x)], f.in[j][len(x)], variance)
			}
			feed(r.layer, 0, units)
		}
		if r.direct {
			feed(n.Inputs(), units, units+len(x))
		}
		for plan := n.Layers[r.layer].Plan; r.layer > 0 && plan.KeepAll && n.Layers[r.layer].Size() < plan.Units; {
			n.AddFeature(r.layer, nil, 0, mostUnitNoise)
		}
	}
}

// noiseOf gives the reciprocal of each column's mean noise variance.
func noiseOf(n *engine.Network) (precisions []float64) {
	for i := range n.Modelled() {
		u := slices.Clone(n.LogPrecision(engine.Data, i).Mean)
		floats.Scale(-1, u)
		precisions = append(precisions, float64(len(u))*math.Exp(-floats.LogSumExp(u)))
	}
	return precisions
}

const mostUnitNoise = 0.02

// unitNoise gives each of H units the variance v at which the cost is about lowest while all of them work. Let a unit add v·g to the targets'
// variance, in units of their noise. For N rows the bound then wastes about N·(H·v·g)²/4 on leaving the units independent,
// and charges each of their D weights −½ ln v. So v·g = √(D/(N·H)).
func (f function) unitNoise(x [][]float64) []float64 {
	_, slopes := f.features(x)
	rows, variances := float64(len(x[0])), make([]float64, f.units())
	for j, slope := range slopes {
		gain := 0.0
		for i, weights := range f.out {
			gain += f.noise[i] * weights[j] * weights[j] * floats.Dot(slope, slope) / rows
		}
		variances[j] = min(math.Sqrt(float64(len(x)+1)/rows/float64(f.units()))/gain, mostUnitNoise)
	}
	return variances
}
