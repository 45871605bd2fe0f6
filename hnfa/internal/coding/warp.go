package coding

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A skewed column may be a mixture of signals, which is linear only on its own scale, or it may become linear once
// it is warped. The marginal cannot tell. So each is regressed on the columns most like it, once with no
// column warped and once with all, and is warped if that makes its values more probable by more than the knots cost.
// But it is not if a regression on many columns is as much against it, as where it is a total or one of its parts.
// Without a bound, it must also be lopsided in what those leave: the pixels that sparse bars cross are skewed, but their noise is not.
// Nor may that just add to a straight relation, which a warp would bend.
// Then each reconsiders, given what the others chose, so that columns that are tied together end on the same scale.
// Inputs join those regressions in several shapes, since a fit can bend them as it needs.

// A sighting is some rows of a column on the latent scale, with NaN at gaps.
type sighting struct {
	z        []float64
	logSlope []float64 // ln dx/dz; NaN where the cell has no density
}

func sight(c Column, rows []int, at func(row int) float64) sighting {
	s := sighting{make([]float64, len(rows)), make([]float64, len(rows))}
	for k, t := range rows {
		cell, _ := c.cell(at(t), 0)
		switch s.z[k], s.logSlope[k] = cell.Value, math.NaN(); {
		case !cell.Seen():
			s.z[k] = math.NaN()
		case !cell.Windowed():
			s.logSlope[k] = math.Log(c.slope(cell.Value))
		case c.Kind == Count && finite(cell.Upper-cell.Lower):
			s.logSlope[k] = -math.Log(cell.Upper - cell.Lower)
		}
	}
	return s
}

// settle picks one coding from each choice. Columns are compared within runs of neighbours, so that a wide table costs no more for each.
func settle(choices []choice, values *mat.Dense, inputs []engine.Column) []Column {
	const run, mostRows = 64, 2000
	count, _ := values.Dims()
	rows, columns := engine.Spaced(count, mostRows), make([]Column, len(choices))
	for j, ch := range choices {
		columns[j] = ch.plain
	}
	runs := (len(choices) + run - 1) / run
	for r := range runs {
		from, to := r*len(choices)/runs, (r+1)*len(choices)/runs
		if !slices.ContainsFunc(choices[from:to], func(ch choice) bool { return ch.warped != nil }) {
			continue
		}
		var plain, warped []sighting
		var places []int
		var offers []offer
		for j := from; j < to; j++ {
			if ch := choices[j]; ch.plain.Varies && ch.plain.Kind != Category {
				at, o := func(t int) float64 { return values.At(t, j) }, offer{math.Inf(1), ch.unbounded}
				if ch.warped != nil {
					o.price = float64(len(ch.warped.Ladder.Knots)) * math.Log(float64(count)) / 2 * float64(len(rows)) / float64(count)
				}
				plain, warped = append(plain, sight(ch.plain, rows, at)), append(warped, sight(*cmp.Or(ch.warped, &ch.plain), rows, at))
				places, offers = append(places, j), append(offers, o)
			}
		}
		given := guises(inputs, rows)
		for _, k := range worthWarping(append(plain, given...), append(warped, given...), offers, len(inputs)) {
			columns[places[k]] = *choices[places[k]].warped
		}
	}
	return columns
}

// An offer is the terms on which a column can be warped.
type offer struct {
	price     float64 // of the knots
	unbounded bool
}

// worthWarping lists the columns that gain more than their prices. The guises of so many inputs follow their sightings.
func worthWarping(plain, warped []sighting, offers []offer, inputs int) []int {
	const passes, mostShapes, fewColumns, manyColumns = 4, 6, 3, 24
	var open []int
	likes, now, warps := make([][]int, len(offers)), slices.Clone(plain), make([]bool, len(offers))
	for k, o := range offers {
		if !finite(o.price) {
			continue
		}
		shapes, ranked := alike(warped, k, len(offers), len(warped), mostShapes), alike(warped, k, 0, len(offers)+inputs, len(warped))
		terms := ranked[:min(len(ranked), manyColumns)]
		bent := slices.DeleteFunc(slices.Clone(shapes), func(j int) bool { return slices.Contains(terms, j) })
		many := slices.Concat(terms, bent)
		if o.unbounded && (!leansAlone(plain, k, many) || gain(warped[k], plain[k], warped, plain, many, regression.anyShape) < -o.price/4) { // errors of any shape cost knots too
			continue
		}
		if len(terms) > fewColumns && gain(warped[k], plain[k], warped, plain, many, regression.laplace) < -o.price {
			continue
		}
		columns := slices.DeleteFunc(ranked, func(j int) bool { return j >= len(offers) })
		open, likes[k], now[k] = append(open, k), slices.Concat(shapes, columns[:min(len(columns), fewColumns)]), warped[k]
	}
	for pass := range passes {
		for _, k := range open {
			with, without := now, now
			if pass == 0 {
				with, without = warped, plain
			}
			if warps[k], now[k] = gain(warped[k], plain[k], with, without, likes[k], regression.laplace) > offers[k].price, plain[k]; warps[k] {
				now[k] = warped[k]
			}
		}
	}
	return slices.DeleteFunc(open, func(k int) bool { return !warps[k] })
}

// guises gives some rows of each unit of the inputs as they are, and then of each but the indicators as normal scores and as the squares of those.
func guises(inputs []engine.Column, rows []int) []sighting {
	all := make([]sighting, len(inputs))
	for i, input := range inputs {
		values := make([]float64, len(rows))
		for k, t := range rows {
			values[k] = input.Cell(t).Value
		}
		m := newMarginal(slices.Clone(values), nil)
		if all[i].z = values; len(m.values) <= 2 {
			continue
		}
		scores, squares := make([]float64, len(rows)), make([]float64, len(rows))
		for k, x := range values {
			place, _ := slices.BinarySearch(m.values, x)
			scores[k] = m.score(place)
			squares[k] = scores[k] * scores[k]
		}
		all = append(all, sighting{z: scores}, sighting{z: squares})
	}
	return all
}

// gain is by how much warping raises the log density of a column given its likes, which are among with or without, and the entropy of a regression's errors.
func gain(warped, plain sighting, with, without []sighting, likes []int, entropy func(regression) float64) (sum float64) {
	rows, likes := shared(with, likes, func(t int) bool { return finite(plain.logSlope[t] + warped.logSlope[t]) })
	after, ok := regress(warped, with, rows, likes)
	before, alsoOK := regress(plain, without, rows, likes)
	if !ok || !alsoOK {
		return 0
	}
	for _, t := range rows {
		sum += plain.logSlope[t] - warped.logSlope[t]
	}
	return sum + float64(len(rows))*(entropy(before)-entropy(after))
}

// leansAlone reports whether what its likes leave of the kth sighting is lopsided, and still so if their squares may stand in, as a fit's curves can.
func leansAlone(all []sighting, k int, likes []int) bool {
	leans := func(terms []sighting, likes []int) bool {
		rows, likes := shared(terms, likes, func(t int) bool { return finite(all[k].z[t]) })
		r, ok := regress(all[k], terms, rows, likes)
		return ok && newMarginal(r.hardened(), nil).leans()
	}
	if !leans(all, likes) {
		return false
	}
	terms := []sighting{all[k]}
	for _, j := range likes {
		terms = append(terms, all[j], sighting{z: floats.MulTo(make([]float64, len(all[j].z)), all[j].z, all[j].z)})
	}
	return leans(terms, alike(terms, 0, 1, len(terms), len(likes)))
}
