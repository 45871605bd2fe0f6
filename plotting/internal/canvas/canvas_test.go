package canvas

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// TestPNGAgreesWithGonum draws each kind of mark with both rasterisers.
func TestPNGAgreesWithGonum(t *testing.T) {
	const size, dpi = 100, 288
	var zigzag, blob vg.Path
	zigzag.Move(vg.Point{X: 10, Y: 10})
	zigzag.Line(vg.Point{X: 40, Y: 80})
	zigzag.Line(vg.Point{X: 90, Y: 30})
	blob.Move(vg.Point{X: 20, Y: 20})
	blob.CubeTo(vg.Point{X: 0, Y: 90}, vg.Point{X: 50, Y: 120}, vg.Point{X: 80, Y: 50})
	blob.Arc(vg.Point{X: 60, Y: 50}, 20, 0, -math.Pi/2)
	blob.Close()
	picture := image.NewGray(image.Rect(0, 0, 30, 30))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(i / 4)
	}
	for name, mark := range map[string]func(vg.Canvas){
		"line":   func(c vg.Canvas) { c.SetLineWidth(3); c.Stroke(zigzag) },
		"dashes": func(c vg.Canvas) { c.SetLineWidth(3); c.SetLineDash([]vg.Length{9, 4}, 0); c.Stroke(zigzag) },
		"curves": func(c vg.Canvas) { c.SetColor(color.NRGBA{A: 128}); c.Scale(1, 0.8); c.Fill(blob) },
		"image": func(c vg.Canvas) {
			c.DrawImage(vg.Rectangle{Min: vg.Point{X: 10, Y: 20}, Max: vg.Point{X: 90, Y: 70}}, picture)
		},
		"text": func(c vg.Canvas) {
			c.Translate(vg.Point{X: 20, Y: 10})
			c.Rotate(0.5)
			c.FillString(font.DefaultCache.Lookup(plot.DefaultFont, 40), vg.Point{X: 5}, "Hσg")
		},
	} {
		theirs := vgimg.NewWith(vgimg.UseWH(size, size), vgimg.UseDPI(dpi), vgimg.UseBackgroundColor(color.Transparent))
		mark(theirs)
		surface := NewPNG(size, size, dpi)
		mark(surface)
		var encoded bytes.Buffer
		if err := surface.Encode(&encoded); err != nil {
			t.Fatal(err)
		}
		ours, err := png.Decode(&encoded)
		if err != nil {
			t.Fatal(err)
		}
		var ink, difference float64
		for y := range ours.Bounds().Dy() {
			for x := range ours.Bounds().Dx() {
				red, _, _, alpha := ours.At(x, y).RGBA()
				wantRed, _, _, wantAlpha := theirs.Image().At(x, y).RGBA()
				ink += float64(wantAlpha)
				difference += math.Abs(float64(alpha)-float64(wantAlpha)) + math.Abs(float64(red)-float64(wantRed))
			}
		}
		if !(difference/ink < 0.1) {
			t.Errorf("%s: %.0f%% of the ink differs", name, 100*difference/ink)
		}
	}
}
