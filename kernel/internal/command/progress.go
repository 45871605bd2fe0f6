package command

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/plotting"
)

// A progress shows how long work is getting on.
type progress struct {
	title  string
	render func(hnfa.Progress) // nil shows nothing
	stop   func()
	pause  time.Duration // the least time between two renderings
	due    time.Time

	sweeps []int
	costs  []float64
}

// startProgress shows a fit or a sampler at once. In a notebook, the next document takes its place.
func (c *call) startProgress(title string, quiet bool) *progress {
	p := c.newProgress(title, quiet)
	if c.at == notebook && !quiet {
		c.replace = c.cell.Show(p.display(hnfa.Progress{Stage: "starting", Cost: math.NaN()}))
		p.render = func(now hnfa.Progress) { c.replace(p.display(now)) }
	}
	return p
}

// patience is how long a step may take before its progress is shown.
var patience = time.Second

// watchStep shows a step that is mostly quick only if it is not, and leaves nothing when it stops.
func (c *call) watchStep(title string) *progress {
	quiet, _ := c.flags.GetBool("quiet") // not every command has it
	p := c.newProgress(title, quiet)
	p.due = time.Now().Add(patience)
	if c.at == notebook && !quiet {
		var update func(magic.Display)
		p.render = func(now hnfa.Progress) {
			if update == nil {
				update = c.cell.Show(p.display(now))
			} else {
				update(p.display(now))
			}
		}
		p.stop = func() {
			if update != nil {
				update(magic.Display{Data: magic.Bundle{"text/plain": ""}})
				update = nil
			}
		}
	}
	return p
}

// load observes a dataset.Loader. The size of a pipe is 0.
func (p *progress) load(read, size int64) {
	now := hnfa.Progress{Stage: fmt.Sprintf("%.1f MB", float64(read)/1e6), Cost: math.NaN()}
	if size > 0 {
		now.Stage, now.Fraction = fmt.Sprintf("%s of %.1f", now.Stage, float64(size)/1e6), float64(read)/float64(size)
	}
	p.observe(now)
}

func (f *flagSet) quiet() *bool { return f.BoolP("quiet", "q", false, "show no progress") }

// newProgress returns a progress that shows in a shell, and as yet nowhere in a notebook.
func (c *call) newProgress(title string, quiet bool) *progress {
	p := &progress{title: title, stop: func() {}, pause: 250 * time.Millisecond}
	switch columns := terminalWidth(c.stderr); {
	case quiet, c.at == notebook:
	case columns > 0:
		const eraseLine = "\r\x1b[K"
		p.render = func(now hnfa.Progress) { fmt.Fprintf(c.stderr, eraseLine+"%.*s", columns-1, p.line(now)) }
		p.stop = func() { fmt.Fprint(c.stderr, eraseLine) }
	default: // a log
		p.render, p.pause = func(now hnfa.Progress) { fmt.Fprintln(c.stderr, p.line(now)) }, 5*time.Second
	}
	return p
}

func terminalWidth(w io.Writer) int {
	if f, ok := w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(f.Fd())); err == nil {
			return columns
		}
	}
	return 0
}

// observe renders now and then, so that showing takes at most a twentieth of the time.
func (p *progress) observe(now hnfa.Progress) {
	if p.render == nil {
		return
	}
	if !math.IsNaN(now.Cost) && !math.IsInf(now.Cost, 0) {
		if n := len(p.sweeps); n > 0 && now.Sweep < p.sweeps[n-1] {
			p.sweeps, p.costs = p.sweeps[:0], p.costs[:0] // a new run, whose costs do not continue the old
		}
		p.sweeps, p.costs = append(p.sweeps, now.Sweep), append(p.costs, now.Cost)
	}
	if start := time.Now(); start.After(p.due) {
		p.render(now)
		p.due = time.Now().Add(max(p.pause, 20*time.Since(start)))
	}
}

func status(now hnfa.Progress) string {
	parts := []string{now.Stage}
	if now.Sweep > 0 {
		parts = append(parts, "sweep "+strconv.Itoa(now.Sweep))
	}
	if !math.IsNaN(now.Cost) {
		parts = append(parts, "cost "+report.Nats(now.Cost))
	}
	if len(now.Units) > 1 {
		parts = append(parts, "units "+strings.ReplaceAll(strings.Trim(fmt.Sprint(now.Units[1:]), "[]"), " ", " + "))
	}
	return strings.Join(parts, ", ")
}

func percentDone(now hnfa.Progress) int { return min(max(int(100*now.Fraction), 0), 100) }

func (p *progress) line(now hnfa.Progress) string {
	done := percentDone(now)
	return fmt.Sprintf("%s [%-20s] %3d%% %s", p.title, strings.Repeat("#", done/5), done, status(now))
}

func (p *progress) display(now hnfa.Progress) magic.Display {
	page := fmt.Sprintf(`<div><strong>%s</strong> <progress max="100" value="%d" style="width:14em;vertical-align:middle"></progress> %s</div>`,
		html.EscapeString(p.title), percentDone(now), html.EscapeString(status(now)))
	if len(p.costs) > 1 {
		var png bytes.Buffer
		if curve := plotting.LiveCost(p.sweeps, p.costs); curve.Encode(&png, plotting.PNG) == nil {
			page += fmt.Sprintf(`<img src="data:image/png;base64,%s" width="%d" height="%d" alt="%s">`,
				base64.StdEncoding.EncodeToString(png.Bytes()), curve.Width, curve.Height, html.EscapeString(curve.Alt))
		}
	}
	return magic.Display{Data: magic.Bundle{"text/html": page, "text/plain": p.line(now)}}
}
