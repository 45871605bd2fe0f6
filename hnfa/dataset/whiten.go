package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// whiten multiplies each patch by C^−Whiten, where C is the covariance of the first patches that were whitened.
// The matrix is symmetric, so each column still belongs to its pixel.
func (p *Patches) whiten(values *mat.Dense) (*mat.Dense, error) {
	rows, pixels := values.Dims()
	if p.Whiten == 0 {
		return values, nil
	}
	if p.Whitening == nil {
		if rows < 2*pixels {
			return nil, fmt.Errorf("--whiten needs at least %d patches of %d pixels, and there are %d", 2*pixels, pixels, rows)
		}
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, values, nil)
		root := power(&covariance, -p.Whiten)
		for i := range pixels {
			p.Whitening = append(p.Whitening, root.RawRowView(i)[:i+1]...)
		}
	}
	var whitened mat.Dense
	whitened.Mul(values, p.matrix())
	return &whitened, nil
}

// whitens reports whether there is a whitening matrix for so many pixels.
func (p Patches) whitens(pixels int) bool {
	return pixels > 0 && pixels == p.Side*p.Side && p.Side <= maxSide && len(p.Whitening) == pixels*(pixels+1)/2
}

func (p Patches) matrix() *mat.SymDense {
	pixels := p.Side * p.Side
	m := mat.NewSymDense(pixels, nil)
	for i := range pixels {
		for j, v := range p.Whitening[i*(i+1)/2:][:i+1] {
			m.SetSym(i, j, v)
		}
	}
	return m
}

// power raises a symmetric matrix to a power, except in the directions that it takes to 0, as it does the mean of centred patches.
func power(a *mat.SymDense, exponent float64) *mat.Dense {
	const roundoff = 1e-12
	n := a.SymmetricDim()
	result := mat.NewDense(n, n, nil)
	var eigen mat.EigenSym
	if !eigen.Factorize(a, true) {
		return result
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	values := eigen.Values(nil)
	for k, value := range values {
		if value > roundoff*values[n-1] {
			result.RankOne(result, math.Pow(value, exponent), axes.ColView(k), axes.ColView(k))
		}
	}
	return result
}

// ToPixels undoes the whitening of each row of x, which may be patches or the weights of features. It
// returns x itself if the patches were not whitened, or if x does not have a column for each of their pixels.
func (p Patches) ToPixels(x *mat.Dense) *mat.Dense {
	if _, columns := x.Dims(); !p.whitens(columns) {
		return x
	}
	var pixels mat.Dense
	pixels.Mul(x, power(p.matrix(), -1))
	return &pixels
}

// whitenedAs gives a table of patches the whitening that others had, in place of its own.
func (t *Table) whitenedAs(fitted Patches) (*Table, error) {
	own := t.Options.Patches
	switch {
	case own.Side == 0 || fitted.Side == 0 || own.Centre == fitted.Centre && slices.Equal(own.Whitening, fitted.Whitening):
		return t, nil
	case own.Centre != fitted.Centre || !own.whitens(len(t.Columns)) || !fitted.whitens(len(t.Columns)) || slices.Max(t.Gaps()) > 0:
		return nil, errors.New("these patches were not prepared as the fitted ones were; give the photographs themselves")
	}
	values, err := fitted.whiten(own.ToPixels(t.Values))
	u := t.WithValues(values)
	u.Options.Patches.Whiten, u.Options.Patches.Whitening = fitted.Whiten, fitted.Whitening
	return u, err
}
