package search

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
)

func TestTheDataChooseTheSparseStart(t *testing.T) {
	const rows, columns = 1500, 20
	rng := rand.New(rand.NewPCG(1, 2))
	part := func() float64 { return float64(rng.IntN(5)/4) * rng.ExpFloat64() }
	signed := func() float64 { return math.Copysign(part(), rng.NormFloat64()) }
	for name, c := range map[string]struct {
		source func() float64
		units  int
		want   bool
	}{
		"signed features":                  {signed, 60, true},
		"signed features, in a thin layer": {signed, 30, false},
		"parts that only add":              {part, 60, false},
		"heavy-tailed factors":             {func() float64 { return rng.NormFloat64() * math.Exp(0.5*rng.NormFloat64()) }, 60, false},
		"Gaussian factors":                 {rng.NormFloat64, 60, false},
	} {
		sources, mixing, x := mat.NewDense(rows, 8, nil), mat.NewDense(8, columns, nil), new(mat.Dense)
		sources.Apply(func(int, int, float64) float64 { return c.source() }, sources)
		mixing.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, mixing)
		x.Mul(sources, mixing)
		var data []engine.Column
		for i := range columns {
			data = append(data, engine.NewColumn(rows, func(t int) engine.Cell { return engine.Bin(x.At(t, i)+0.1*rng.NormFloat64(), 1e-6) }))
		}
		plan, err := (&model.Model{Layers: []model.Layer{{Units: c.units}}}).Architecture(columns)
		if err != nil {
			t.Fatal(err)
		}
		s := New(t.Context(), engine.New(plan, rows, data), Options{Offset: func([]engine.Column, int) float64 { return 0 }})
		if got := s.signedPatterns() != nil; got != c.want {
			t.Errorf("%s: the start is sparse: %v", name, got)
		}
	}
}
