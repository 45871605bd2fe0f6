package engine

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

func TestAProfilesEvidenceIsTheMarginalLikelihoodAtItsBestNoise(t *testing.T) {
	const rows, size = 12, 3
	rng := rand.New(rand.NewPCG(1, 1))
	x, y := mat.NewDense(rows, size, nil), mat.NewVecDense(rows, nil)
	x.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, x)
	for i := range rows {
		y.SetVec(i, 3*x.At(i, 1)+rng.NormFloat64())
	}
	f := profile{gram: new(mat.SymDense), weights: []float64{0.4, -1, 2}, prior: []float64{1, 30, 5}, cells: rows}
	var residuals, gradient mat.VecDense
	residuals.MulVec(x, mat.NewVecDense(size, f.weights))
	residuals.SubVec(y, &residuals)
	gradient.MulVec(x.T(), &residuals)
	f.gram.SymOuterK(1, x.T())
	f.gradient, f.square = gradient.RawVector().Data, mat.Dot(&residuals, &residuals)

	marginal := func(ratio, precision float64) float64 {
		covariance := mat.NewSymDense(rows, nil)
		for i := range rows {
			covariance.SetSym(i, i, 1/precision)
		}
		for k, prior := range f.prior {
			covariance.SymRankOne(covariance, 1/(precision*ratio*prior), x.ColView(k))
		}
		normal, _ := distmv.NewNormal(make([]float64, rows), covariance, nil)
		return normal.LogProb(y.RawVector().Data)
	}
	base, noise := f.evidence(1)
	for _, ratio := range []float64{0.3, 1e-2, 1e-5} {
		got, precision := f.evidence(ratio)
		best := marginal(ratio, precision)
		if want := best - marginal(1, noise); !near(got-base, want) {
			t.Errorf("the ratio %v gains %v, not %v", ratio, got-base, want)
		}
		if !(best > math.Max(marginal(ratio, precision*1.01), marginal(ratio, precision/1.01))) {
			t.Errorf("at the ratio %v, the precision %v is not the best", ratio, precision)
		}
	}
}
