package engine

import (
	"math"
	"math/rand/v2"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A laggedExpansion is the expansion of a layer with lags. With Φ → R·Φ·R⁻¹ as well, R acts on the innovations
// s − Φ·x as it otherwise does on the sources, so their moments take the place of the sources' own. That leaves
// out only the prior of Φ, which is small beside the rows and has no simple conditional: it can refuse a step.
//
// Without this the innovations could not become uncorrelated where the data pin the sources.
type laggedExpansion struct {
	*expansion
	k, m int // the numbers of sources, and of elements in x: their past, and then 1 if they have biases

	f, half []float64 // workspace
}

func newLaggedExpansion(e *expansion) *laggedExpansion {
	k := e.own.targets
	m := e.own.width
	e.biases = nil // a shift would change the innovations too
	return &laggedExpansion{e, k, m, make([]float64, k*(m+k)), make([]float64, m+k)}
}

// split divides the sums: the expansion's, and for each source Σ p·E w wᵀ over the stack w = [x, s], and Σ E s sᵀ over the opening rows.
func (e *laggedExpansion) split(sums []float64) (grams, windows, openings []float64) {
	n := e.expansion.size()
	return sums[:n], sums[n : len(sums)-vec.Pairs(e.k)], sums[len(sums)-vec.Pairs(e.k):]
}

func (e *laggedExpansion) size() int {
	return e.expansion.size() + e.k*vec.Pairs(e.m+e.k) + vec.Pairs(e.k)
}

func (e *laggedExpansion) emit(b *block, sums []float64) {
	grams, windows, openings := e.split(sums)
	v, space := b.layers[e.own.layer].values.(*laggedValues), &b.gathering
	weight, w, second := space.weight[:e.k], space.x[:e.m+e.k], space.second[:vec.Pairs(e.m+e.k)]
	vec.Fill(w[copy(w, v.past.output):e.m], 1)
	copy(w[e.m:], v.output)
	vec.Outer(second, w)
	if !b.drawn() {
		v.past.addCovariance(second, 0)
		v.addCovariance(second, e.m)
		for i := range e.k {
			row := second[vec.Pair(e.m+i, 0):][:len(v.past.output)]
			vec.Add(row, row, v.cross[i*len(row):][:len(row)])
		}
	}
	vec.Dots(windows, len(second), v.nodes[Value].precision, second)

	second = second[:vec.Pairs(e.k)]
	vec.Outer(second, v.output)
	if !b.drawn() {
		v.addCovariance(second, 0)
	}
	v.sumDoubts(weight)
	vec.Scale(weight, weight, &b.live[0])
	vec.Dots(grams, vec.Pairs(e.k+1), weight, second)
	vec.Sub(weight[:1], b.live, v.seen[:1])
	vec.Dots(openings, len(second), weight[:1], second)
}

// solve adds to each source's Gram matrix F·(Σ p·E w wᵀ)·Fᵀ for F = [−Φ, I], the prior of its openings, and what the doubt about Φ adds.
func (e *laggedExpansion) solve(sums []float64, rng *rand.Rand) {
	grams, windows, openings := e.split(sums)
	layer, phi, n := e.net.Layers[e.own.layer], e.net.PastOf(e.own.layer, Value).Weights, e.m+e.k
	lags, bias := layer.Plan.Lags, e.net.Link(Constant, e.own.layer, Value)
	for i, row := range phi {
		for x, w := range row {
			e.f[i*n+x] = -w.Mean - layer.Plan.centre(i, x)
		}
		if e.f[i*n+e.m+i] = 1; bias != nil {
			e.f[i*n+e.m-1] = -bias.Weights[i][0].Mean
		}
	}
	for j := range e.k {
		gram, window := grams[j*vec.Pairs(e.k+1):], windows[j*vec.Pairs(n):]
		for a := range e.k {
			clear(e.half)
			addPacked(e.half, 1, window, e.f[a*n:][:n])
			for b := range a + 1 {
				sum := layer.Opening.Sub[j].Mean * openings[vec.Pair(a, b)]
				for x, h := range e.half {
					sum += h * e.f[b*n+x]
				}
				for i, row := range phi {
					for d := range lags {
						sum += row[j*lags+d].Var * windows[i*vec.Pairs(n)+vec.Pair(a*lags+d, b*lags+d)]
					}
				}
				gram[vec.Pair(a, b)] += sum
			}
		}
	}
	e.expansion.solve(grams, rng)
}

// lagEnergy is the energy of the priors of Φ and of any biases, in the weights into source i and out of source j.
func (e *expansion) lagEnergy(i, j int) float64 {
	link, lags, sum := e.net.PastOf(e.own.layer, Value), e.net.Layers[e.own.layer].Plan.Lags, 0.0
	add := func(target, x int) {
		w := link.Weights[target][x].Mean
		sum += e.net.priorPrecision(link, target, x) * w * w / 2
	}
	for x := range link.Weights[i] {
		add(i, x)
	}
	for target := range link.Weights {
		for d := 0; target != i && d < lags; d++ {
			add(target, j*lags+d)
		}
	}
	if bias := e.net.Link(Constant, e.own.layer, Value); bias != nil {
		w := bias.Weights[i][0].Mean
		sum += e.net.priorPrecision(bias, i, 0) * w * w / 2
	}
	return sum
}

// shearLags makes up for a shear in Φ, if there are lags, unless its prior refuses. See affordable for fall.
func (e *expansion) shearLags(j, by int, c, fall float64, rng *rand.Rand) bool {
	if e.own.width == 0 {
		return true
	}
	before := e.lagEnergy(j, by)
	e.net.shearLags(e.own.layer, j, by, c)
	ok := affordable(e.lagEnergy(j, by)-before, fall, rng)
	if !ok {
		e.net.shearLags(e.own.layer, j, by, -c)
	}
	return ok
}

// scaleLags does the same for a change of scale.
func (e *expansion) scaleLags(j int, c, fall float64, rng *rand.Rand) bool {
	if e.own.width == 0 {
		return true
	}
	before := e.lagEnergy(j, j)
	e.net.scaleRegression(e.own.layer, j, c)
	if rng != nil && e.net.Layers[e.own.layer].Plan.Walk { // the bias's Jacobian; those of Φ's row and column cancel
		before += math.Log(c)
	}
	ok := affordable(e.lagEnergy(j, j)-before, fall, rng)
	if !ok {
		e.net.scaleRegression(e.own.layer, j, 1/c)
	}
	return ok
}

// affordable judges a rise in an energy that a step did not foresee. A variational step must
// pay for it with the fall that it did foresee. In a chain it is Metropolis's test.
func affordable(rise, fall float64, rng *rand.Rand) bool {
	if rng != nil {
		return rise < rng.ExpFloat64()
	}
	return rise < fall
}
