package plotting_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/plotting"
	"github.com/hnfalab/hnfalab/prior"
)

// A proof is a canvas that notes where text lands. A point z lies at origin + turn·z on the page.
type proof struct {
	origin, turn complex128
	saved        [][2]complex128
	texts        []placedText
}

type placedText struct {
	text string
	size float64
	vg.Rectangle
}

func (p *proof) Push()                               { p.saved = append(p.saved, [2]complex128{p.origin, p.turn}) }
func (p *proof) Rotate(angle float64)                { p.turn *= complex(math.Cos(angle), math.Sin(angle)) }
func (p *proof) Scale(x, _ float64)                  { p.turn *= complex(x, 0) }
func (p *proof) Translate(to vg.Point)               { p.origin += p.turn * complex(to.X.Points(), to.Y.Points()) }
func (p *proof) SetLineWidth(vg.Length)              {}
func (p *proof) SetLineDash([]vg.Length, vg.Length)  {}
func (p *proof) SetColor(color.Color)                {}
func (p *proof) Stroke(vg.Path)                      {}
func (p *proof) Fill(vg.Path)                        {}
func (p *proof) DrawImage(vg.Rectangle, image.Image) {}

func (p *proof) Pop() {
	last := len(p.saved) - 1
	p.origin, p.turn, p.saved = p.saved[last][0], p.saved[last][1], p.saved[:last]
}

func (p *proof) onPage(r vg.Rectangle) vg.Rectangle {
	a, b := p.origin+p.turn*complex(r.Min.X.Points(), r.Min.Y.Points()), p.origin+p.turn*complex(r.Max.X.Points(), r.Max.Y.Points())
	return vg.Rectangle{
		Min: vg.Point{X: vg.Length(min(real(a), real(b))), Y: vg.Length(min(imag(a), imag(b)))},
		Max: vg.Point{X: vg.Length(max(real(a), real(b))), Y: vg.Length(max(imag(a), imag(b)))},
	}
}

func (p *proof) FillString(face font.Face, at vg.Point, text string) {
	if size := face.Font.Size; text != "" {
		box := vg.Rectangle{Min: vg.Point{Y: -0.2 * size}, Max: vg.Point{X: face.Width(text), Y: 0.72 * size}}
		p.texts = append(p.texts, placedText{text, size.Points() * math.Hypot(real(p.turn), imag(p.turn)), p.onPage(box.Add(at))})
	}
}

// A probe is a plotter that sees a panel as it is drawn.
type probe func(vgdraw.Canvas, *plot.Plot)

func (see probe) Plot(c vgdraw.Canvas, p *plot.Plot) { see(c, p) }

// proofread lists the faults of a figure's layout.
func proofread(f *plotting.Figure) (faults []string) {
	fault := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }
	page, width, height := &proof{turn: 1}, vg.Length(f.Width)*0.75, vg.Length(f.Height)*0.75
	data := vg.Rectangle{Min: vg.Point{X: width, Y: height}}
	for _, panel := range slices.Concat(f.Panels...) {
		panel.Add(probe(func(c vgdraw.Canvas, p *plot.Plot) {
			area := page.onPage(c.Rectangle)
			if panel.Title.Text != "" { // a line of title belongs to its panel
				area.Max.Y += panel.Title.TextStyle.Font.Size
			}
			if p.Y.Width == 0 { // the names of bars or lines are data too
				area.Min.X = 0
			}
			data.Min = vg.Point{X: min(data.Min.X, area.Min.X), Y: min(data.Min.Y, area.Min.Y)}
			data.Max = vg.Point{X: max(data.Max.X, area.Max.X), Y: max(data.Max.Y, area.Max.Y)}
			for _, axis := range []plot.Axis{p.X, p.Y} {
				if ticks := axis.Tick.Marker.Ticks(axis.Min, axis.Max); axis.Width > 0 && len(ticks) < 2 {
					fault("an axis of %q has no scale", panel.Title.Text)
				}
			}
		}))
	}
	if err := f.Draw(vgdraw.NewCanvas(page, width, height)); err != nil {
		return []string{err.Error()}
	}
	if share := data.Size().X * data.Size().Y / (width * height); share < 0.5 {
		fault("the panels span %.0f%% of the page", 100*share)
	}
	for i, a := range page.texts {
		if strings.Contains(a.text, "…") || a.Min.X < 0 || a.Min.Y < 0 || a.Max.X > width || a.Max.Y > height {
			fault("%q is cut", a.text)
		}
		if a.size < 6 {
			fault("%q is set in %.1f points", a.text, a.size)
		}
		for _, b := range page.texts[:i] {
			if a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y {
				fault("%q overlaps %q", a.text, b.text)
			}
		}
	}
	return faults
}

