package report

import (
	"cmp"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa"
)

// An effect is the relevance of one input to one target's mean and variance.
type effect struct{ mean, variance hnfa.Relevance }

func (e effect) size() float64 { return max(e.mean.Share, e.variance.Share) }

// effects pairs the two, and keeps at most so many of the largest. They come target by target, the largest first.
func effects(all []hnfa.Relevance, most int) []effect {
	var pairs []effect
	places, targets := map[[2]string]int{}, map[string]int{}
	for _, r := range all {
		key := [2]string{r.Input, r.Target}
		if k, paired := places[key]; paired {
			pairs[k].variance = r
			continue
		}
		places[key], targets[r.Target], pairs = len(pairs), len(pairs), append(pairs, effect{mean: r})
	}
	slices.SortStableFunc(pairs, func(a, b effect) int { return cmp.Compare(b.size(), a.size()) })
	pairs = pairs[:min(len(pairs), most)]
	slices.SortStableFunc(pairs, func(a, b effect) int { return targets[a.mean.Target] - targets[b.mean.Target] })
	return pairs
}

// Relevance shows each input's shares and sigmas.
func Relevance(all []hnfa.Relevance) *Document {
	const most = 60
	var rows [][]string
	for _, e := range effects(all, most) {
		rows = append(rows, []string{
			shortened(e.mean.Target), shortened(e.mean.Input),
			percent(e.mean.Share), number(e.mean.Sigma, 2), percent(e.variance.Share), number(e.variance.Sigma, 2),
		})
	}
	d := new(Document).Heading("Relevance of the inputs").
		Grid("llrrrr", []string{"target", "input", "share of mean", "sigma", "share of variance", "sigma"}, rows).
		Say("A sigma is that of the weights out of the input, to all targets together.")
	if len(rows) < len(all)/2 {
		d.Say("These are the %d largest; -o writes them all.", len(rows))
	}
	return d
}

// inputs lists, for a summary, the shares of a fit's inputs that are worth a look.
func inputs(d *Document, f *hnfa.Fit) {
	const most, least = 8, 0.01
	all, err := f.Relevance()
	if err != nil {
		return
	}
	var rows [][]string
	for _, e := range effects(all, most) {
		if e.size() >= least {
			rows = append(rows, []string{shortened(e.mean.Target), shortened(e.mean.Input), percent(e.mean.Share), percent(e.variance.Share)})
		}
	}
	d.Grid("llrr", []string{"target", "input", "share of mean", "share of variance"}, rows)
	if len(rows) < len(all)/2 {
		d.Say("The relevance command has the smaller shares of the inputs too.")
	}
}
