package plotting

import (
	"errors"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	columnGap = 16 * px
	rowGap    = 6 * px
)

var errNoRoom = errors.New("the figure is too small for its panels: give it a larger size, or choose fewer units or columns")

// A track is the size of the data areas in one row or column of the grid: a
// fixed length, plus a share of what is left.
type track struct {
	fixed vg.Length
	share float64
}

// A stretch is an interval along one direction of the page.
type stretch struct{ from, to vg.Length }

// A placement is a panel with the room that its axes and title take on each side
// of its data area.
type placement struct {
	plot        plot.Plot // a copy, fitted to the size of the area
	original    *plot.Plot
	row, column int
	area        vg.Rectangle
	// from is the left or top side, and to the right or bottom.
	across, down stretch
	overhang     vg.Length // of the first tick's label, to the left of the area
	title        []string
}

// drawPanels lines up the data areas of the panels, whatever their axes need.
// Ticks depend on an area's size, and the area on the ticks' labels, so the
// layout is refined a few times.
func (f *Figure) drawPanels(c draw.Canvas) error {
	var panels []*placement
	columns := 0
	for i, row := range f.Panels {
		columns = max(columns, len(row))
		for j, p := range row {
			if p != nil {
				panels = append(panels, &placement{original: p, row: i, column: j})
			}
		}
	}
	for pass := range 4 {
		across, down := make([]stretch, columns), make([]stretch, len(f.Panels))
		for _, p := range panels {
			if pass > 0 {
				p.measure(c, pass < 3)
			}
			across[p.column] = stretch{max(across[p.column].from, p.across.from, p.overhang), max(across[p.column].to, p.across.to)}
			down[p.row].from = max(down[p.row].from, p.down.from)
			if overhangs := p.row+1 < len(f.Panels) && p.column >= len(f.Panels[p.row+1]); !overhangs {
				down[p.row].to = max(down[p.row].to, p.down.to)
			}
		}
		xs, ys := divide(c.Size().X, columnGap, f.columns, across), divide(c.Size().Y, rowGap, f.rows, down)
		for _, p := range panels {
			x, y := xs[p.column], ys[p.row]
			if min(x.to-x.from, y.to-y.from) < 4*px {
				return errNoRoom
			}
			p.area = box(c.Min.X+x.from, c.Max.Y-y.to, c.Min.X+x.to, c.Max.Y-y.from)
		}
	}
	for _, p := range panels {
		p.plot.Draw(p.canvas(c))
		style := p.original.Title.TextStyle
		// XAlign runs from 0, at the left, to −1.
		at := vg.Point{X: p.area.Min.X - vg.Length(style.XAlign)*p.area.Size().X, Y: p.area.Max.Y + p.titleHeight() - 3*px - style.Font.Size/2}
		for _, line := range p.title {
			write(c, style, at, line)
			at.Y -= style.Font.Size + 2*px
		}
	}
	return nil
}

// divide shares a length among tracks that need the given margins, and returns
// where each one's data area lies.
func divide(length, gap vg.Length, given []track, margins []stretch) []stretch {
	tracks := make([]track, len(margins))
	spare, shares := length+gap, 0.0
	for i, m := range margins {
		if tracks[i].share = 1; i < len(given) {
			tracks[i] = given[i]
		}
		spare -= m.from + tracks[i].fixed + m.to + gap
		shares += tracks[i].share
	}
	areas := make([]stretch, len(margins))
	var at vg.Length
	for i, m := range margins {
		at += m.from
		areas[i] = stretch{at, at + tracks[i].fixed + spare*vg.Length(tracks[i].share/shares)}
		at = areas[i].to + m.to + gap
	}
	return areas
}

func (p *placement) titleHeight() vg.Length {
	if len(p.title) == 0 {
		return 0
	}
	return vg.Length(len(p.title))*(p.original.Title.TextStyle.Font.Size+2*px) + 5*px
}

