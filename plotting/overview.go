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
// the panels that need them. It takes Rows and Label.
func Overview(fit *hnfa.Fit, o Options) (*Figure, error) {
	const mostBars = 10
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
	columns, err := f.chooseColumns(fit.Columns(), Options{}, bestAndWorst(fit, mostBars))
	if err != nil {
		return nil, err
	}
	panels := []*plot.Plot{textPanel("Sources", noSources)}
	if len(sources) > 0 {
		means, variances := sharePanels(fit, sources, 3)
		panels = []*plot.Plot{means, variances}
	}
	panels = append(panels, explainedPanel(fit, columns, 5), learningPanel(fit))

	if fit.Table() == nil && o.Rows == (Span{}) && o.Label == "" {
		f.note("The fit was saved without its rows.")
	} else {
		alongRows, err := f.overviewOfRows(fit, sources, o)
		if err != nil {
			return nil, err
		}
		panels = append(panels, alongRows...)
	}
	f.Panels = arrange(panels, 2)
	top := 150
	if len(sources) > 0 {
		top = 15 * max(len(sources), 3)
	}
	f.rows = []track{{share: float64(top)}, {share: 150}, {share: 150}}
	return f.finish(o, 215*len(f.Panels)+top-150, "Panels: "+titles(panels)+".")
}

// learningPanel is the cost, or the worst trace of a sample.
func learningPanel(fit *hnfa.Fit) *plot.Plot {
	chains := fit.Summary().Chains
	switch {
	case chains == nil:
		history := fit.History()
		p, _ := costPanel(history.Sweeps, history.Costs)
		p.Title.Text, p.Y.Label.Text = fmt.Sprintf("Cost, ending at %s nats", number(fit.Cost())), ""
		if !fit.Summary().Converged {
			p.Title.Text += ", unconverged"
		}
		return p
	case len(chains.Traces) == 0:
		return textPanel("Chains", chains.Verdict)
	}
	return tracePanel(chains.Traces[ranked(len(chains.Traces), func(i int) float64 { return chains.Traces[i].RHat })[0]])
}

// overviewOfRows draws the first source, if there is one, and the spread of the
// most volatile column.
func (f *Figure) overviewOfRows(fit *hnfa.Fit, sources []source, o Options) ([]*plot.Plot, error) {
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	axis.describe(f)
	index := ranked(len(fit.Columns()), mostVolatile(fit).score)[0]
	spread, err := fit.Spread(index)
	if err != nil {
		return nil, err
	}
	p := axis.panel("Spread (sd) of " + columnLabels(fit.Columns())[index])
	p.Add(line{axis.values(spread), stroke(blue, 1)})
	panels := []*plot.Plot{p}
	if scaleSpreads(panels) {
		p.Y.Label.Text = "logarithmic axis"
	}
	if len(sources) == 0 {
		return panels, nil
	}
	first, err := sourcePanel(fit, axis, sources[0])
	return slices.Insert(panels, 0, first), err
}
