package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// monteCarlo draws everything from the posterior of a network of one block, and adds up ln q − ln p
// from gonum's densities. It shares no formula with the cost.
type monteCarlo struct {
	*block
	rng     *rand.Rand
	sum     float64
	logZ    map[Precision]float64
	normals map[[2]int]*distmv.Normal
	uncut   map[[2]float64]distuv.Normal
	paths   map[[2]int]*drawnPath // by layer and unit for a slow part, and by layer and Past for sources with lags
}

func (mc *monteCarlo) normal(mean, variance float64) float64 {
	q := distuv.Normal{Mu: mean, Sigma: math.Sqrt(variance), Src: mc.rng}
	x := q.Rand()
	mc.sum += q.LogProb(x)
	return x
}

// truncated draws from the Gaussian that has the given moments once it is cut to a window. It finds that by iteration, with quadrature.
func (mc *monteCarlo) truncated(window Cell, mean, variance float64) float64 {
	q, found := mc.uncut[[2]float64{mean, variance}]
	for !found {
		if q.Sigma == 0 {
			q = distuv.Normal{Mu: mean, Sigma: math.Sqrt(variance)}
		}
		// Newton's method in the natural parameters, whose Hessian is the covariance of (x, x²).
		var m [5]float64
		for k := range m {
			m[k] = quad.Fixed(func(x float64) float64 { return math.Pow(x-mean, float64(k)) * q.Prob(x) },
				max(window.Lower, mean-30*math.Sqrt(variance)), min(window.Upper, mean+30*math.Sqrt(variance)), 200, nil, 0)
		}
		floats.Scale(1/m[0], m[:])
		var step mat.VecDense
		hessian := mat.NewDense(2, 2, []float64{m[2] - m[1]*m[1], m[3] - m[1]*m[2], m[3] - m[1]*m[2], m[4] - m[2]*m[2]})
		if err := step.SolveVec(hessian, mat.NewVecDense(2, []float64{-m[1], variance - m[2]})); err != nil {
			panic(err)
		}
		precision := 1 / q.Variance()
		length := min(1, precision/math.Abs(4*step.AtVec(1)))
		linear := (q.Mu-mean)*precision + length*step.AtVec(0)
		precision -= 2 * length * step.AtVec(1)
		q = distuv.Normal{Mu: mean + linear/precision, Sigma: 1 / math.Sqrt(precision)}
		found = math.Abs(m[1]) < 1e-6*math.Sqrt(variance) && math.Abs(m[2]/variance-1) < 1e-6
	}
	mc.uncut[[2]float64{mean, variance}] = q
	sign := 1.0
	if window.Lower > q.Mu { // Φ is precise in its lower tail
		sign, q.Mu, window.Lower, window.Upper = -1, -q.Mu, -window.Upper, -window.Lower
	}
	low, mass := q.CDF(window.Lower), q.CDF(window.Upper)-q.CDF(window.Lower)
	x := q.Quantile(low + mass*mc.rng.Float64())
	mc.sum += q.LogProb(x) - math.Log(mass)
	return sign * x
}

func (mc *monteCarlo) normalPrior(x, mean, precision float64) {
	mc.sum -= distuv.Normal{Mu: mean, Sigma: 1 / math.Sqrt(precision)}.LogProb(x)
}

// level draws a precision whose prior has the given alpha and mean.
func (mc *monteCarlo) level(q Precision, alpha, mean float64) float64 {
	if math.IsInf(alpha, 1) {
		return mean
	}
	var t float64
	if q.InverseRate == 0 {
		gamma := distuv.Gamma{Alpha: q.Shape, Beta: q.Rate, Src: mc.rng}
		t = gamma.Rand()
		mc.sum += gamma.LogProb(t)
	} else {
		logDensity := func(t float64) float64 { return (q.Shape-1)*math.Log(t) - q.Rate*t - q.InverseRate/t }
		if _, known := mc.logZ[q]; !known {
			mc.logZ[q] = math.Log(quad.Fixed(func(y float64) float64 { return math.Exp(logDensity(math.Exp(y)) + y) }, q.Log-12, q.Log+12, 500, nil, 0))
		}
		t = gigPosterior(q.Shape, q.Rate, q.InverseRate, mc.rng).Mean
		mc.sum += logDensity(t) - mc.logZ[q]
	}
	mc.sum -= distuv.Gamma{Alpha: alpha / 2, Beta: alpha / 2 / mean}.LogProb(t)
	return t
}

func (mc *monteCarlo) multiplier(alpha, mean float64) float64 {
	return mc.level(Precision{Shape: (alpha + 1) / 2, Rate: (alpha + 1) / 2 / mean}, alpha, 1)
}

