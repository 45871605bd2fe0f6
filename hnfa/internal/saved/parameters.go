package saved

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

var errShape = Damaged(errors.New("its layers and weights do not fit together"))

// RowKey names one of a unit's arrays, such as "layer_2/unit_1/value_mean".
func RowKey(layer, unit int, array string) string {
	return fmt.Sprintf("layer_%d/unit_%d/%s", layer, unit, array)
}

// units is the size of a layer. Layer 0 is the one unit that biases come from.
func (p *Parameters) units(layer int) int {
	if layer == 0 {
		return 1
	}
	return p.Layers[layer-1].Units
}

// sources is the number of columns of a link, given its place among the links and then those from the past.
func (p *Parameters) sources(link Link, place int) int {
	switch {
	case place < len(p.Links):
		return p.units(link.From)
	case link.Matrix == "B":
		return 1
	}
	return p.units(link.To) * p.Layers[link.To-1].Lags
}

// check makes sure that every count is borne out by the arrays, before anything is made from the counts.
func (p *Parameters) check(layers, mostLinks int) error {
	if p.Sets < 1 || len(p.Layers) != layers || len(p.Links) > mostLinks || len(p.Past) > 2*layers {
		return errShape
	}
	for _, layer := range p.Layers {
		if kindNamed(layer.Kind) == nil {
			return newer(fmt.Sprintf("a layer of the kind %.40q", layer.Kind))
		}
		if !layer.BiasPrior.valid() || !layer.NoisePrior.valid() ||
			!layer.Noise.is(p.Sets, layer.Units) || !layer.Adjust.is(p.Sets, layer.Units) {
			return errShape
		}
		if layer.Opening != nil && !layer.Opening.is(p.Sets, layer.Units) || layer.Drift != nil && !layer.Drift.is(p.Sets, layer.Units) {
			return errShape
		}
	}
	for k, link := range slices.Concat(p.Links, p.Past) {
		if link.From < 0 || link.From > layers || link.To < 1 || link.To > layers || !link.is(p.Sets, p.units(link.To), p.sources(link, k)) {
			return errShape
		}
		if p.Sets > 1 && len(link.Removed) > 0 {
			return errShape
		}
	}
	return nil
}

func (l *Link) is(sets, targets, sources int) bool {
	return l.Tree.is(sets, sources) && l.Mean.is(sets, targets, sources) && l.Variance.is(sets, targets, sources) && l.Tail.is(sets, targets, sources) &&
		!slices.ContainsFunc(l.Removed, func(r Removal) bool { return !r.Prior.valid() || len(r.Precision) != precisionSize })
}

func (t *Tree) is(sets, units int) bool {
	return units >= 0 && t.Prior.valid() && t.Group.is(sets, 1, precisionSize) && t.Subgroups.is(sets, units, precisionSize)
}

// checkRows makes sure that the file is large enough for the rows that it claims: each hidden unit has an array of them.
func (f *Fit) checkRows(rows, ticks int) error {
	hidden := 0
	for _, layer := range f.Posterior.Layers[1:] {
		if layer.Kind != engine.Input.String() {
			hidden += layer.Units
		}
	}
	fits := len(f.Rows) >= hidden && len(f.RowCosts.Values) == rows
	for _, series := range f.Rows {
		fits = fits && series != nil && series.length == ticks
	}
	if !fits {
		return Damaged(errors.New("its rows do not match its table"))
	}
	return nil
}

func priorOf(h prior.Hierarchy) Prior {
	return Prior{h.Role.String(), Number(h.LogWidth), Number(h.Group), Number(h.Subgroup), Number(h.Parameter), Number(h.Adjust)}
}

func (p Prior) valid() bool {
	_, err := prior.ParseRole(p.Role)
	return err == nil
}

// hierarchy restores a valid prior.
func (p Prior) hierarchy() prior.Hierarchy {
	role, _ := prior.ParseRole(p.Role)
	return prior.Hierarchy{
		Role: role, LogWidth: float64(p.LogWidth),
		Group: float64(p.Group), Subgroup: float64(p.Subgroup), Parameter: float64(p.Parameter), Adjust: float64(p.Adjust),
	}
}
