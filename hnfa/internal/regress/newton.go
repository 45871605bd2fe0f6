package regress

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A quadratic is the Gauss–Newton model of the losses around a function.
//
// A cell with the residual r has the weight w = (ν + 1)/(ν + β·r²), or 0 at a gap. Up to the row's sharpness, target i's prediction has the
// gradient a_ij·z_j in in_j, where z_j = f′_j·[x, 1] and a is out's part for the units, and φ = [f, x, 1] in out_i.
// The slopes are exact. The curvature takes w to be a row's factor times a target's, so that one Gram matrix of [z, φ] serves all.
type quadratic struct {
	function
	inward  int        // the length of z
	gram    *mat.Dense // of [z, φ]
	scale   []float64  // β times each target's factor
	slopeIn []float64  // minus the gradient
	slope   *mat.Dense // the same for out

	counts, squares []float64 // for each target: its cells, and Σ w·r²
}

func newQuadratic(f function, p problem) *quadratic {
	targets, rows, width := len(p.y), p.rows(), len(p.x)+1
	q := &quadratic{
		function: f, inward: f.units() * width, slope: mat.NewDense(targets, f.units()+width, nil),
		scale: make([]float64, targets), counts: make([]float64, targets), squares: make([]float64, targets),
	}
	pulls, roots, total := f.residuals(p), make([]float64, rows), 0.0
	for i, pull := range pulls {
		for t, r := range pull {
			if pull[t] = 0; !math.IsNaN(r) {
				w := (freedom + 1) / (freedom + f.noise[i]*r*r)
				pull[t], roots[t], total = f.noise[i]*w*r*p.sharpness[t], roots[t]+w, total+w
				q.scale[i] += f.noise[i] * w / float64(rows)
				q.counts[i], q.squares[i] = q.counts[i]+1, q.squares[i]+w*r*r
			}
		}
	}
	for t, sum := range roots {
		roots[t] = p.sharpness[t] * math.Sqrt(sum*float64(rows)/max(total, 1e-300))
	}
	outputs, slopes := f.features(p.x)
	x := append(slices.Clone(p.x), slices.Repeat([]float64{1}, rows))
	phi := slices.Concat(outputs, x)
	for i, pull := range pulls {
		for k, variable := range phi {
			q.slope.Set(i, k, floats.Dot(pull, variable))
		}
	}
	for j, slope := range slopes {
		back := make([]float64, rows)
		for i, pull := range pulls {
			floats.AddScaled(back, f.out[i][j], pull)
		}
		floats.Mul(back, slope)
		for _, variable := range x {
			q.slopeIn = append(q.slopeIn, floats.Dot(back, variable))
		}
	}
	q.gram = gram(slopes, phi, roots)
	return q
}

// gram gives Σ root²·[z, φ][z, φ]ᵀ over the rows.
func gram(slopes, phi [][]float64, roots []float64) *mat.Dense {
	const band = 8 // rows of the lower triangle that are summed at once
	units, width := len(slopes), len(phi)-len(slopes)
	n := units*width + len(phi)
	sums, stack := make([]float64, n*n), make([]vec.Lanes, n)
	scaled := stack[units*width:]
	for from := 0; from < len(roots); from += vec.Width {
		var factor vec.Lanes
		copy(factor[:], roots[from:])
		for k, variable := range phi {
			copy(scaled[k][:], variable[from:])
		}
		vec.Scale(scaled, scaled, &factor)
		for j, slope := range slopes {
			copy(factor[:], slope[from:])
			vec.Scale(stack[j*width:][:width], scaled[units:], &factor)
		}
		for k := 0; k < n; k += band {
			end := min(k+band, n)
			vec.Dots(sums[k*n:], n, stack[k:end], stack[:end])
		}
	}
	for a := range n {
		for b := range a {
			sums[b*n+a] = sums[a*n+b]
		}
	}
	return mat.NewDense(n, n, sums)
}

// A system is that curvature with the weights' prior precisions added, and factored. Targets meet only through in, so each
// one's own block D_i is eliminated, which with its cross block C_i leaves the Schur complement S = (in's block) − Σ C_iᵀ·D_i⁻¹·C_i.
type system struct {
	*quadratic
	priorIn, priorOut []float64
	own               []mat.SymDense // D_i⁻¹
	follow            []mat.Dense    // D_i⁻¹·C_i
	schur             mat.Cholesky
	logDet            float64 // of the whole
}

