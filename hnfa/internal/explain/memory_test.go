package explain

import (
	"math/rand/v2"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

func TestNoiseSeldomSeemsToLastInATableOfAnyShape(t *testing.T) {
	const tables = 200
	for name, draw := range map[string]func(*rand.Rand) float64{
		"Gaussian":  (*rand.Rand).NormFloat64,
		"yes or no": func(rng *rand.Rand) float64 { return float64(rng.IntN(2)) },
		"rare yes":  func(rng *rand.Rand) float64 { return float64(rng.IntN(12) / 11) },
	} {
		rng := rand.New(rand.NewPCG(1, 1))
		for _, shape := range [][2]int{{4, 1}, {8, 1}, {8, 10}, {15, 3}, {30, 1}, {25, 6}, {60, 6}} {
			rows, alarms := shape[0], 0
			for range tables {
				data := make([]engine.Column, shape[1])
				for i := range data {
					data[i] = engine.NewColumn(rows, func(int) engine.Cell { return engine.Bin(draw(rng), 1e-3) })
				}
				if m := Remember(rows, data, engine.NewClock(rows, engine.Spaced(rows, rows))); m.Evident() {
					alarms++
				}
			}
			if alarms > tables*4/100 {
				t.Errorf("%d of %d %s tables of %v have a memory", alarms, tables, name, shape)
			}
		}
	}
}
