package plotting

import (
	"cmp"
	"math"
)

// A figure that is asked to be at most smallHeight pixels high is one for print, and is drawn at
// smallScale: its text is then 7 to 8 points, as journals ask.
const (
	smallHeight = 400
	smallScale  = 0.85
)

func (o Options) scale() float64 {
	if o.Height != 0 && o.Height <= smallHeight {
		return smallScale
	}
	return 1
}

// across returns how many things of some width, in pixels, fit side by side: at least one, and at most so many.
func (o Options) across(width, most int) int {
	return min(max(int(float64(cmp.Or(o.Width, defaultWidth))/o.scale())/width, 1), most)
}

// down is like across, for the height that is left after so many pixels. A figure of no stated
// height grows to hold them all.
func (o Options) down(after, height, most int) int {
	if o.Height == 0 {
		return most
	}
	return min(max(int(math.Floor(float64(o.Height)/o.scale())-float64(after))/height, 1), most)
}

// The room that small multiples on one axis need, in pixels.
const (
	stackWidth    = 330
	stackHeight   = 85
	stackOverhead = 100 // for the heading and the axis
)

// stacked returns how many small multiples fit, up to the most that a figure shows unasked.
func (o Options) stacked(most int) int {
	return min(o.across(stackWidth, 2)*o.down(stackOverhead, stackHeight, most), most)
}
