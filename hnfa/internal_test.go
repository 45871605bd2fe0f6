package hnfa

// ReadFit lets the fuzzer load a fit without a file.
var ReadFit = readFit
