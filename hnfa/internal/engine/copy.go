package engine

import (
	"iter"
	"maps"
	"slices"
)

// columns lists everything that the unit holds for each row; what it lacks is nil.
func (u *unit) columns() [12]*[]float64 {
	return [...]*[]float64{
		&u.nodes[Value].Mean, &u.nodes[Value].Var, &u.nodes[Variance].Mean, &u.nodes[Variance].Var,
		&u.site, &u.tail, &u.output.Mean, &u.output.Var, &u.slow.Mean, &u.slow.Var, &u.signals[Value], &u.signals[Variance],
	}
}

func (u unit) clone() unit {
	for _, column := range u.columns() {
		*column = slices.Clone(*column)
	}
	return u
}

// columnNames are those of a unit's columns. Saved fits go by them.
var columnNames = [12]string{
	"value_mean", "value_variance", "neuron_mean", "neuron_variance",
	"site", "tail", "output_mean", "output_variance", "slow_mean", "slow_variance", signalNames[Value], signalNames[Variance],
}

var signalNames = [2]string{"value_signal", "neuron_signal"}

// A RowArray names something that is latent in a unit, one number a row.
type RowArray struct {
	Layer, Unit int
	Name        string
}

// Implied gives what the other arrays of a summary and its mean weights make of one that holds a signal, and nil for any other.
func (n *Network) Implied(a RowArray) []float64 {
	part := slices.Index(signalNames[:], a.Name)
	if part < 0 {
		return nil
	}
	return n.Expected(a.Layer, a.Unit, Part(part), len(n.filled(0)), n.paddedOutputs())
}

// RowArrays yields everything that is latent in the rows.
func (n *Network) RowArrays() iter.Seq2[RowArray, []float64] {
	return func(yield func(RowArray, []float64) bool) {
		for l, units := range n.units {
			for j := range units {
				for k, column := range units[j].columns() {
					if *column != nil && !yield(RowArray{l, j, columnNames[k]}, (*column)[:n.span()]) {
						return
					}
				}
			}
		}
	}
}

// Clone returns a copy that shares nothing but the data.
func (n *Network) Clone() *Network {
	c := bare(n.Parameters.Clone(), n.form, n.rows, n.data)
	for l, units := range n.units {
		for j, u := range units {
			c.units[l][j] = u.clone()
		}
	}
	return c
}

// Pick returns a view of the parameters with a copy of the listed rows.
func (n *Network) Pick(rows []int) *Network {
	c := bare(n.Parameters, n.form, len(rows), PickRows(n.data, rows))
	for l, units := range c.units {
		copy(units, n.units[l])
		for j := range units {
			for _, column := range units[j].columns() {
				if *column != nil {
					*column = inRows(*column, rows)
				}
			}
		}
	}
	return c
}

// restore copies the whole state of a clone.
func (n *Network) restore(from *Network) {
	n.Set(from.Parameters)
	for l, units := range n.units {
		for j := range units {
			source := from.units[l][j].columns()
			for k, column := range units[j].columns() {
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
