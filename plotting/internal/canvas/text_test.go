package canvas

import (
	"bytes"
	"math"
	"os"
	"reflect"
	"runtime"
	"testing"
	"testing/fstest"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// The Go font lacks Vietnamese, which Liberation has. Whichever installed font is chosen, the
// letter must be about as wide as Liberation's, and be drawn otherwise than one that no font has.
func TestAnInstalledFontStandsIn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("installs a font in the manner of Linux")
	}
	const letter, unassigned = "Ỡ", "\u0378"
	liberation, data := font.DefaultCache.Lookup(plot.DefaultFont, 40), t.TempDir()
	var source bytes.Buffer
	if _, err := liberation.Face.WriteSourceTo(nil, &source); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(data, fstest.MapFS{"fonts/liberation.ttf": {Data: source.Bytes()}}); err != nil {
		t.Fatal(err)
	}
	t.Setenv("XDG_DATA_HOME", data)
	parsed, err := sfnt.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	face := font.Face{Font: font.Font{Typeface: "Go", Size: 40}, Face: parsed}
	if suffices(face, letter) {
		t.Fatal("the face has the letter itself")
	}
	if got, want := Width(face, letter), liberation.Width(letter); !(math.Abs(float64(got/want)-1) < 0.3) {
		t.Errorf("the letter is %v wide, and %v in Liberation", got, want)
	}
	for name, surface := range map[string]func() Surface{
		"PNG": func() Surface { return NewPNG(100, 100, 96) },
		"PDF": func() Surface { return NewPDF(100, 100, "", "") },
	} {
		drawn := func(line string) string {
			var out bytes.Buffer
			s := surface()
			s.FillString(face, vg.Point{X: 10, Y: 20}, line)
			if err := s.Encode(&out); err != nil {
				t.Fatal(err)
			}
			return out.String()
		}
		if got := drawn(letter); got == drawn(unassigned) || got == drawn("") {
			t.Errorf("%s: the letter is a box, or blank", name)
		}
	}

	alef, width := typesetter().set(liberation, vg.Point{}, "א")
	both, bothWidth := typesetter().set(liberation, vg.Point{}, "בא")
	if !reflect.DeepEqual(both[:len(alef)], alef) || bothWidth <= width {
		t.Error("the last letter of a Hebrew word is not on its left")
	}
}
