package explain

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

func TestGaussianLoadingsSeldomSeemToHaveASimpleStructure(t *testing.T) {
	const tries = 200
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][2]int{{8, 2}, {12, 3}, {25, 5}, {100, 5}} {
		loadings, all, alarms := mat.NewDense(size[0], size[1], nil), engine.Spaced(size[1], size[1]), 0
		for range tries {
			loadings.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, loadings)
			if simplicity(loadings, varimaxOf(loadings, all), all) > 0 {
				alarms++
			}
		}
		if alarms > tries/10 {
			t.Errorf("of %d matrices of the size %v, %d do", tries, size, alarms)
		}
	}
}
