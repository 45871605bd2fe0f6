package plotting_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/plotting"
)

// benchmarkFigure measures a figure from nothing to its PNG.
func benchmarkFigure(b *testing.B, build func() (*plotting.Figure, error)) {
	size := 0
	for b.Loop() {
		size = len(encode(b, must(build()), plotting.PNG))
	}
	b.ReportMetric(float64(size)/1000, "kB")
}

func BenchmarkPriors(b *testing.B) {
	for _, spec := range []string{"x0.05:0.5::4", "1:0.01:0.01:0.01"} {
		b.Run(spec, func(b *testing.B) {
			benchmarkFigure(b, func() (*plotting.Figure, error) { return plotting.Priors(priors(spec), plotting.Options{}) })
		})
	}
}

func BenchmarkKinds(b *testing.B) {
	for _, size := range []struct{ rows, columns, sweeps int }{{5000, 30, 200}, {300, 100, 200}, {1_000_000, 30, 30}} {
		b.Run(fmt.Sprintf("%dx%d", size.rows, size.columns), func(b *testing.B) {
			fit := learn(strings.Replace(twoLayers, "units: 5", "units: 12", 1), planted(size.rows, size.columns, 10), size.sweeps)
			for _, kind := range plotting.Kinds() {
				b.Run(kind.Name, func(b *testing.B) {
					benchmarkFigure(b, func() (*plotting.Figure, error) { return kind.Draw(fit, plotting.Options{}) })
				})
			}
		})
	}
}
