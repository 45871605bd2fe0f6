package engine

import (
	"math"
	"math/rand/v2"
)

// logPrecision is the density of x = ln(t/mode) for a precision t. Its logarithm,
//
//	shape·x − rise·(eˣ − 1) − fall·(e⁻ˣ − 1),
//
// is concave, with its maximum of 0 at x = 0. Working there needs no Bessel function,
// whose order would be as large as the table.
type logPrecision struct{ shape, rise, fall, mode float64 }

func newLogPrecision(shape, rate, inverseRate float64) logPrecision {
	root := math.Hypot(shape, 2*math.Sqrt(rate)*math.Sqrt(inverseRate))
	mode := (shape + root) / (2 * rate)
	if shape < 0 {
		mode = 2 * inverseRate / (root - shape)
	}
	return logPrecision{shape, rate * mode, inverseRate / mode, mode}
}

func (d logPrecision) at(x float64) float64 {
	y := d.shape*x - d.rise*math.Expm1(x)
	if d.fall > 0 {
		y -= d.fall * math.Expm1(-x)
	}
	return y
}

// reach gives a distance, in the direction of sign, at which the log density has dropped by at least drop.
func (d logPrecision) reach(sign, drop float64) float64 {
	x := min(1/math.Sqrt(d.rise+d.fall), 1)
	for x < 600 && d.at(sign*x) > -drop {
		x *= 1.3
	}
	return x
}

// grid gives the nodes of a trapezoid rule, which converges geometrically for so smooth a density.
func (d logPrecision) grid() (from, step float64, n int) {
	const drop, mostNodes = 45, 4000
	left, right := d.reach(-1, drop), d.reach(1, drop)
	step = max(min(0.6/math.Sqrt(d.rise+d.fall), 0.25), (left+right)/mostNodes)
	if !(step > 0) {
		return 0, math.NaN(), 0
	}
	return -left, step, int((left+right)/step) + 2
}

// draw samples exactly, by rejection from an envelope that is flat around the mode
// and beyond that follows the chords through the mode, which concavity puts above the density.
func (d logPrecision) draw(rng *rand.Rand) float64 {
	left, right := d.reach(-1, 1), d.reach(1, 1)
	dropLeft, dropRight := -d.at(-left), -d.at(right)
	massLeft, massRight := math.Exp(-dropLeft)*left/dropLeft, math.Exp(-dropRight)*right/dropRight
	for {
		var x, envelope float64
		switch u := rng.Float64() * (massLeft + massRight + left + right); {
		case u < massLeft:
			envelope = -dropLeft - rng.ExpFloat64()
			x = left * envelope / dropLeft
		case u < massLeft+massRight:
			envelope = -dropRight - rng.ExpFloat64()
			x = -right * envelope / dropRight
		default:
			x = u - massLeft - massRight - left
		}
		if !(d.at(x)-envelope < -rng.ExpFloat64()) { // a NaN ends the loop, and the sweep reports it
			return d.mode * math.Exp(x)
		}
	}
}

// gigPosterior is the conditional of a precision whose children are precisions.
func gigPosterior(shape, rate, inverseRate float64, rng *rand.Rand) Precision {
	d := newLogPrecision(shape, rate, inverseRate)
	if rng != nil {
		return point(d.draw(rng))
	}
	var mass, mean, inverse, log, energy float64
	from, step, n := d.grid()
	for i := range n {
		x := from + float64(i)*step
		y := d.at(x)
		if y < -700 {
			continue
		}
		w, t := math.Exp(y), math.Exp(x)
		mass, mean, inverse, log, energy = mass+w, mean+w*t, inverse+w/t, log+w*x, energy+w*y
	}
	log = math.Log(d.mode) + log/mass
	return Precision{
		Shape: shape, Rate: rate, InverseRate: inverseRate,
		Mean: d.mode * mean / mass, Log: log, Inverse: inverse / mass / d.mode,
		Entropy: math.Log(mass*step) - energy/mass + log,
	}
}

// LogSigmaDensity tabulates the density of ln sigma = −½ ln t, up to a constant, at n increasing,
// evenly spaced points that span its mass. The precision must not be a single point.
func (p Precision) LogSigmaDensity(n int) (logSigma, density []float64) {
	d := newLogPrecision(p.Shape, p.Rate, p.InverseRate)
	left, right := d.reach(-1, 14), d.reach(1, 14)
	logSigma, density = make([]float64, n), make([]float64, n)
	for i := range n {
		x := right - (left+right)*float64(i)/float64(n-1)
		logSigma[i], density[i] = -(math.Log(d.mode)+x)/2, math.Exp(d.at(x))
	}
	return logSigma, density
}
