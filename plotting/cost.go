package plotting

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Cost draws the cost against the sweep, with each structural event marked, over
// the number of units in each layer. A sample has no cost, and gives its [Traces].
func Cost(fit *hnfa.Fit, o Options) (*Figure, error) {
	if fit.Sampled() {
		return Traces(fit, o)
	}
	history, summary := fit.History(), fit.Summary()
	f := &Figure{Title: "Cost during learning"}
	end := "stopped before converging"
	if summary.Converged {
		end = "converged"
	}
	f.note("The cost bounds −ln p(data) from above; lower is better. The fit %s at %s nats after %s.",
		end, number(fit.Cost()), count(summary.Sweeps, "sweep"))
	costs, cropped := f.costPanel(history.Sweeps, history.Costs)
	if cropped {
		f.note("Early costs, up to %s, are off the top.", number(slices.Max(history.Costs)))
	}
	if slices.ContainsFunc(history.Events, func(e hnfa.Event) bool { return e.Kind == "refit" }) {
		f.note("At a refit, cells that were held back join the cost, so it jumps.")
	}
	f.Panels = [][]*plot.Plot{{costs}}
	if len(history.Events) == 0 {
		return f.finish(o, 280, "A curve of cost against sweep.")
	}

	events, units := eventPanel(history.Events), f.unitsPanel(history.Events, costs.X.Max)
	for _, p := range []*plot.Plot{costs, events, units} {
		p.X.Min, p.X.Max = min(costs.X.Min, units.X.Min), units.X.Max
	}
	costs.X.Label.Text = ""
	hideTickLabels(&costs.X)
	hideTickLabels(&events.X)
	eventsHeight := 15 * int(events.Y.Max)
	if o.Height != 0 && o.Height < 350+eventsHeight {
		f.omit(2, 3, "panels", "A higher figure also marks the events.")
		f.Panels, f.rows = append(f.Panels, []*plot.Plot{units}), []track{{share: 230}, {share: 100}}
		return f.finish(o, 400, "A curve of cost against sweep, above the size of each layer.")
	}
	for _, e := range history.Events {
		f.record("events", e.Kind, point(float64(e.Sweep), float64(e.Layer)))
	}
	f.Panels, f.rows = append(f.Panels, []*plot.Plot{events}, []*plot.Plot{units}), []track{{share: 230}, {share: float64(eventsHeight)}, {share: 80}}
	return f.finish(o, 400+eventsHeight, fmt.Sprintf("A curve of cost against sweep, above %s and the size of each layer.", count(len(history.Events), "structural event")))
}

// layerColor avoids the colour of the cost.
func layerColor(layer int) color.NRGBA { return palette[(layer+len(palette)-1)%len(palette)] }

// eventPanel marks the events, one line for each kind, in their layers' colours.
func eventPanel(events []hnfa.Event) *plot.Plot {
	var kinds []string
	for _, e := range events {
		if !slices.Contains(kinds, e.Kind) {
			kinds = append(kinds, e.Kind)
		}
	}
	p := NewPanel("", "", "")
	p.X.Tick.Marker = ticker(wholeTicks)
	nameRows(p, kinds)
	p.Add(gridLines, painter(func(c draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&c)
		for _, e := range events {
			glyph := dot(layerColor(e.Layer), 3)
			if e.Layer < 2 {
				glyph.Color = grey
			}
			c.DrawGlyph(glyph, vg.Point{X: x(float64(e.Sweep)), Y: y(float64(slices.Index(kinds, e.Kind) + 1))})
		}
	}))
	return p
}

// unitsPanel draws each layer's size as steps, up to the sweep last.
func (f *Figure) unitsPanel(events []hnfa.Event, last float64) *plot.Plot {
	p := NewPanel("", "sweep", "units")
	p.X.Tick.Marker, p.Y.Tick.Marker = ticker(wholeTicks), ticker(wholeTicks)
	p.X.Max, p.Y.Min, p.Y.Max = last, 0, 1
	p.Add(gridLines)
	for layer := 2; layer <= hnfa.MaxLayers+1; layer++ {
		var sweeps, units []float64
		size := 0.0
		for _, e := range events {
			if e.Layer == layer {
				if sweeps == nil && e.Kind != "start" { // the layer came with a fit that was continued
					size = float64(e.Units)
				}
				sweeps, units = append(sweeps, float64(e.Sweep), float64(e.Sweep)), append(units, size, float64(e.Units))
				size = float64(e.Units)
			}
		}
		if n := len(sweeps); n > 0 {
			f.record("units", fmt.Sprint("layer ", layer), points(sweeps, units)...)
			style := stroke(layerColor(layer), 1.6)
			p.Add(line{curve(append(sweeps, max(last, sweeps[n-1])), append(units, size)), style})
			f.Legend = append(f.Legend, Key{fmt.Sprint("layer ", layer), swatch{line: style}})
		}
	}
	p.Y.Max *= 1.05
	return p
}

// LiveCost draws a small curve of the cost so far, for a fit in progress. The
// slices are of one length.
func LiveCost(sweeps []int, costs []float64) *Figure {
	f := &Figure{Width: 560, Height: 170, Alt: "The cost against the sweep."}
	p, _ := f.costPanel(sweeps, costs)
	f.Panels = [][]*plot.Plot{{p}}
	if n := len(costs); n > 0 {
		f.Alt += fmt.Sprintf(" At sweep %d it is %s nats.", sweeps[n-1], number(costs[n-1]))
	}
	return f
}

// costPanel draws the cost against the sweep, and reports whether it left some
// early costs off the top so that the rest could be seen. The cost is held level
// across sweeps that are missing, which were spent on moves that were undone.
func (f *Figure) costPanel(sweeps []int, costs []float64) (p *plot.Plot, cropped bool) {
	var xs, ys []float64
	for i, cost := range costs {
		if i > 0 && sweeps[i] > sweeps[i-1]+1 {
			xs, ys = append(xs, float64(sweeps[i]-1)), append(ys, costs[i-1])
		}
		xs, ys = append(xs, float64(sweeps[i])), append(ys, cost)
	}
	f.record("cost", "nats", points(xs, ys)...)
	p = NewPanel("", "sweep", "cost (nats)")
	p.X.Tick.Marker = ticker(wholeTicks)
	p.Add(gridLines, line{curve(xs, ys), stroke(blue, 1.6)})
	if n := len(costs); n >= 20 {
		top := p.Y.Min + 2*(slices.Max(costs[n/10:])-p.Y.Min)
		if cropped = top < p.Y.Max && top-p.Y.Min > (p.Y.Max-p.Y.Min)/200; cropped {
			p.Y.Max = top
		}
	}
	pad(&p.Y, 0.04)
	pad(&p.X, 0.01)
	return p, cropped
}
