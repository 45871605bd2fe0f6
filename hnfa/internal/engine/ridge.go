package engine

import (
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A ridge is a gauss layer whose means a linear layer feeds. Where the gauss units have little noise,
// the two layers pin each other, and updates of one at a time hardly move. So they also move
// together, along the Gauss–Newton direction of the stacked values [sources; gauss units].
type ridge struct {
	feed      *matrix
	bends     []bend
	affected  []*regression // whose residuals the move changes
	forecasts bool          // its draw reports the gaps
}

// A bend holds, for a matrix out of the gauss layer, the products of its weights with those of the
// sources into the same targets and with one another: the gauss units' rows of a packed matrix.
type bend struct {
	gauss, linear *matrix // linear is nil if the sources do not feed these targets
	sources       int
	products      vec.Matrix
}

// findRidges gives one for each matrix from a linear layer without lags to the means of a gauss layer, and by layer the first from one with lags.
func (w *wiring) findRidges() (ridges, lagged []*ridge) {
	lagged = make([]*ridge, len(w.net.Layers))
	for _, l := range w.hidden {
		for _, m := range w.regressions[l][Value].inputs {
			switch {
			case !m.linear || m.sources == 0 || w.net.Layers[l].Plan.Kind != Gauss:
			case w.net.Layers[m.From].Plan.Lags == 0:
				ridges = append(ridges, w.newRidge(m))
			case lagged[m.From] == nil:
				lagged[m.From] = w.newRidge(m)
			}
		}
	}
	return ridges, lagged
}

func (w *wiring) newRidge(feed *matrix) *ridge {
	r := &ridge{feed: feed, affected: []*regression{w.regressions[feed.From][Value]}}
	for _, m := range slices.Concat(w.readers[feed.From], w.readers[feed.To]) {
		target := w.regressions[m.To][m.Part]
		if !slices.Contains(r.affected, target) {
			r.affected = append(r.affected, target)
		}
		if m.From != feed.To {
			continue
		}
		length := vec.Pairs(feed.sources+m.sources) - vec.Pairs(feed.sources)
		b := bend{gauss: m, sources: feed.sources, products: vec.Matrix{Data: make([]float64, target.targets*length), RowStride: length, ColStride: 1}}
		for _, input := range target.inputs {
			if input.From == feed.From {
				b.linear = input
			}
		}
		r.bends, target.bends = append(r.bends, b), append(target.bends, b)
	}
	return r
}

func (b bend) refresh(target int) {
	products := b.products.Data[target*b.products.RowStride:]
	own := b.gauss.row(target)
	for j, w := range own {
		if b.linear != nil {
			scaleTo(products, w, b.linear.row(target))
		}
		scaleTo(products[b.sources:], w, own[:j+1])
		products = products[b.sources+j+1:]
	}
}
