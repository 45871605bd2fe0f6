package predict

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
)

// Complete draws all the gaps of some rows jointly, so many times, each time under another draw of the parameters.
// It calls visit with each copy's latent values, by column and row, which last until the next call.
func (p Predictor) Complete(ctx context.Context, rows int, data []engine.Column, copies int, visit func(latent [][]float64) error) error {
	const burnIn, between = 30, 10 // sweeps
	rng := rand.New(rand.NewPCG(p.Seed, 0xc0b1))
	modelled := data[:p.Moments.Layers[engine.Data].Size()]
	latent, logPrecisions := make([][]float64, len(modelled)), make([][]float64, len(modelled))
	for i := range modelled {
		latent[i], logPrecisions[i] = make([]float64, rows), make([]float64, rows)
	}
	listen := func(row, column int, given engine.Conditional) {
		latent[column][row], logPrecisions[column][row] = given.Drawn, given.LogPrecision
	}
	w := walker{Predictor: p, from: p.inferring(meter.Part(ctx, 0, 1, 10), thorough, rows, data), rng: rng, burnIn: burnIn, settling: between}
	spaced := p.Components(copies)
	for c := range copies {
		parameters := spaced[c%len(spaced)]
		if !p.Sampled() {
			parameters = p.Draw(rng)
		}
		if err := w.enter(ctx, parameters, c, copies); err != nil {
			return err
		}
		w.runner.DrawRows(w.seed, listen)
		layer := parameters.Layers[engine.Data]
		for i, column := range modelled {
			for t := range rows {
				if !column.Seen(t) {
					logPrecision := logPrecisions[i][t] + layer.NoiseSpread(i)*layer.NoiseOffset(rng.NormFloat64())
					latent[i][t] += rng.NormFloat64() * math.Exp(-logPrecision/2)
				}
			}
		}
		meter.Report(ctx, float64(c+1)/float64(copies))
		if err := visit(latent); err != nil {
			return err
		}
	}
	return nil
}
