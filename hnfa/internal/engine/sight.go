package engine

import "github.com/hnfalab/hnfalab/hnfa/internal/vec"

// Sight is what the variational posterior says of the data.
type Sight struct {
	Signal []Node    // by column: the cells without their noise, A·x
	Costs  []float64 // by row: a bound on minus the log density of its cells
}

// Look works out what the rows say of the data. It does not change the network.
func Look(n *Network, threads int) Sight {
	s := Sight{Costs: n.filled(0)}
	for range n.data {
		s.Signal = append(s.Signal, Node{n.filled(0), n.filled(0)})
	}
	NewRunner(n, threads).run(pass{look: &s, rowCosts: s.Costs})
	s.Costs = s.Costs[:n.rows]
	for i, node := range s.Signal {
		s.Signal[i] = Node{node.Mean[:n.rows], node.Var[:n.rows]}
	}
	return s
}

func (b *block) look(s *Sight) {
	value := &b.layers[0].nodes[Value]
	mean, variance, _, _ := b.scratch(len(value.mean))
	vec.Sub(mean, value.mean, value.residual)
	clear(variance)
	b.addDoubt(variance, b.regressions[0][Value])
	for i, node := range s.Signal {
		*lanesOf(node.Mean, b.index), *lanesOf(node.Var, b.index) = mean[i], variance[i]
	}
}
