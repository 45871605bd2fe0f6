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

func sampledSigma(draws []*engine.Parameters, of func(*engine.Parameters) engine.Precision) Sigma {
	logSigmas := make([]float64, len(draws))
	for d, draw := range draws {
		logSigmas[d] = -of(draw).Log / 2
	}
	return sampledSigmas{density.Smooth(logSigmas), logSigmas}
}

// sampledSigmas is an estimate, with the draws that it was made from.
type sampledSigmas struct {
	density.Sigma
	logSigmas []float64
}
