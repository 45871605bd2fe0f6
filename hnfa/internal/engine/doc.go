// Package engine infers the posterior of a layered network, by variational learning or by sampling.
//
// Three pieces carry every model. A regression says that the nodes of a layer are Gaussian around
// a weighted sum of their parents' outputs. A [Tree] holds Neal's levels of precision, for weights
// and noise alike. A block holds a fixed number of rows unit by unit, so that arithmetic
// vectorises across rows.
//
// Given the parameters, rows are independent: a pass updates each block's latent nodes and adds up
// sufficient statistics, and the parameter updates and the cost read only those. Each conditional
// is found once. Variational learning keeps its moments; the sampler draws from it and keeps a
// variance of zero. Throughout, a nil *rand.Rand asks for the former.
//
// Scaling, held-back cells and the search for a structure are left to other packages.
package engine
