package hnfa

import (
	"github.com/hnfalab/hnfalab/hnfa/internal/density"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Sigma is the distribution of a standard deviation.
type Sigma interface {
	// LogSigmaDensity is the density of ln sigma.
	LogSigmaDensity(logSigma float64) float64
	// Quantile is the sigma below which the probability is p.
	Quantile(p float64) float64
}

func variationalSigma(p engine.Precision) Sigma {
	if p.Rate == 0 { // a fit that stopped before it had learnt this
		return density.Smooth([]float64{-p.Log / 2})
	}
	return density.Tabulate(p.LogSigmaDensity(density.Points))
}

// sampledSigma estimates a sigma from the draws that have its unit, or from all if none does.
func sampledSigma(draws []*engine.Parameters, of func(*engine.Parameters) engine.Precision, has func(*engine.Parameters) bool) Sigma {
	var all, present []float64
	for _, draw := range draws {
		if all = append(all, -of(draw).Log/2); has(draw) {
			present = append(present, -of(draw).Log/2)
		}
	}
	if present == nil {
		present = all
	}
	return sampledSigmas{density.Smooth(present), all}
}

// sampledSigmas is an estimate, with the value in every draw.
type sampledSigmas struct {
	density.Sigma
	logSigmas []float64
}
