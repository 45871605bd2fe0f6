package engine

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// Precision is the posterior of one of Neal's precisions t, with density proportional to
//
//	t^(Shape−1) · exp(−Rate·t − InverseRate/t).
//
// It is a Gamma where InverseRate is 0, a generalised inverse Gaussian elsewhere,
// and a single point where Rate is 0 too.
type Precision struct {
	Shape, Rate, InverseRate float64

	Mean, Log, Inverse float64 // E t, E ln t and E 1/t
	Entropy            float64
}

// point is a precision known to be t.
func point(t float64) Precision {
	return Precision{Mean: t, Log: math.Log(t), Inverse: 1 / t}
}

// gammaPosterior is the conditional of a precision whose children are Gaussian.
// Nothing reads E 1/t of such a precision, and it need not exist, so it is left out.
func gammaPosterior(shape, rate float64, rng *rand.Rand) Precision {
	if rng != nil {
		return point(distuv.Gamma{Alpha: shape, Beta: rate, Src: rng}.Rand())
	}
	digamma, logRate := mathext.Digamma(shape), math.Log(rate)
	return Precision{
		Shape: shape, Rate: rate,
		Mean: shape / rate, Log: digamma - logRate,
		Entropy: shape - logRate + logGamma(shape) + (1-shape)*digamma,
	}
}

// scaled is the distribution of c·t.
func (p Precision) scaled(c float64) Precision {
	logC := math.Log(c)
	return Precision{
		Shape: p.Shape, Rate: p.Rate / c, InverseRate: p.InverseRate * c,
		Mean: p.Mean * c, Log: p.Log + logC, Inverse: p.Inverse / c,
		Entropy: p.Entropy + logC,
	}
}

// cost is E[ln q(t) − ln p(t | parent)], where p is Gamma with shape alpha/2 and the parent as its mean.
func (p Precision) cost(parent Precision, alpha float64) float64 {
	h := alpha / 2
	return -p.Entropy - h*math.Log(h) + logGamma(h) + h*parent.Log - (h-1)*p.Log + h*p.Mean*parent.Inverse
}

// A tail is Neal's lowest level, written as a multiplier g ~ Gamma(alpha/2, mean 1) of the precision
// of one Gaussian value. Its posterior has shape (alpha+1)/2, so its mean is all there is to keep.
type tail struct {
	alpha    float64
	constant float64 // the part of the cost that does not depend on E g
}

func newTail(alpha float64) tail {
	if omitted(alpha) {
		return tail{alpha: alpha}
	}
	h := alpha / 2
	return tail{alpha, logGamma(h) - logGamma(h+0.5) - h*math.Log(h) + (h+0.5)*(math.Log(h+0.5)-1)}
}

// posterior gives g for a value whose expected square, times the rest of its precision, is square.
func (t tail) posterior(square float64, rng *rand.Rand) float64 {
	if rng != nil {
		return distuv.Gamma{Alpha: (t.alpha + 1) / 2, Beta: (t.alpha + square) / 2, Src: rng}.Rand()
	}
	return (t.alpha + 1) / (t.alpha + square)
}

// cost is E[ln q(g) − ln p(g) − ½ ln g], given E g and its logarithm.
func (t tail) cost(g, logG float64) float64 {
	return t.constant + (t.alpha*g-(t.alpha+1)*logG)/2
}

// omitted reports whether a level is tied to its parent. Beyond 1e8 an alpha lets a sigma
// differ from its parent by less than 0.01%, and its cost would be rounding error.
func omitted(alpha float64) bool { return alpha > 1e8 }

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

// logVariance is Var ln t for a Gamma, the trigamma function of its shape, and 0 for a point.
func (p Precision) logVariance() float64 {
	if p.Rate == 0 {
		return 0
	}
	return mathext.Zeta(2, p.Shape)
}