func example(name, preset string) *hnfa.Fit {
	t := must(dataset.Example(name))
	return learn(must(hnfa.Preset(preset, len(t.Columns))).String(), t, 300)
}

var macro = sync.OnceValue(func() *hnfa.Fit { return example("macro", "hvs") })

func TestEveryFigureFitsAJournal(t *testing.T) {
	type drawing = func(plotting.Options) (*plotting.Figure, error)
	specs := priors("x0.05:0.5:2:4", "1:2")
	figures := map[string]drawing{
		"table":   func(o plotting.Options) (*plotting.Figure, error) { return plotting.Table(macro().Table(), o) },
		"diagram": func(o plotting.Options) (*plotting.Figure, error) { return plotting.Diagram(macro().Model(), o) },
		"priors":  func(o plotting.Options) (*plotting.Figure, error) { return plotting.Priors(specs, o) },
		"gamma priors": func(o plotting.Options) (*plotting.Figure, error) {
			o.Scale = plotting.Precision
			return plotting.Priors(specs[:1], o)
		},
		"functions": func(o plotting.Options) (*plotting.Figure, error) {
			return plotting.RandomFunctions([]prior.Spec{prior.MustParse("x1::3")}, o)
		},
	}
	for name, fit := range map[string]*hnfa.Fit{
		"macro": macro(), "wine": example("wine", "hnfa"), "ordinary": ordinary(), "stacked": stacked(), "inputs": conditioned(),
		"sampled": must(macro().Sample(t.Context(), hnfa.SampleOptions{Chains: 2, Warmup: 10, Iterations: 20})),
	} {
		for _, kind := range plotting.Kinds() {
			figures[name+" "+kind.Name] = func(o plotting.Options) (*plotting.Figure, error) { return kind.Draw(fit, o) }
		}
		for kind, scale := range map[string]plotting.Scale{"variances": plotting.Sigma, "hyperpriors": plotting.Precision} {
			figures[fmt.Sprint(name, " ", kind, " as ", scale)] = func(o plotting.Options) (*plotting.Figure, error) {
				o.Scale = scale
				return draw(kind, fit, o)
			}
		}
	}
	figures["attribution"] = func(o plotting.Options) (*plotting.Figure, error) {
		o.Rows, o.Portfolio = plotting.Span{First: 190}, new(hnfa.Portfolio)
		return plotting.Explained(macro(), o)
	}
	figures["images"] = func(o plotting.Options) (*plotting.Figure, error) {
		o.Shape = plotting.Shape{Height: 3, Width: 4}
		return plotting.Weights(ordinary(), o)
	}
	for name, figure := range figures {
		for _, o := range []plotting.Options{{Width: 336, Height: 250}, {Width: 672, Height: 300}} {
			f, err := figure(o)
			if err != nil {
				t.Errorf("%s: %v", name, err)
			} else if faults := proofread(f); len(faults) > 0 {
				t.Errorf("%s at %d by %d: %s", name, o.Width, o.Height, strings.Join(faults, "; "))
			}
		}
	}
}

func TestProofreadingFindsFaults(t *testing.T) {
	f := must(plotting.Table(column("y", 1, 3, 2), plotting.Options{Width: 336, Height: 250}))
	f.SetYLabel(strings.Repeat("a label far too long ", 9))
	f.Panels[0][0].Add(probe(func(c vgdraw.Canvas, p *plot.Plot) {
		c.FillText(p.Title.TextStyle, c.Center(), "one")
		c.FillText(p.Title.TextStyle, c.Center(), "two")
	}))
	if faults := strings.Join(proofread(f), "; "); !strings.Contains(faults, "is cut") || !strings.Contains(faults, `"two" overlaps "one"`) {
		t.Errorf("the faults found are: %s", faults)
	}
}
