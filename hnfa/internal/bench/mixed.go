package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// mixed draws the masked cells of tables that have scales, counts and text, and prints the skill of the draws.
func mixed(flags *flag.FlagSet) func(context.Context) error {
	dir := flags.String("data", "", "a directory whose subdirectories hold NAME.csv and NAME.masked.csv")
	names := flags.String("tables", "bfi,anes96,credit,penguins", "the tables")
	preset := flags.String("model", "", "a preset, in place of the default fit")
	seed := flags.Uint64("seed", 1, "of the fits and the draws")
	mask := flags.Uint64("mask", 0, "if not 0, the seed of a fresh mask")
	draws := flags.Int("draws", 50, "completed copies of each table")
	return func(ctx context.Context) error {
		header("Table", "Units", "Skill")
		for name := range strings.SplitSeq(*names, ",") {
			masked, truth, err := loadPair(*dir, name, *mask, dataset.Options{Categorical: []string{dataset.All}})
			if err != nil {
				return err
			}
			f, err := fitWith(ctx, *preset, masked, hnfa.Options{Seed: *seed})
			if err != nil {
				return err
			}
			copies, err := f.ImputeDraws(ctx, masked, *draws, hnfa.UseOptions{Seed: *seed})
			if err != nil {
				return err
			}
			row("%s | %s | %.3f", name, unitsOf(f), skill(copies, masked, truth))
		}
		return nil
	}
}

// skill is the mean over the columns of the draws' continuous ranked probability score, as a fraction of that
// of drawing from the column's visible cells. For a category the distance is 0 or 1, which gives half the Brier score.
func skill(copies, masked, truth *dataset.Table) float64 {
	rows, columns := truth.Dims()
	var ratios []float64
	for j := range columns {
		drawn, visible := mat.Col(nil, j, copies), slices.DeleteFunc(mat.Col(nil, j, masked), math.IsNaN)
		levels := copies.Levels[truth.Columns[j]]
		away := func(from float64, all []float64) (mean float64) {
			for _, x := range all {
				if distance := math.Abs(x - from); levels == nil || distance == 0 {
					mean += distance / float64(len(all))
				} else {
					mean += 1 / float64(len(all))
				}
			}
			return mean
		}
		spread := func(all []float64) (half float64) {
			for _, x := range all {
				half += away(x, all) / float64(2*len(all)-2)
			}
			return half
		}
		own, plain, plainSpread := 0.0, 0.0, spread(visible)
		for t := range rows {
			y := truth.At(t, j)
			if math.IsNaN(y) || !math.IsNaN(masked.At(t, j)) {
				continue
			}
			if levels != nil {
				y = float64(slices.Index(levels, truth.Text(t, j)))
			}
			var cell []float64
			for k := t; k < len(drawn); k += rows {
				cell = append(cell, drawn[k])
			}
			own, plain = own+away(y, cell)-spread(cell), plain+away(y, visible)-plainSpread
		}
		ratios = append(ratios, own/plain)
	}
	return stat.Mean(ratios, nil)
}

// pooled simulates tables with cells missing at random, and prints how often Rubin's rules give a 95% interval that holds the true slope.
func pooled(flags *flag.FlagSet) func(context.Context) error {
	count := flags.Int("tables", 200, "how many to simulate")
	rows := flags.Int("rows", 200, "of each")
	slope := flags.Float64("slope", 0.5, "of y on x")
	return func(ctx context.Context) error {
		const copies = 20
		covered, bias := 0, 0.0
		for seed := range uint64(*count) {
			table := missingAtRandom(*rows, *slope, seed)
			f, err := hnfa.AutoFit(ctx, table, hnfa.Options{Seed: seed})
			if err != nil {
				return err
			}
			all, err := f.ImputeDraws(ctx, table, copies, hnfa.UseOptions{Seed: seed})
			if err != nil {
				return fmt.Errorf("table %d: %w", seed, err)
			}
			estimate, halfWidth := rubin(all.Column("x1"), all.Column("x2"), *rows)
			if bias += (estimate - *slope) / float64(*count); math.Abs(estimate-*slope) < halfWidth {
				covered++
			}
		}
		header("Tables", "95% intervals cover", "Mean error of the slope")
		row("%d | %.1f%% | %.3f", *count, 100*float64(covered)/float64(*count), bias)
		return nil
	}
}

// missingAtRandom has x, y = slope·x + noise, a complete companion of both and a yes/no companion of x.
// About 30% of x and of y are missing, the more often the higher the first companion is.
func missingAtRandom(rows int, slope float64, seed uint64) *mat.Dense {
	rng, table := rand.New(rand.NewPCG(seed, 7)), mat.NewDense(rows, 4, nil)
	for t := range rows {
		x := rng.NormFloat64()
		y := slope*x + rng.NormFloat64()
		companion := 0.4*x + 0.4*y + 0.7*rng.NormFloat64()
		cells := []float64{x, y, companion, min(max(math.Ceil(x+rng.NormFloat64()), 0), 1)}
		for j := range 2 {
			if rng.Float64() < 1/(1+math.Exp(1-companion)) {
				cells[j] = math.NaN()
			}
		}
		table.SetRow(t, cells)
	}
	return table
}

// rubin pools the least-squares slopes of stacked copies, and gives half the width of a 95% interval.
func rubin(x, y []float64, rows int) (estimate, halfWidth float64) {
	var slopes []float64
	m, within := float64(len(x)/rows), 0.0
	for first := 0; first < len(x); first += rows {
		x, y := x[first:][:rows], y[first:][:rows]
		_, slope := stat.LinearRegression(x, y, nil, false)
		slopes, within = append(slopes, slope), within+(stat.Variance(y, nil)/stat.Variance(x, nil)-slope*slope)/float64(rows-2)/m
	}
	estimate, between := stat.MeanVariance(slopes, nil)
	total := within + (1+1/m)*between
	share := (1 + 1/m) * between / total
	freedom := (m - 1) / (share * share)
	return estimate, distuv.StudentsT{Sigma: math.Sqrt(total), Nu: freedom}.Quantile(0.975)
}
