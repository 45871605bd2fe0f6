package factor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

const (
	fullBudget     = 2e9
	leastFullSteps = 4
	mostFullSteps  = 50
	settled        = 0.03 // the fall in a step of the mean log conditional variance
)

// fullWork is the work of one step of EM with a full covariance.
func fullWork(x gapped) float64 {
	d := float64(x.variables)
	work := 2*d*d*float64(x.rows) + 10*d*d*d
	for _, g := range x.gaps {
		m := float64(len(g.variables))
		work += m * m * (m + 50)
	}
	return work
}

func suitsFullCovariance(x gapped) bool {
	return x.variables <= maxExact && (x.gaps == nil || x.variables < x.rows && leastFullSteps*fullWork(x) <= fullBudget)
}

// estimateFull runs EM for a Gaussian with a full covariance, until the variables'
// variances, each given all the others, have stopped falling fast.
func estimateFull(x gapped, k int) components {
	d := x.variables
	covariance := x.covariance(make([]float64, d*d))
	shift := make([]float64, d)
	previous := math.Inf(1)
	steps := affordable(fullBudget, fullWork(x), leastFullSteps, mostFullSteps)
	for step := 0; step < steps && x.gaps != nil; step++ {
		uncertainty, logSpread := x.expect(covariance)
		means := x.means()
		x.subtract(means)
		floats.Add(shift, means)
		covariance = x.covariance(uncertainty)
		if previous-logSpread < settled {
			break
		}
		previous = logSpread
	}
	s := decompose(covariance, d)
	kept := s.first(k)
	return components{kept, floats.Sum(s.values[len(kept.values):]), func(more gapped) {
		more.subtract(shift)
		more.expect(covariance)
	}}
}

// covariance returns (x xᵀ + uncertainty)/rows, for centred x.
func (x gapped) covariance(uncertainty []float64) []float64 {
	covariance := x.dots(x.panel)
	floats.Add(covariance, uncertainty)
	floats.Scale(1/float64(x.rows), covariance)
	return covariance
}

// expect sets the gaps to their means given the rest of their rows, for x ~ N(0, covariance).
// It returns the upper triangle of the sum of the gaps' covariances, and the mean
// over the variables of the log of their variance given all the others.
func (x gapped) expect(covariance []float64) (uncertainty []float64, logSpread float64) {
	d := x.variables
	// Duplicated variables make the covariance singular. The ridge is no more than
	// the arithmetic needs: it starts at rounding error, and grows only on failure.
	for ridge := 1e-14; ridge < 1; ridge *= 10 {
		precision, ok := invert(covariance, d, ridge)
		if !ok {
			continue
		}
		if uncertainty, ok = x.condition(precision); ok {
			for i := range d {
				logSpread -= math.Log(precision[i*d+i]) / float64(d)
			}
			return uncertainty, logSpread
		}
	}
	return make([]float64, d*d), math.Inf(1)
}

// invert inverts a covariance, given by its upper triangle, with its diagonal
// multiplied by 1 + ridge.
func invert(covariance []float64, d int, ridge float64) (precision []float64, ok bool) {
	precision = slices.Clone(covariance)
	for i := range d {
		precision[i*d+i] *= 1 + ridge
	}
	root, ok := lapack64.Potrf(mat.NewSymDense(d, precision).RawSymmetric())
	if !ok {
		return nil, false
	}
	if _, ok = lapack64.Potri(root); !ok {
		return nil, false
	}
	for i := range d {
		for j := range i {
			precision[i*d+j] = precision[j*d+i]
		}
	}
	return precision, true
}

// condition does the work of expect, given the precision P. A row's gaps m have
// covariance P_mm⁻¹, and their mean is x_m − P_mm⁻¹ (Px)_m from any x_m. Rows
// with similar numbers of gaps share a block, padded with the identity.
func (x gapped) condition(precision []float64) (uncertainty []float64, ok bool) {
	d := x.variables
	uncertainty = make([]float64, d*d)
	if x.gaps == nil {
		return uncertainty, true
	}
	gradient := newPanel(d, x.rows)
	gradient.setProduct(byRows(precision, d), x.panel)
	most := len(x.gaps[0].variables)
	scratch := make([]vec.Lanes, 3*vec.Pairs(most)+most)
	for batch := range slices.Chunk(x.gaps, vec.Width) {
		m := len(batch[0].variables)
		pairs := vec.Pairs(m)
		root, inverse, work, step := scratch[:pairs], scratch[pairs:2*pairs], scratch[2*pairs:3*pairs], scratch[3*pairs:3*pairs+m]
		clear(root)
		clear(step)
		for a := range m {
			vec.Fill(root[vec.Pair(a, a):][:1], 1)
		}
		for lane, g := range batch {
			for a, i := range g.variables {
				step[a][lane] = *gradient.at(i, g.row)
				for b, j := range g.variables[:a+1] {
					root[vec.Pair(a, b)][lane] = precision[i*d+j]
				}
			}
		}
		vec.Cholesky(root, m)
		vec.Forward(root, step)
		vec.Backward(root, step)
		vec.Invert(inverse, root, work, m)
		// A pivot that is not positive spoils the whole of its row's step.
		if sum := vec.Sum(&step[0]); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return nil, false
		}
		for lane, g := range batch {
			for a, i := range g.variables {
				*x.at(i, g.row) -= step[a][lane]
				for b, j := range g.variables[:a+1] {
					uncertainty[j*d+i] += inverse[vec.Pair(a, b)][lane]
				}
			}
		}
	}
	return uncertainty, true
}
