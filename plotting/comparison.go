package plotting

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Comparison draws the ranks that [hnfa.Compare] gave to some fits, whose names are in the order that it took them in.
func Comparison(names []string, ranks []hnfa.Rank, o Options) (*Figure, error) {
	unnamed := func(r hnfa.Rank) bool { return r.Index < 0 || r.Index >= len(names) }
	if len(names) != len(ranks) || len(ranks) == 0 || len(ranks) > maxPanels || slices.ContainsFunc(ranks, unnamed) {
		return nil, fmt.Errorf("a comparison takes from 1 to %d fits and a name for each, not %s and %s",
			maxPanels, count(len(ranks), "fit"), count(len(names), "name"))
	}
	f, axis, byCost := &Figure{Title: "Fits ranked by prediction"}, "behind the best (nats a held-back cell)", math.IsNaN(ranks[0].Behind)
	if byCost {
		f.Title, axis = "Fits ranked by cost", "cost above the best (nats)"
		f.note("The cost bounds −ln p(data) from above; lower is better.")
	} else {
		f.note("The loss in log density on held-back cells, ± its standard error.")
	}
	var bars []bar
	var shows []string
	for i, rank := range ranks {
		b := bar{names[rank.Index], rank.Behind, fmt.Sprintf("%.3f ± %.3f", rank.Behind, rank.SE), blue}
		if above := rank.Cost - ranks[0].Cost; byCost {
			b = bar{b.name, above, "+" + number(above), blue}
		}
		if i == 0 {
			b.text = "best"
		}
		bars, shows = append(bars, b), append(shows, brief(b.name)+": "+b.text+".")
	}
	f.Panels = [][]*plot.Plot{{f.barPanel("", axis, bars, 0)}}
	return f.finish(o, 50+26*len(bars), strings.Join(shows, " "))
}
