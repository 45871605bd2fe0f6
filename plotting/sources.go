package plotting

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Sources draws what each source passes down. Where the rows have an order, that is a line along
// them with a band of two posterior standard deviations. Otherwise it is a histogram, by the
// classes of a label if there is one. It takes Rows, Series, Layer, Units and Label.
func Sources(fit *hnfa.Fit, o Options) (*Figure, error) {
	if err := needData(fit); err != nil {
		return nil, err
	}
	f := &Figure{Title: "Sources along the rows", YLabel: "output of the source"}
	all, err := sourcesIn(fit, o)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return statement("Sources", whyNone(o), o)
	}
	if !ordered(fit, all, o) {
		return distributions(fit, o)
	}
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	f.note("Posterior mean ± %d sd. Source 2.1 is unit 1 of layer 2.", bandWidth)
	sources, err := f.chooseSources(fit, o, f.share(axis, o, o.stacked(usualPanels)))
	if err != nil {
		return nil, err
	}
	strips := make([]strip, len(sources))
	for i, s := range sources {
		strips[i] = sourceStrip(fit, axis, s)
	}
	panels, err := f.along(axis, strips)
	if err != nil {
		return nil, err
	}
	alike := map[source][]*plot.Plot{}
	for i, p := range panels {
		s := sources[i/len(axis.series)]
		if !fit.Timed() { // with a memory, the sources of one layer can differ in range a hundredfold
			s.unit = 0
		}
		alike[s] = append(alike[s], p)
	}
	for _, group := range alike {
		shareY(group)
	}
	axis.describe(f)
	return f.finish(o, f.stack(panels, o), fmt.Sprintf("One line with a band for each of %s.", count(len(sources), "source")))
}

// ordered reports whether to draw sources along the rows. The options decide, then the table, and
// last the sources themselves: in a recording without dates, neighbouring rows are alike.
func ordered(fit *hnfa.Fit, sources []source, o Options) bool {
	t := fit.Table()
	if o.Label != "" {
		label, found := t.Label(o.Label)
		return found && identifies(label)
	}
	if _, times := t.Dates(); times != nil || o.Rows != (Span{}) || len(o.Series) > 0 || t.Options.Time != "" && t.Options.Time != "none" {
		return true
	}
	if _, grouped := classLabel(t); grouped || t.Options.Time == "none" {
		return false
	}
	return slices.ContainsFunc(sources[:min(len(sources), usualPanels)], func(s source) bool {
		posterior, err := fit.Source(s.layer, s.unit)
		return err == nil && serial(posterior.Output.Mean)
	})
}

// serial reports whether neighbouring values, or their sizes, are correlated beyond chance. In rows
// of no order, the correlation has a standard error of 1/√n.
func serial(ys []float64) bool {
	n := len(ys)
	sizes := make([]float64, n)
	for i, y := range ys {
		sizes[i] = math.Abs(y)
	}
	return n > 2 && slices.ContainsFunc([][]float64{ys, sizes}, func(xs []float64) bool {
		return math.Abs(stat.Correlation(xs[1:], xs[:n-1], nil)) > 4/math.Sqrt(float64(n))
	})
}

func sourceStrip(fit *hnfa.Fit, axis *rowAxis, s source) strip {
	least, most := math.Inf(-1), math.Inf(1)
	if fit.Structure().Layers[s.layer-1].Activation == hnfa.Gauss { // exp(−s²) lies in (0, 1]
		least, most = 0, 1
	}
	return strip{title: sourceTitle(fit, s), traces: func(rowSeries) ([]trace, error) {
		posterior, err := fit.Source(s.layer, s.unit)
		if err != nil {
			return nil, err
		}
		mean, sd := axis.withData(posterior.Output.Mean), posterior.Output.SD
		return []trace{{"source " + s.String(), look{fill: translucent(s.color(), 0.25), line: stroke(s.color(), 1)}, func(row int) (value, low, high float64) {
			return mean[row], max(mean[row]-bandWidth*sd[row], least), min(mean[row]+bandWidth*sd[row], most)
		}}}, nil
	}}
}

// sourceTitle names a source and what it drives most.
func sourceTitle(fit *hnfa.Fit, s source) string {
	title := "Source " + s.String()
	for _, share := range fit.Summary().Shares {
		if (source{share.Layer, share.Unit}) == s && len(share.Drives) > 0 {
			names, labels := fit.Columns(), columnLabels(fit.Columns())
			for i, name := range share.Drives {
				if index := slices.Index(names, name); index >= 0 {
					share.Drives[i] = labels[index]
				}
			}
			shown := 2
			if slices.ContainsFunc(share.Drives[:min(len(share.Drives), 2)], func(name string) bool { return utf8.RuneCountInString(name) > longName }) {
				shown = 1
			}
			if len(share.Drives) > shown {
				share.Drives = append(share.Drives[:shown], "etc.")
			}
			return title + " → " + list(share.Drives)
		}
	}
	return title
}
