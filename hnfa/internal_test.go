package hnfa

// ReadFit lets the fuzzer load a fit without a file.
var ReadFit = readFit

// NoisePersistence gives the φ of a column's slow part, which a summary leaves out where the rows could not show it.
func NoisePersistence(f *Fit, column int) float64 { return f.net.Persistence(0, f.schema.Unit(column)) }
