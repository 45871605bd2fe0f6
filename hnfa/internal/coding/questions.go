package coding

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A level that lies between others, as medium does, makes a question that no linear model can answer. Once
// those on one side have had theirs, it makes a good one. So such a level waits, however common it is.

// orderQuestions does that for each category, by the other columns and the inputs.
func orderQuestions(columns []Column, values *mat.Dense, inputs []engine.Column) {
	const mostRows, mostTerms = 1000, 32
	several := func(c Column) bool { return len(c.Order) > 2 && len(c.Order) <= MaxLevels }
	if !slices.ContainsFunc(columns, several) {
		return
	}
	count, _ := values.Dims()
	rows := engine.Spaced(count, mostRows)
	var all []func(row int) engine.Cell
	for j, c := range columns {
		if c.Varies && c.Kind != Category && c.Valid() {
			all = append(all, func(t int) engine.Cell { cell, _ := c.cell(values.At(t, j), 0); return cell })
		}
	}
	for _, input := range inputs {
		all = append(all, input.Cell)
	}
	picked := engine.Spaced(len(all), mostTerms)
	terms := make([][]float64, len(rows))
	for k, t := range rows {
		terms[k] = []float64{1}
		for _, j := range picked {
			terms[k] = append(terms[k], all[j](t).Value)
		}
	}
	for j := range columns {
		if c := &columns[j]; several(*c) {
			cells := mat.Col(nil, j, values)
			levels := make([]float64, len(rows))
			for k, t := range rows {
				levels[k] = cells[t]
			}
			c.setQuestions(answerable(c.Order, levels, terms), newMarginal(cells, nil))
		}
	}
}

// answerable reorders a category's levels. Each question is about the first of those left that some terms set apart nearly as well as any.
func answerable(left []int, levels []float64, terms [][]float64) (order []int) {
	const nearly = 0.75
	for left = slices.Clone(left); len(left) > 2; {
		apart := separations(left, levels, terms)
		k := slices.IndexFunc(apart, func(own float64) bool { return !(own < nearly*floats.Max(apart)) })
		order, left = append(order, left[k]), slices.Delete(left, k, k+1)
	}
	return append(order, left...)
}

// separations regresses the indicator of each of some levels on the terms, in the rows that have one of them. It gives n·R², less what chance could.
func separations(among []int, levels []float64, terms [][]float64) []float64 {
	var cells []float64
	var places []int
	for t, level := range levels {
		if k := slices.IndexFunc(among, func(own int) bool { return float64(own) == level }); k >= 0 {
			cells, places = append(cells, terms[t]...), append(places, k)
		}
	}
	apart := make([]float64, len(among))
	var svd mat.SVD
	if len(places) == 0 || !svd.Factorize(mat.NewDense(len(places), len(terms[0]), cells), mat.SVDThinU) {
		return apart
	}
	var basis mat.Dense
	svd.UTo(&basis)
	rank, n := svd.Rank(1e-10), float64(len(places))
	counts, projections := make([]float64, len(among)), mat.NewDense(len(among), rank, nil)
	for t, k := range places {
		counts[k]++
		floats.Add(projections.RawRowView(k), basis.RawRowView(t)[:rank])
	}
	chance := float64(rank) + 3*math.Sqrt(2*float64(rank))
	for k, count := range counts {
		own, mean := projections.RawRowView(k), count*count/n
		apart[k] = max(n*(floats.Dot(own, own)-mean)/cmp.Or(count-mean, math.Inf(1))-chance, 0)
	}
	return apart
}
