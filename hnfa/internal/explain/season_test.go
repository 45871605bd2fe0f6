package explain

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// seasonsOf counts the periods that are found in some noisy series, which have a level that keeps a share of itself, a trend and a pattern.
func seasonsOf(tables, rows int, keeps, trend float64, pattern func(t int) float64) map[int]int {
	rng, found := rand.New(rand.NewPCG(uint64(rows), 1)), map[int]int{}
	for range tables {
		level := 0.0
		column := engine.NewColumn(rows, func(t int) engine.Cell {
			level = keeps*level + 0.7*rng.NormFloat64()
			if rng.Float64() < 0.03 {
				return engine.Cell{}
			}
			return engine.Bin(level+trend*float64(t)+pattern(t)+rng.NormFloat64(), 1e-3)
		})
		found[Season(rows, []engine.Column{column}, engine.NewClock(rows, engine.Spaced(rows, rows)))]++
	}
	return found
}

func TestSeasonsAreFoundUnderTrendsAndWalks(t *testing.T) {
	for name, pattern := range map[string]func(int) float64{
		"a wave":       func(t int) float64 { return 5 * math.Sin(float64(t)*math.Pi/6) },
		"a peak":       func(t int) float64 { return 12 * float64(t%12/11) },
		"a double one": func(t int) float64 { return 4 * (math.Sin(float64(t)*math.Pi/6) + math.Sin(float64(t)*math.Pi/3)) },
	} {
		for _, keeps := range []float64{0, 1} {
			if found := seasonsOf(50, 48, keeps, 0.3, pattern); found[12] < 42 {
				t.Errorf("%s of 12 rows, on a level that keeps %g, has the periods %v", name, keeps, found)
			}
		}
	}
}

func TestASeasonNeitherHidesATrendNorPassesForOne(t *testing.T) {
	const rows = 48
	for seed := range uint64(10) {
		for trend, wandering := range []float64{0, 1} {
			rng := rand.New(rand.NewPCG(seed, 2))
			column := engine.NewColumn(rows, func(t int) engine.Cell {
				return engine.Bin(0.3*float64(trend*t)+6*math.Sin(float64(t)*math.Pi/6)+rng.NormFloat64(), 1e-3)
			})
			if m := Remember(rows, []engine.Column{column}, engine.NewClock(rows, engine.Spaced(rows, rows))); m.Wandering != wandering {
				t.Errorf("table %d, with a trend of %d, has the memory %+v", seed, trend, m)
			}
		}
	}
}

func TestAPatternTooSlightToMatterIsNoSeason(t *testing.T) {
	if found := seasonsOf(20, 800, 0, 0, func(t int) float64 { return 0.6 * float64(t%2) }); found[0] != 20 {
		t.Errorf("the periods are %v", found)
	}
}

func TestTrendsAndWalksAreNoSeasons(t *testing.T) {
	const tables = 200
	for _, rows := range []int{30, 60, 300} {
		for _, keeps := range []float64{0, 0.8, 1} {
			if found := seasonsOf(tables, rows, keeps, 0.1, func(int) float64 { return 0 }); found[0] < 0.97*tables {
				t.Errorf("%d rows on a level that keeps %g have the periods %v", rows, keeps, found)
			}
		}
	}
}
