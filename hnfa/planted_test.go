package hnfa_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 99)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// within and below are false for NaN, so a check that negates them fails on it.
func within(miss, tolerance float64) bool { return math.Abs(miss) <= tolerance }
func below(x, limit float64) bool         { return x < limit }

func matrix(rows, columns int, cell func(i, j int) float64) *mat.Dense {
	m := mat.NewDense(rows, columns, nil)
	m.Apply(func(i, j int, _ float64) float64 { return cell(i, j) }, m)
	return m
}

func normals(rows, columns int, rng *rand.Rand) *mat.Dense {
	return matrix(rows, columns, func(int, int) float64 { return rng.NormFloat64() })
}

// factors is a table of so many Gaussian sources and Gaussian noise, with its loadings, sources by columns.
func factors(rows, columns, sources int, noise float64, seed uint64) (table, loadings *mat.Dense) {
	rng := newRand(seed)
	loadings, table = normals(sources, columns, rng), new(mat.Dense)
	table.Mul(normals(rows, sources, rng), loadings)
	table.Apply(func(_, _ int, x float64) float64 { return x + noise*rng.NormFloat64() }, table)
	return table, loadings
}

// stormy is a table of two sources and noise, all of whose variances follow one log volatility.
func stormy(rows int, seed uint64) (table *mat.Dense, logVolatility []float64) {
	table, _ = factors(rows, 8, 2, 0.4, seed)
	rng := newRand(seed + 1)
	for range rows {
		logVolatility = append(logVolatility, 0.6*rng.NormFloat64())
	}
	table.Apply(func(i, _ int, x float64) float64 { return x * math.Exp(logVolatility[i]) }, table)
	return table, logVolatility
}

// curved is a table whose columns are curved functions of two sources.
func curved(rows int, seed uint64) *mat.Dense {
	rng := newRand(seed)
	s := normals(rows, 2, rng)
	return matrix(rows, 7, func(i, j int) float64 {
		a, b := s.At(i, 0), s.At(i, 1)
		return []float64{a, b, a + b, a - b, a * a / 2, math.Tanh(2 * b), a * b / 2}[j] + 0.05*rng.NormFloat64()
	})
}

// products is a table of three columns and some of their products, with next to no noise.
func products(rows int, seed uint64) *mat.Dense {
	x := normals(rows, 4, newRand(seed))
	return matrix(rows, 8, func(i, j int) float64 {
		a, b, c := 1+x.At(i, 0)/10, 1+x.At(i, 1)/10, 1+x.At(i, 2)/10
		return []float64{a, b, c, a * b, a * c, a * a, b * c, a * b * c}[j] + 0.001*x.At(i, 3)*float64(j%2)
	})
}

func withGaps(table mat.Matrix, share float64, seed uint64) *mat.Dense {
	rng := newRand(seed)
	rows, columns := table.Dims()
	return matrix(rows, columns, func(i, j int) float64 {
		if rng.Float64() < share {
			return math.NaN()
		}
		return table.At(i, j)
	})
}

func parse(yaml string) *hnfa.Model { return must(hnfa.ParseModel([]byte(yaml))) }

func fitPreset(t *testing.T, name string, table mat.Matrix) *hnfa.Fit {
	t.Helper()
	_, columns := table.Dims()
	return must(must(hnfa.Preset(name, columns)).Fit(t.Context(), table, hnfa.Options{}))
}

func units(f *hnfa.Fit, layer int) int { return f.Structure().Layers[layer-1].Units }

func example(name string) *dataset.Table { return must(dataset.Example(name)) }

// marks are the errors of an imputation.
type marks struct{ rmse, nlpd, coverage float64 }

func mark(t *testing.T, f *hnfa.Fit, gappy, truth mat.Matrix) (m marks) {
	t.Helper()
	cells := must(f.Impute(t.Context(), gappy, truth, hnfa.UseOptions{})).Cells
	for _, c := range cells {
		x, n := truth.At(c.Row, c.Column), float64(len(cells))
		m.rmse, m.nlpd = m.rmse+(x-c.Mean)*(x-c.Mean)/n, m.nlpd-c.LogDensity/n
		if c.Q05 <= x && x <= c.Q95 {
			m.coverage += 1 / n
		}
	}
	m.rmse = math.Sqrt(m.rmse)
	return m
}
