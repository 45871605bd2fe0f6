// Package engine infers the posterior of a layered network, by variational learning or by sampling.
//
// Four pieces carry every model. A regression says that the nodes of a layer are Gaussian around a weighted
// sum of their parents' outputs. A [Tree] holds Neal's levels of precision, for weights and noise alike.
// A [Kind] says what a layer's values are, and what it passes down. A block holds a fixed number of rows
// unit by unit, so that arithmetic vectorises across rows.
//
// [Parameters] know nothing of rows; a [Network] attaches them to some. A [Runner] sweeps a network: a pass
// updates each block's latent nodes and adds up sufficient statistics, and the parameter updates and the cost
// read only those. Each conditional is found once. Variational learning keeps its moments; the sampler draws
// from it and keeps a variance of zero. Where a parameter's update takes a *rand.Rand, nil asks for the former.
//
// The formulas use these letters: s is a unit's value, u its variance neuron and f its output; y is either
// node, W·x what its parents predict for it, p its precision and e = E y − E W·x its residual.
//
// Scaling, held-back cells and the search for a structure are left to other packages.
package engine
