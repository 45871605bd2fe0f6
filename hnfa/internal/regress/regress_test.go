package regress

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// planted has standard normal inputs, and targets that are functions of them plus noise.
func planted(rows, inputs int, noise float64, rng *rand.Rand, targets ...func(x []float64) float64) problem {
	p := problem{x: newTable(inputs, rows), y: newTable(len(targets), rows), sharpness: slices.Repeat([]float64{1}, rows), tied: make([]bool, inputs), threads: 2}
	x := make([]float64, inputs)
	for t := range rows {
		for k := range x {
			x[k] = rng.NormFloat64()
			p.x[k][t] = x[k]
		}
		for i, target := range targets {
			p.y[i][t] = target(x) + noise*rng.NormFloat64()
		}
	}
	return p
}

func flat(f function) []float64 { return slices.Concat(slices.Concat(f.in, f.out)...) }

func (f function) with(weights []float64) function {
	g := f.clone()
	for _, row := range slices.Concat(g.in, g.out) {
		weights = weights[copy(row, weights):]
	}
	return g
}

func scrambled(p problem, rng *rand.Rand) *trainer {
	tr := newTrainer(p, 3, rng)
	for _, row := range tr.out {
		for k := range row {
			row[k] = rng.NormFloat64()
		}
	}
	return tr
}

// With residuals all of one size the curvature's weights are exact, so the step must be that of the whole system,
// here built from numerical derivatives.
func TestStepAgreesWithADenseSolve(t *testing.T) {
	const rows, miss = 45, 0.3
	rng, none := rand.New(rand.NewPCG(1, 1)), func([]float64) float64 { return 0 }
	tr := scrambled(planted(rows, 2, 1, rng, none, none), rng)
	for i, prediction := range tr.predict(tr.x) {
		for t, y := range prediction {
			tr.y[i][t] = y + math.Copysign(miss, rng.NormFloat64())
		}
	}
	tr.noise = []float64{2, 5}
	start, priors := flat(tr.function), slices.Concat(slices.Repeat(tr.priorIn, 3), tr.priorOut, tr.priorOut)
	jacobian, central := mat.NewDense(2*rows, len(start), nil), fd.Central
	fd.Jacobian(jacobian, func(y, weights []float64) {
		for i, prediction := range tr.with(weights).predict(tr.x) {
			floats.ScaleTo(y[i*rows:][:rows], math.Sqrt(tr.noise[i]*(freedom+1)/(freedom+tr.noise[i]*miss*miss)), prediction)
		}
	}, start, &fd.JacobianSettings{Formula: central})
	var curvature, covariance mat.Dense
	curvature.Mul(jacobian.T(), jacobian)
	curvature.Add(&curvature, mat.NewDiagDense(len(priors), priors))
	if err := covariance.Inverse(&curvature); err != nil {
		t.Fatal(err)
	}
	var step mat.VecDense
	gradient := fd.Gradient(nil, func(weights []float64) float64 { return tr.energy(tr.with(weights)) }, start, &fd.Settings{Formula: central})
	step.MulVec(&covariance, mat.NewVecDense(len(start), gradient))

	s := tr.factor(newQuadratic(tr.function, tr.problem), 0)
	if got, want := flat(s.step()), floats.SubTo(start, start, step.RawVector().Data); !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("the step leads to %.5f, want %.5f", got, want)
	}
	if want, _ := mat.LogDet(&curvature); !(math.Abs(s.logDet-want) < 1e-5) {
		t.Errorf("the log determinant is %g, want %g", s.logDet, want)
	}
	in, out := s.determined()
	for k, got := range slices.Concat(in, out[0], out[1]) {
		if want := 1 - priors[k]*covariance.At(k, k); !(math.Abs(got-want) < 1e-5) {
			t.Errorf("weight %d is determined to %g, want %g", k, got, want)
		}
	}
}

func TestSlopesAreExactWithGapsAndUnevenNoise(t *testing.T) {
	rng, first := rand.New(rand.NewPCG(2, 1)), func(x []float64) float64 { return x[0] }
	p := planted(40, 2, 1, rng, first, first)
	p.y[0][3], p.y[1][3], p.y[1][17] = math.NaN(), math.NaN(), math.NaN()
	floats.Span(p.sharpness, 0.5, 2)
	f := scrambled(p, rng).function
	q := newQuadratic(f, p)
	want := fd.Gradient(nil, func(weights []float64) float64 { return -floats.Sum(f.with(weights).losses(p)) }, flat(f), &fd.Settings{Formula: fd.Central})
	if got := slices.Concat(q.slopeIn, q.slope.RawMatrix().Data); !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("slopes %.5f, want %.5f", got, want)
	}
}

func TestUnitsAreChosenOnlyForACurve(t *testing.T) {
	for name, c := range map[string]struct {
		target func(x []float64) float64
		curved bool
	}{
		"nothing":        {func([]float64) float64 { return 0 }, false},
		"a plane":        {func(x []float64) float64 { return x[0] - x[1]/2 }, false},
		"an interaction": {func(x []float64) float64 { return x[0] * x[1] }, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const noise = 0.3
			rng := rand.New(rand.NewPCG(3, 1))
			f, lead := choose(t.Context(), planted(200, 4, noise, rng, c.target), 10, rng)
			fresh := planted(1000, 4, 0, rng, c.target)
			miss := floats.Norm(f.residuals(fresh)[0], 2) / math.Sqrt(1000)
			if (f.units() > 0) != c.curved || f.units() > 10 || !(miss < noise) {
				t.Errorf("%d units with the lead %+v miss the truth by %.3f", f.units(), lead, miss)
			}
		})
	}
}

func TestSharedNoiseDoesNotHideACurve(t *testing.T) {
	t.Parallel()
	rng, hidden := rand.New(rand.NewPCG(5, 1)), func(x []float64) float64 { return x[4] }
	curve := func(x []float64) float64 { return math.Sin(2 * x[0]) }
	p, fresh := planted(300, 5, 0.4, rng, hidden, hidden, curve, hidden), planted(1000, 4, 0, rng, curve)
	p.x, p.tied = p.x[:4], p.tied[:4]
	f, lead := choose(t.Context(), p, 12, rng)
	predictions := f.predict(fresh.x)
	miss, invented := floats.Distance(predictions[2], fresh.y[0], 2)/math.Sqrt(1000), floats.Norm(predictions[0], 2)/math.Sqrt(1000)
	if !(miss < 0.3 && invented < 0.3) {
		t.Errorf("with the lead %+v the curve is missed by %.2f, and a target of noise alone by %.2f", lead, miss, invented)
	}
}

func TestAverageIsThatOfThePredictions(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 1))
	p := planted(10, 2, 1, rng, func(x []float64) float64 { return x[0] })
	a, b := scrambled(p, rng).function, scrambled(p, rng).function
	want := a.predict(p.x)[0]
	floats.Add(want, b.predict(p.x)[0])
	floats.Scale(0.5, want)
	if got := sum([]function{a, b}, 0.5).predict(p.x)[0]; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}
