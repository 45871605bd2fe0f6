package plotting

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxPanels is the most units, columns or priors that one can ask a figure of
// small multiples to show.
const maxPanels = 64

// Options choose what a figure shows. The zero value suits every figure.
type Options struct {
	Rows    Span     // the rows to show
	Layer   int      // the layer to show; the data is layer 1
	Units   []int    // the units of that layer to show, in this order
	Columns []string // the columns to show, in this order
	Label   string   // the column that names the rows, or colours a scatter
	Smooth  int      // add a curve smoothed over this many rows
	Shape   Shape    // draw weights as images of this shape
	Seed    uint64   // for the figures that draw random numbers

	Width, Height int // in CSS pixels
}

// A Span is the rows First to Last, both included. Zero leaves an end open.
type Span struct{ First, Last int }

// A Shape is the size of an image whose pixels are a table's columns, row by row.
type Shape struct{ Height, Width int }

// An Option describes one of the [Options] for a command line.
type Option struct {
	Name  string // of the flag
	Value string // a placeholder for its value
	Help  string

	parse func(o *Options, text string) error
	isSet func(o Options) bool
}

var (
	rowsOption = Option{"rows", "FIRST:LAST", "the rows to show, counted from 1; either end may be left out",
		func(o *Options, text string) (err error) { o.Rows, err = parseSpan(text); return err },
		func(o Options) bool { return o.Rows != Span{} }}
	layerOption = Option{"layer", "N", "the layer to show; the data is layer 1",
		func(o *Options, text string) (err error) { o.Layer, err = parseCount(text); return err },
		func(o Options) bool { return o.Layer != 0 }}
	unitsOption = Option{"units", "1,3,5-8", "the units to show, counted from 1",
		func(o *Options, text string) (err error) { o.Units, err = parseUnits(text); return err },
		func(o Options) bool { return len(o.Units) > 0 }}
	columnsOption = Option{"columns", "NAME,...", "the columns to show, by name or number",
		func(o *Options, text string) (err error) {
			o.Columns, err = csv.NewReader(strings.NewReader(text)).Read()
			return err
		},
		func(o Options) bool { return len(o.Columns) > 0 }}
	labelOption = Option{"label", "NAME", "the column that names the rows, or colours a scatter",
		func(o *Options, text string) error { o.Label = text; return nil },
		func(o Options) bool { return o.Label != "" }}
	smoothOption = Option{"smooth", "ROWS", "add a curve smoothed over this many rows",
		func(o *Options, text string) (err error) { o.Smooth, err = parseCount(text); return err },
		func(o Options) bool { return o.Smooth != 0 }}
	shapeOption = Option{"shape", "HEIGHTxWIDTH", "draw each source's weights as an image, such as 6x6",
		func(o *Options, text string) (err error) {
			o.Shape.Height, o.Shape.Width, err = parsePair(text)
			return err
		},
		func(o Options) bool { return o.Shape != Shape{} }}
	seedOption = Option{"seed", "N", "the seed of the random draws",
		func(o *Options, text string) (err error) {
			o.Seed, err = strconv.ParseUint(text, 10, 64)
			return errors.Unwrap(err)
		},
		func(o Options) bool { return o.Seed != 0 }}
	sizeOption = Option{"size", "WIDTHxHEIGHT", "the figure's size in pixels, such as 900x600",
		func(o *Options, text string) (err error) {
			o.Width, o.Height, err = parsePair(text)
			return cmp.Or(err, checkSize(o.Width, o.Height))
		},
		func(o Options) bool { return o.Width != 0 || o.Height != 0 }}
)

// AllOptions lists every option.
func AllOptions() []Option {
	return []Option{rowsOption, layerOption, unitsOption, columnsOption, labelOption, smoothOption, shapeOption, seedOption, sizeOption}
}

// Set reads the text of an option from [AllOptions] or a [Kind] into o.
func (o *Options) Set(option Option, text string) error {
	changed := *o
	if err := option.parse(&changed, text); err != nil {
		return fmt.Errorf("%s takes %s, not %q: %w", option.Name, option.Value, text, err)
	}
	*o = changed
	return nil
}

func parseCount(text string) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%q is not a whole number from 1 up", text)
	}
	return n, nil
}

func parsePair(text string) (a, b int, err error) {
	first, second, ok := strings.Cut(strings.ReplaceAll(strings.ToLower(text), "×", "x"), "x")
	if !ok {
		return 0, 0, errors.New("there is no x between two numbers")
	}
	a, errA := parseCount(first)
	b, errB := parseCount(second)
	return a, b, cmp.Or(errA, errB)
}

// parseSpan reads "3:8" or "3-8", with either end open, or "8" for the first eight.
func parseSpan(text string) (s Span, err error) {
	first, last, ok := strings.Cut(strings.Replace(text, "-", ":", 1), ":")
	if !ok {
		first, last = "", text
	}
	var errFirst, errLast error
	if first != "" {
		s.First, errFirst = parseCount(first)
	}
	if last != "" {
		s.Last, errLast = parseCount(last)
	}
	if err = cmp.Or(errFirst, errLast); err == nil && s.Last != 0 && s.Last < s.First {
		err = errors.New("the range ends before it starts")
	}
	return s, err
}

func parseUnits(text string) ([]int, error) {
	const most = 10_000
	var units []int
	for item := range strings.SplitSeq(text, ",") {
		span, err := parseSpan(item)
		if !strings.ContainsAny(item, ":-") {
			span.First = span.Last
		}
		switch {
		case err != nil:
			return nil, err
		case span.First == 0 || span.Last == 0:
			return nil, errors.New("a range of units needs both its ends")
		case span.Last-span.First >= most-len(units):
			return nil, fmt.Errorf("that is more than %d units", most)
		}
		for i := range span.Last - span.First + 1 {
			units = append(units, span.First+i)
		}
	}
	return units, nil
}
