package plotting_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/plotting"
	"github.com/hnfalab/hnfalab/prior"
)

// must fails the test, by panicking, on an error in its set-up.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(t testing.TB, f *plotting.Figure, format plotting.Format) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := f.Encode(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// texts returns the words of a figure as SVG, which must be well formed and hold
// only finite coordinates.
func texts(t *testing.T, f *plotting.Figure) []string {
	t.Helper()
	var found []string
	for decoder := xml.NewDecoder(bytes.NewReader(encode(t, f, plotting.SVG))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		}
		if err != nil {
			t.Fatal(err)
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		for _, a := range element.Attr {
			if strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf") {
				t.Fatalf("%s: <%s> has %s=%.80q", f.Title, element.Name.Local, a.Name.Local, a.Value)
			}
		}
		switch element.Name.Local {
		case "text":
			var text string
			if err := decoder.DecodeElement(&text, &element); err != nil {
				t.Fatal(err)
			}
			found = append(found, text)
		case "svg", "title", "desc", "g", "path":
		default:
			t.Fatalf("unexpected element <%s>", element.Name.Local)
		}
	}
}

func wantTexts(t *testing.T, f *plotting.Figure, want ...string) {
	t.Helper()
	got := texts(t, f)
	for _, text := range want {
		if !slices.Contains(got, text) {
			t.Errorf("%s: no text %q among %q", f.Title, text, got)
		}
	}
}

func priors(specs ...string) []plotting.Prior {
	var all []plotting.Prior
	for _, text := range specs {
		all = append(all, plotting.Prior{Name: text, Hierarchy: must(prior.MustParse(text).For(prior.Weights, 10))})
	}
	return all
}

func column(name string, values ...float64) *dataset.Table {
	return must(dataset.New([]string{name}, mat.NewDense(len(values), 1, values)))
}

func TestFormatsAreRepeatableAndSized(t *testing.T) {
	f := must(plotting.Priors(priors("x0.05:0.5::4", "1"), plotting.Options{Width: 500, Height: 420}))
	for format, start := range map[plotting.Format]string{plotting.PNG: "\x89PNG", plotting.SVG: "<?xml", plotting.PDF: "%PDF"} {
		path := filepath.Join(t.TempDir(), "figure."+strings.ToUpper(string(format)))
		if err := f.Save(path); err != nil {
			t.Fatal(err)
		}
		if saved := must(os.ReadFile(path)); !bytes.HasPrefix(saved, []byte(start)) || !bytes.Equal(saved, encode(t, f, format)) {
			t.Errorf("%s: starts %.8q, or differs when drawn again", format, saved)
		}
	}
	if size := must(png.DecodeConfig(bytes.NewReader(encode(t, f, plotting.PNG)))); size.Width != 1000 || size.Height != 840 {
		t.Errorf("the PNG is %d by %d", size.Width, size.Height)
	}
}

func TestAFailedSaveKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "figure.png")
	for says, spoil := range map[string]func(*plotting.Figure){
		"from 100 to 4000": func(f *plotting.Figure) { f.Width = 100_000 },
		"too small":        func(f *plotting.Figure) { f.Height = 100 },
		"cannot draw":      func(f *plotting.Figure) { f.Panels[1][0].Y.Scale = plot.LogScale{} },
	} {
		if err := os.WriteFile(path, []byte("\x89PNG old"), 0o600); err != nil {
			t.Fatal(err)
		}
		f := must(plotting.Priors(priors("1:2"), plotting.Options{}))
		spoil(f)
		if err := f.Save(path); err == nil || !strings.Contains(err.Error(), says) || string(must(os.ReadFile(path))) != "\x89PNG old" {
			t.Errorf("error %v, want %q and the old file", err, says)
		}
	}
	if _, err := plotting.FormatOf("figure.jpg"); err == nil {
		t.Error("took .jpg for a format")
	}
}

func TestNamesStayText(t *testing.T) {
	for name, want := range map[string]string{
		`</text><script>alert("&")</script>`: `</text><script>alert("&")</script>`,
		"Größe σ цена 価格 📈 ) \\":             "Größe σ цена 価格 📈 ) \\",
		"two\nlines\x00\xff":                 "two lines \uFFFD",
	} {
		f := must(plotting.Table(column(name, 1, 3, 2), plotting.Options{}))
		wantTexts(t, f, want)
		encode(t, f, plotting.PDF)
		encode(t, f, plotting.PNG)
	}
}

