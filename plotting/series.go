package plotting

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// maxBins is how many bins a long series is reduced to: more than any figure has
// pixels across.
const maxBins = MaxSize

// A bin stands for one or more neighbouring points of a series.
type bin struct {
	x, lo, hi float64 // the mean position, and the extremes
	sum       float64 // of the midpoints
	n         int     // points that are not gaps
}

func (b *bin) merge(other bin) {
	switch {
	case other.n == 0:
	case b.n == 0:
		*b = other
	default:
		b.n += other.n
		b.x += (other.x - b.x) * float64(other.n) / float64(b.n)
		b.lo, b.hi, b.sum = min(b.lo, other.lo), max(b.hi, other.hi), b.sum+other.sum
	}
}

// An envelope is a series of intervals in order of x. It keeps the extremes of
// the points it merges, so that spikes survive at any length.
type envelope []bin

// newEnvelope reduces n points. One that is not finite is a gap.
func newEnvelope(n int, at func(i int) (x, lo, hi float64)) envelope {
	e := make(envelope, min(n, maxBins))
	for k := range e {
		b, xs := bin{lo: math.Inf(1), hi: math.Inf(-1)}, 0.0
		from, to := k*n/len(e), (k+1)*n/len(e)
		for i := from; i < to; i++ {
			x, lo, hi := at(i)
			if xs += x; !finite(lo + hi) {
				continue
			}
			b.lo, b.hi, b.sum, b.n = min(b.lo, lo), max(b.hi, hi), b.sum+(lo+hi)/2, b.n+1
		}
		b.x = xs / float64(to-from)
		e[k] = b
	}
	return e
}

// curve returns the envelope of the points (xs[i], ys[i]).
func curve(xs, ys []float64) envelope {
	return newEnvelope(len(xs), func(i int) (x, lo, hi float64) { return xs[i], ys[i], ys[i] })
}

func finite(x float64) bool { return x-x == 0 }

// DataRange implements plot.DataRanger.
func (e envelope) DataRange() (xmin, xmax, ymin, ymax float64) {
	xmin, xmax, ymin, ymax = math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for _, b := range e {
		if xmin, xmax = min(xmin, b.x), max(xmax, b.x); b.n > 0 {
			ymin, ymax = min(ymin, b.lo), max(ymax, b.hi)
		}
	}
	return xmin, xmax, ymin, ymax
}

// runs merges the bins that share a pixel, and splits the result at the pixels
// that hold only gaps.
func (e envelope) runs(c draw.Canvas, p *plot.Plot) []envelope {
	var runs []envelope
	pixel := func(b bin) float64 { return math.Floor(float64(c.X(p.X.Norm(b.x)) / px)) }
	broken := true
	for i := 0; i < len(e); {
		merged, column := e[i], pixel(e[i])
		for i++; i < len(e) && pixel(e[i]) == column; i++ {
			merged.merge(e[i])
		}
		if merged.n > 0 {
			if broken {
				runs = append(runs, nil)
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], merged)
		}
		broken = merged.n == 0
	}
	return runs
}

// edge returns the points of a run at the heights that y picks.
func (e envelope) edge(c draw.Canvas, p *plot.Plot, y func(bin) float64) []vg.Point {
	points := make([]vg.Point, len(e))
	for i, b := range e {
		points[i] = vg.Point{X: c.X(p.X.Norm(b.x)), Y: c.Y(p.Y.Norm(y(b)))}
	}
	return points
}

// shade fills a run from its lows to its highs.
func (e envelope) shade(c draw.Canvas, p *plot.Plot, fill color.Color) {
	polygon, lows := e.edge(c, p, func(b bin) float64 { return b.hi }), e.edge(c, p, func(b bin) float64 { return b.lo })
	if len(e) == 1 {
		c.StrokeLines(stroke(fill, 2), c.ClipLinesXY(append(polygon, lows...))...)
		return
	}
	for i := range lows {
		polygon = append(polygon, lows[len(lows)-1-i])
	}
	c.FillPolygon(fill, c.ClipPolygonXY(polygon))
}

// A band is the area between the lows and highs of an envelope.
type band struct {
	envelope
	fill color.Color
}

func (b band) Plot(c draw.Canvas, p *plot.Plot) {
	for _, run := range b.runs(c, p) {
		run.shade(c, p, b.fill)
	}
}

