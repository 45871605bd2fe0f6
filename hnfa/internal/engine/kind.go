package engine

// A Kind is a sort of layer: what its values are, and what it passes down. Each has a file of its own.
// Variance neurons, Student-t tails and weights are the same for every kind.
type Kind interface {
	// String is the name by which saved fits know the kind.
	String() string
	traits() traits
	// output gives the moments of f from those of s, for whole blocks of rows. A draw has no variance.
	output(value Node) Node
	// work estimates the multiply-adds that a row of so many units takes in a sweep, besides their regressions.
	work(units float64) float64
	// open gives the layer's values in one worker's block, with the workspace that they need.
	open(l *layerBlock) values
}

// The kinds.
var (
	Observed Kind = observed{} // the data
	Linear   Kind = linear{}   // f = s
	Gauss    Kind = gauss{}    // f = exp(−s²)
	Input    Kind = input{}    // f is given
)

// Kinds lists them all.
var Kinds = []Kind{Observed, Linear, Gauss, Input}

type traits struct {
	hidden bool // the values are inferred, and the number of units is learnt
	given  bool // the values are not modelled at all
	bends  bool // f is not linear in s, so a row's posterior can have several modes
	// anchored says that the place and scale of s would trade against its weights. So the layer has
	// no biases, unless it walks, and without variance neurons a noise of 1.
	anchored bool
}

// parent is what a layer's children need to know of its outputs x, besides the moments of each.
type parent interface {
	// addSpread adds Var(E W·x), for the weights into each target, to dst.
	addSpread(dst lanes, m *matrix)
	// addCovariance turns E x·E xᵀ into E x xᵀ, in a packed matrix where x starts at offset.
	addCovariance(second lanes, offset int)
}

// values is the posterior of a layer's values in a block. Its methods keep the residuals of the layer,
// and of its children, in step with what they change.
type values interface {
	parent
	// load completes rows that have just been fetched, and works out the moments of their outputs.
	load()
	// prepare restores the part of a variational posterior that is not kept between passes.
	prepare(held bool)
	// improve lowers the cost.
	improve()
	// draw makes moves that leave the posterior as it is.
	draw()
	// backward turns a gradient in the outputs of a draw into one in its values.
	backward(gradient lanes)
	// twiceCost gives twice the terms of each value's cost that need neither its precision nor its
	// residual: 2·E ln q(s) + ln 2π.
	twiceCost(dst lanes)
}

// known is a parent whose outputs are not in doubt.
type known struct{}

func (known) addSpread(lanes, *matrix) {}
func (known) addCovariance(lanes, int) {}
func (known) backward(lanes)           {}
