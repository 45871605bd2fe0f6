package plotting

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/prior"
)

// A ticker proposes about n ticks for a range. A figure asks it for as many as
// an axis has room for.
type ticker func(lo, hi float64, n int) []plot.Tick

// Ticks serves a panel that is drawn on its own.
func (t ticker) Ticks(lo, hi float64) []plot.Tick { return t(lo, hi, 5) }

// fit returns the most ticks, up to a comfortable number, whose labels do not
// touch. Where labels are hidden they go, and the ticks stay where they were.
func (t ticker) fit(a *plot.Axis, length vg.Length, horizontal bool) []plot.Tick {
	style, hidden := a.Tick.Label, a.Tick.Label.Font.Size == 0
	if hidden {
		style.Font.Size = tickSize
	}
	room := func(string) vg.Length { return style.Font.Size + 5*px }
	n := max(int(length/(36*px)), 4)
	if horizontal {
		room = func(label string) vg.Length { return style.Width(label) + 10*px }
		n = max(int(length/(70*px)), 3)
	}
	crowded := func(ticks []plot.Tick) bool {
		for i := 1; i < len(ticks); i++ {
			apart := length * vg.Length(math.Abs(a.Norm(ticks[i].Value)-a.Norm(ticks[i-1].Value)))
			if apart < (room(ticks[i].Label)+room(ticks[i-1].Label))/2 {
				return true
			}
		}
		return false
	}
	ticks := t(a.Min, a.Max, n)
	for more := n + 1; len(ticks) < 2 && more < 3*n; more++ { // one tick gives no scale
		ticks = t(a.Min, a.Max, more)
	}
	dense := ticks
	for ; crowded(ticks) && n > 1; n-- {
		ticks = t(a.Min, a.Max, n-1)
	}
	for every := 2; (len(ticks) < 2 || crowded(ticks)) && every <= len(dense); every++ {
		ticks = thin(dense, every)
	}
	if hidden {
		for i := range ticks {
			ticks[i].Label = ""
		}
	}
	return ticks
}

// thin keeps one tick in so many, with zero among them unless that leaves it alone.
func thin(ticks []plot.Tick, every int) []plot.Tick {
	first := max(slices.IndexFunc(ticks, func(t plot.Tick) bool { return t.Label == "0" }), 0) % every
	if first+every >= len(ticks) {
		first = 0
	}
	var kept []plot.Tick
	for i := first; i < len(ticks); i += every {
		kept = append(kept, ticks[i])
	}
	return kept
}

// hideTickLabels leaves an axis its ticks, for a panel that shares another's.
func hideTickLabels(a *plot.Axis) { a.Tick.Label.Font.Size = 0 }

// roundStep returns 1, 2 or 5 times a power of ten, close to rough.
func roundStep(rough float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, step := range []float64{1, 2, 5} {
		if rough <= 1.3*step*power {
			return step * power
		}
	}
	return 10 * power
}

// multiples puts a tick at each multiple of step in the range.
func multiples(lo, hi, step float64, label func(float64) string) []plot.Tick {
	var ticks []plot.Tick
	first := math.Ceil(lo/step - 1e-9)
	for i := 0.0; i <= math.Floor(hi/step+1e-9)-first && i < 1000; i++ {
		value := (first + i) * step
		ticks = append(ticks, plot.Tick{Value: min(max(value, lo), hi), Label: label(value)})
	}
	return ticks
}

func linearTicks(lo, hi float64, n int) []plot.Tick {
	step := roundStep((hi - lo) / float64(n))
	size, last := max(math.Abs(lo), math.Abs(hi)), int(math.Floor(math.Log10(step)+1e-9))
	return multiples(lo, hi, step, func(x float64) string {
		switch {
		case x == 0:
			return "0"
		case size < 1e-4, last > 5:
			return typeset(strconv.FormatFloat(x, 'g', int(math.Floor(math.Log10(math.Abs(x))+1e-9))-last+1, 64))
		}
		return typeset(strconv.FormatFloat(x, 'f', max(-last, 0), 64))
	})
}

func wholeTicks(lo, hi float64, n int) []plot.Tick {
	return multiples(lo, hi, max(roundStep((hi-lo)/float64(n)), 1), number)
}

// progression reports whether the texts of some rows are numbers that rise in equal strides, and gives the first of them and the stride.
func progression(texts []string, rows []int) (first, stride float64, even bool) {
	for k, row := range rows {
		x, err := strconv.ParseFloat(strings.TrimSpace(texts[row]), 64)
		switch {
		case err != nil:
			return 0, 0, false
		case k == 0:
			first = x
		case k == 1:
			stride = x - first
		case !(math.Abs(x-first-float64(k)*stride) < stride/100):
			return 0, 0, false
		}
	}
	return first, stride, stride > 0 && finite(stride)
}

