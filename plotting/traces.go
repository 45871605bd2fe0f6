package plotting

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Traces draws the chains of a sample for the quantities with the highest R-hat.
func Traces(fit *hnfa.Fit, o Options) (*Figure, error) {
	most := o.stacked(8)
	f := &Figure{Title: "Traces of the chains"}
	chains := fit.Summary().Chains
	switch {
	case chains == nil:
		return statement(f.Title, "This fit is variational, so it has no chains. Sample from it to get them.", o)
	case len(chains.Traces) == 0:
		return statement(f.Title, "The sample has nothing to trace. "+chains.Verdict, o)
	}
	f.note("%s", chains.Verdict)
	order := ranked(len(chains.Traces), func(i int) float64 { return chains.Traces[i].RHat })
	if len(order) > most {
		f.omit(most, len(order), "quantities", "Of %d quantities, %s shown: those with the highest R-hat.", len(order), isOrAre(most))
		order = order[:most]
	}
	for chain := range min(chains.Chains, len(palette)) {
		f.Legend = append(f.Legend, Key{fmt.Sprint("chain ", chain+1), swatch{line: stroke(palette[chain], 2)}})
	}
	names, labels := fit.Columns(), columnLabels(fit.Columns())
	var panels []*plot.Plot
	for _, trace := range pick(chains.Traces, order) {
		if what, name, ok := strings.Cut(trace.Name, " of "); ok && slices.Contains(names, name) {
			label := []rune(labels[slices.Index(names, name)])
			if len(label) > longName { // leave room for the rest of the title
				label = []rune(elide(label, longName/2))
			}
			trace.Name = string(label) + ", " + what
		}
		panels = append(panels, f.tracePanel(trace))
	}
	return f.finish(o, f.stack(panels, o), "One line a chain for each of "+count(len(panels), "monitored value")+".")
}

func (f *Figure) tracePanel(trace hnfa.Trace) *plot.Plot {
	p := NewPanel(fmt.Sprintf("%s: R-hat %.2f, ESS %.0f", trace.Name, trace.RHat, trace.BulkESS), "draw", "")
	p.X.Tick.Marker = ticker(wholeTicks)
	for chain, draws := range trace.Draws {
		data := make([]datum, len(draws))
		for i, draw := range draws {
			data[i] = point(float64(i+1), draw)
		}
		f.record(trace.Name, fmt.Sprint("chain ", chain+1), data...)
		p.Add(line{newEnvelope(len(draws), func(i int) (x, lo, hi float64) {
			return float64(i + 1), draws[i], draws[i]
		}), stroke(translucent(palette[chain%len(palette)], 0.75), 0.8)})
	}
	return p
}
