package plotting_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/plotting"
)

func TestPatchesAndTheirFeaturesAreDrawnInPixels(t *testing.T) {
	cut := func(whiten float64) *dataset.Table {
		return must(dataset.Load("example:photographs", dataset.Options{Patches: dataset.Patches{Count: 600, Side: 7, Centre: true, Whiten: whiten}}))
	}
	white, plain := cut(0.4), cut(0).Values.RawRowView(2)
	fit, o := learn("layers: [{units: 100}, {units: 3}]", white, 16), plotting.Options{Shape: plotting.Shape{Height: 7, Width: 7}}
	figures := map[string]*plotting.Figure{"table": must(plotting.Table(white, o))}
	for _, kind := range []string{"weights", "reconstruction", "check"} {
		figures[kind] = must(draw(kind, fit, o))
	}
	for kind, f := range figures {
		if faults := proofread(f); len(faults) > 0 {
			t.Errorf("%s: %q", kind, faults)
		}
		if drawn := numbers(values(f, "series", "row 3"), "value"); kind != "weights" && !floats.EqualApprox(drawn[:len(plain)], plain, 1e-6) {
			t.Errorf("%s draws the patch %.1f as %.1f", kind, plain, drawn)
		}
	}
	for _, kind := range []string{"weights", "reconstruction", "check"} {
		for _, small := range []plotting.Options{{Shape: o.Shape, Width: 336, Height: 250}, {Shape: o.Shape, Width: 672, Height: 300}} {
			if kind == "weights" {
				small.Layer = 3
			}
			if faults := proofread(must(draw(kind, fit, small))); len(faults) > 0 {
				t.Errorf("%s at %d by %d: %q", kind, small.Width, small.Height, faults)
			}
		}
	}
	want := white.Options.Patches.ToPixels(mat.DenseCopyOf(fit.Weights()[0].Mean.T())).RawRowView(4)
	if drawn := numbers(values(figures["weights"], "panel", "A: layer 2 to means", "series", "source 2.5"), "value"); !floats.EqualApprox(drawn, want, 1e-9) {
		t.Errorf("feature 5 is drawn as %.1f, and is %.1f in pixels", drawn, want)
	}
	drives := numbers(values(figures["weights"], "series", "source 3.2"), "value")
	if slices.Reverse(drives); len(drives) < 3 || !slices.IsSorted(drives) || slices.Max(drives) != mat.Max(fit.Drive(3, 2).ColView(1)) {
		t.Errorf("unit 3.2 is drawn through features with the drives %v", drives)
	}
}

func TestImagesOfRowsSurviveGapsAndConstants(t *testing.T) {
	for _, cell := range []float64{math.NaN(), 0, 1e300} {
		table := must(dataset.New(nil, mat.NewDense(1, 4, []float64{cell, cell, cell, cell})))
		encode(t, must(plotting.Table(table, plotting.Options{Shape: plotting.Shape{Height: 2, Width: 2}})), plotting.PNG)
	}
}
