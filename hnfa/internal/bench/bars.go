package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/recovery"
)

// bars prints the recovery table of the bars problem.
func bars(flags *flag.FlagSet) func(context.Context) error {
	first := flags.Uint64("first", 1, "the first seed")
	count := flags.Uint64("seeds", 10, "the number of data sets")
	ranks := flags.Bool("ranks", false, "also compare the costs of smaller models")
	return func(ctx context.Context) error {
		header("Seed", "Bars", "Variance bars", "Layer 2", "Layer 3", "AUC", "Solved", "Cost", "Sweeps", "Seconds")
		solved := 0
		for seed := *first; seed < *first+*count; seed++ {
			table, truth := dataset.Bars(1000, seed)
			f, err := paperModel(2, true).Fit(ctx, table, hnfa.Options{Seed: seed})
			if err != nil {
				return err
			}
			bars, varianceBars := recovery.Found(f, truth.Bars, truth.VarianceBars)
			areas, err := recovery.Separation(f, 3, truth.Horizontal, truth.Vertical)
			if err != nil {
				return err
			}
			s, verdict := f.Summary(), "no"
			second, third := s.Structure.Layers[1].Units, s.Structure.Layers[2].Units
			if bars == 12 && varianceBars == 6 && second <= 20 && third <= 3 && min(areas[0], areas[1]) >= 0.93 {
				solved, verdict = solved+1, "yes"
			}
			row("%d | %d | %d | %d | %d | %.3f, %.3f | %s | %.0f | %d | %.1f", seed, bars, varianceBars, second, third, areas[0], areas[1], verdict, s.Cost, s.Sweeps, s.Seconds)
		}
		fmt.Printf("\nSolved: %d of %d.\n", solved, *count)
		if *ranks {
			return barsRanks(ctx, *first, *count)
		}
		return nil
	}
}

// paperModel has the given number of hidden layers, of up to 30 and 5 units.
func paperModel(hidden int, varianceNeurons bool) *hnfa.Model {
	m := &hnfa.Model{Data: hnfa.Data{NoVarianceNeurons: !varianceNeurons}}
	for _, units := range []int{30, 5}[:hidden] {
		m.Layers = append(m.Layers, hnfa.Layer{Units: units, NoVarianceNeurons: !varianceNeurons})
	}
	return m
}

func barsRanks(ctx context.Context, first, count uint64) error {
	fmt.Println("\nCosts, with variance neurons / without:")
	fmt.Println()
	header("Seed", "One layer", "Two layers", "Three layers", "In order")
	for seed := first; seed < first+count; seed++ {
		table, _ := dataset.Bars(1000, seed)
		var with, without [3]float64
		for hidden := range 3 {
			for neurons, cost := range map[bool]*float64{true: &with[hidden], false: &without[hidden]} {
				f, err := paperModel(hidden, neurons).Fit(ctx, table, hnfa.Options{Seed: seed})
				if err != nil {
					return err
				}
				*cost = f.Cost()
			}
		}
		ordered := with[2] < with[1] && with[1] < with[0] && with[0] < without[0] && with[1] < without[1] && with[2] < without[2]
		row("%d | %.0f / %.0f | %.0f / %.0f | %.0f / %.0f | %v", seed, with[0], without[0], with[1], without[1], with[2], without[2], ordered)
	}
	return nil
}
