package dataset

import (
	"math"
	"slices"
)

// A Scale is the increasing map from a file's value x to the value v that a table holds for it.
type Scale int

// The scales.
const (
	Linear Scale = iota // v = x
	Log                 // v = ln x
	Log1p               // v = ln(1 + x)
)

// Scale returns the scale of the named column. Differences stay differences, so theirs is Linear.
func (o Options) Scale(column string) Scale {
	if how := o.transform(column); !how.diff {
		return how.scale
	}
	return Linear
}

// Unlogged returns the options of a table whose scales have been undone. Differences of logarithms stay so.
func (o Options) Unlogged() Options {
	logged := o.Log1p
	o.Log, o.Log1p = nil, nil
	for _, name := range logged {
		if slices.Contains(o.Diff, name) {
			o.Log1p = append(o.Log1p, name)
		}
	}
	return o
}

// FromFile returns v for a value x in the file's units.
func (s Scale) FromFile(x float64) float64 {
	switch s {
	case Log:
		return math.Log(x)
	case Log1p:
		return math.Log1p(x)
	}
	return x
}

// ToFile returns x for a value v in the table. It maps quantiles to quantiles.
func (s Scale) ToFile(v float64) float64 {
	switch s {
	case Log:
		return math.Exp(v)
	case Log1p:
		return math.Expm1(v)
	}
	return v
}

// LogSlope returns ln dx/dv at v, so that ln p(x) = ln p(v) − LogSlope(v).
func (s Scale) LogSlope(v float64) float64 {
	if s == Linear {
		return 0
	}
	return v
}

// A transform is what was made of a column: first its scale, then its differences.
type transform struct {
	scale Scale
	diff  bool
}

func (o Options) transform(column string) transform {
	logReturn := slices.Contains(o.LogReturn, column)
	how := transform{diff: logReturn || slices.Contains(o.Diff, column)}
	switch {
	case logReturn || slices.Contains(o.Log, column):
		how.scale = Log
	case slices.Contains(o.Log1p, column):
		how.scale = Log1p
	}
	return how
}
