package engine

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// An Outsider is a column that needs far larger weights than the sigmas of their sources allow, as a concentration does beside
// the many wavelengths in which it is faint. Those sigmas hold its weights near 0, and its noise takes up the rest.
type Outsider struct {
	Column     int
	Adjustment float64 // the factor of its weights' prior precisions that suits it
}

// Outsiders finds the columns that would gain, beyond what chance gives the best of so many, from Neal's adjustments with some alpha.
func Outsiders(n *Network, alpha float64, threads int) (found []Outsider) {
	const margin = 3 // nats
	runner := NewRunner(n.Clone(), threads)
	r := runner.regressions[Data][Value]
	if r.wide() || math.IsNaN(runner.Sweep()) {
		return nil
	}
	enough := margin + math.Log(float64(r.targets))
	for i := range r.targets {
		if adjustment, gain := r.profile(runner.net.Parameters, i).best(alpha, enough); gain > enough {
			found = append(found, Outsider{i, adjustment})
		}
	}
	return found
}

// Admit starts the adjustments of some outsiders, in a model that has those.
func (n *Network) Admit(outsiders []Outsider) {
	for _, o := range outsiders {
		n.Layers[Data].Adjust.Sub[o.Column] = point(o.Adjustment)
	}
}

// A profile is one target's regression about its present weights w, with the sources held, and in units of its present noise.
type profile struct {
	gram                     *mat.SymDense
	gradient, weights, prior []float64
	cells, square            float64
}

func (r *regression) profile(p *Parameters, i int) profile {
	f := profile{gram: mat.NewSymDense(r.width, nil), cells: r.total.count[i], square: r.scale[i] * r.total.square[i]}
	for _, m := range r.inputs {
		for j, w := range m.Weights[i] {
			k := m.offset + j
			for h, entry := range r.gramOf(i)[vec.Pair(k, 0):][:k+1] {
				f.gram.SetSym(h, k, r.scale[i]*entry)
			}
			f.square -= w.Var * f.gram.At(k, k)
			f.gradient, f.weights = append(f.gradient, r.scale[i]*r.total.cross[i*r.width+k]), append(f.weights, w.Mean)
			f.prior = append(f.prior, p.priorPrecision(m.Link, i, j))
		}
	}
	return f
}

// best gives the likeliest adjustment below 1, and its gain over none. There can be two peaks, so it tries a grid, unless not even a free fit would gain enough.
func (f profile) best(alpha, enough float64) (adjustment, gain float64) {
	const lowest, step = -24, 1 // ln ρ
	without, now := f.evidence(1)
	if _, free := f.evidence(math.Exp(lowest)); !(f.cells/2*math.Log(free/now) > enough) {
		return 1, 0
	}
	for logRatio := float64(lowest); logRatio < 0; logRatio += step {
		with, precision := f.evidence(math.Exp(logRatio))
		if a := math.Exp(logRatio) * precision; a < 1 && with-without+alpha/2*(math.Log(a)-a+1) > gain {
			adjustment, gain = a, with-without+alpha/2*(math.Log(a)-a+1)
		}
	}
	return adjustment, gain
}

// evidence is the log marginal likelihood, up to a constant, if the prior precisions P are ρ times as large beside that of the noise.
// With the least penalised sum of squares Q, the noise's best precision is n/Q, and the result is −½·(n·ln Q + ln det(G + ρP) − k·ln ρ).
func (f profile) evidence(ratio float64) (logEvidence, precision float64) {
	size, square := len(f.weights), f.square
	curvature, slope := mat.NewSymDense(size, nil), mat.NewVecDense(size, nil)
	curvature.CopySym(f.gram)
	for k, w := range f.weights {
		curvature.SetSym(k, k, f.gram.At(k, k)+ratio*f.prior[k])
		slope.SetVec(k, f.gradient[k]-ratio*f.prior[k]*w)
		square += ratio * f.prior[k] * w * w
	}
	var factor mat.Cholesky
	var step mat.VecDense
	if !factor.Factorize(curvature) || factor.SolveVecTo(&step, slope) != nil {
		return math.NaN(), math.NaN()
	}
	square -= mat.Dot(&step, slope)
	return -(f.cells*math.Log(square) + factor.LogDet() - float64(size)*math.Log(ratio)) / 2, f.cells / square
}