// crowd is the number of points to a pixel beyond which a line is a solid block.
const crowd = 24

// A line joins the points of an envelope. Where they are a crowd, it shades
// their range and joins their means.
type line struct {
	envelope
	style draw.LineStyle
}

func (l line) Plot(c draw.Canvas, p *plot.Plot) {
	points := 0
	for _, b := range l.envelope {
		points += b.n
	}
	for _, run := range l.runs(c, p) {
		var path []vg.Point
		if vg.Length(points) > crowd*c.Size().X/px {
			run.shade(c, p, translucent(color.NRGBAModel.Convert(l.style.Color).(color.NRGBA), 0.45))
			path = run.edge(c, p, func(b bin) float64 { return b.sum / float64(b.n) })
		} else {
			path = run.zigzag(c, p)
		}
		if len(path) == 1 {
			c.DrawGlyph(dot(l.style.Color, 1.3), path[0])
		}
		c.StrokeLines(l.style, c.ClipLinesXY(path)...)
	}
}

// zigzag visits both extremes of each bin, the nearer first.
func (e envelope) zigzag(c draw.Canvas, p *plot.Plot) []vg.Point {
	lows, highs := e.edge(c, p, func(b bin) float64 { return b.lo }), e.edge(c, p, func(b bin) float64 { return b.hi })
	var path []vg.Point
	for i, near := range lows {
		far := highs[i]
		if i > 0 && path[len(path)-1].Y > (near.Y+far.Y)/2 {
			near, far = far, near
		}
		if path = append(path, near); far != near {
			path = append(path, far)
		}
	}
	return path
}

func dot(c color.Color, radius float64) draw.GlyphStyle {
	return draw.GlyphStyle{Color: c, Radius: vg.Length(radius) * px, Shape: draw.CircleGlyph{}}
}

// marks draws a glyph at the extremes of each pixel of an envelope.
type marks struct {
	envelope
	glyph draw.GlyphStyle
}

func (m marks) Plot(c draw.Canvas, p *plot.Plot) {
	for _, run := range m.runs(c, p) {
		for _, at := range run.zigzag(c, p) {
			c.DrawGlyph(m.glyph, at)
		}
	}
}

func (m marks) Thumbnail(c *draw.Canvas) { c.DrawGlyph(m.glyph, c.Center()) }

// shareY gives the panels one vertical range.
func shareY(panels []*plot.Plot) {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, p := range panels {
		lo, hi = min(lo, p.Y.Min), max(hi, p.Y.Max)
	}
	for _, p := range panels {
		p.Y.Min, p.Y.Max = lo, hi
	}
}

// overlapY reports whether the panels' vertical ranges have a value in common.
func overlapY(panels []*plot.Plot) bool {
	lo, hi := math.Inf(-1), math.Inf(1)
	for _, p := range panels {
		if p.Y.Min <= p.Y.Max { // it is not empty
			lo, hi = max(lo, p.Y.Min), min(hi, p.Y.Max)
		}
	}
	return lo <= hi
}

// pad widens an axis by a part of its range at each end.
func pad(a *plot.Axis, part float64) {
	if room := part * (a.Max - a.Min); finite(room) {
		a.Min, a.Max = a.Min-room, a.Max+room
	}
}

func padY(panels []*plot.Plot, part float64) {
	for _, p := range panels {
		pad(&p.Y, part)
	}
}

// movingMean returns the mean of a centred window at each point, over the points
// that are not gaps. Each window is summed from the ends of two blocks, so that,
// unlike in a running sum, a huge value leaves no rounding error behind it.
func movingMean(xs []float64, window int) []float64 {
	half := min(window/2, len(xs))
	width := 2*half + 1
	type total struct{ sum, n float64 }
	add := func(t total, i int) total {
		if i >= 0 && i < len(xs) && finite(xs[i]) {
			return total{t.sum + xs[i], t.n + 1}
		}
		return t
	}
	means, suffixes := make([]float64, len(xs)), make([]total, width+1)
	for start := 0; start < len(xs); start += width {
		for k := width - 1; k >= 0; k-- {
			suffixes[k] = add(suffixes[k+1], start-half+k)
		}
		var prefix total
		for k := range min(width, len(xs)-start) {
			means[start+k] = (suffixes[k].sum + prefix.sum) / (suffixes[k].n + prefix.n)
			prefix = add(prefix, start+half+1+k)
		}
	}
	return means
}
