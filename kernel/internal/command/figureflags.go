package command

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/plotting"
)

// A figureFlag sets one of a figure's options from text.
type figureFlag struct {
	name        string // as a plotting.Kind lists it
	placeholder string
	help        string
	set         func(o *plotting.Options, text string) error
}

var figureFlags = []figureFlag{
	{"rows", "FIRST:LAST", "the rows to show, by date or counted from 1; either end may be left out",
		func(o *plotting.Options, text string) (err error) { o.Rows, err = parseRows(text); return err }},
	{"series", "NAME,...", "the series to show, of a table loaded with --by",
		func(o *plotting.Options, text string) (err error) { o.Series, err = parseNames(text); return err }},
	{"layer", "N", "the layer to show; the data is layer 1",
		func(o *plotting.Options, text string) (err error) { o.Layer, err = parseCount(text); return err }},
	{"units", "1,3,5-8", "the units to show, counted from 1",
		func(o *plotting.Options, text string) (err error) { o.Units, err = parseUnits(text); return err }},
	{"columns", "A,B", "the columns to show, by name or number",
		func(o *plotting.Options, text string) (err error) { o.Columns, err = parseNames(text); return err }},
	{"inputs", "A,B", "the inputs to show, by name or number",
		func(o *plotting.Options, text string) (err error) { o.Inputs, err = parseNames(text); return err }},
	{"label", "COLUMN", "the column that names the rows, or sorts them into classes",
		func(o *plotting.Options, text string) error { o.Label = text; return nil }},
	{"smooth", "ROWS", "add a curve smoothed over this many rows",
		func(o *plotting.Options, text string) (err error) { o.Smooth, err = parseCount(text); return err }},
	{"scale", "SCALE", "show spreads as sigma, as precision or, in variances, as a band around the data",
		func(o *plotting.Options, text string) error { o.Scale = plotting.Scale(text); return nil }},
	{"portfolio", "equal|A=W,B=W", "the weighted sum of columns to explain",
		func(o *plotting.Options, text string) (err error) {
			o.Portfolio, err = parsePortfolio(text)
			return err
		}},
	{"shape", "HEIGHTxWIDTH", "draw each source's weights, or each row, as an image, such as 6x6",
		func(o *plotting.Options, text string) (err error) {
			o.Shape.Height, o.Shape.Width, err = parsePair(text)
			return err
		}},
	{"seed", "N", "the seed of the random draws",
		func(o *plotting.Options, text string) (err error) { o.Seed, err = parseSeed(text); return err }},
	{"size", "WIDTHxHEIGHT", "the figure's size in pixels, such as 900x600",
		func(o *plotting.Options, text string) (err error) {
			o.Width, o.Height, err = parseSize(text)
			return err
		}},
}

// figureOptions declares the named flags of figures, or all of them.
func (f *flagSet) figureOptions(names ...string) *plotting.Options {
	options := new(plotting.Options)
	f.choices["scale"] = []string{string(plotting.Sigma), string(plotting.Precision), string(plotting.Data)}
	for _, flag := range figureFlags {
		if len(names) == 0 || slices.Contains(names, flag.name) {
			f.Func(flag.name, flag.help, func(text string) error {
				if err := flag.set(options, text); err != nil {
					return fmt.Errorf("it takes %s, and %w", flag.placeholder, err)
				}
				return nil
			})
			f.Lookup(flag.name).Annotations = map[string][]string{placeholderKey: {flag.placeholder}}
		}
	}
	return options
}

func parseNames(text string) ([]string, error) {
	names, err := csv.NewReader(strings.NewReader(text)).Read()
	if err != nil {
		return nil, errors.New("this is not a list of names; a name with a comma takes double quotes")
	}
	return names, nil
}

func parsePortfolio(text string) (*hnfa.Portfolio, error) {
	if text == "equal" {
		return new(hnfa.Portfolio), nil
	}
	items, err := parseNames(text)
	weights := map[string]float64{}
	for _, item := range items {
		at := strings.LastIndex(item, "=")
		weight, err := strconv.ParseFloat(strings.TrimSpace(item[at+1:]), 64)
		if at < 1 || err != nil {
			return nil, fmt.Errorf("%q is not a column, = and a number", item)
		}
		name := strings.TrimSpace(item[:at])
		if _, twice := weights[name]; twice {
			return nil, fmt.Errorf("%q has two weights", name)
		}
		weights[name] = weight
	}
	return &hnfa.Portfolio{Weights: weights}, err
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number from 0 to 2^64 - 1", text)
	}
	return seed, nil
}

func parseSize(text string) (width, height int, err error) {
	width, height, err = parsePair(text)
	if err == nil && (min(width, height) < plotting.MinSize || max(width, height) > plotting.MaxSize) {
		err = fmt.Errorf("each must be from %d to %d pixels", plotting.MinSize, plotting.MaxSize)
	}
	return width, height, err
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
func parseSpan(text string) (s plotting.Span, err error) {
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
