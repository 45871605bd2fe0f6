package explain

import (
	"math/rand/v2"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

func TestNoiseSeldomSeemsToLastInATableOfAnyShape(t *testing.T) {
	const tables = 400
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][2]int{{4, 1}, {8, 1}, {8, 10}, {15, 3}, {30, 1}, {30, 10}, {100, 2}} {
		rows, alarms := shape[0], 0
		for range tables {
			data := make([]engine.Column, shape[1])
			for i := range data {
				data[i] = engine.NewColumn(rows, func(int) engine.Cell { return engine.Bin(rng.NormFloat64(), 1e-3) })
			}
			if Remember(rows, data, engine.NewClock(rows, engine.Spaced(rows, rows))).Lasting() {
				alarms++
			}
		}
		if alarms > tables*3/100 {
			t.Errorf("%d of %d tables of %v have a memory", alarms, tables, shape)
		}
	}
}