func (mc *monteCarlo) tree(t *Tree) []float64 {
	group := mc.level(t.Group, t.Prior.Group, math.Exp(-2*t.Prior.LogWidth))
	subs := make([]float64, len(t.Sub))
	for j, q := range t.Sub {
		switch {
		case t.Copies(j):
			subs[j] = subs[j-1]
		case t.Sub[j].isHeld():
			subs[j] = q.Mean
		default:
			subs[j] = mc.level(q, t.Prior.Subgroup, group)
		}
	}
	return subs
}

func (mc *monteCarlo) draw() float64 {
	mc.sum = 0
	var noise, adjust [][]float64
	for _, layer := range mc.net.Layers {
		noise, adjust = append(noise, mc.tree(&layer.Noise)), append(adjust, mc.tree(&layer.Adjust))
	}
	weights := map[*Link][][]float64{}
	for _, link := range mc.net.allLinks() {
		subs := mc.tree(&link.Tree)
		for i, row := range link.Weights {
			drawn := make([]float64, len(row))
			for j, w := range row {
				precision := subs[j] * mc.multiplier(link.Tree.Prior.Parameter, w.Tail)
				if link.Part == Value {
					precision *= adjust[link.To][i]
				}
				drawn[j] = mc.normal(w.Mean, w.Var)
				mc.normalPrior(drawn[j], 0, precision)
			}
			weights[link] = append(weights[link], drawn)
		}
	}
	mc.drawPaths(weights)
	for t := range mc.net.span() {
		if mc.live[0][t] > 0 {
			mc.row(t, weights, noise)
		}
	}
	return mc.sum
}

func (mc *monteCarlo) sources(l, t int) []float64 {
	lb, key := mc.layers[l], [2]int{l, t}
	if mc.normals[key] == nil {
		n := len(lb.output)
		mean, covariance := make([]float64, n), mat.NewSymDense(n, nil)
		for j := range n {
			mean[j] = lb.output[j][t]
			for k := range j + 1 {
				covariance.SetSym(j, k, lb.values.(*linearValues).covariance[vec.Pair(j, k)][t])
			}
		}
		mc.normals[key], _ = distmv.NewNormal(mean, covariance, mc.rng)
	}
	s := mc.normals[key].Rand(nil)
	mc.sum += mc.normals[key].LogProb(s)
	return s
}

func (mc *monteCarlo) row(t int, weights map[*Link][][]float64, noise [][]float64) {
	outputs := map[int][]float64{Constant: {1}}
	expected := func(l, i int, part Part) (sum float64) {
		for _, m := range mc.regressions[l][part].inputs {
			for j, w := range weights[m.Link][i] {
				if lags := mc.net.Layers[l].Plan.Lags; m.From == Past {
					past := func(lag int) float64 { return mc.paths[[2]int{l, Past}].at(t, lag)[j/lags] }
					switch walk := mc.net.Layers[l].Plan.Walk; {
					case walk && j%lags > 0:
						sum += w * (past(j%lags) - past(j%lags+1))
					case walk && j == i*lags:
						sum += (1 + w) * past(1)
					default:
						sum += w * past(j%lags+1)
					}
				} else {
					sum += w * outputs[m.From][j]
				}
			}
		}
		return sum
	}
	for l, layer := range slices.Backward(mc.net.Layers) {
		lb := mc.layers[l]
		if layer.Plan.Kind == Input {
			for _, c := range mc.net.Given() {
				outputs[l] = append(outputs[l], c.centre[t])
			}
			continue
		}
		if layer.Plan.Lags > 0 {
			outputs[l] = mc.paths[[2]int{l, Past}].at(t, 0)
		} else if layer.Plan.Kind == Linear {
			outputs[l] = mc.sources(l, t)
		}
		for i := range layer.Size() {
			if lb.seen[i][t] == 0 {
				continue
			}
			precision := noise[l][i] * mc.multiplier(layer.Noise.Prior.Parameter, lb.tail[i][t])
			if layer.Plan.VarianceNeurons {
				mean := lb.nodes[Variance].mean[i][t]
				for _, m := range mc.regressions[l][Variance].inputs {
					for j := range m.sources {
						if m.joint { // the matrix still holds B as the rows saw it
							mean += lb.neurons.gain[i][t] * m.mean.Data[i*m.sources+j] * (outputs[m.From][j] - mc.layers[m.From].output[j][t])
						}
					}
				}
				slow := 0.0
				if layer.Plan.Persistent {
					slow = mc.paths[[2]int{l, i}].at(t, 0)[0]
					mean += lb.neurons.gain[i][t] * (slow - lb.slow[i][t])
				}
				u := mc.normal(mean, lb.neurons.conditionalVar[i][t])
				mc.normalPrior(u, expected(l, i, Variance)+slow, precision)
				precision = math.Exp(u)
			}
			s, variance := lb.nodes[Value].mean[i][t], lb.nodes[Value].variance[i][t]
			switch layer.Plan.Kind {
			case Observed:
				if cell := mc.net.data[i].Cell(t); cell.Windowed() {
					s = mc.truncated(cell, s, variance)
				} else {
					s += (mc.rng.Float64() - 0.5) * math.Sqrt(12*variance)
				}
			case Linear:
				s = outputs[l][i]
			case Gauss:
				s = mc.normal(s, variance)
				outputs[l] = append(outputs[l], math.Exp(-s*s))
			default:
				panic("the Monte Carlo check cannot draw from the q of " + layer.Plan.Kind.String())
			}
			mc.normalPrior(s, expected(l, i, Value), precision)
		}
	}
}

