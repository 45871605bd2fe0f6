package hnfa

import (
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
)

// Kinds says in a few words what a fit would take each column of data to be: "real", "binary", "ordinal", "count",
// "category", "constant" or "empty", or a real number's traits, as in "positive, skewed" or "floor at 0".
// It reads at most 10,000 evenly spaced rows, and a fit reads them all.
func Kinds(data mat.Matrix) ([]string, error) {
	t, err := coding.AsTable(data)
	if err != nil {
		return nil, err
	}
	return coding.Describe(t), nil
}

// Kinds says what the fit took each of its columns to be, in the words of the function [Kinds].
func (f *Fit) Kinds() []string { return f.schema.Describe() }

// DataUnits names the units of layer 1. They are the fit's columns, except that a category has one unit for each
// level but its rarest, named as in "species: Adelie". The first stands in the column's place, and the others after the last column.
func (f *Fit) DataUnits() []string {
	names, _, _ := f.schema.Shown()
	return names
}
