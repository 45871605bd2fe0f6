package canvas

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"maps"
	"slices"
)

// paletted reduces an image to at most 256 colours. A figure is a few flat
// colours and the shades at their edges, so little is lost, and the PNG takes half
// the room and a third of the time.
func paletted(img *image.RGBA) *image.Paletted {
	type run struct{ color, length uint32 }
	var runs []run
	for i := 0; i < len(img.Pix); {
		r := run{color: binary.LittleEndian.Uint32(img.Pix[i:])}
		for ; i < len(img.Pix) && binary.LittleEndian.Uint32(img.Pix[i:]) == r.color; i += 4 {
			r.length++
		}
		runs = append(runs, r)
	}
	area := map[uint32]int{}
	for _, r := range runs {
		area[r.color] += int(r.length)
	}
	colors := slices.SortedFunc(maps.Keys(area), func(a, b uint32) int { return cmp.Or(area[b]-area[a], cmp.Compare(a, b)) })

	out := image.NewPaletted(img.Rect, nil)
	var index map[uint32]uint8
	for radius := 2; out.Palette == nil; radius += 1 + radius/3 {
		out.Palette, index = cover(colors, radius)
	}
	pixels := out.Pix
	for _, r := range runs {
		if i := index[r.color]; i != 0 {
			for k := range r.length {
				pixels[k] = i
			}
		}
		pixels = pixels[r.length:]
	}
	return out
}

// cover chooses a palette from colours in order of importance, so that each of
// them is within radius of its entry. It returns nil if that takes too many.
func cover(colors []uint32, radius int) (color.Palette, map[uint32]uint8) {
	var chosen []color.RGBA
	var palette color.Palette
	index := make(map[uint32]uint8, len(colors))
	for _, packed := range colors {
		c := color.RGBA{R: uint8(packed), G: uint8(packed >> 8), B: uint8(packed >> 16), A: uint8(packed >> 24)}
		nearest, least := len(chosen), radius*radius
		for i, entry := range chosen {
			r, g, b, a := int(c.R)-int(entry.R), int(c.G)-int(entry.G), int(c.B)-int(entry.B), int(c.A)-int(entry.A)
			if distance := r*r + g*g + b*b + a*a; distance < least {
				nearest, least = i, distance
			}
		}
		if nearest == 256 {
			return nil, nil
		}
		if nearest == len(chosen) {
			chosen, palette = append(chosen, c), append(palette, c)
		}
		index[packed] = uint8(nearest)
	}
	return palette, index
}
