package engine

import "github.com/hnfalab/hnfalab/prior"

// Part tells the two nodes of a unit apart.
type Part int

const (
	// Value is the unit's value s. The weights into it are A.
	Value Part = iota
	// Variance is the unit's variance neuron u, the log precision of s. The weights into it are B.
	Variance
)

// Some layers have fixed numbers.
const (
	// Data is the layer of the observed columns.
	Data = 0
	// Constant is the layer that biases come from: one unit whose output is 1.
	Constant = -1
	// Past is where the links of [Parameters.Past] come from: earlier rows of the layer that they lead to.
	Past = -2
)

// Architecture is a model with every default filled in and every name resolved. Links only point down.
type Architecture struct {
	Layers []LayerPlan
	Links  []LinkPlan
}

// LayerPlan holds what is declared about one layer.
type LayerPlan struct {
	Kind            Kind
	Units           int // the upper bound; for the data, the number of columns
	VarianceNeurons bool
	KeepAll         bool // no unit is ever removed

	// Bias is the prior of the biases of both parts. A linear layer has none, unless it walks.
	Bias prior.Hierarchy
	// Noise is the prior of the noise of the variance neurons or, in a layer without them,
	// of the values. A linear layer without variance neurons has a fixed noise of 1.
	Noise prior.Hierarchy
	// Adjust is the alpha of the units' adjustments, +Inf for none.
	Adjust float64

	// Tied is empty, or marks the units that share the sub-group of the unit before them: the further units of one input.
	Tied []bool

	// Lags is the number of its own earlier rows on which a linear layer's means regress, under the prior Dynamics.
	// Opening is the prior of the spread of its first rows, which have none.
	Lags              int
	Dynamics, Opening prior.Hierarchy
	// Walk makes it the steps that regress on the past, and gives them biases.
	Walk bool
	// Persistent gives each variance neuron a slow part, whose steps have the prior Drift.
	Persistent bool
	Drift      prior.Hierarchy
}

// LinkPlan declares a matrix of weights, which is one of Neal's groups.
type LinkPlan struct {
	From, To int
	Part     Part
	Prior    prior.Hierarchy
}

// Hidden reports whether the layer's values are inferred, and the number of its units learnt.
func (p LayerPlan) Hidden() bool { return p.Kind.traits().hidden }
