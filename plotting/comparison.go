package plotting

import (
	"fmt"
	"strings"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

// Comparison ranks named fits of the same cells by their cost. It refuses what
// [hnfa.Compare] refuses.
func Comparison(names []string, fits []*hnfa.Fit, o Options) (*Figure, error) {
	if len(names) != len(fits) || len(fits) == 0 || len(fits) > maxPanels {
		return nil, fmt.Errorf("a comparison takes from 1 to %d fits and a name for each, not %s and %s",
			maxPanels, count(len(fits), "fit"), count(len(names), "name"))
	}
	ranks, err := hnfa.Compare(fits...)
	if err != nil {
		return nil, err
	}
	f := &Figure{Title: "Fits ranked by cost"}
	f.note("The cost bounds −ln p(data) from above; lower is better.")
	var bars []bar
	var shows []string
	for i, rank := range ranks {
		b := bar{names[rank.Index], rank.Behind, "+" + number(rank.Behind), blue}
		if i == 0 {
			b.text = fmt.Sprintf("best, at %s nats", number(rank.Cost))
		}
		bars, shows = append(bars, b), append(shows, brief(b.name)+": "+b.text+".")
	}
	f.Panels = [][]*plot.Plot{{f.barPanel("", "cost above the best (nats)", bars, 0)}}
	return f.finish(o, 50+26*len(bars), strings.Join(shows, " "))
}
