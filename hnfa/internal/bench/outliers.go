package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/planted"
)

// outliers scores fresh rows of some planted problems, as they are and with one cell moved by three standard deviations.
func outliers(flags *flag.FlagSet) func(context.Context) error {
	seeds := flags.Uint64("seeds", 5, "tables of each problem")
	return func(ctx context.Context) error {
		header("Problem", "Model", "Clean rows with p < 0.05", "Moved rows", "The right cell is named")
		for _, p := range planted.Problems() {
			if !slices.Contains([]string{"factors", "half missing", "heavy tails", "volatility", "six curves"}, p.Name) {
				continue
			}
			for _, model := range []struct{ name, preset string }{{"default", ""}, {"fa", "fa"}} {
				var sum alarms
				for seed := range *seeds {
					if err := sum.add(ctx, p.Draw(seed), model.preset, seed); err != nil {
						return fmt.Errorf("%s: %w", p.Name, err)
					}
				}
				row("%s | %s | %.1f%% | %.0f%% | %.0f%%", p.Name, model.name, 100*sum.clean/sum.rows, 100*sum.moved/sum.rows, 100*sum.named/sum.rows)
			}
		}
		return nil
	}
}

// alarms counts rows.
type alarms struct{ rows, clean, moved, named float64 }

func (a *alarms) add(ctx context.Context, in planted.Instance, preset string, seed uint64) error {
	table, err := dataset.New(nil, in.Table)
	if err != nil {
		return err
	}
	f, err := fitWith(ctx, preset, table, hnfa.Options{Seed: seed})
	if err != nil {
		return err
	}
	rng, spoilt := rand.New(rand.NewPCG(seed, 1)), mat.DenseCopyOf(in.Truth)
	culprits := make([]string, spoilt.RawMatrix().Rows)
	for t := range culprits {
		j := rng.IntN(in.Columns)
		spoilt.Set(t, j, spoilt.At(t, j)+3*stat.StdDev(mat.Col(nil, j, in.Truth), nil))
		culprits[t] = table.Columns[j]
	}
	a.rows += float64(len(culprits))
	for count, rows := range map[*float64]*mat.Dense{&a.clean: in.Truth, &a.moved: spoilt} {
		scores, err := f.Score(ctx, rows, hnfa.UseOptions{})
		if err != nil {
			return err
		}
		*count += float64(len(slices.DeleteFunc(scores, func(s hnfa.Score) bool { return s.PValue >= 0.05 })))
	}
	cells, err := f.ScoreCells(ctx, spoilt, hnfa.UseOptions{})
	for k, c := range cells {
		if (k == 0 || cells[k-1].Row != c.Row) && c.Column == culprits[c.Row] {
			a.named++
		}
	}
	return err
}