// factor also adds damping to the diagonal. It gives nil if rounding has left the system singular.
func (q *quadratic) factor(priorIn, priorOut []float64, damping float64) *system {
	s := &system{quadratic: q, priorIn: priorIn, priorOut: priorOut, own: make([]mat.SymDense, len(q.out)), follow: make([]mat.Dense, len(q.out))}
	n, width := q.inward, len(priorOut)
	schur, gains := make([]float64, n*n), make([]float64, n)
	for i, scale := range q.scale {
		own := mat.NewDense(width, width, nil)
		own.Scale(scale, q.gram.Slice(n, n+width, n, n+width))
		var factor mat.Cholesky
		if !factor.Factorize(withDiagonal(own.RawMatrix().Data, priorOut, damping)) || factor.InverseTo(&s.own[i]) != nil {
			return nil
		}
		if s.logDet += factor.LogDet(); n == 0 {
			continue
		}
		for k := range gains {
			gains[k] = q.out[i][k/(n/q.units())]
		}
		var cross, lost mat.Dense
		cross.Apply(func(_, k int, g float64) float64 { return scale * gains[k] * g }, q.gram.Slice(n, n+width, 0, n))
		s.follow[i].Mul(&s.own[i], &cross)
		lost.Mul(cross.T(), &s.follow[i])
		floats.Sub(schur, lost.RawMatrix().Data)
		for a, gain := range gains {
			for b, g := range q.gram.RawRowView(a)[:n] {
				schur[a*n+b] += scale * gain * gains[b] * g
			}
		}
	}
	if n > 0 {
		if !s.schur.Factorize(withDiagonal(schur, priorIn, damping)) {
			return nil
		}
		s.logDet += s.schur.LogDet()
	}
	return s
}

func withDiagonal(square, diagonal []float64, damping float64) *mat.SymDense {
	for k, d := range diagonal {
		square[k*len(diagonal)+k] += d + damping
	}
	return mat.NewSymDense(len(diagonal), square)
}

// step gives the function at the minimum of the model and the priors together.
func (s *system) step() function {
	next, slopes := s.clone(), make([]*mat.VecDense, len(s.out))
	for i, weights := range s.out {
		slopes[i] = posteriorSlope(s.slope.RawRowView(i), s.priorOut, weights)
		var step mat.VecDense
		step.MulVec(&s.own[i], slopes[i])
		floats.Add(next.out[i], step.RawVector().Data)
	}
	if s.inward == 0 {
		return next
	}
	var stepIn, part, followed mat.VecDense
	slopeIn := posteriorSlope(s.slopeIn, s.priorIn, slices.Concat(s.in...))
	for i, slope := range slopes {
		part.MulVec(s.follow[i].T(), slope)
		slopeIn.SubVec(slopeIn, &part)
	}
	_ = s.schur.SolveVecTo(&stepIn, slopeIn) // a step that is poor for being ill-conditioned gets refused
	for j, weights := range next.in {
		floats.Add(weights, stepIn.RawVector().Data[j*len(weights):][:len(weights)])
	}
	for i, weights := range next.out {
		followed.MulVec(&s.follow[i], &stepIn)
		floats.Sub(weights, followed.RawVector().Data)
	}
	return next
}

func posteriorSlope(slope, prior, weights []float64) *mat.VecDense {
	g := floats.MulTo(make([]float64, len(slope)), prior, weights)
	return mat.NewVecDense(len(g), floats.SubTo(g, slope, g))
}

// determined says of each weight how far the data, and not its prior, have set it: 1 − its prior precision times its variance.
func (s *system) determined() (in []float64, out [][]float64) {
	var covariance mat.SymDense
	if s.inward > 0 {
		_ = s.schur.InverseTo(&covariance) // an ill-conditioned inverse still has a usable diagonal
	}
	fraction := func(prior, variance float64) float64 { return min(max(1-prior*variance, 0), 1) }
	for k, prior := range s.priorIn {
		in = append(in, fraction(prior, covariance.At(k, k)))
	}
	out = newTable(len(s.out), len(s.priorOut))
	for i := range out {
		var carried mat.Dense
		if s.inward > 0 {
			carried.Mul(&s.follow[i], &covariance)
		}
		for k, prior := range s.priorOut {
			variance := s.own[i].At(k, k)
			if s.inward > 0 {
				variance += floats.Dot(carried.RawRowView(k), s.follow[i].RawRowView(k))
			}
			out[i][k] = fraction(prior, variance)
		}
	}
	return in, out
}
