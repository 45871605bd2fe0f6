package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// classes sorts some rows into a few classes, for colouring.
type classes struct {
	by      string  // the column, or empty if all rows are alike
	of      []uint8 // each row's class
	names   []string
	colors  []color.NRGBA
	ordered bool
}

// classLabel returns the first label that sorts the rows into a few classes.
func classLabel(t *dataset.Table) (name string, found bool) {
	i := slices.IndexFunc(t.Labels, func(l dataset.Label) bool { return !identifies(l) })
	if i < 0 {
		return "", false
	}
	return t.Labels[i].Name, true
}

// classifyRows returns the rows that o asks for, less those without data, and their classes.
func (f *Figure) classifyRows(t *dataset.Table, o Options) ([]int, classes, error) {
	rows, err := t.Rows(o.Rows)
	if err != nil {
		return nil, classes{}, err
	}
	blank := blankRows(t)
	if rows = slices.DeleteFunc(rows, func(row int) bool { return blank[row] }); len(rows) == 0 {
		return nil, classes{}, errors.New("the rows asked for have no data")
	}
	f.noteRows(len(rows), len(blank))
	c, err := classify(t, o.Label, rows)
	return rows, c, err
}

// classify sorts some rows by a label or a numeric column: by value if it
// has few, and otherwise by rank for numbers and dates.
func classify(t *dataset.Table, by string, rows []int) (classes, error) {
	if by == "" {
		var found bool
		if by, found = classLabel(t); !found {
			return oneClass(len(rows)), nil
		}
	}
	if label, ok := t.Label(by); ok {
		label.Values = pick(label.Values, rows)
		if times, ok := label.Times(); ok && identifies(label) {
			seconds := make([]float64, len(times))
			for i, instant := range times {
				seconds[i] = float64(instant.Unix())
			}
			return byRank(by, seconds, func(s float64) string {
				return label.Values[slices.IndexFunc(times, func(t time.Time) bool { return float64(t.Unix()) == s })]
			}), nil
		}
		return byValue(by, label.Values), nil
	}
	if values := t.Column(by); values != nil {
		return byRank(by, pick(values, rows), number), nil
	}
	return classes{}, fmt.Errorf("there is no column %q to sort the rows by: choose from %s", by, list(append(labelNames(t), t.Columns...)))
}

func oneClass(rows int) classes {
	return classes{of: make([]uint8, rows), names: []string{""}, colors: palette}
}

// byValue gives the commonest values a class each, and the rest one together.
func byValue(by string, values []string) classes {
	counts := map[string]int{}
	for _, v := range values {
		counts[v]++
	}
	c := classes{by: by, of: make([]uint8, len(values)), colors: palette}
	c.names = slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	if len(c.names) > len(palette) {
		c.names = c.names[:len(palette)-1]
	}
	slices.SortFunc(c.names, func(a, b string) int { // 2 before 10
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	})
	for i, v := range values {
		class := slices.Index(c.names, v)
		if class < 0 {
			class = len(c.names)
		}
		c.of[i] = uint8(class)
	}
	if others := len(counts) - len(c.names); others > 0 {
		c.names = append(c.names, count(others, "other"))
	}
	return c
}

// byRank cuts values into up to five classes of about equal size, and one more for
// gaps. Equal values stay together.
func byRank(by string, values []float64, name func(float64) string) classes {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	starts := slices.Compact(slices.Clone(sorted))
	if len(starts) > len(sequential) {
		starts = nil
		for i := range sequential {
			starts = append(starts, sorted[i*len(sorted)/len(sequential)])
		}
		starts = slices.Compact(starts)
	}
	c := classes{by: by, of: make([]uint8, len(values)), ordered: true}
	for i, start := range starts {
		end := len(sorted)
		if i+1 < len(starts) {
			end, _ = slices.BinarySearch(sorted, starts[i+1])
		}
		text := name(start)
		if sorted[end-1] != start {
			text += " to " + name(sorted[end-1])
		}
		c.names, c.colors = append(c.names, text), append(c.colors, sequential.at(float64(i)/float64(max(len(starts)-1, 1))))
	}
	if len(sorted) < len(values) {
		c.names, c.colors = append(c.names, "gap"), append(c.colors, grey)
	}
	for i, v := range values {
		class := len(starts)
		if !math.IsNaN(v) {
			for class--; starts[class] > v; {
				class--
			}
		}
		c.of[i] = uint8(class)
	}
	return c
}

// glyph varies in shape too, so that colour is not all that tells classes apart.
func (c classes) glyph(class int, radius float64) draw.GlyphStyle {
	glyph := dot(translucent(c.colors[class], 0.8), radius)
	if !c.ordered {
		glyph.Shape = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{}}[class%3]
	}
	return glyph
}

func (c classes) legend() []Key {
	if c.by == "" {
		return nil
	}
	keys := make([]Key, len(c.names))
	for class, name := range c.names {
		keys[class] = Key{cmp.Or(brief(name), "(blank)"), marks{glyph: c.glyph(class, 4)}}
	}
	return keys
}
