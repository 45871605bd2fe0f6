// Package baseline has two simple forecasters of one series, in which NaN is a gap, to set a model against.
// Each gives, for every step, a Gaussian from the values up to so many steps before it, or NaN if there are too few.
package baseline

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Normal is a forecast.
type Normal = distuv.Normal

// line is the running regression of y on x.
type line struct{ n, meanX, meanY, xx, xy, yy float64 }

func (l *line) add(x, y float64) {
	if math.IsNaN(x + y) {
		return
	}
	l.n++
	dx, dy := x-l.meanX, y-l.meanY
	l.meanX, l.meanY = l.meanX+dx/l.n, l.meanY+dy/l.n
	l.xx, l.xy, l.yy = l.xx+dx*(x-l.meanX), l.xy+dx*(y-l.meanY), l.yy+dy*(y-l.meanY)
}

func unknown(steps int) []Normal {
	forecasts := make([]Normal, steps)
	for t := range forecasts {
		forecasts[t] = Normal{Mu: math.NaN(), Sigma: math.NaN()}
	}
	return forecasts
}

// Constant forecasts the mean and the standard deviation of all the values so far.
func Constant(x []float64, ahead int) []Normal {
	var all line
	forecasts := unknown(len(x))
	for t := ahead; t < len(x); t++ {
		if all.add(0, x[t-ahead]); all.n > 1 {
			forecasts[t] = Normal{Mu: all.meanY, Sigma: math.Sqrt(all.yy / (all.n - 1))}
		}
	}
	return forecasts
}

// Adaptive regresses a value on the latest one that is known, with a slope within ±1. Its variance is a moving
// mean of its own squared errors, in which each counts 0.94 times as much as the next, as in RiskMetrics.
func Adaptive(x []float64, ahead int) []Normal {
	const decay, fewest = 0.94, 3
	var (
		fit             line
		squares, weight float64
	)
	forecasts, latest := unknown(len(x)), make([]float64, len(x))
	for t, value := range x {
		if latest[t] = value; t > 0 && math.IsNaN(value) {
			latest[t] = latest[t-1]
		}
	}
	for t := 2 * ahead; t < len(x); t++ {
		now := t - ahead
		if miss := x[now] - forecasts[now].Mu; !math.IsNaN(miss) {
			squares, weight = decay*squares+miss*miss, decay*weight+1
		}
		if fit.add(latest[now-ahead], x[now]); fit.n < fewest {
			continue
		}
		slope, variance := 0.0, fit.yy/fit.n
		if fit.xx > 0 {
			slope = min(max(fit.xy/fit.xx, -1), 1)
		}
		if weight > 0 {
			variance = squares / weight
		}
		forecasts[t] = Normal{Mu: fit.meanY + slope*(latest[now]-fit.meanX), Sigma: math.Sqrt(variance)}
	}
	return forecasts
}

// Sums gives at each step the sum of so many values that end there, or of all that there are.
func Sums(x []float64, steps int) []float64 {
	sums := make([]float64, len(x))
	for t := range x {
		for _, value := range x[max(t+1-steps, 0) : t+1] {
			sums[t] += value
		}
	}
	return sums
}
