package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"time"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// sweep times the paper's model on the bars, in compiled gradient steps of the same model in NumPyro.
func sweep(flags *flag.FlagSet) func(context.Context) error {
	program, shared := peersPython(flags), sharedDirectory(flags)
	steps := flags.Int("steps", 2000, "NumPyro's steps to time")
	sweeps := flags.Int("sweeps", 300, "the most sweeps to time")
	budget := flags.Int("budget", 0, "if not 0, the most sweeps of the three-layer fit")
	return func(ctx context.Context) error {
		py, err := withPeers(*program, *shared)
		if err != nil {
			return err
		}
		path := filepath.Join(*shared, "data", "redistributable", "bars.csv")
		table, err := dataset.Load(path, dataset.Options{})
		if err != nil {
			return err
		}
		model := paperModel(1, true)
		model.KeepAll = true
		units := model.Layers[0].Units
		var step struct {
			Seconds []float64
			Version string
		}
		if err := py.run(ctx, &step, "gradient_step.py", path, units, *steps); err != nil {
			return err
		}
		one, err := observeSweeps(ctx, model, table, *sweeps)
		if err != nil {
			return err
		}
		f, err := paperModel(2, true).Fit(ctx, table, hnfa.Options{Seed: 1, MaxSweeps: *budget})
		if err != nil {
			return err
		}
		unit, whole := median(step.Seconds), f.Summary()
		header("On the bars", "Time", "In steps", "Target", "Met")
		row("One step of NumPyro %s | %.2f ms | 1 | | ", step.Version, 1000*unit)
		row("One sweep, %d units | %.2f ms | %.2f | %s", units, 1000*one, one/unit, atMost(one/unit, 1))
		row("The three-layer fit, %d sweeps | %.1f s | %.0f | ≤ 3000, converged | %s",
			whole.Sweeps, whole.Seconds, whole.Seconds/unit, yesOrNo(whole.Converged && whole.Seconds <= 3000*unit))
		fmt.Printf("\nThe step and the sweep are medians. Both tools may use all %d cores.\n", runtime.GOMAXPROCS(0))
		return nil
	}
}

// observeSweeps gives the median seconds from one sweep of a fit to the next, while its first layer has every unit.
func observeSweeps(ctx context.Context, model *hnfa.Model, table *dataset.Table, sweeps int) (float64, error) {
	var seconds []float64
	last := time.Now()
	_, err := model.Fit(ctx, table, hnfa.Options{Seed: 1, MaxSweeps: sweeps, Observer: func(p hnfa.Progress) {
		if p.Units[1] == model.Layers[0].Units {
			seconds = append(seconds, time.Since(last).Seconds())
		}
		last = time.Now()
	}})
	if err != nil {
		return 0, err
	}
	if len(seconds) == 0 {
		return 0, fmt.Errorf("the fit had not started its units after %d sweeps; raise -sweeps", sweeps)
	}
	return median(seconds), nil
}
