package plotting

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
)

// LiveCost draws a small curve of the cost so far, for a fit in progress. The
// slices are of one length.
func LiveCost(sweeps []int, costs []float64) *Figure {
	p, _ := costPanel(sweeps, costs)
	f := &Figure{Panels: [][]*plot.Plot{{p}}, Width: 560, Height: 170, Alt: "The cost against the sweep."}
	if n := len(costs); n > 0 {
		f.Alt += fmt.Sprintf(" At sweep %d it is %s nats.", sweeps[n-1], number(costs[n-1]))
	}
	return f
}

// costPanel draws the cost against the sweep, and reports whether it left some
// early costs off the top so that the rest could be seen.
func costPanel(sweeps []int, costs []float64) (p *plot.Plot, cropped bool) {
	p = newPanel("", "sweep", "cost (nats)")
	p.X.Tick.Marker = ticker(wholeTicks)
	p.Add(gridLines, line{newEnvelope(len(costs), func(i int) (x, lo, hi float64) {
		return float64(sweeps[i]), costs[i], costs[i]
	}), stroke(blue, 1.6)})
	if n := len(costs); n >= 20 {
		top := p.Y.Min + 2*(slices.Max(costs[n/20:])-p.Y.Min)
		if cropped = top < p.Y.Max && top-p.Y.Min > 1e-6*math.Abs(top); cropped {
			p.Y.Max = top
		}
	}
	pad(&p.Y, 0.04)
	pad(&p.X, 0.01)
	return p, cropped
}
