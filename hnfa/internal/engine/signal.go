package engine

import "github.com/hnfalab/hnfalab/hnfa/internal/vec"

// Signal gives the variational posterior of each column without its noise, A·x. It does not change the network.
func Signal(n *Network, threads int) []Node {
	signal := make([]Node, len(n.data))
	for i := range signal {
		signal[i] = Node{n.filled(0), n.filled(0)}
	}
	NewRunner(n, threads).run(pass{signal: signal})
	for i, node := range signal {
		signal[i] = Node{node.Mean[:n.rows], node.Var[:n.rows]}
	}
	return signal
}

// RowCosts gives a bound on minus the log density of each row's cells. It does not change the network.
func RowCosts(n *Network, threads int) []float64 {
	costs := n.filled(0)
	NewRunner(n, threads).run(pass{rowCosts: costs, dry: true})
	return costs[:n.rows]
}

func (b *block) reportSignal(p *pass) {
	b.restoreCovariances(p)
	value := &b.layers[0].nodes[Value]
	mean, variance, _ := b.scratch(len(value.mean))
	vec.Sub(mean, value.mean, value.residual)
	clear(variance)
	b.addDoubt(variance, b.regressions[0][Value])
	for i, node := range p.signal {
		*lanesOf(node.Mean, b.index), *lanesOf(node.Var, b.index) = mean[i], variance[i]
	}
}
