package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
	"github.com/hnfalab/hnfalab/prior"
)

// A workload is one hidden layer, with variance neurons, over a table with gaps.
type workload struct {
	activation                    hnfa.Activation
	rows, columns, units, threads int
	plain                         bool // without the vector kernels
}

// scaling measures how a sweep answers to the vector kernels, to threads and to the size of the table.
// It drives the engine itself, because a fit would sweep only a part of a long table.
func scaling(flags *flag.FlagSet) func(context.Context) error {
	rows, columns := flags.Int("rows", 10000, "of the smallest table"), flags.Int("columns", 30, "of the smallest table")
	units, sweeps := flags.Int("units", 10, "hidden units"), flags.Int("sweeps", 30, "to time in each setting")
	return func(context.Context) error {
		fmt.Printf("The median sweep of %d × %d with %d units, on one thread with the vector kernels but for the change named.\n\n", *rows, *columns, *units)
		header("Units", "Measure", "From", "To", "Ratio", "Target", "Met")
		for _, activation := range []hnfa.Activation{hnfa.Gauss, hnfa.Linear} {
			if err := compareSweeps(workload{activation, *rows, *columns, *units, 1, false}, *sweeps); err != nil {
				return err
			}
		}
		return nil
	}
}

func compareSweeps(w workload, sweeps int) error {
	plainer, threaded, longer, wider := w, w, w, w
	plainer.plain, threaded.threads, longer.rows, wider.columns = true, 2, 10*w.rows, 10*w.columns
	var all []*sweeper
	for _, each := range []workload{w, plainer, threaded, longer, wider} {
		s, err := newSweeper(each)
		if err != nil {
			return err
		}
		all = append(all, s)
	}
	for range sweeps { // in turns, so that a slow spell of the machine falls on all alike
		for _, s := range all {
			s.sweep()
		}
	}
	base, plain, two, long, wide := all[0], all[1], all[2], all[3], all[4]
	for _, s := range all {
		if math.IsNaN(s.cost) || math.IsInf(s.cost, 0) {
			return fmt.Errorf("%+v: %w", s.workload, hnfa.ErrNotFinite)
		}
	}
	faster := func(measure string, from, to *sweeper, floor float64) {
		a, b := median(from.milliseconds), median(to.milliseconds)
		row("%v | %s | %.2f ms | %.2f ms | %.2f | %s", w.activation, measure, a, b, a/b, atLeast(a/b, floor))
	}
	dearer := func(measure, unit string, a, b float64) {
		row("%v | %s | %.2f %s | %.2f %s | %.2f | %s", w.activation, measure, a, unit, b, unit, b/a, atMost(b/a, 12))
	}
	faster("Speed, plain to vector kernels", plain, base, 3)
	faster("Speed, one thread to two", base, two, 1.7)
	row("%v | Cost, one thread to two | %x | %x | | the same bits | %s", w.activation, base.cost, two.cost, yesOrNo(base.cost == two.cost))
	dearer("Time, ten times the rows", "ms", median(base.milliseconds), median(long.milliseconds))
	dearer("Memory, ten times the rows", "MB", base.megabytes, long.megabytes)
	dearer("Time, ten times the columns", "ms", median(base.milliseconds), median(wide.milliseconds))
	dearer("Memory, ten times the columns", "MB", base.megabytes, wide.megabytes)
	return nil
}

// A sweeper is a workload under way.
type sweeper struct {
	workload
	runner       *engine.Runner
	megabytes    float64 // of the coded table, the network and the runner
	milliseconds []float64
	cost         float64
}

// newSweeper starts the units at random, and sweeps until they have taken up the data.
func newSweeper(w workload) (*sweeper, error) {
	plan, err := w.architecture()
	if err != nil {
		return nil, err
	}
	before := liveMegabytes()
	table := mixtureTable(w.rows, w.columns, w.units, 0.05)
	data := make([]engine.Column, w.columns)
	for i := range data {
		data[i] = engine.NewColumn(w.rows, func(t int) engine.Cell { return engine.Bin(table.At(t, i), 1e-6) })
	}
	net, rng := engine.New(plan, w.rows, data), rand.New(rand.NewPCG(1, 1))
	for range w.units {
		means := make([]float64, w.rows)
		for t := range means {
			means[t] = rng.NormFloat64()
		}
		net.AddUnit(1, means, 0.1)
	}
	s := &sweeper{workload: w, runner: engine.NewRunner(net, w.threads)}
	s.runner.Sweep(1)
	for range 20 {
		s.runner.Sweep()
	}
	s.megabytes = liveMegabytes() - before
	return s, nil
}

func (s *sweeper) sweep() {
	defer vec.SetAccelerated(vec.SetAccelerated(!s.plain))
	began := time.Now()
	s.cost = s.runner.Sweep()
	s.milliseconds = append(s.milliseconds, 1000*time.Since(began).Seconds())
}

// architecture is the paper's for gauss units. Linear ones feed only the means, as in the presets.
func (w workload) architecture() (engine.Architecture, error) {
	weights, weightsErr := prior.MustParse("0.1::0.5").For(prior.Weights, w.units)
	bias, biasErr := prior.MustParse("5").For(prior.Bias, 0)
	noise, noiseErr := prior.MustParse("0.7::2").For(prior.Noise, 0)
	data := engine.LayerPlan{Kind: engine.Observed, Units: w.columns, VarianceNeurons: true, Bias: bias, Noise: noise, Adjust: math.Inf(1)}
	hidden := data
	hidden.Units, hidden.Kind = w.units, engine.Linear
	links := []engine.LinkPlan{{From: 1, Part: engine.Value, Prior: weights}}
	if w.activation != hnfa.Linear {
		hidden.Kind = engine.Gauss
		links = append(links, engine.LinkPlan{From: 1, Part: engine.Variance, Prior: weights})
	}
	return engine.Architecture{Layers: []engine.LayerPlan{data, hidden}, Links: links}, errors.Join(weightsErr, biasErr, noiseErr)
}

func liveMegabytes() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}
