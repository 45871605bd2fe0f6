package engine

import "math"

// Summary keeps the running means and variances of draws, in the shape of a network.
type Summary struct {
	net   *Network
	count float64
}

// Resume goes on from the summary of so many draws, which it leaves as it is.
func (s *Summary) Resume(summary *Network, count int) {
	s.net, s.count = summary.Clone(), float64(count)
}

// Add takes in the state of a chain. Its units must be aligned with those of the earlier ones.
func (s *Summary) Add(chain *Network) {
	if s.net == nil {
		s.net = chain.Attach(Summarised, chain.rows, chain.data)
	}
	s.count++
	for l, units := range chain.units {
		for j, u := range units {
			sum := &s.net.units[l][j]
			for part, node := range sum.nodes {
				s.addRows(node, u.nodes[part].Mean)
			}
			s.addRows(sum.slow, u.slow.Mean)
			if sum.output.Mean != nil {
				s.addRows(sum.output, chain.Output(l, j).Mean)
			}
			for t, g := range u.tail {
				s.average(&sum.tail[t], g)
			}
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
				s.moments(&sum.Mean, &sum.Var, w.Mean)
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
	s := Summary{net: &Network{Parameters: draws[0].Clone()}}
	for _, draw := range draws {
		s.count++
		s.addParameters(draw)
	}
	return s.net.Parameters
}

// Network gives the summary, or nil if there has been no draw.
func (s *Summary) Network() *Network { return s.net }

func (s *Summary) average(mean *float64, x float64) { *mean += (x - *mean) / s.count }

// moments is Welford's update, for the variance that divides by the count.
func (s *Summary) moments(mean, variance *float64, x float64) {
	before := x - *mean
	s.average(mean, x)
	s.average(variance, before*(x-*mean))
	*variance = math.Max(*variance, 0)
}

func (s *Summary) addRows(sum Node, draw []float64) {
	for t := range min(len(sum.Mean), len(draw)) {
		s.moments(&sum.Mean[t], &sum.Var[t], draw[t])
	}
}

func (s *Summary) addPrecision(sum *Precision, draw Precision) {
	s.average(&sum.Mean, draw.Mean)
	s.average(&sum.Log, draw.Log)
	s.average(&sum.Inverse, draw.Inverse)
}
