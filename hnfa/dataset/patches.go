package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Patches say how photographs become a table: each row is a square of grey levels from 0 to 255, cut at a
// random place. The photographs take turns. Raiko's experiment is Patches{Centre: true, Whiten: 0.4}.
//
// Patches that are centred or whitened first get noise of one grey level, so that none is exactly flat.
type Patches struct {
	Count  int     `json:"count,omitempty"`  // 10,000 by default
	Side   int     `json:"side,omitempty"`   // in pixels; 10 by default
	Seed   uint64  `json:"seed,omitempty"`   // of the places and the noise
	Centre bool    `json:"centre,omitempty"` // take away each patch's mean
	Whiten float64 `json:"whiten,omitempty"` // the eigenvalues of the covariance enter with minus this power; 0.5 whitens fully

	// Whitening is the symmetric matrix that the reader found for itself: its lower triangle, by rows. Further patches get the same.
	Whitening []float64 `json:"whitening,omitempty"`
}

const maxSide = 24

// IsZero reports whether nothing is asked for.
func (p Patches) IsZero() bool { return reflect.ValueOf(p).IsZero() }

func (p Patches) validate() error {
	switch {
	case p.Count < 0:
		return fmt.Errorf("--patches is their number, and cannot be %d", p.Count)
	case p.Side != 0 && (p.Side < 2 || p.Side > maxSide):
		return fmt.Errorf("--side is from 2 to %d pixels, and not %d", maxSide, p.Side)
	case !(p.Whiten >= 0 && p.Whiten <= 0.5):
		return fmt.Errorf("--whiten is a power from 0 to 0.5, such as 0.4, and not %g", p.Whiten)
	case p.Whitening != nil && !(p.whitens(p.Side*p.Side) && floats.Norm(p.Whitening, 1) < math.Inf(1)):
		return fmt.Errorf("the whitening matrix is not one for patches of %d × %[1]d", p.Side)
	}
	return nil
}

var errNoPhotograph = errors.New("--patches, --side, --patch-seed, --centre and --whiten are for PNG and JPEG files, and this is a table")

func cutFolder(files fs.FS, folder string, r request, step Step) (*Table, error) {
	photographs, err := photographsIn(files, folder)
	if err != nil {
		return nil, err
	}
	return cutPatches(photographs, r, step)
}

// cutPatches makes the table of some photographs.
func cutPatches(photographs []photograph, r request, step Step) (*Table, error) {
	if err := r.validate(); err != nil {
		return nil, err
	}
	p := &r.Patches
	if r.like != nil && p.Side == 0 {
		return nil, errors.New("the fit is not of patches from photographs, so it needs a table")
	}
	p.Count, p.Side = cmp.Or(p.Count, 10_000), cmp.Or(p.Side, 10)
	labels := []Column{{Name: "image"}, {Name: "top"}, {Name: "left"}}
	if err := checkSize(p.Count, p.Side*p.Side+len(labels)); err != nil {
		return nil, err
	}
	for k := range labels {
		labels[k].Text, labels[k].Label = make([]string, p.Count), true
	}
	values, rng := mat.NewDense(p.Count, p.Side*p.Side, nil), rand.New(rand.NewPCG(p.Seed, 0x9a7c))
	for k, photo := range photographs[:min(len(photographs), p.Count)] {
		if err := step(int64(k), int64(len(photographs))); err != nil {
			return nil, err
		}
		picture, err := photo.decode(p.Side)
		if err != nil && photo.name != "" {
			return nil, fmt.Errorf("%s: %w", quote(photo.name), err)
		} else if err != nil {
			return nil, err
		}
		for t := k; t < p.Count; t += len(photographs) {
			top, left := rng.IntN(picture.Bounds().Dy()-p.Side+1), rng.IntN(picture.Bounds().Dx()-p.Side+1)
			labels[0].Text[t], labels[1].Text[t], labels[2].Text[t] = photo.name, strconv.Itoa(top), strconv.Itoa(left)
			patch := values.RawRowView(t)
			for i := range patch {
				patch[i] = greyLevel(picture, left+i%p.Side, top+i/p.Side)
			}
			p.prepare(patch, rng)
		}
	}
	values, err := p.whiten(values)
	if err != nil {
		return nil, err
	}
	columns := make([]Column, p.Side*p.Side)
	for i := range columns {
		columns[i] = Column{Name: fmt.Sprintf("r%dc%d", i/p.Side, i%p.Side), Numbers: mat.Col(nil, i, values), settled: true}
	}
	if photographs[0].name == "" {
		labels = labels[1:]
	}
	return fromColumns(append(columns, labels...), r, nil)
}

// prepare adds the noise to a patch, and centres it, as far as that is asked for.
func (p Patches) prepare(patch []float64, rng *rand.Rand) {
	for i := 0; i < len(patch) && (p.Centre || p.Whiten > 0); i++ {
		patch[i] += rng.NormFloat64()
	}
	if p.Centre {
		floats.AddConst(-stat.Mean(patch, nil), patch)
	}
}
