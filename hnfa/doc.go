// Package hnfa finds the hidden sources that drive the values and the variances of a table, by
// Raiko's hierarchical nonlinear factor analysis with variance modelling under Neal's priors.
//
// [AutoFit] chooses a model and fits it; [Model.Fit] fits one that was declared. The resulting [Fit]
// tells what was learnt, fills gaps, applies to new rows, saves, and can be turned into
// a sample of the exact posterior by [Fit.Sample].
//
// Layers are numbered from 1, the data, as in the paper. Rows, units and columns are slice indices.
// What describes a fit is in the units of its table, after any logarithms, whatever scaling is used inside.
// [Fit.Impute], [Fit.Denoise] and [Fit.Simulate] answer in the units of the file.
package hnfa
