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

// Long series that return slowly to their level often seem to Student's test to have a trend.
func TestOnlyAShortSeriesWandersForItsTrendAlone(t *testing.T) {
	const tables = 200
	count := func(rows int, keeps, slope float64) (trending, wandering int) {
		rng, clock := rand.New(rand.NewPCG(1, 1)), engine.NewClock(rows, engine.Spaced(rows, rows))
		for range tables {
			x, level := make([]float64, rows), 0.0
			for row := range x {
				level = keeps*level + rng.NormFloat64()
				x[row] = level + slope*float64(row)
			}
			if along(x, clock.Series()).trends(falseAlarms) {
				if trending++; Wanders(x, clock) {
					wandering++
				}
			}
		}
		return trending, wandering
	}
	if trending, wandering := count(12, 0, 1); trending < 0.95*tables || wandering < trending {
		t.Errorf("of the short lines, %d have a trend and %d wander", trending, wandering)
	}
	if trending, wandering := count(300, 0.93, 0); trending < 10 || 4*wandering > 3*trending {
		t.Errorf("of the long series, %d have a trend and %d wander", trending, wandering)
	}
}
