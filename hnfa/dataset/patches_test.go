package dataset

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// ramps is a picture whose red says where a pixel is across, and its green where it is down.
func ramps(t *testing.T, width, height int) (asPNG, asJPEG []byte) {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			picture.Set(x, y, color.RGBA{R: uint8(5 * x), G: uint8(7 * y), B: 100, A: 255})
		}
	}
	var p, j bytes.Buffer
	if png.Encode(&p, picture) != nil || jpeg.Encode(&j, picture, &jpeg.Options{Quality: 100}) != nil {
		t.Fatal("the picture cannot be encoded")
	}
	return p.Bytes(), j.Bytes()
}

func folderOf(t *testing.T, files map[string][]byte) string {
	folder := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestPatchesHoldThePixelsAtTheirPlaces(t *testing.T) {
	asPNG, asJPEG := ramps(t, 40, 30)
	folder := folderOf(t, map[string][]byte{"a.png": asPNG, "b.JPG": asJPEG, "notes.txt": []byte("x"), "._a.png": []byte("x")})
	for source, names := range map[string][]string{folder: {"a.png", "b.JPG"}, filepath.Join(folder, "a.png"): nil} {
		table, err := Load(source, Options{Patches: Patches{Count: 50, Side: 3}})
		if err != nil {
			t.Fatal(err)
		}
		images, _ := table.Label("image")
		tops, _ := table.Label("top")
		lefts, _ := table.Label("left")
		for row := range 50 {
			if names != nil && images.Values[row] != names[row%2] {
				t.Fatalf("patch %d is of %s", row, images.Values[row])
			}
			top, _ := strconv.Atoi(tops.Values[row])
			left, _ := strconv.Atoi(lefts.Values[row])
			want := 0.299*float64(5*(left+2)) + 0.587*float64(7*(top+1)) + 11.4
			if got := table.Column("r1c2")[row]; math.Abs(got-want) > 1.5 {
				t.Fatalf("%s: the patch at %d, %d has %g where the picture has %g", source, top, left, got, want)
			}
		}
	}
}

func loadPhotographs(t *testing.T, p Patches) *Table {
	t.Helper()
	p.Count, p.Side = 1000, 4
	table, err := Load("example:photographs", Options{Patches: p})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func spectrum(table *Table) []float64 {
	var covariance mat.SymDense
	var eigen mat.EigenSym
	stat.CovarianceMatrix(&covariance, table.Values, nil)
	eigen.Factorize(&covariance, false)
	return eigen.Values(nil)
}

func TestWhiteningTakesAPowerOfTheCovarianceAndCanBeUndone(t *testing.T) {
	centred, white := loadPhotographs(t, Patches{Centre: true}), loadPhotographs(t, Patches{Centre: true, Whiten: 0.4})
	before, after := spectrum(centred), spectrum(white)
	for k := 1; k < len(before); k++ {
		if want := math.Pow(before[k], 0.2); math.Abs(after[k]/want-1) > 1e-9 {
			t.Errorf("the eigenvalue %g became %g, not %g", before[k], after[k], want)
		}
	}
	if sum := mat.Sum(white.Values.RowView(7)); math.Abs(sum) > 1e-9 {
		t.Errorf("a patch adds up to %g", sum)
	}
	if !mat.EqualApprox(white.Options.Patches.ToPixels(white.Values), centred.Values, 1e-8) {
		t.Error("undoing the whitening does not give the centred patches")
	}
}

func TestNewPatchesGetTheFittedWhitening(t *testing.T) {
	fitted, other := loadPhotographs(t, Patches{Centre: true, Whiten: 0.4}), loadPhotographs(t, Patches{Centre: true, Whiten: 0.5, Seed: 1})
	encoded, _ := fitted.MarshalBinary()
	if err := fitted.UnmarshalBinary(encoded); err != nil {
		t.Fatal(err)
	}
	opts := fitted.Options
	opts.Patches.Seed = 1
	cut, err := LoadLike("example:photographs", fitted.Columns, opts)
	if err != nil {
		t.Fatal(err)
	}
	if !mat.EqualApprox(fitted.Options.Patches.ToPixels(cut.Values), loadPhotographs(t, Patches{Centre: true, Seed: 1}).Values, 1e-8) {
		t.Error("new patches were not whitened as the fitted ones")
	}
	if converted, err := other.Like(fitted.Columns, fitted.Options); err != nil || !mat.EqualApprox(converted.Values, cut.Values, 1e-8) {
		t.Errorf("patches with a whitening of their own keep it: %v", err)
	}
	if _, err := loadPhotographs(t, Patches{}).Like(fitted.Columns, fitted.Options); err == nil {
		t.Error("plain patches pass for whitened ones")
	}
}

func TestBadPhotographsAreRefused(t *testing.T) {
	good, asJPEG := ramps(t, 20, 12)
	huge := bytes.Clone(good)
	binary.BigEndian.PutUint32(huge[16:], 60000)
	binary.BigEndian.PutUint32(huge[20:], 60000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for want, c := range map[string]struct {
		name    string
		content []byte
		patches Patches
	}{
		`"x.png": its 60000 × 60000 pixels exceed`: {"x.png", huge, Patches{}},
		`"x.jpg": the photograph is damaged`:       {"x.jpg", asJPEG[:len(asJPEG)-30], Patches{}},
		`"x.png": this is neither PNG nor JPEG`:    {"x.png", []byte("GIF89a"), Patches{}},
		"cannot hold a patch of 13 × 13":           {"x.png", good, Patches{Side: 13}},
		"no PNG or JPEG file":                      {"x.csv", []byte("a\n1\n"), Patches{}},
		"--side is from 2 to 24":                   {"x.png", good, Patches{Side: 1}},
		"--whiten is a power":                      {"x.png", good, Patches{Whiten: math.NaN()}},
		"--whiten needs at least 200":              {"x.png", good, Patches{Whiten: 0.4, Count: 199}},
		"--patches is their number":                {"x.png", good, Patches{Count: -1}},
		"exceed the limit of 200000000 cells":      {"x.png", good, Patches{Count: math.MaxInt}},
		"not one for patches of 2":                 {"x.png", good, Patches{Side: 2, Whitening: append(make([]float64, 9), math.NaN())}},
		"is not one for patches":                   {"x.png", good, Patches{Side: 3, Whitening: []float64{1}}},
	} {
		if _, err := Load(folderOf(t, map[string][]byte{c.name: c.content}), Options{Patches: c.patches}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Load("example:wine", Options{Patches: Patches{Centre: true}}); err == nil || !strings.Contains(err.Error(), "this is a table") {
		t.Errorf("centring a table gives %v", err)
	}
}
