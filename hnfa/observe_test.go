package hnfa_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func TestEveryUseCanBeWatchedAndStopped(t *testing.T) {
	t.Parallel()
	wine, err := dataset.Example("wine")
	if err != nil {
		t.Fatal(err)
	}
	wine.Values.Set(3, 2, math.NaN())
	model := &hnfa.Model{Layers: []hnfa.Layer{{Units: 2, Activation: hnfa.Linear}}}
	fit, err := model.Fit(t.Context(), wine, hnfa.Options{MaxSweeps: 60})
	if err != nil {
		t.Fatal(err)
	}
	rows := wine.Values.Slice(0, 10, 0, len(wine.Columns))
	failure := func(_ any, err error) error { return err }
	for name, use := range map[string]func(context.Context, hnfa.UseOptions) error{
		"Impute": func(ctx context.Context, o hnfa.UseOptions) error { return failure(fit.Impute(ctx, rows, nil, o)) },
		"ImputeDraws": func(ctx context.Context, o hnfa.UseOptions) error {
			return failure(fit.WithoutData().ImputeDraws(ctx, rows, 3, o))
		},
		"Score":      func(ctx context.Context, o hnfa.UseOptions) error { return failure(fit.Score(ctx, rows, o)) },
		"ScoreCells": func(ctx context.Context, o hnfa.UseOptions) error { return failure(fit.ScoreCells(ctx, rows, o)) },
		"Denoise":    func(ctx context.Context, o hnfa.UseOptions) error { return failure(fit.Denoise(ctx, rows, o)) },
		"Transform":  func(ctx context.Context, o hnfa.UseOptions) error { return failure(fit.Transform(ctx, rows, o)) },
	} {
		var last hnfa.Progress
		err := use(t.Context(), hnfa.UseOptions{Observer: func(now hnfa.Progress) {
			if !(last.Fraction <= now.Fraction && now.Fraction <= 1) {
				t.Errorf("%s went from %v to %v", name, last.Fraction, now.Fraction)
			}
			last = now
		}})
		if err != nil || !(last.Fraction > 0) {
			t.Errorf("%s ended at %+v, with the error %v", name, last, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		if err := use(ctx, hnfa.UseOptions{Observer: func(hnfa.Progress) { cancel() }}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, stopped at its first report, gave %v", name, err)
		}
		cancel()
	}
}
