package plotting

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Sources draws what each source passes down, along the rows, with a band of two
// posterior standard deviations. It takes Rows, Layer, Units and Label.
func Sources(fit *hnfa.Fit, o Options) (*Figure, error) {
	axis, err := fitRows(fit, o)
	if err != nil {
		return nil, err
	}
	f := &Figure{Title: "Sources along the rows", YLabel: "output of the source"}
	f.note("Posterior mean ± %d sd. Source 2.1 is unit 1 of layer 2.", bandWidth)
	sources, err := f.chooseSources(fit, o, usualPanels)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return statement(f.Title, whyNone(o), o)
	}
	panels, err := panelsOf(sources, func(s source) (*plot.Plot, error) { return sourcePanel(fit, axis, s) })
	if err != nil {
		return nil, err
	}
	byLayer := map[int][]*plot.Plot{}
	for i, s := range sources {
		byLayer[s.layer] = append(byLayer[s.layer], panels[i])
	}
	for _, layer := range byLayer {
		shareY(layer)
	}
	axis.describe(f)
	return f.finish(o, f.stack(panels), fmt.Sprintf("One line with a band for each of %s.", count(len(sources), "source")))
}

func sourcePanel(fit *hnfa.Fit, axis rowAxis, s source) (*plot.Plot, error) {
	posterior, err := fit.Source(s.layer, s.unit)
	if err != nil {
		return nil, err
	}
	p, spread := axis.panel(sourceTitle(fit, s)), axis.spread(posterior.Output)
	if fit.Structure().Layers[s.layer-1].Activation == hnfa.Gauss { // exp(−s²) lies in (0, 1]
		for i, b := range spread {
			spread[i].lo, spread[i].hi = max(b.lo, 0), min(b.hi, 1)
		}
		p.Y.Min, p.Y.Max = 0, 1
	}
	p.Add(band{spread, translucent(s.color(), 0.25)}, line{axis.values(posterior.Output.Mean), stroke(s.color(), 1)})
	return p, nil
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
			if utf8.RuneCountInString(share.Drives[0]) > longName {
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
