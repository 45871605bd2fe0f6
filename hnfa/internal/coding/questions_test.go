package coding

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func TestALevelBetweenOthersIsNotAskedAboutFirst(t *testing.T) {
	const low, medium, high = 0, 1, 2
	for name, c := range map[string]struct {
		follows float64 // how the other column follows the level
		want    []int
	}{"related": {1, []int{low, medium, high}}, "unrelated": {0, []int{medium, low, high}}} {
		for seed := range uint64(10) {
			rng, values := rand.New(rand.NewPCG(seed, 1)), mat.NewDense(300, 2, nil)
			for row := range 300 {
				level := [...]float64{low, low, medium, medium, medium, medium, high}[row%7]
				values.SetRow(row, []float64{level, c.follows*level + 0.5*rng.NormFloat64()})
			}
			table, _ := dataset.New([]string{"grade", "x"}, values)
			table.Levels = map[string][]string{"grade": {"a", "b", "c"}}
			if s, _, err := Learn(table, true, false); err != nil || !slices.Equal(s.Coding[0].Order, c.want) {
				t.Errorf("%s, table %d: the order is %v, want %v (%v)", name, seed, s.Coding[0].Order, c.want, err)
			}
		}
	}
}
