// Package preload imports what Go cells can use with no set-up. That keeps the
// checksums of those packages in go.sum, and building it warms the build cache.
package preload

import (
	// Numerics and plots.
	_ "gonum.org/v1/gonum/diff/fd"
	_ "gonum.org/v1/gonum/dsp/fourier"
	_ "gonum.org/v1/gonum/floats"
	_ "gonum.org/v1/gonum/integrate/quad"
	_ "gonum.org/v1/gonum/interp"
	_ "gonum.org/v1/gonum/mat"
	_ "gonum.org/v1/gonum/optimize"
	_ "gonum.org/v1/gonum/stat"
	_ "gonum.org/v1/gonum/stat/distmv"
	_ "gonum.org/v1/gonum/stat/distuv"
	_ "gonum.org/v1/plot"
	_ "gonum.org/v1/plot/palette/moreland"
	_ "gonum.org/v1/plot/plotter"
	_ "gonum.org/v1/plot/plotutil"

	// GoNB's displays and widgets.
	_ "github.com/janpfeifer/gonb/cache"
	_ "github.com/janpfeifer/gonb/gonbui"
	_ "github.com/janpfeifer/gonb/gonbui/widgets"

	// Ours.
	_ "github.com/hnfalab/hnfalab/hnfa"
	_ "github.com/hnfalab/hnfalab/hnfa/dataset"
	_ "github.com/hnfalab/hnfalab/kernel/nb"
	_ "github.com/hnfalab/hnfalab/plotting"
	_ "github.com/hnfalab/hnfalab/prior"
)
