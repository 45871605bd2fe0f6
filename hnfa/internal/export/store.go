package export

import (
	"fmt"
	"io"
	"maps"
	"math"
	"path"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/zarr"
)

// storeName is the directory that holds a sample's draws and traces with named dimensions, as ArviZ opens them.
const storeName = "draws.zarr"

func (p *Posterior) storeFiles() (list []file) {
	groups := []zarr.Group{{Name: "posterior", Arrays: slices.Concat(p.weightArrays(), p.sigmaArrays())}}
	if len(p.Traces) > 0 {
		groups = append(groups, zarr.Group{Name: "traces", Arrays: []zarr.Array{p.traceArray()}})
	}
	for _, f := range zarr.Files(groups...) {
		list = append(list, file{path.Join(storeName, f.Path), func(_ *Posterior, w io.Writer) error { return f.Write(w) }})
	}
	return list
}

func chainsAndDraws(chains, draws int) []zarr.Dimension {
	return []zarr.Dimension{{Name: "chain", Size: chains}, {Name: "draw", Size: draws}}
}

// array lays a function of the kept draws out by chain and draw, and then by its own dimensions.
func (p *Posterior) array(name string, of func(draw int) []float64, own ...zarr.Dimension) zarr.Array {
	return zarr.Array{Name: name, Dimensions: append(chainsAndDraws(p.Chains, p.Draws/p.Chains), own...), Values: func() (values []float64) {
		for _, chain := range byChain(p, of) {
			values = append(values, slices.Concat(chain[:p.Draws/p.Chains]...)...)
		}
		return values
	}}
}

// units is the dimension of a layer that has so many. In that of the inputs they are the coded ones.
func (p *Posterior) units(layer, count int) zarr.Dimension {
	switch layer {
	case 1:
		return zarr.Dimension{Name: "column", Labels: p.Columns}
	case p.InputLayer:
		return zarr.Dimension{Name: "input_unit", Labels: p.InputUnits}
	}
	return zarr.Dimension{Name: fmt.Sprint("unit_", layer), First: 1, Size: count}
}

func (p *Posterior) weightArrays() (arrays []zarr.Array) {
	for _, m := range p.drawn() {
		targets, sources := m.Mean.Dims()
		own := []zarr.Dimension{p.units(m.To, targets)}
		if m.From > 0 {
			own = append(own, p.units(m.From, sources))
		}
		if m.Lag > 0 {
			own[1].Name = "past_" + own[1].Name
		}
		arrays = append(arrays, p.array(m.variable(), func(d int) []float64 { return m.Draw(d).RawMatrix().Data }, own...))
	}
	return arrays
}

// sigmaArrays has one for each group, and one for all the sub-groups of each. A column that has none gets NaN.
func (p *Posterior) sigmaArrays() (arrays []zarr.Array) {
	subgroups := map[string][]Hyperparameter{}
	for _, h := range p.Hyperparameters {
		switch {
		case h.Draws == nil:
		case h.Unit == 0:
			arrays = append(arrays, p.array(h.group(), func(d int) []float64 { return h.Draws[d:][:1] }))
		default:
			subgroups[h.group()] = append(subgroups[h.group()], h)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(subgroups)) {
		all := subgroups[group]
		own := p.units(all[0].layer(), len(all))
		if all[0].layer() == p.InputLayer {
			own = zarr.Dimension{Name: "input", Labels: p.Inputs}
		}
		arrays = append(arrays, p.array(group+"_unit", func(d int) []float64 {
			sigmas := slices.Repeat([]float64{math.NaN()}, max(len(all), len(own.Labels)))
			for _, h := range all {
				sigmas[h.Unit-1] = h.Draws[d]
			}
			return sigmas
		}, own))
	}
	return arrays
}

func (p *Posterior) traceArray() zarr.Array {
	names := slices.Sorted(maps.Keys(p.Traces))
	chains, draws := len(p.Traces[names[0]]), len(p.Traces[names[0]][0])
	return zarr.Array{Name: "trace", Dimensions: append(chainsAndDraws(chains, draws), zarr.Dimension{Name: "quantity", Labels: names}), Values: func() (values []float64) {
		for c := range chains {
			for d := range draws {
				for _, name := range names {
					values = append(values, p.Traces[name][c][d])
				}
			}
		}
		return values
	}}
}
