package plotting

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Overview draws a fit at one look: what its sources explain, its first source,
// its most volatile column, and how learning went. Without the rows, it leaves out
// the panels that need them. A small figure has only the first panels. It takes
// Rows, Series and Label.
func Overview(fit *hnfa.Fit, o Options) (*Figure, error) {
	across, down := o.across(stackWidth, 2), o.down(40, 150, 6)
	mostBars := o.down(45+65*min(down, 3), 14*min(down, 3), 10)
	var sizes []string
	for _, l := range fit.Structure().Layers[1:] {
		sizes = append(sizes, fmt.Sprintf("%s in layer %d", count(l.Units, fmt.Sprint(l.Activation, " source")), l.Number))
	}
	f := &Figure{Title: fmt.Sprintf("A fit of %s and %s", count(fit.Rows(), "row"), count(len(fit.Columns()), "column"))}
	if all, _ := sourcesIn(fit, Options{}); len(all) > 0 {
		f.note("It has %s.", strings.Join(sizes, ", "))
	}
	sources, err := f.chooseSources(fit, Options{}, mostBars)
	if err != nil {
		return nil, err
	}
	room, hasRows := across*down, fit.Table() != nil || o.Rows != (Span{}) || o.Label != "" || len(o.Series) > 0
	panels := []*plot.Plot{textPanel("Sources", noSources)}
	if len(sources) > 0 {
		if panels[0] = f.meansPanel(fit, sources, 3); room > 1 {
			panels = append(panels, f.variancesPanel(fit, sources, 3))
		}
	}
	if len(panels) < room {
		columns, err := f.chooseColumns(fit.Columns(), Options{}, bestAndWorst(fit, mostBars))
		if err != nil {
			return nil, err
		}
		panels = append(panels, f.explainedPanel(fit, columns, min(5, mostBars)))
	}
	if len(panels) < room {
		panels = append(panels, f.learningPanel(fit))
	}
	switch {
	case !hasRows:
		f.note("The fit was saved without its rows.")
	case len(panels)+2 > room:
		f.omit(len(panels), 4+2*min(len(sources), 1), "panels", "A larger figure has more panels.")
	default:
		alongRows, err := f.overviewOfRows(fit, sources, o)
		if err != nil {
			return nil, err
		}
		panels = append(panels, alongRows...)
	}
	f.Panels = arrange(panels, across)
	top := 150
	if len(sources) > 0 && o.Height == 0 {
		top = 15 * max(len(sources), 3)
	}
	f.rows = slices.Repeat([]track{{share: 150}}, len(f.Panels))
	f.rows[0].share = float64(top)
	return f.finish(o, 215*len(f.Panels)+top-150, "Panels: "+titles(panels)+".")
}

// learningPanel is the cost, or the worst trace of a sample.
func (f *Figure) learningPanel(fit *hnfa.Fit) *plot.Plot {
	chains := fit.Summary().Chains
	switch {
	case chains == nil:
		history := fit.History()
		p, _ := f.costPanel(history.Sweeps, history.Costs)
		p.Title.Text, p.Y.Label.Text = fmt.Sprintf("Cost, ending at %s nats", number(fit.Cost())), ""
		if !fit.Summary().Converged {
			p.Title.Text += ", unconverged"
		}
		return p
	case len(chains.Traces) == 0:
		return textPanel("Chains", chains.Verdict)
	}
	return f.tracePanel(chains.Traces[ranked(len(chains.Traces), func(i int) float64 { return chains.Traces[i].RHat })[0]])
}

// overviewOfRows draws the first source, if there is one, and the spread of the
// most volatile column.
func (f *Figure) overviewOfRows(fit *hnfa.Fit, sources []source, o Options) ([]*plot.Plot, error) {
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	f.share(axis, Options{}, 1)
	axis.series = axis.series[:1]
	axis.describe(f)
	index := 0 // if all are categories, the spread of the first one's latent value
	if numbers, err := new(Figure).chooseNumbers(fit, Options{}, mostVolatile(fit, 1)); err == nil {
		index = numbers[0].index
	}
	panels, err := f.along(axis, []strip{{title: "Spread (sd) of " + columnLabels(fit.Columns())[index], unit: unitOf(fit.Table(), index), traces: func(rowSeries) ([]trace, error) {
		spread, err := fit.Spread(index)
		if err != nil {
			return nil, err
		}
		return []trace{{"whole spread", look{line: stroke(blue, 1)}, valuesOf(axis.withData(spread))}}, nil
	}}})
	if err != nil {
		return nil, err
	}
	if label := &panels[0].Y.Label.Text; scaleSpreads(panels) {
		*label = strings.TrimPrefix(*label+", logarithmic axis", ", ")
	}
	switch {
	case len(sources) == 0:
		return panels, nil
	case ordered(fit, sources, o):
		first, err := f.along(axis, []strip{sourceStrip(fit, axis, sources[0])})
		return append(first, panels...), err
	}
	rows, _, err := new(Figure).classifyRows(fit.Table(), o)
	if err != nil {
		return nil, err
	}
	first, err := f.histograms(fit, sources[0], rows, oneClass(len(rows)))
	return slices.Insert(panels, 0, first), err
}
