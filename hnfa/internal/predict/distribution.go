package predict

import (
	"math"
	"sync"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

// A record is what a walk has heard of some gaps.
type record struct {
	gaps  []Gap
	steps int
	rule  *noiseRule
	far   func() *noiseRule // for the density of a cell that only a very wide noise explains

	draws               []engine.Conditional // by gap and step
	spreads, inflations []float64            // by column and step
}

func newRecord(data *engine.Layer, gaps []Gap, steps int) *record {
	further := 0 // heavy tails reach far as it is, and their quantiles fail further out
	if math.IsInf(data.Noise.Prior.Parameter, 1) {
		further = 15 // down to z = −36, where the weights near their underflow
	}
	return &record{
		far:  sync.OnceValue(func() *noiseRule { return newNoiseRule(data, further) }),
		gaps: gaps, steps: steps, rule: newNoiseRule(data, 0), draws: make([]engine.Conditional, len(gaps)*steps),
		spreads: make([]float64, data.Size()*steps), inflations: make([]float64, data.Size()*steps),
	}
}

// A Distribution is that of one gap on the latent scale: an even mixture over the steps of a walk.
type Distribution struct {
	*record
	gap   int
	built mixture
}

// Standard is the distribution of so many independent standard normal gaps in one row.
func Standard(gaps int) *Distribution {
	plain := &engine.Layer{Noise: engine.Tree{Prior: prior.Hierarchy{Parameter: math.Inf(1)}, Sub: make([]engine.Precision, 1)}}
	r := newRecord(plain, make([]Gap, gaps), 1)
	r.inflations[0] = 1
	return &Distribution{record: r}
}

func (d *Distribution) mixture() *mixture {
	if len(d.built.means) == 0 {
		d.mix(&d.built, d.rule)
	}
	return &d.built
}

func (d *Distribution) mix(m *mixture, rule *noiseRule) {
	spreads := d.spreads[d.gaps[d.gap].Column*d.steps:]
	for s, given := range d.draws[d.gap*d.steps:][:d.steps] {
		m.add(given, 1/float64(d.steps), rule, s, spreads[s])
	}
}

// Moments gives the mean and the standard deviation, which is infinite under tails too heavy for it to exist. It tames those as Expect does.
func (d *Distribution) Moments() (mean, sd float64) {
	mean, sd, wild := d.moments()
	if wild {
		_, sd = d.Expect(func(z float64) float64 { return z })
	}
	return mean, sd
}

// moments gives the exact ones, and reports whether they are wild: finite, but many times those of a typical noise.
func (d *Distribution) moments() (mean, sd float64, wild bool) {
	const many = 5
	own, inflations := d.draws[d.gap*d.steps:][:d.steps], d.inflations[d.gaps[d.gap].Column*d.steps:]
	weight := 1 / float64(d.steps)
	var signal, noise, logNoise float64
	for _, given := range own {
		mean += weight * given.Mean
	}
	for s, given := range own {
		signal += weight * ((given.Mean-mean)*(given.Mean-mean) + given.Variance)
		noise, logNoise = noise+weight*math.Exp(-given.LogPrecision)*inflations[s], logNoise-weight*given.LogPrecision
	}
	return mean, math.Sqrt(signal + noise), !math.IsInf(noise, 1) && signal+noise > many*many*(signal+math.Exp(logNoise))
}

// Expect gives the mean and standard deviation of a function of the gap. Few rows leave the weight of the tails in doubt, and
// one rare draw of that can make the moments wild. The last thousandth on each side then counts as at that quantile.
func (d *Distribution) Expect(g func(float64) float64) (mean, sd float64) {
	const last = 0.001
	if _, _, wild := d.moments(); !wild {
		return d.mixture().expect(g)
	}
	low, high := d.Quantile(last), d.Quantile(1-last)
	return d.mixture().expect(func(z float64) float64 { return g(min(max(z, low), high)) })
}

// Quantile gives the value below which the gap lies with the probability p.
func (d *Distribution) Quantile(p float64) float64 { return d.mixture().quantile(p) }

// LogDensity gives that at a bin, the log probability of a window, or NaN for a gap.
func (d *Distribution) LogDensity(c engine.Cell) float64 {
	const ample = -6 // above this, the 1e-9 of the noise's scatter that the usual rule leaves out adds nothing
	if !c.Seen() {
		return math.NaN()
	}
	if usual := d.mixture().logAt(c); usual > ample {
		return usual
	}
	var m mixture
	d.mix(&m, d.far())
	return m.logAt(c)
}

// PValue is twice the lesser of the probabilities of a value no higher than a cell's, and of one no lower.
func (d *Distribution) PValue(c engine.Cell) float64 {
	if !c.Windowed() {
		c.Lower, c.Upper = c.Value, c.Value
	}
	m := d.mixture()
	return min(2*math.Exp(min(m.logMass(math.Inf(-1), c.Upper), m.logMass(c.Lower, math.Inf(1)))), 1)
}

// FirstAbove takes this gap and those after it in its row, one for each cut. It gives the probability
// that each is the first to lie above its cut, and last that none does.
func (d *Distribution) FirstAbove(cuts []float64) []float64 {
	first := make([]float64, len(cuts)+1)
	var m mixture
	for s := range d.steps {
		left := 1 / float64(d.steps)
		for k, cut := range cuts {
			given := d.draws[(d.gap+k)*d.steps+s]
			if len(cuts) > 1 { // what is integrated out would tie them together
				given.Mean, given.Variance = given.Drawn, 0
			}
			m.reset()
			m.add(given, 1, d.rule, s, d.spreads[d.gaps[d.gap+k].Column*d.steps+s])
			first[k] += left * math.Exp(m.logMass(cut, math.Inf(1)))
			left *= math.Exp(m.logMass(math.Inf(-1), cut))
		}
		first[len(cuts)] += left
	}
	return first
}
