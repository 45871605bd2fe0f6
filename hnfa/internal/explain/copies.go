package explain

import (
	"hash/maphash"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// Copies gives the share of the first rows that repeat an earlier one in every cell, although their cells are too fine for chance to do that.
func Copies(n *engine.Network) float64 {
	const most, unlikely = 50_000, 0.1 // rows, and the number of them that a row would match by chance
	type row struct {
		earlier uint64 // the hash of the cells to the left
		value   float64
	}
	rows, seed := min(n.Rows(), most), maphash.MakeSeed()
	seen, copies := map[uint64]bool{}, 0
	for t := range rows {
		hash, matches := uint64(0), float64(rows)
		for _, column := range n.Data() {
			cell := column.Cell(t)
			if hash = maphash.Comparable(seed, row{hash, cell.Value}); cell.Seen() && !cell.Windowed() {
				matches *= min(cell.Width, 1)
			}
		}
		if seen[hash] && matches < unlikely {
			copies++
		}
		seen[hash] = true
	}
	return float64(copies) / float64(rows)
}
