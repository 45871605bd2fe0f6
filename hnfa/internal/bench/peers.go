package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// bayesPy is one run of BayesPy's factor analysis on a masked table.
type bayesPy struct {
	Seconds, NLPD          float64
	Note, Version, Kernels string
}

// peers sets the time and the NLPD of our fits beside BayesPy's.
func peers(flags *flag.FlagSet) func(context.Context) error {
	program, shared := peersPython(flags), sharedDirectory(flags)
	names := flags.String("tables", "exrates,industries,foetal_ecg,patches,speech,airquality", "the tables")
	limit := flags.Float64("limit", 45, "the processor seconds after which BayesPy is stopped")
	return func(ctx context.Context) error {
		py, err := withPeers(*program, *shared)
		if err != nil {
			return err
		}
		header("Table", "Method", "NLPD", "Less BayesPy's", "Seconds", "Of BayesPy's", "Seconds to impute", "Target", "Met")
		var peer bayesPy
		for name := range strings.SplitSeq(*names, ",") {
			if err := py.run(ctx, &peer, "bayespy_fit.py", name, *limit); err != nil {
				return err
			}
			row("%s | BayesPy (%s) | %.3f | | %.1f | | | | ", name, peer.Note, peer.NLPD, peer.Seconds)
			if err := race(ctx, filepath.Join(*shared, "data"), name, peer); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		fmt.Printf("\nBayesPy %s runs on one thread (BLAS kernels: %s) for at most about %g s; hnfalab runs on %d. Sampling's time leaves out its fit's.\n",
			peer.Version, peer.Kernels, *limit, runtime.GOMAXPROCS(0))
		return nil
	}
}

// race prints our rows for one table.
func race(ctx context.Context, dir, name string, peer bayesPy) error {
	masked, truth, err := loadPair(dir, name, 0, dataset.Options{})
	if err != nil {
		return err
	}
	var f *hnfa.Fit
	for _, method := range []struct {
		name, target string
		met          func(excess, share float64) bool
		run          func() (*hnfa.Fit, error)
	}{
		{
			"`fa`", "NLPD ≤ +0.02, time ≤ 0.1", func(excess, share float64) bool { return excess <= 0.02 && share <= 0.1 },
			func() (*hnfa.Fit, error) { return fitWith(ctx, "fa", masked, hnfa.Options{Seed: 1}) },
		},
		{
			"default fit", "time < 1", func(_, share float64) bool { return share < 1 },
			func() (*hnfa.Fit, error) { return hnfa.AutoFit(ctx, masked, hnfa.Options{Seed: 1}) },
		},
		{
			"a short sample", "time < 2", func(_, share float64) bool { return share < 2 },
			func() (*hnfa.Fit, error) { return f.Sample(ctx, hnfa.SampleOptions{Seed: 1, Iterations: 150}) },
		},
	} {
		if f, err = method.run(); err != nil {
			return err
		}
		began := time.Now()
		s, err := score(ctx, f, masked, truth)
		if err != nil {
			return err
		}
		imputing, seconds := time.Since(began).Seconds(), f.Summary().Seconds
		excess, share := s.nlpd-peer.NLPD, seconds/peer.Seconds
		row("%s | %s | %.3f | %+.3f | %.2f | %.3f | %.2f | %s | %s",
			name, method.name, s.nlpd, excess, seconds, share, imputing, method.target, yesOrNo(method.met(excess, share)))
	}
	return nil
}
