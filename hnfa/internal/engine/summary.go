package engine

import (
	"math"
	"sync"
)

// Summary keeps the running means and variances of draws, in the shape of a network.
type Summary struct {
	net    *Network
	count  float64 // the weight of all that it has taken in
	weight float64 // and that of the last
}

// Add takes in the state of a chain. Its units must be aligned with those of the earlier ones.
func (s *Summary) Add(chain *Network) { s.Include(chain, 1) }

// Include takes in another summary, or a state, as if it were so many draws.
func (s *Summary) Include(chain *Network, weight float64) {
	if s.net == nil {
		s.net = chain.Attach(Summarised, chain.rows, chain.data)
	}
	s.count, s.weight = s.count+weight, weight
	outputs := sync.OnceValue(chain.Outputs)
	for l, units := range chain.units {
		for j, u := range units {
			sum := &s.net.units[l][j]
			for part, node := range sum.nodes {
				s.addRows(node, u.nodes[part])
			}
			s.addRows(sum.slow, u.slow)
			if sum.output.Mean != nil {
				s.addRows(sum.output, chain.Output(l, j))
			}
			for part, signal := range sum.signals {
				if signal != nil {
					s.averageRows(signal, chain.Signal(l, j, Part(part), outputs()))
				}
			}
			s.averageRows(sum.tail, u.tail)
		}
	}
	s.addParameters(chain.Parameters)
}

func (s *Summary) addParameters(draw *Parameters) {
	links := s.net.allLinks()
	for k, link := range draw.allLinks() {
		for i, row := range link.Weights {
			for j, w := range row {
				sum := &links[k].Weights[i][j]
				s.moments(&sum.Mean, &sum.Var, w.Mean, w.Var)
				s.average(&sum.Tail, w.Tail)
			}
		}
	}
	sums := s.net.Trees()
	for k, t := range draw.Trees() {
		s.addPrecision(&sums[k].Group, t.Group)
		for j, sub := range t.Sub {
			s.addPrecision(&sums[k].Sub[j], sub)
		}
	}
}

// Mean gives the summary of some draws of the parameters, which must be aligned.
func Mean(draws []*Parameters) *Parameters {
	s := Summary{net: &Network{Parameters: draws[0].Clone()}, weight: 1}
	for _, draw := range draws {
		s.count++
		s.addParameters(draw)
	}
	return s.net.Parameters
}

// Network gives the summary, or nil if there has been no draw.
func (s *Summary) Network() *Network { return s.net }

func (s *Summary) average(mean *float64, x float64) { *mean += (x - *mean) * s.weight / s.count }

func (s *Summary) averageRows(means, draw []float64) {
	for t, x := range draw {
		s.average(&means[t], x)
	}
}

// moments is Welford's update, for the variance that divides by the count. x has a variance of its own if it is a mean.
func (s *Summary) moments(mean, variance *float64, x, own float64) {
	before := x - *mean
	s.average(mean, x)
	s.average(variance, before*(x-*mean)+own)
	*variance = math.Max(*variance, 0)
}

func (s *Summary) addRows(sum, draw Node) {
	for t := range min(len(sum.Mean), len(draw.Mean)) {
		own := 0.0
		if draw.Var != nil {
			own = draw.Var[t]
		}
		s.moments(&sum.Mean[t], &sum.Var[t], draw.Mean[t], own)
	}
}

func (s *Summary) addPrecision(sum *Precision, draw Precision) {
	s.average(&sum.Mean, draw.Mean)
	s.average(&sum.Log, draw.Log)
	s.average(&sum.Inverse, draw.Inverse)
}
