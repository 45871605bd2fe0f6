package contest

import (
	"math/rand/v2"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

const (
	folds     = 10   // into which the cells are dealt
	foldCells = 3000 // the most in one, which a large table reaches with some of its rows
	examCells = 6000 // no further fold is set once so many cells have been
)

// A fold lists some cells, in order of their rows, with their truths.
type fold []predict.Gap

// deal divides the cells into folds, and says what share of them those hold. Each row's are spread evenly over them, so that no fold empties a row.
func deal(rows int, data []engine.Column, seed uint64) (exam []fold, coverage float64) {
	const fewest = 5 // cells that a column needs to spare any
	counts, cells := make([]int, len(data)), 0
	for i, column := range data {
		for t := range rows {
			if column.Seen(t) {
				counts[i], cells = counts[i]+1, cells+1
			}
		}
	}
	rng, dealt := rand.New(rand.NewPCG(seed, 2)), make([]fold, folds)
	share := folds * foldCells / float64(cells)
	for t := range rows {
		first := rng.IntN(folds)
		var sat [folds]bool
		for f := range sat {
			sat[f] = rng.Float64() < share
		}
		for i, turn := range rng.Perm(len(data)) {
			if f := (first + turn) % folds; sat[f] && counts[i] >= fewest && data[i].Seen(t) {
				dealt[f] = append(dealt[f], predict.Gap{Row: t, Column: i, Truth: data[i].Cell(t)})
			}
		}
	}
	total := 0
	for _, f := range dealt {
		if len(f) > 0 && total+len(f)/2 < examCells {
			exam, total = append(exam, f), total+len(f)
		}
	}
	return exam, float64(total) / float64(cells)
}

// hide gives data without the fold's cells, and those cells as the data code them.
func (f fold) hide(data []engine.Column) (visible []engine.Column, hidden []predict.Gap) {
	for _, gap := range f {
		gap.Truth = data[gap.Column].Cell(gap.Row)
		hidden = append(hidden, gap)
	}
	return predict.Hide(data, hidden), hidden
}
