package plotting

import (
	"fmt"
	"image/color"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"
)

// A strip is what a panel along the rows shows. A long table's traces are large, so a figure
// keeps only the way to get them.
type strip struct {
	title  string
	unit   string
	traces func(rowSeries) ([]trace, error)
	blank  func(rowSeries) []bool // the rows to mark as having no data; by default, those that have none at all
}

// A trace is a value in each row, or an interval, or both. What is not there is NaN.
type trace struct {
	name string
	look look
	at   func(row int) (value, low, high float64)
}

func valuesOf(ys []float64) func(row int) (value, low, high float64) {
	return func(row int) (value, low, high float64) { return ys[row], math.NaN(), math.NaN() }
}

func constant(y float64) func(row int) (value, low, high float64) {
	return func(int) (value, low, high float64) { return y, math.NaN(), math.NaN() }
}

// A look says how to draw a trace. What is zero is left out.
type look struct {
	fill  color.Color     // of the interval
	edges draw.LineStyle  // of the interval
	line  draw.LineStyle  // through the values
	glyph draw.GlyphStyle // at the values
	keyed bool            // whether the legend names it
}

func (l look) Thumbnail(c *draw.Canvas) {
	swatch{l.fill, l.line}.Thumbnail(c)
	if l.edges.Width > 0 {
		c.StrokeLine2(l.edges, c.Min.X, c.Min.Y, c.Max.X, c.Min.Y)
		c.StrokeLine2(l.edges, c.Min.X, c.Max.Y, c.Max.X, c.Max.Y)
	}
	if l.glyph.Radius > 0 {
		c.DrawGlyph(dot(l.glyph.Color, 2), c.Center())
	}
}

// addTo draws the trace, and reports whether it has anything in these rows.
func (t trace) addTo(p *plot.Plot, a *rowAxis, rows []int) (drawn bool) {
	reduce := func(choose func(value, low, high float64) (lo, hi float64)) envelope {
		e := a.reduce(rows, func(row int) (lo, hi float64) { return choose(t.at(row)) })
		drawn = drawn || slices.ContainsFunc(e, func(b bin) bool { return b.n > 0 })
		return e
	}
	values := func(value, _, _ float64) (lo, hi float64) { return value, value }
	if t.look.fill != nil {
		p.Add(band{reduce(func(_, low, high float64) (lo, hi float64) { return low, high }), t.look.fill})
	}
	if t.look.edges.Width > 0 {
		p.Add(line{reduce(func(_, low, _ float64) (lo, hi float64) { return low, low }), t.look.edges},
			line{reduce(func(_, _, high float64) (lo, hi float64) { return high, high }), t.look.edges})
	}
	if t.look.line.Width > 0 {
		p.Add(line{reduce(values), t.look.line})
	}
	if t.look.glyph.Radius > 0 {
		p.Add(marks{reduce(values), t.look.glyph})
	}
	return drawn
}

// share divides the panels that a figure has room for among the series of a stacked table.
// It drops the series that do not fit, and returns how many strips do.
func (f *Figure) share(a *rowAxis, o Options, panels int) (strips int) {
	const usualSeries = 4
	most := min(panels, usualSeries)
	if asked := max(len(o.Columns), len(o.Units)); asked > 0 {
		most = max(panels/asked, 1)
	}
	if len(o.Series) == 0 && len(a.series) > most {
		f.omit(most, len(a.series), "series", "Of %d series by %s, the first %s shown.", len(a.series), brief(a.table.Options.By), isOrAre(most))
		a.series = a.series[:most]
	}
	return max(panels/len(a.series), 1)
}

