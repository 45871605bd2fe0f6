package hnfa

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// ImputeDraws returns so many completed copies of a table, one below another, with a first label "draw" that counts
// them from 1. In each, a row's gaps are one joint draw from their posterior, so an analysis that is repeated on
// the copies and pooled by Rubin's rules carries their uncertainty.
//
// Each copy also has its own draw of the parameters. A variational posterior is too sure of those, so a fit
// that has its data first runs the sampler briefly, with a few spare sources for relations too weak for the fit to keep.
// One whose table is too large for that has little doubt left to add.
func (f *Fit) ImputeDraws(ctx context.Context, data mat.Matrix, copies int, opts UseOptions) (*dataset.Table, error) {
	v, err := f.readToFill(data)
	if err != nil {
		return nil, err
	}
	result, err := stacked(v.InFileUnits(), copies)
	if err != nil {
		return nil, err
	}
	var rows []int
	for t := range v.Rows {
		if f.Timed() || slices.ContainsFunc(v.Places, func(place int) bool { return math.IsNaN(v.At(t, place)) }) {
			rows = append(rows, t)
		}
	}
	if len(rows) == 0 {
		return result, nil
	}
	p, err := f.doubting(ctx, copies, opts)
	if err != nil {
		return nil, err
	}
	coded, size := v.data, v.rows
	if !f.Timed() { // each row stands alone
		coded, size = engine.PickRows(coded, rows), len(rows)
	}
	if coded, _, err = f.withoutSlips(ctx, p, coded, size); err != nil {
		return nil, err
	}
	decoders, first := f.schema.Decoders(), 0
	return result, p.Complete(opts.watch(ctx, "drawing"), size, coded, copies, func(latent [][]float64) error {
		for k, t := range rows {
			for j, d := range decoders {
				if !math.IsNaN(v.At(t, v.Places[j])) {
					continue
				}
				x := d.Draw(func(unit int) float64 { return latent[unit][k] })
				if result.Values.Set(first+t, v.Places[j], x); !finite(x) && len(d.Units) > 0 {
					return f.tooFar(t, j)
				}
			}
		}
		first += v.Rows
		return nil
	})
}

// stacked repeats a table, under a first label that counts the copies.
func stacked(t *dataset.Table, copies int) (*dataset.Table, error) {
	const name = "draw"
	rows, columns := t.Dims()
	if most := dataset.MaxCells / rows / (columns + len(t.Labels) + 1); copies < 1 || copies > most {
		return nil, fmt.Errorf("this table can have from 1 to %d draws, not %d", most, copies)
	}
	if slices.Contains(t.Header(), name) {
		return nil, fmt.Errorf("the table has a column %q already, and the copies need that name; drop or rename it", name)
	}
	all, counter := t.WithValues(mat.NewDense(rows*copies, columns, nil)), dataset.Label{Name: name}
	for c := range copies {
		all.Values.Slice(c*rows, (c+1)*rows, 0, columns).(*mat.Dense).Copy(t.Values)
		counter.Values = append(counter.Values, slices.Repeat([]string{strconv.Itoa(c + 1)}, rows)...)
	}
	all.Labels, all.Censored = []dataset.Label{counter}, map[string][]int8{}
	for _, l := range t.Labels {
		l.Position, l.Values = l.Position+1, slices.Repeat(l.Values, copies)
		all.Labels = append(all.Labels, l)
	}
	for column, sides := range t.Censored {
		all.Censored[column] = slices.Repeat(sides, copies)
	}
	return all, nil
}