func TestPanelsCanBeEdited(t *testing.T) {
	f := must(plotting.Table(column("y", 1, 3, 2), plotting.Options{}))
	p := f.Panels[0][0]
	p.Title.Text, p.Y.Label.Text, p.Y.Max = "my title", "metres", 10
	p.Add(must(plotter.NewLabels(plotter.XYLabels{XYs: plotter.XYs{{X: 2, Y: 5}}, Labels: []string{"my note"}})))
	wantTexts(t, f, "my title", "metres", "my note", "10")
}

func TestAPlainPlotsTitleStaysOnThePage(t *testing.T) {
	p := plot.New()
	p.Title.Text = "A centred title, far wider than the room to the left of the axis"
	img, err := png.Decode(bytes.NewReader(encode(t, &plotting.Figure{Panels: [][]*plot.Plot{{p}}, Width: 640, Height: 200}, plotting.PNG)))
	if err != nil {
		t.Fatal(err)
	}
	for x := range 10 {
		for y := range img.Bounds().Dy() {
			if r, _, _, _ := img.At(x, y).RGBA(); r < 0xf000 {
				t.Fatalf("there is ink in the left margin, at (%d, %d)", x, y)
			}
		}
	}
}

func TestAwkwardValuesGetHonestTicks(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		values []float64
		tick   string
	}{
		{[]float64{1e-12, 3e-12}, "2e−12"},
		{[]float64{1e12, 3e12}, "2e12"},
		{[]float64{1e9, 1e9 + 4}, "1,000,000,002"},
		{[]float64{-0.5, nan, 0.5}, "0"},
		{[]float64{7, 7}, "7.0"},
		{[]float64{nan, nan}, "2"},
		{[]float64{5}, "1"},
	} {
		wantTexts(t, must(plotting.Table(column("y", c.values...), plotting.Options{})), c.tick)
	}
}

func TestRowsAreNamedByTheirDates(t *testing.T) {
	macro := must(dataset.Example("macro"))
	wantTexts(t, must(plotting.Table(macro, plotting.Options{})), "quarter", "1980", "2000")
	wantTexts(t, must(plotting.Table(macro, plotting.Options{Rows: plotting.Span{First: 100, Last: 110}, Columns: []string{"gdp"}})), "Jan 1985")
}

func TestASpikeSurvivesAMillionRows(t *testing.T) {
	values := make([]float64, 1_000_000)
	for i := range values {
		values[i] = math.Sin(float64(i))
	}
	values[777_777] = 100
	f := must(plotting.Table(column("y", values...), plotting.Options{}))
	encoded := encode(t, f, plotting.PNG)
	if size := max(len(encoded), len(encode(t, f, plotting.SVG))); size > 100_000 {
		t.Errorf("the figure takes %d bytes", size)
	}
	picture := must(png.Decode(bytes.NewReader(encoded)))
	var blue []int
	for x := range picture.Bounds().Dx() {
		if r, _, b, _ := picture.At(x, picture.Bounds().Dy()/3).RGBA(); b > r+5000 {
			blue = append(blue, x)
		}
	}
	if len(blue) == 0 || len(blue) > 6 || math.Abs(float64(blue[0])/float64(picture.Bounds().Dx())-0.78) > 0.03 {
		t.Errorf("high in the panel, the blue pixels are at %v", blue)
	}
}

func TestPriorsOfAnyBreadth(t *testing.T) {
	for _, spec := range []string{"1", "+!", "1:1e30", "1:1e6!", "1e-300:0.01:0.01:0.01", "x1::0.001", "1:1e-12"} {
		f := must(plotting.Priors(priors(spec), plotting.Options{}))
		wantTexts(t, f, "Sigma of the group", "Magnitude of one weight")
		encode(t, f, plotting.PNG)
		texts(t, must(plotting.RandomFunctions([]prior.Spec{prior.MustParse(spec)}, plotting.Options{})))
	}
}
