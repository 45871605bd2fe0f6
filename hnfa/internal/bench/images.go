package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/recovery"
)

// images runs Raiko's experiment on natural images, beside FastICA.
func images(flags *flag.FlagSet) func(context.Context) error {
	program := peersPython(flags)
	source := flags.String("photographs", "example:photographs", "a folder of PNG or JPEG files")
	seed := flags.Uint64("seed", 1, "of the patches and the fits")
	threads := flags.Int("threads", 0, "of both methods; 0 for all cores")
	ablate := flags.Bool("ablate", true, "also fit without the third layer")
	keep := flags.String("o", "", "save the fit to this file")
	return func(ctx context.Context) error {
		const side = 10
		table, err := dataset.Load(*source, dataset.Options{Patches: dataset.Patches{Side: side, Seed: *seed, Centre: true, Whiten: 0.4}})
		if err != nil {
			return err
		}
		rival, err := fastICA(ctx, python{program: *program}, table, *seed, *threads)
		if err != nil {
			return err
		}
		layers, opts := []hnfa.Layer{{Units: 210}, {Units: 10}}, hnfa.Options{Seed: *seed, Threads: *threads}
		began, used := time.Now(), cpuSeconds()
		f, err := (&hnfa.Model{Layers: layers}).Fit(ctx, table, opts)
		seconds, used := time.Since(began).Seconds(), cpuSeconds()-used
		if err == nil && *keep != "" {
			err = f.Save(*keep)
		}
		if err != nil {
			return err
		}
		features := mat.DenseCopyOf(f.Weights()[0].Mean.T())
		mixing := mat.NewDense(len(rival.Features), side*side, slices.Concat(rival.Features...))
		header("Method", "Features", "Localised", "Localised in pixels", "Seconds", "CPU seconds")
		for _, r := range []struct {
			name         string
			features     *mat.Dense
			seconds, cpu float64
		}{{"hnfalab", features, seconds, used}, {"FastICA", mixing, rival.Seconds, rival.CPU}} {
			row("%s | %d | %d | %d | %.1f | %.1f", r.name, r.features.RawMatrix().Rows,
				recovery.Localised(r.features), recovery.Localised(table.Options.Patches.ToPixels(r.features)), r.seconds, r.cpu)
		}
		fmt.Printf("\nThe fit took %d sweeps, and %.0f times FastICA's time (%.0f times in CPU time).\n\n", f.Summary().Sweeps, seconds/rival.Seconds, used/rival.CPU)
		printPreferences(recovery.Preferences(features, side, f.Drive(3, 2)))
		if !*ablate {
			return nil
		}
		flat, err := (&hnfa.Model{Layers: layers[:1]}).Fit(ctx, table, opts)
		if err != nil {
			return err
		}
		return printHeldBack(ctx, *source, f, flat)
	}
}

type icaResult struct {
	Seconds, CPU float64
	Features     [][]float64
}

func fastICA(ctx context.Context, p python, table *dataset.Table, seed uint64, threads int) (result icaResult, err error) {
	folder, err := os.MkdirTemp("", "bench")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	var text strings.Builder
	if err := (&dataset.Table{Columns: table.Columns, Values: table.Values}).WriteCSV(&text); err != nil {
		return result, err
	}
	path := filepath.Join(folder, "patches.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		return result, err
	}
	err = p.run(ctx, &result, "fast_ica.py", path, seed, threads)
	return result, err
}

func printPreferences(preferences []recovery.Preference) {
	header("Unit", "Orientation", "Selectivity")
	for k, p := range preferences {
		row("3.%d | %.0f° | %.2f", k+1, p.Degrees, p.Selectivity)
	}
}

// printHeldBack sets two fits against each other on new patches of the same photographs: on pixels that are hidden, and on whole patches.
func printHeldBack(ctx context.Context, source string, with, without *hnfa.Fit) error {
	const hidden = 10 // pixels of each patch
	loading := with.Loading()
	loading.Patches.Count, loading.Patches.Seed = 2000, loading.Patches.Seed+1<<32
	fresh, err := dataset.LoadLike(source, with.Columns(), loading)
	if err != nil {
		return err
	}
	rows, pixels := fresh.Dims()
	masked, rng := mat.DenseCopyOf(fresh), rand.New(rand.NewPCG(1, 1))
	for t := range rows {
		for _, i := range rng.Perm(pixels)[:hidden] {
			masked.Set(t, i, math.NaN())
		}
	}
	cells, patches := mat.NewDense(2, rows, nil), mat.NewDense(2, rows, nil)
	for k, f := range []*hnfa.Fit{with, without} {
		scores, err := f.Score(ctx, fresh, hnfa.UseOptions{Seed: 1})
		if err != nil {
			return err
		}
		for t, score := range scores {
			patches.Set(k, t, score.LogDensity)
		}
		filled, err := f.Impute(ctx, masked, fresh, hnfa.UseOptions{Seed: 1})
		if err != nil {
			return err
		}
		for _, cell := range filled.Cells {
			cells.RawRowView(k)[cell.Row] += cell.LogDensity / hidden
		}
	}
	fmt.Println()
	header("Log density of", "With layer 3", "Without", "Gain")
	for k, m := range []*mat.Dense{cells, patches} {
		gain, sd := stat.MeanStdDev(floats.SubTo(make([]float64, rows), m.RawRowView(0), m.RawRowView(1)), nil)
		row("%s | %.3f | %.3f | %.3f ± %.3f", []string{"a hidden pixel", "a patch, by the bound"}[k],
			stat.Mean(m.RawRowView(0), nil), stat.Mean(m.RawRowView(1), nil), gain, sd/math.Sqrt(float64(rows)))
	}
	return nil
}
