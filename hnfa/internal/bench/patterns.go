package main

import (
	"context"
	"flag"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/internal/recovery"
)

// patterns prints the recovery table of a planted problem that is not the bars.
func patterns(flags *flag.FlagSet) func(context.Context) error {
	first := flags.Uint64("first", 1, "the first seed")
	count := flags.Uint64("seeds", 10, "the number of data sets")
	rows, columns := flags.Int("rows", 1500, "of each"), flags.Int("columns", 48, "of each")
	inMeans, inVariances := flags.Int("means", 10, "patterns of means"), flags.Int("variances", 4, "patterns of variances")
	return func(ctx context.Context) error {
		header("Seed", "Patterns of means", "Patterns of variances", "Units", "Seconds")
		for seed := *first; seed < *first+*count; seed++ {
			table, means, variances := recovery.Patterns(*rows, *columns, *inMeans, *inVariances, seed)
			f, err := paperModel(2, true).Fit(ctx, table, hnfa.Options{Seed: seed})
			if err != nil {
				return err
			}
			a, b := recovery.Found(f, means, variances)
			layers := f.Structure().Layers
			row("%d | %d of %d | %d of %d | %d, %d | %.1f", seed, a, *inMeans, b, *inVariances, layers[1].Units, layers[2].Units, f.Summary().Seconds)
		}
		return nil
	}
}