// canvas returns the canvas on which gonum puts the data at p.area.
func (p *placement) canvas(c draw.Canvas) draw.Canvas {
	c.Rectangle = box(p.area.Min.X-p.across.from, p.area.Min.Y-p.down.to, p.area.Max.X+p.across.to, p.area.Max.Y+p.down.from)
	c.Max.Y -= p.titleHeight()
	return c
}

// measure finds the margins that the panel needs, having first fitted its ticks
// and labels to its area if refit is set.
func (p *placement) measure(c draw.Canvas, refit bool) {
	if refit {
		p.plot = *p.original
		p.plot.Title.Text, p.title = "", fold(p.original.Title.TextStyle, p.original.Title.Text, p.area.Size().X+p.across.to)
		fitAxis(&p.plot.X, p.area.Size().X, true)
		fitAxis(&p.plot.Y, p.area.Size().Y, false)
	}
	if p.down.from == 0 {
		p.down.from = p.titleHeight()
	}
	outer := p.canvas(c)
	if p.across.from == 0 { // not yet measured: leave the axes room to be
		outer = draw.Crop(outer, -60*px, 0, -40*px, 0)
	}
	inner := p.plot.DataCanvas(outer)
	p.across = stretch{inner.Min.X - outer.Min.X, outer.Max.X - inner.Max.X}
	p.down = stretch{outer.Max.Y - inner.Max.Y + p.titleHeight(), inner.Min.Y - outer.Min.Y}
	p.overhang = 0 // which gonum leaves no room for
	for _, tick := range p.plot.X.Tick.Marker.Ticks(p.plot.X.Min, p.plot.X.Max) {
		if at := p.plot.X.Norm(tick.Value); tick.Label != "" && at >= 0 {
			p.overhang = max(p.overhang, p.plot.X.Tick.Label.Width(tick.Label)/2-vg.Length(at)*p.area.Size().X)
		}
	}
}

// A fitter is a plot.Ticker that can suit its ticks to the length of an axis.
type fitter interface {
	fit(a *plot.Axis, length vg.Length, horizontal bool) []plot.Tick
}

// fitAxis chooses ticks and folds the label for an axis of some length.
func fitAxis(a *plot.Axis, length vg.Length, horizontal bool) {
	a.Label.Text = strings.Join(fold(a.Label.TextStyle, a.Label.Text, length), "\n")
	if !(a.Min < a.Max) || math.IsInf(a.Max-a.Min, 0) {
		a.Min, a.Max = widen(a.Min, a.Max)
	}
	if ticks, ok := a.Tick.Marker.(fitter); ok {
		a.Tick.Marker = plot.ConstantTicks(ticks.fit(a, length, horizontal))
	}
}

// widen returns a range around one that is empty, or not there at all.
func widen(lo, hi float64) (float64, float64) {
	switch {
	case lo != hi:
		return 0, 1
	case lo == 0:
		return -1, 1
	}
	return lo - math.Abs(lo)/10, hi + math.Abs(hi)/10
}

// arrange puts panels in a grid of so many columns, to be read across.
func arrange(panels []*plot.Plot, columns int) [][]*plot.Plot {
	var grid [][]*plot.Plot
	for i, p := range panels {
		if i%columns == 0 {
			grid = append(grid, nil)
		}
		grid[i/columns] = append(grid[i/columns], p)
	}
	return grid
}

// stack makes the panels small multiples on one horizontal axis, which only the
// lowest of each column labels. It returns the height that they need.
func (f *Figure) stack(panels []*plot.Plot, o Options) (height int) {
	columns := 1
	if len(panels) > o.down(stackOverhead, stackHeight, 6) {
		columns = o.across(stackWidth, 2)
	}
	for _, p := range panels[:len(panels)-columns] {
		p.X.Label.Text = ""
		hideTickLabels(&p.X)
	}
	f.Panels = arrange(panels, columns)
	return max(len(f.Panels)*104, 150+len(f.Panels)*70) + 30
}
