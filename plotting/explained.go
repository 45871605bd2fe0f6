package plotting

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Explained draws each source's share of the variation in means and in variances,
// beside the part of each column's variance that the sources explain. It takes
// Columns, Layer and Units.
func Explained(fit *hnfa.Fit, o Options) (*Figure, error) {
	const most = 30
	f := &Figure{Title: "Variance explained"}
	sources, err := f.chooseSources(fit, o, most)
	if err != nil {
		return nil, err
	}
	columns, err := f.chooseColumns(fit.Columns(), o, bestAndWorst(fit, most))
	if err != nil {
		return nil, err
	}
	slots := max(len(sources), len(columns), 4)
	byColumn := explainedPanel(fit, columns, slots)
	if len(sources) == 0 {
		f.note("%s", whyNone(o))
		f.Panels = [][]*plot.Plot{{byColumn}}
	} else {
		means, variances := sharePanels(fit, sources, slots)
		hideTickLabels(&variances.Y)
		f.Panels = [][]*plot.Plot{{means, variances, byColumn}}
	}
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
	return preference{most, "best and worst explained", func(column int) float64 { return -fromEnd[column] }}
}

func explainedPanel(fit *hnfa.Fit, columns []column, slots int) *plot.Plot {
	explained := fit.Summary().Explained
	var bars []bar
	for _, c := range pick(columns, ranked(len(columns), func(i int) float64 { return explained[columns[i].index] })) {
		b := bar{c.label, explained[c.index], percent(explained[c.index]), tint(faint, 0.7)}
		if math.IsNaN(b.value) {
			b.text = "no variation"
		}
		bars = append(bars, b)
	}
	p := barPanel("Columns", "variance explained", bars, slots)
	p.X.Max, p.X.Tick.Marker = 1, ticker(percentTicks)
	return p
}

func sharePanels(fit *hnfa.Fit, sources []source, slots int) (means, variances *plot.Plot) {
	shares := map[source]hnfa.Share{}
	for _, share := range fit.Summary().Shares {
		shares[source{share.Layer, share.Unit}] = share
	}
	panel := func(title string, of func(hnfa.Share) float64) *plot.Plot {
		var bars []bar
		for _, s := range sources {
			bars = append(bars, bar{s.String(), of(shares[s]), percent(of(shares[s])), s.color()})
		}
		p := barPanel(title, "share of the variation", bars, slots)
		p.X.Max, p.X.Tick.Marker = max(p.X.Max, 0.05), ticker(percentTicks)
		return p
	}
	return panel("Sources: means", func(s hnfa.Share) float64 { return s.Means }),
		panel("Sources: variances", func(s hnfa.Share) float64 { return s.Variances })
}
