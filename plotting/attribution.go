package plotting

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// attribution is [Explained] for a period or a portfolio.
func attribution(fit *hnfa.Fit, o Options) (*Figure, error) {
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	a, errRows := fit.Attribute(o.Rows, o.Portfolio)
	asked, errUnits := sourcesIn(fit, o)
	if err := errors.Join(errRows, errUnits); err != nil {
		return nil, err
	}
	f, byColumn := &Figure{Title: "What drove the table"}, "variation explained"
	if o.Portfolio != nil {
		f.Title, byColumn = "What drove the portfolio", "share of the variation"
	}
	f.note("Shares of the squared deviations from the means of all rows. A negative one worked against the rest.")
	if rows := axis.series[0].shown; axis.shown < fit.Rows() {
		period := axis.name(rows[0]) + " to " + axis.name(rows[len(rows)-1])
		f.note("From %s, the spread is %s times that of all rows.", period, number(a.Spread))
		f.omitted = append(f.omitted, period)
	}

	most := o.down(110, barPitch-3, 30)
	shares := slices.DeleteFunc(slices.Clone(a.Sources), func(s hnfa.SourceShare) bool { return !slices.Contains(asked, source{s.Layer, s.Unit}) })
	order := ranked(len(shares), func(i int) float64 { return math.Abs(shares[i].Share) })
	var sources []bar
	others := 1 - a.Noise
	for _, share := range pick(shares, order[:min(len(order), max(most-2, 1))]) {
		s := source{share.Layer, share.Unit}
		sources, others = append(sources, bar{s.String(), share.Share, percent(share.Share), s.color()}), others-share.Share
	}
	if len(sources) < len(a.Sources) {
		sources = append(sources, bar{"others", others, percent(others), tint(faint, 0.7)})
	}
	sources = append(sources, bar{"noise", a.Noise, percent(a.Noise), tint(grey, 0.7)})

	wide := o.across(stackWidth, 2) == 2
	var columns []bar
	if wide || len(o.Columns) > 0 {
		chosen, err := f.chooseColumns(fit.Columns(), o, preference{most, "the largest", func(j int) float64 { return math.Abs(a.Columns[j]) }})
		if err != nil {
			return nil, err
		}
		for _, c := range pick(chosen, ranked(len(chosen), func(i int) float64 { return a.Columns[chosen[i].index] })) {
			columns = append(columns, columnBar(c, a.Columns[c.index]))
		}
	}
	slots := max(len(sources), len(columns), 4)
	var panels []*plot.Plot
	if wide || len(columns) == 0 {
		panels = append(panels, f.barPanel("Sources", "share of the variation", sources, slots))
	}
	if len(columns) > 0 {
		panels = append(panels, f.barPanel("Columns", byColumn, columns, slots))
	}
	for _, p := range panels {
		p.X.Tick.Marker = ticker(percentTicks)
	}
	f.Panels = [][]*plot.Plot{panels}
	return f.finish(o, 65+barPitch*slots, fmt.Sprintf("Bars, the first of them %s at %s.", sources[0].name, sources[0].text))
}