// evenTicks marks the round numbers of a progression whose first is at the place 1. None lies nearer to the next than a stride.
func evenTicks(first, stride, lo, hi float64, n int) []plot.Tick {
	ticks := linearTicks(first+(lo-1)*stride, first+(hi-1)*stride, max(min(n, int(hi-lo)), 1))
	for i, tick := range ticks {
		ticks[i].Value = min(max(1+(tick.Value-first)/stride, lo), hi)
	}
	return ticks
}

func percentTicks(lo, hi float64, n int) []plot.Tick {
	return multiples(lo, hi, max(roundStep((hi-lo)/float64(n)), 0.01), percent)
}

// decadeTicks labels an axis of base-ten logarithms with the numbers themselves.
// Unlike a logarithmic scale, such an axis can span thousands of decades.
func decadeTicks(lo, hi float64, n int) []plot.Tick {
	label := func(decades float64) string {
		if math.Abs(decades) < 3.9 {
			return number(math.Pow(10, decades))
		}
		return typeset(prior.FormatLog(decades*math.Ln10, 1))
	}
	var ticks []plot.Tick
	switch perTick := (hi - lo) / float64(n); {
	case perTick > 0.5:
		return multiples(lo, hi, max(roundStep(perTick), 1), func(decades float64) string {
			if math.Abs(decades) < 3.9 {
				return label(decades)
			}
			return "1e" + typography.Replace(strconv.FormatFloat(decades, 'f', 0, 64))
		})
	case hi-lo > 0.8 || math.Abs(lo) > 300:
		for decade := math.Floor(lo); decade <= hi; decade++ {
			for _, digit := range []float64{1, 2, 5} {
				if at := decade + math.Log10(digit); at >= lo && at <= hi {
					ticks = append(ticks, plot.Tick{Value: at, Label: label(at)})
				}
			}
		}
		return ticks
	}
	ticks = linearTicks(math.Pow(10, lo), math.Pow(10, hi), n)
	for i := range ticks {
		ticks[i].Value = math.Log10(ticks[i].Value)
	}
	return ticks
}

// useLogScale makes an axis of positive values logarithmic.
func useLogScale(a *plot.Axis) {
	a.Scale = plot.LogScale{}
	a.Tick.Marker = ticker(func(lo, hi float64, n int) []plot.Tick {
		ticks := decadeTicks(math.Log10(lo), math.Log10(hi), n)
		for i := range ticks {
			ticks[i].Value = math.Pow(10, ticks[i].Value)
		}
		return ticks
	})
}

// nameTicks labels the places 1, 2, … of an axis. Where the names do not all fit
// it labels every second, every third and so on.
type nameTicks []string

// Ticks serves a panel that is drawn on its own.
func (names nameTicks) Ticks(_, _ float64) []plot.Tick {
	ticks := make([]plot.Tick, len(names))
	for i, name := range names {
		ticks[i] = plot.Tick{Value: float64(i + 1), Label: brief(name)}
	}
	return ticks
}

func (names nameTicks) fit(a *plot.Axis, length vg.Length, horizontal bool) []plot.Tick {
	if a.Tick.Label.Font.Size == 0 {
		return nil
	}
	all, need := names.Ticks(0, 0), a.Tick.Label.Font.Size
	for i := range all {
		all[i].Label = shorten(a.Tick.Label, names[i], 180*px)
		if horizontal {
			need = max(need, a.Tick.Label.Width(all[i].Label)+4*px)
		}
	}
	var ticks []plot.Tick
	every := max(int(math.Ceil(float64(need/length)*(a.Max-a.Min))), 1)
	for i := 0; i < len(all); i += every {
		ticks = append(ticks, all[i])
	}
	return ticks
}

// nameAxis makes a horizontal axis one of names, at 1, 2, …
func nameAxis(a *plot.Axis, names []string) {
	a.Min, a.Max, a.Tick.Marker = 0.5, float64(len(names))+0.5, nameTicks(names)
	a.Width, a.Tick.Length, a.Tick.Label.Color = 0, 0, ink
}

// nameRows makes the vertical axis one of names, from the top down.
func nameRows(p *plot.Plot, names []string) {
	nameAxis(&p.Y, names)
	p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
}

// gridLines draws a faint line up from each tick of the horizontal axis.
var gridLines = painter(func(c draw.Canvas, p *plot.Plot) {
	for _, tick := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
		x := c.X(p.X.Norm(tick.Value))
		c.StrokeLine2(stroke(rule, 1), x, c.Min.Y, x, c.Max.Y)
	}
})
