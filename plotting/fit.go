package plotting

import (
	"errors"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
)

// bandWidth is the half-width of every band, in standard deviations.
const bandWidth = 2

const noSources = "The fit has no sources: it treats the columns as independent noise."

// A source is a hidden unit. Its layer counts from 1 and its unit from 0, as in
// package hnfa.
type source struct{ layer, unit int }

// String returns "2.1" for the first unit of layer 2.
func (s source) String() string { return fmt.Sprintf("%d.%d", s.layer, s.unit+1) }

func (s source) color() color.NRGBA { return sourceColor(s.layer, s.unit) }

// sourcesIn returns the sources that o asks for: those of one layer, or all of
// them, most important first. Units without a layer belong to the lowest hidden
// layer that has any.
func sourcesIn(fit *hnfa.Fit, o Options) ([]source, error) {
	layers := fit.Structure().Layers
	if o.Layer == 1 || o.Layer < 0 || o.Layer > len(layers) {
		return nil, fmt.Errorf("layer %d has no sources: the fit has %s, and layer 1 is the data", o.Layer, count(len(layers), "layer"))
	}
	var sources []source
	for _, l := range layers[1:] {
		if o.Layer == l.Number || o.Layer == 0 && (len(o.Units) == 0 || len(sources) == 0) {
			for unit := range l.Units {
				sources = append(sources, source{l.Number, unit})
			}
		}
	}
	if len(o.Units) == 0 {
		return sources, nil
	}
	asked := make([]source, len(o.Units))
	for i, unit := range o.Units {
		switch {
		case len(sources) == 0:
			return nil, fmt.Errorf("there is no unit %d: no sources were kept there", unit)
		case unit < 1 || unit > len(sources):
			return nil, fmt.Errorf("there is no unit %d: layer %d kept %s", unit, sources[0].layer, count(len(sources), "unit"))
		}
		asked[i] = sources[unit-1]
	}
	return asked, nil
}

// chooseSources is sourcesIn for a figure with room for so many, unless more are
// asked for. It gives each layer its turn, and notes what is left out.
func (f *Figure) chooseSources(fit *hnfa.Fit, o Options, most int) ([]source, error) {
	if len(o.Units) > maxPanels {
		return nil, fmt.Errorf("this figure shows at most %d units, not %d", maxPanels, len(o.Units))
	}
	sources, err := sourcesIn(fit, o)
	if len(o.Units) > 0 || len(sources) <= most {
		return sources, err
	}
	f.omit(most, len(sources), "sources", "Of %s, %s shown: the most important of each layer.", count(len(sources), "source"), isOrAre(most))
	shown := ranked(len(sources), func(i int) float64 { return -float64(sources[i].unit) })[:most]
	slices.Sort(shown)
	return pick(sources, shown), nil
}

// whyNone says why o finds no sources.
func whyNone(o Options) string {
	if o.Layer != 0 {
		return fmt.Sprintf("Layer %d kept no sources.", o.Layer)
	}
	return noSources
}

// unitsAsColumns turns the units of layer 1 that the options ask for into columns.
func unitsAsColumns(fit *hnfa.Fit, o Options) (Options, error) {
	if len(o.Units) > 0 && len(o.Columns) > 0 {
		return o, errors.New("the units of layer 1 are the columns: give columns or units, not both")
	}
	for _, unit := range o.Units {
		if unit < 1 || unit > len(fit.Columns()) {
			return o, fmt.Errorf("there is no unit %d: layer 1 has %s", unit, count(len(fit.Columns()), "column"))
		}
		o.Columns = append(o.Columns, fit.Columns()[unit-1])
	}
	return o, nil
}

// chooseNumbers is chooseColumns for a figure of values or spreads, which a category does not have.
func (f *Figure) chooseNumbers(fit *hnfa.Fit, o Options, prefer preference) ([]column, error) {
	names, kinds := fit.Columns(), fit.Kinds()
	isCategory := func(j int) bool { return kinds[j] == "category" }
	numbers := slices.DeleteFunc(upTo(len(names)), isCategory)
	if len(o.Columns) > 0 {
		columns, err := f.chooseColumns(names, o, prefer)
		if k := slices.IndexFunc(columns, func(c column) bool { return isCategory(c.index) }); k >= 0 {
			return nil, fmt.Errorf("%q is a category, so it has no values or spread to draw; the weights show what drives it", names[columns[k].index])
		}
		return columns, err
	}
	if len(numbers) == 0 {
		return nil, errors.New("every column is a category, so there are no values or spreads to draw; the weights show what drives them")
	}
	columns, err := f.chooseColumns(pick(names, numbers), o, preference{prefer.most, prefer.which, func(k int) float64 { return prefer.score(numbers[k]) }})
	for k := range columns {
		columns[k].index = numbers[columns[k].index]
	}
	return columns, err
}

// withQuestions gives the units of layer 1 that stand for some columns: a category has several.
func withQuestions(fit *hnfa.Fit, columns []column) (units []column) {
	names, labels := fit.Columns(), columnLabels(fit.DataUnits())
	for _, c := range columns {
		for unit, name := range fit.DataUnits() {
			if unit == c.index || unit >= len(names) && strings.HasPrefix(name, names[c.index]+": ") {
				units = append(units, column{unit, labels[unit]})
			}
		}
	}
	return units
}

func bestExplained(fit *hnfa.Fit, most int) preference {
	explained := fit.Summary().Explained
	return preference{most, "the best explained", func(column int) float64 { return explained[column] }}
}

// needData refuses a fit that was saved without its rows.
func needData(fit *hnfa.Fit) error {
	if fit.Table() == nil {
		return fmt.Errorf("this figure needs the rows: %w; the overview, weights, hyperpriors, structure, explained and cost plots do not", hnfa.ErrNoData)
	}
	return nil
}

// fitRows returns the axis along a fit's training rows.
func fitRows(fit *hnfa.Fit, o Options) (*rowAxis, error) {
	if err := needData(fit); err != nil {
		return nil, err
	}
	return newRowAxis(fit.Table(), o)
}

func checkSmooth(o Options) error {
	if o.Smooth < 0 || o.Smooth == 1 {
		return fmt.Errorf("smoothing takes a window of at least 2 rows, not %d", o.Smooth)
	}
	return nil
}

func smoothName(o Options) string { return "smoothed over " + count(o.Smooth/2*2+1, "row") }

func smoothTrace(o Options, ys []float64) trace {
	return trace{smoothName(o), look{line: stroke(ink, 1.8), keyed: true}, valuesOf(ys)}
}