// along returns a panel for each strip and series, and gives the figure their legend and values.
// Each reads every row, so a few are built at once: more would only add memory.
func (f *Figure) along(a *rowAxis, strips []strip) ([]*plot.Plot, error) {
	if n := len(strips) * len(a.series); n > maxPanels {
		return nil, fmt.Errorf("this figure has at most %d panels, not %d: choose fewer series", maxPanels, n)
	}
	panels := make([]*plot.Plot, len(strips)*len(a.series))
	keys := make([][]Key, len(panels))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for i := range panels {
		s, series := strips[i/len(a.series)], a.series[i%len(a.series)]
		title := s.title
		if series.name != "" && title != "" {
			title = ": " + title
		}
		panels[i] = a.panel(brief(series.name) + title)
		panels[i].Y.Label.Text = s.unit
		f.recordRows(panels[i].Title.Text, a.table, s, series)
		group.Go(func() (err error) {
			keys[i], err = s.addTo(panels[i], a, series)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, key := range slices.Concat(keys...) {
		if !slices.ContainsFunc(f.Legend, func(k Key) bool { return k.Text == key.Text }) {
			f.Legend = append(f.Legend, key)
		}
	}
	for ofStrip := range slices.Chunk(panels, len(a.series)) {
		if overlapY(ofStrip) { // series at levels of their own would each be flattened to a line
			shareY(ofStrip)
		}
	}
	return panels, nil
}

func (s strip) addTo(p *plot.Plot, a *rowAxis, series rowSeries) (keys []Key, err error) {
	traces, err := s.traces(series)
	if err != nil {
		return nil, err
	}
	blank := a.blank
	if s.blank != nil {
		blank = s.blank(series)
	}
	blanks := a.stretches(blank, series)
	p.Add(blanks)
	for _, t := range traces {
		if t.addTo(p, a, series.shown) && t.look.keyed {
			keys = append(keys, Key{t.name, t.look})
		}
	}
	if len(blanks) > 0 {
		keys = append(keys, Key{"no data", swatch{fill: blankFill}})
	}
	return keys, nil
}

var blankFill = tint(grey, 0.3)

// shading is stretches of an axis, from one place to another.
type shading [][2]float64

// stretches returns those of the blank rows. The first row of a series is let off,
// since differences leave it empty.
func (a *rowAxis) stretches(blank []bool, series rowSeries) shading {
	var stretches shading
	for i, row := range series.shown {
		switch {
		case !blank[row] || row == series.all[0]:
		case len(stretches) > 0 && blank[series.shown[i-1]]:
			stretches[len(stretches)-1][1] = a.place(row) + 0.5
		default:
			stretches = append(stretches, [2]float64{a.place(row) - 0.5, a.place(row) + 0.5})
		}
	}
	return stretches
}

// Plot shades each pixel by how much of it the stretches cover.
func (s shading) Plot(c draw.Canvas, p *plot.Plot) {
	if len(s) == 0 {
		return
	}
	covered := make([]float64, int(c.Size().X/px)+1)
	n := float64(len(covered))
	for _, stretch := range s {
		from, to := max(n*p.X.Norm(stretch[0]), 0), min(n*p.X.Norm(stretch[1]), n)
		for pixel := math.Floor(from); pixel < to; pixel++ {
			covered[int(pixel)] += min(to, pixel+1) - max(from, pixel)
		}
	}
	for from, to := 0, 1; from < len(covered); from, to = to, to+1 {
		for to < len(covered) && covered[to] == covered[from] {
			to++
		}
		if covered[from] > 0 {
			fillBox(c, tint(blankFill, covered[from]), box(c.X(float64(from)/n), c.Min.Y, c.X(float64(to)/n), c.Max.Y))
		}
	}
}

// describe notes on a figure which rows it leaves out, and how it draws a crowd.
func (a *rowAxis) describe(f *Figure) {
	f.noteRows(a.shown, len(a.blank))
	if len(a.series[0].shown) > crowd*defaultWidth/3 {
		f.note("Where many rows share a pixel, their extremes are kept, and a line is their mean.")
	}
}

// dotRadius is in pixels, for a point in each row.
func (a *rowAxis) dotRadius() float64 {
	if len(a.series[0].shown) > defaultWidth/2 {
		return 0.8
	}
	return 1.3
}
