package plotting

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Explained draws each source's share of the variation in means and in variances,
// beside the part of each column's variance that the sources explain. It takes
// Columns, Layer and Units. Given Rows or a Portfolio, it draws what drove those.
func Explained(fit *hnfa.Fit, o Options) (*Figure, error) {
	if o.Rows != (Span{}) || o.Portfolio != nil {
		return attribution(fit, o)
	}
	most, across := o.down(110, barPitch-3, 30), o.across(230, 3)
	f := &Figure{Title: "Variance explained"}
	sources, err := f.chooseSources(fit, o, most)
	if err != nil {
		return nil, err
	}
	// A narrow figure has the sources or the columns.
	var columns []column
	if across == 3 || len(sources) == 0 || len(o.Columns) > 0 {
		if columns, err = f.chooseColumns(fit.Columns(), o, bestAndWorst(fit, most)); err != nil {
			return nil, err
		}
	}
	slots := max(len(sources), len(columns), 4)
	var panels []*plot.Plot
	switch {
	case len(sources) == 0:
		f.note("%s", whyNone(o))
	case across == 3 || len(columns) == 0:
		panels = []*plot.Plot{f.meansPanel(fit, sources, slots), f.variancesPanel(fit, sources, slots)}
		hideTickLabels(&panels[1].Y)
	}
	if len(columns) > 0 {
		panels = append(panels, f.explainedPanel(fit, columns, slots))
	}
	if len(sources) > 0 && len(panels) < 3 {
		f.omit(len(panels), 3, "panels", "A wider figure shows both sources and columns.")
	}
	f.Panels = [][]*plot.Plot{panels}
	return f.finish(o, 65+barPitch*slots, fmt.Sprintf("Bars for %s and %s.", count(len(sources), "source"), count(len(columns), "column")))
}

// bestAndWorst prefers the columns at both ends of the ranking by variance
// explained, since the worst are what a reader must hear of.
func bestAndWorst(fit *hnfa.Fit, most int) preference {
	explained := fit.Summary().Explained
	order := ranked(len(explained), func(column int) float64 { return explained[column] })
	fromEnd := make([]float64, len(order))
	for rank, column := range order {
		fromEnd[column] = float64(min(rank, len(order)-1-rank))
	}
	return preference{most, "the best and worst explained", func(column int) float64 { return -fromEnd[column] }}
}

func (f *Figure) explainedPanel(fit *hnfa.Fit, columns []column, slots int) *plot.Plot {
	explained := fit.Summary().Explained
	var bars []bar
	for _, c := range pick(columns, ranked(len(columns), func(i int) float64 { return explained[columns[i].index] })) {
		bars = append(bars, columnBar(c, explained[c.index]))
	}
	p := f.barPanel("Columns", "variance explained", bars, slots)
	p.X.Max, p.X.Tick.Marker = 1, ticker(percentTicks)
	return p
}

func columnBar(c column, fraction float64) bar {
	b := bar{c.label, fraction, percent(fraction), tint(faint, 0.7)}
	if math.IsNaN(fraction) {
		b.text = "no variation"
	}
	return b
}

func (f *Figure) meansPanel(fit *hnfa.Fit, sources []source, slots int) *plot.Plot {
	return f.sharePanel("Sources: means", fit, sources, slots, func(s hnfa.Share) float64 { return s.Means })
}

func (f *Figure) variancesPanel(fit *hnfa.Fit, sources []source, slots int) *plot.Plot {
	return f.sharePanel("Sources: variances", fit, sources, slots, func(s hnfa.Share) float64 { return s.Variances })
}

func (f *Figure) sharePanel(title string, fit *hnfa.Fit, sources []source, slots int, of func(hnfa.Share) float64) *plot.Plot {
	shares := map[source]float64{}
	for _, share := range fit.Summary().Shares {
		shares[source{share.Layer, share.Unit}] = of(share)
	}
	var bars []bar
	for _, s := range sources {
		bars = append(bars, bar{s.String(), shares[s], percent(shares[s]), s.color()})
	}
	p := f.barPanel(title, "share of the variation", bars, slots)
	p.X.Max, p.X.Tick.Marker = max(p.X.Max, 0.05), ticker(percentTicks)
	return p
}
