package saved

// This file is all that the format knows of the engine.

import (
	"fmt"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

var matrixNames = []string{engine.Value: "A", engine.Variance: "B"}

// ParametersOf returns the saved form of sets that have the same units.
func ParametersOf(sets ...*engine.Parameters) Parameters {
	p := Parameters{Sets: len(sets)}
	for l, layer := range sets[0].Layers {
		plan := layer.Plan
		s := Layer{
			Kind: plan.Kind.String(), Units: layer.Size(), Declared: plan.Units, VarianceNeurons: plan.VarianceNeurons, KeepAll: plan.KeepAll,
			BiasPrior: priorOf(plan.Bias), NoisePrior: priorOf(plan.Noise), AdjustAlpha: Number(plan.Adjust), Tied: plan.Tied,
		}
		if s.Lags, s.Walk = plan.Lags, plan.Walk; s.Lags > 0 {
			s.Opening = new(Tree)
		}
		if plan.Persistent {
			s.Drift = new(Tree)
		}
		for _, set := range sets {
			s.Noise.add(set.Layers[l].Noise)
			s.Adjust.add(set.Layers[l].Adjust)
			s.Opening.add(set.Layers[l].Opening)
			s.Drift.add(set.Layers[l].Drift)
		}
		p.Layers = append(p.Layers, s)
	}
	p.Links = linksOf(Each(sets, func(p *engine.Parameters) []*engine.Link { return p.Links }))
	p.Past = linksOf(Each(sets, func(p *engine.Parameters) []*engine.Link { return p.Past }))
	return p
}

func linksOf(sets [][]*engine.Link) (links []Link) {
	for k, link := range sets[0] {
		s := Link{Matrix: matrixNames[link.Part], From: link.From + 1, To: link.To + 1}
		if link.From == engine.Past {
			s.From = s.To
		}
		if len(sets) == 1 {
			s.Removed = Each(link.Removed, func(r engine.Removal) Removal { return Removal{priorOf(r.Prior), Cast[Number](rowOf(r.Sub))} })
		}
		for _, set := range sets {
			s.Tree.add(set[k].Tree)
			for _, row := range set[k].Weights {
				s.Mean.Append(Each(row, func(w engine.Weight) float64 { return w.Mean })...)
				s.Variance.Append(Each(row, func(w engine.Weight) float64 { return w.Var })...)
				s.Tail.Append(Each(row, func(w engine.Weight) float64 { return w.Tail })...)
			}
		}
		links = append(links, s)
	}
	return links
}

// Restore returns the posterior of the parameters. It is valid, and has the architecture.
func (f *Fit) Restore(a engine.Architecture) (none engine.Posterior, err error) {
	stacks := []*Parameters{&f.Posterior}
	if f.Draws != nil {
		stacks = append(stacks, f.Draws)
	}
	var all []*engine.Parameters
	for _, p := range stacks {
		if err := p.check(len(a.Layers), len(a.Links)+2*len(a.Layers)); err != nil {
			return none, err
		}
		for set := range p.Sets {
			all = append(all, p.restore(set))
		}
	}
	if f.Posterior.Sets != 1 {
		return none, errShape
	}
	if err := engine.Validate(a, all); err != nil {
		return none, Damaged(err)
	}
	return engine.Posterior{Moments: all[0], Draws: all[1:]}, nil
}

// kindNamed returns nil for a kind of layer that this release does not know.
func kindNamed(name string) engine.Kind {
	if k := slices.IndexFunc(engine.Kinds, func(k engine.Kind) bool { return k.String() == name }); k >= 0 {
		return engine.Kinds[k]
	}
	return nil
}

// restore returns one set of parameters that have been checked.
func (p *Parameters) restore(set int) *engine.Parameters {
	n := new(engine.Parameters)
	for _, s := range p.Layers {
		plan := engine.LayerPlan{
			Units: s.Declared, Kind: kindNamed(s.Kind), VarianceNeurons: s.VarianceNeurons, KeepAll: s.KeepAll,
			Bias: s.BiasPrior.hierarchy(), Noise: s.NoisePrior.hierarchy(), Adjust: float64(s.AdjustAlpha), Tied: s.Tied, Walk: s.Walk,
		}
		layer := &engine.Layer{Plan: plan, Noise: s.Noise.tree(set, s.Units), Adjust: s.Adjust.tree(set, s.Units)}
		if s.Opening != nil {
			layer.Opening, layer.Plan.Lags, layer.Plan.Opening = s.Opening.tree(set, s.Units), s.Lags, s.Opening.Prior.hierarchy()
		}
		if s.Drift != nil {
			layer.Drift, layer.Plan.Persistent, layer.Plan.Drift = s.Drift.tree(set, s.Units), true, s.Drift.Prior.hierarchy()
		}
		n.Layers = append(n.Layers, layer)
	}
	for k, s := range slices.Concat(p.Links, p.Past) {
		sources, targets := p.sources(s, k), p.units(s.To)
		link := &engine.Link{From: s.From - 1, To: s.To - 1, Part: engine.Part(slices.Index(matrixNames, s.Matrix)), Tree: s.Tree.tree(set, sources)}
		if s.From > 0 {
			link.Tree.Tied = p.Layers[s.From-1].Tied
		}
		link.Removed = Each(s.Removed, func(r Removal) engine.Removal {
			return engine.Removal{Prior: r.Prior.hierarchy(), Sub: precisionOf(Cast[float64](r.Precision))}
		})
		for i := range targets {
			row := make([]engine.Weight, sources)
			for j := range row {
				at := (set*targets+i)*sources + j
				row[j] = engine.Weight{Mean: s.Mean.Values[at], Var: s.Variance.Values[at], Tail: s.Tail.Values[at]}
			}
			link.Weights = append(link.Weights, row)
		}
		if k < len(p.Links) {
			n.Links = append(n.Links, link)
			continue
		}
		if link.From, n.Past = engine.Past, append(n.Past, link); link.Part == engine.Value {
			n.Layers[link.To].Plan.Dynamics = link.Tree.Prior
		}
	}
	return n
}

// add appends a set, if the layer has such a tree.
func (t *Tree) add(set engine.Tree) {
	if t == nil {
		return
	}
	t.Prior = priorOf(set.Prior)
	t.Group.Append(rowOf(set.Group)...)
	for _, sub := range set.Sub {
		t.Subgroups.Append(rowOf(sub)...)
	}
}

func (t *Tree) tree(set, units int) engine.Tree {
	tree := engine.Tree{Prior: t.Prior.hierarchy(), Group: precisionOf(t.Group.row(set))}
	for j := range units {
		tree.Sub = append(tree.Sub, precisionOf(t.Subgroups.row(set*units+j)))
	}
	return tree
}

func rowOf(p engine.Precision) []float64 {
	return []float64{p.Shape, p.Rate, p.InverseRate, p.Mean, p.Log, p.Inverse, p.Entropy}
}

func precisionOf(x []float64) engine.Precision {
	return engine.Precision{Shape: x[0], Rate: x[1], InverseRate: x[2], Mean: x[3], Log: x[4], Inverse: x[5], Entropy: x[6]}
}

func keyOf(a engine.RowArray) string { return RowKey(a.Layer+1, a.Unit+1, a.Name) }

// RowsOf returns the saved form of what a network holds for each row, which it shares.
func RowsOf(n *engine.Network) map[string]*Series {
	rows := map[string]*Series{}
	for array, values := range n.RowArrays() {
		rows[keyOf(array)] = &Series{values: values, length: len(values)}
	}
	return rows
}

// Attach attaches the posterior to its data, and reads what it holds for each row.
func (f *Fit) Attach(posterior engine.Posterior, rows int, data []engine.Column) (*engine.Network, error) {
	ticks := rows
	if f.Clock != nil {
		clock, err := f.Clock.restore(rows)
		if err != nil {
			return nil, err
		}
		data, ticks = clock.Stamp(data), clock.Ticks()
	}
	if (f.Clock != nil) != posterior.Moments.Timed() {
		return nil, errShape
	}
	if err := f.checkRows(rows, ticks); err != nil {
		return nil, err
	}
	form := engine.Variational
	if posterior.Sampled() {
		form = engine.Summarised
	}
	n, read := posterior.Moments.Attach(form, rows, data), 0
	for array, values := range n.RowArrays() {
		if series := f.Rows[keyOf(array)]; series != nil {
			if err := series.read(values); err != nil {
				return nil, Damaged(err)
			}
			read++
		}
	}
	for array, values := range n.RowArrays() {
		if f.Rows[keyOf(array)] == nil && copy(values, n.Implied(array)) == 0 {
			return nil, Damaged(fmt.Errorf("its rows lack %s", keyOf(array)))
		}
	}
	if read < len(f.Rows) {
		return nil, newer("more in its rows")
	}
	return n, nil
}
