package engine

import (
	"iter"
	"maps"
	"math"
	"slices"
)

func (t Tree) clone() Tree {
	t.Sub = slices.Clone(t.Sub)
	return t
}

// Parameters returns a copy of the network that is attached to no rows.
func (n *Network) Parameters() *Network {
	c := &Network{}
	for _, l := range n.Layers {
		c.Layers = append(c.Layers, &Layer{Plan: l.Plan, Noise: l.Noise.clone(), Adjust: l.Adjust.clone(), units: make([]unit, l.Size())})
	}
	for _, l := range n.Links {
		link := *l
		link.Tree, link.Removed, link.Weights = l.Tree.clone(), slices.Clone(l.Removed), make([][]Weight, len(l.Weights))
		for i, row := range l.Weights {
			link.Weights[i] = slices.Clone(row)
		}
		c.Links = append(c.Links, &link)
	}
	return c
}

// columns lists everything that the unit holds for each row; what it lacks is nil.
func (u *unit) columns() [8]*[]float64 {
	return [...]*[]float64{
		&u.nodes[Value].Mean, &u.nodes[Value].Var, &u.nodes[Variance].Mean, &u.nodes[Variance].Var,
		&u.site, &u.tail, &u.output.Mean, &u.output.Var,
	}
}

func (u unit) clone() unit {
	for _, column := range u.columns() {
		*column = slices.Clone(*column)
	}
	return u
}

// columnNames are those of a unit's columns. Saved fits go by them.
var columnNames = [8]string{"value_mean", "value_variance", "neuron_mean", "neuron_variance", "site", "tail", "output_mean", "output_variance"}

// A RowArray names something that is latent in a unit, one number a row.
type RowArray struct {
	Layer, Unit int
	Name        string
}

// RowArrays yields everything that is latent in the rows.
func (n *Network) RowArrays() iter.Seq2[RowArray, []float64] {
	return func(yield func(RowArray, []float64) bool) {
		for l, layer := range n.Layers {
			for j := range layer.units {
				for k, column := range layer.units[j].columns() {
					if *column != nil && !yield(RowArray{l, j, columnNames[k]}, (*column)[:n.rows]) {
						return
					}
				}
			}
		}
	}
}

// Clone returns a copy that shares nothing but the data.
func (n *Network) Clone() *Network {
	c := n.Parameters()
	c.rows, c.data, c.drawn = n.rows, n.data, n.drawn
	for l, layer := range n.Layers {
		for j, u := range layer.units {
			c.Layers[l].units[j] = u.clone()
		}
	}
	return c
}

// Pick returns a view of the parameters with a copy of the listed rows.
func (n *Network) Pick(rows []int) *Network {
	c := &Network{Links: n.Links, rows: len(rows), data: PickRows(n.data, rows), drawn: n.drawn}
	for _, layer := range n.Layers {
		picked := *layer
		picked.units = slices.Clone(layer.units)
		for j := range picked.units {
			for _, column := range picked.units[j].columns() {
				if all := *column; all != nil {
					*column = c.filled(0)
					for k, t := range rows {
						(*column)[k] = all[t]
					}
				}
			}
		}
		c.Layers = append(c.Layers, &picked)
	}
	return c
}

// Attach returns a copy of the parameters attached to other rows, whose nodes start at their priors.
func (n *Network) Attach(rows int, data []Column) *Network {
	c := n.Parameters()
	c.Reset(rows, data)
	return c
}

// Reset attaches the network itself to rows, whose nodes start at their priors.
func (n *Network) Reset(rows int, data []Column) {
	n.rows, n.data = rows, data
	for l, layer := range n.Layers {
		layer.units = make([]unit, layer.Size())
		for j := range layer.units {
			level := n.level(l, j)
			layer.units[j] = n.newUnit(l, n.bias(l, Value, j), min(math.Exp(-level), 1), level)
		}
	}
}

// Observe replaces the data by the same rows with other cells seen.
func (n *Network) Observe(data []Column) { n.data = data }

func (n *Network) bias(l int, part Part, i int) float64 {
	if link := n.Link(Constant, l, part); link != nil {
		return link.Weights[i][0].Mean
	}
	return 0
}

// level is the log precision of a unit's value when its parents are silent.
func (n *Network) level(l, i int) float64 {
	if layer := n.Layers[l]; !layer.Plan.VarianceNeurons {
		return layer.Noise.Sub[i].Log
	}
	return n.bias(l, Variance, i)
}

// SetParameters copies the parameters of a network of the same shape.
func (n *Network) SetParameters(from *Network) {
	set := func(dst, src *Tree) {
		dst.Group = src.Group
		copy(dst.Sub, src.Sub)
	}
	for l, layer := range n.Layers {
		set(&layer.Noise, &from.Layers[l].Noise)
		set(&layer.Adjust, &from.Layers[l].Adjust)
	}
	for k, link := range n.Links {
		set(&link.Tree, &from.Links[k].Tree)
		for i, row := range link.Weights {
			copy(row, from.Links[k].Weights[i])
		}
	}
}

// Restore copies the whole state of a clone.
func (n *Network) Restore(from *Network) {
	n.SetParameters(from)
	for l, layer := range n.Layers {
		for j := range layer.units {
			source := from.Layers[l].units[j].columns()
			for k, column := range layer.units[j].columns() {
				copy(*column, *source[k])
			}
		}
	}
}

// TakeRows copies the nodes of some rows from a network of the same shape.
func (n *Network) TakeRows(from *Network, take func(row int) bool) {
	source := maps.Collect(from.RowArrays())
	for array, column := range n.RowArrays() {
		theirs := source[array]
		for t := range column {
			if take(t) {
				column[t] = theirs[t]
			}
		}
	}
}