func checkCost(t *testing.T, m model, p priors, draws int) {
	t.Parallel()
	r := NewRunner(m.planted(p, 8, 3), 1)
	r.Sweep()
	paths := watchPaths(r)
	cost := r.Sweep() // early, while the weights are still large
	mc := monteCarlo{block: r.workers[0], paths: paths(), rng: rand.New(rand.NewPCG(1, 2)), logZ: map[Precision]float64{}, normals: map[[2]int]*distmv.Normal{}, uncut: map[[2]float64]distuv.Normal{}}
	sums := make([]float64, draws)
	for i := range sums {
		sums[i] = mc.draw()
	}
	mean, sd := stat.MeanStdDev(sums, nil)
	if se := sd / math.Sqrt(float64(draws)); !(math.Abs(mean-cost) < 4*se && se < 0.25) {
		t.Errorf("cost %.3f, Monte Carlo %.3f ± %.3f", cost, mean, se)
	} else {
		t.Logf("cost %.3f, Monte Carlo %.3f ± %.3f", cost, mean, se)
	}
}

func TestCostAgreesWithMonteCarlo(t *testing.T) {
	skipIfShort(t)
	for _, m := range wirings {
		t.Run(m.name, func(t *testing.T) { checkCost(t, m, plainPriors, 10000) })
	}
	t.Run("tied sub-groups under a group", func(t *testing.T) { checkCost(t, wirings[7], everyLevel, 10000) })
	for _, p := range alphaCombinations() {
		for _, m := range []model{wirings[4], wirings[6]} { // noise on values, and on variance neurons
			t.Run(fmt.Sprint(m.name, p), func(t *testing.T) { checkCost(t, m, p, 3000) })
		}
	}
}

func TestNoSweepRaisesTheCost(t *testing.T) {
	t.Parallel()
	for _, m := range wirings {
		for k, p := range append(alphaCombinations(), plainPriors, priors{"0.1::0.5", "5", "0.7::2", math.Inf(1)}) {
			r := NewRunner(m.planted(p, 70, uint64(k)), 1)
			last := math.Inf(1)
			for sweep := range 80 {
				cost := r.Sweep()
				if !(cost <= last+1e-9*math.Abs(last)) {
					t.Errorf("%s, %v: sweep %d took the cost from %.8f to %.8f", m.name, p, sweep, last, cost)
					break
				}
				last = cost
			}
		}
	}
}

func TestRowCostsAddUpToTheCost(t *testing.T) {
	skipIfShort(t)
	for _, m := range wirings {
		r := NewRunner(m.planted(everyLevel, 50, 5), 1)
		if r.net.Timed() { // the entropy of a path belongs to no one row
			continue
		}
		cost := 0.0
		for range 1500 {
			cost = r.Sweep()
		}
		sum := 0.0
		for _, c := range RowCosts(r.net, 1) {
			sum += c
		}
		for _, link := range r.net.Links {
			sum += r.net.linkCost(link)
		}
		for _, layer := range r.net.Layers {
			sum += layer.Noise.cost() + layer.Adjust.cost()
		}
		if !(math.Abs(sum-cost) < 0.01) {
			t.Errorf("%s: rows and parameters cost %.4f, the sweep %.4f", m.name, sum, cost)
		}
	}
}

func TestOutputMomentsAgreeWithQuadrature(t *testing.T) {
	means := []float64{0, 0.3, -1, 2.5, 6}
	for _, variance := range []float64{1e-4, 0.1, 1, 9} {
		n := wirings[0].planted(plainPriors, len(means), 1)
		n.SetValues(1, 0, means, variance)
		got := n.Output(1, 0)
		for k, mean := range means {
			moment := func(power float64) float64 {
				q := distuv.Normal{Mu: mean, Sigma: math.Sqrt(variance)}
				return quad.Fixed(func(s float64) float64 { return q.Prob(s) * math.Exp(-power*s*s) }, mean-10*q.Sigma, mean+10*q.Sigma, 1000, nil, 0)
			}
			first, second := moment(1), moment(2)
			if math.Abs(got.Mean[k]-first) > 1e-12 || math.Abs(got.Var[k]-(second-first*first)) > 1e-12 {
				t.Errorf("N(%g, %g): moments %g, %g; quadrature %g, %g", mean, variance, got.Mean[k], got.Var[k], first, second-first*first)
			}
		}
	}
}
