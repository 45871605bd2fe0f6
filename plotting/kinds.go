package plotting

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
)

// A Kind is a figure of one fit, for a command line to offer by name.
type Kind struct {
	Name    string
	Help    string   // one line
	Options []string // the names of those that apply

	draw func(*hnfa.Fit, Options) (*Figure, error)
}

// Kinds lists the figures of a fit. The first is the one to show by default.
func Kinds() []Kind {
	kind := func(name string, draw func(*hnfa.Fit, Options) (*Figure, error), help string, options ...string) Kind {
		return Kind{name, help, append(options, sizeOption), draw}
	}
	return []Kind{
		kind("overview", Overview, "the whole fit at one look", rowsOption, seriesOption, labelOption),
		kind("sources", Sources, "the sources along the rows, or their distributions by group",
			rowsOption, seriesOption, layerOption, unitsOption, labelOption),
		kind("variances", Variances, "each column inside its changing spread",
			rowsOption, seriesOption, columnsOption, layerOption, unitsOption, scaleOption, smoothOption, labelOption),
		kind("weights", Weights, "the weights to means and variances, as maps or images", columnsOption, layerOption, unitsOption, shapeOption),
		kind("hyperpriors", Hyperpriors, "each learnt sigma, prior against posterior", layerOption, unitsOption, columnsOption, inputsOption, scaleOption),
		kind("cost", Cost, "the cost during learning, with the structural events"),
		kind("structure", Structure, "the network that was learnt"),
		kind("scatter", Scatter, "sources against each other, coloured by a label", rowsOption, layerOption, unitsOption, labelOption),
		kind("reconstruction", Reconstruction, "the data against the fit, with gaps and intervals",
			rowsOption, seriesOption, columnsOption, labelOption, shapeOption, seedOption),
		kind("explained", Explained, "variance explained, by source and by column; or what drove a period or a portfolio",
			rowsOption, columnsOption, layerOption, unitsOption, portfolioOption),
		kind("relevance", Relevance, "which inputs drive each column's mean, and which its variance", columnsOption, inputsOption),
		kind("response", Response, "columns against single inputs, with their bands", columnsOption, inputsOption, seedOption),
		kind("correlations", Correlations, "correlations between columns as they change along the rows",
			rowsOption, seriesOption, columnsOption, smoothOption, labelOption),
		kind("surprise", Surprise, "how unexpected each row is", rowsOption, seriesOption, smoothOption, labelOption, dataOption),
		kind("check", Check, "the data against tables simulated from the fit", rowsOption, columnsOption, shapeOption, seedOption),
		kind("traces", Traces, "the chains of a sample, worst first"),
	}
}

// FindKind returns the kind of that name.
func FindKind(name string) (Kind, error) {
	var names []string
	for _, k := range Kinds() {
		if k.Name == name {
			return k, nil
		}
		names = append(names, k.Name)
	}
	return Kind{}, fmt.Errorf("there is no plot %q: choose from %s", name, strings.Join(names, ", "))
}

// Draw draws this kind of figure. It refuses an option that does not apply.
func (k Kind) Draw(fit *hnfa.Fit, o Options) (*Figure, error) {
	given := o.given()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if given[name] && !slices.Contains(k.Options, name) {
			return nil, fmt.Errorf("the %s plot has no option %s: it takes %s", k.Name, name, strings.Join(k.Options, ", "))
		}
	}
	return k.draw(fit, o)
}
