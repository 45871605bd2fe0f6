package engine

import (
	"math"
	"math/rand/v2"
	"testing"
)

func BenchmarkSweep(b *testing.B) {
	defaults := priors{"0.1::0.5", "5", "0.7::2", math.Inf(1)}
	for _, m := range []model{
		{"paper", []shape{{36, Observed, true}, {30, Gauss, true}}, []wire{{1, 0, Value}, {1, 0, Variance}}},
		{"wide", []shape{{64, Observed, true}, {44, Linear, true}, {4, Linear, false}}, []wire{{1, 0, Value}, {2, 0, Variance}, {2, 1, Variance}}},
		{"narrow", []shape{{8, Observed, true}, {7, Linear, true}, {2, Linear, false}}, []wire{{1, 0, Value}, {2, 0, Variance}, {2, 1, Variance}}},
		{"three reals", []shape{{3, Observed, true}, {2, Linear, true}}, []wire{{1, 0, Value}}},
		{"three" + withWindows, []shape{{3, Observed, true}, {2, Linear, true}}, []wire{{1, 0, Value}}},
		{"three plain reals", []shape{{3, Observed, false}, {2, Linear, false}}, []wire{{1, 0, Value}}},
		{"three plain" + withWindows, []shape{{3, Observed, false}, {2, Linear, false}}, []wire{{1, 0, Value}}},
		{"no lag", []shape{{30, Observed, true}, {10, Linear, true}}, []wire{{1, 0, Value}}},
		{"one lag", []shape{{30, Observed, true}, {10, Linear, true}}, []wire{{1, 0, Value}, {Past, 1, Value}}},
		{"ridge", []shape{{13, Observed, true}, {12, Gauss, false}, {12, Linear, true}, {2, Linear, false}},
			[]wire{{1, 0, Value}, {1, 0, Variance}, {2, 0, Value}, {2, 1, Value}, {3, 0, Variance}, {3, 2, Variance}}},
	} {
		n := m.planted(defaults, 1000, 1)
		r := NewRunner(n, 1)
		for range 20 {
			r.Sweep()
		}
		b.Run(m.name+"/variational", func(b *testing.B) {
			for b.Loop() {
				r.Sweep()
			}
		})
		rng := rand.New(rand.NewPCG(1, 1))
		chain := n.Chain(1, rng)
		chain.Collapse(1, rng)
		r = NewRunner(chain, 1)
		b.Run(m.name+"/sampler", func(b *testing.B) {
			for b.Loop() {
				r.Draw(1)
			}
		})
	}
}
