package plotting

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
)

const noInputs = "The fit has no inputs. Name some with --inputs when fitting."

// inputShares holds a fit's shares by column, then mean or variance, and then input.
type inputShares [][2][]float64

func sharesOfInputs(fit *hnfa.Fit) (inputShares, error) {
	all, err := fit.Relevance()
	shares, columns := make(inputShares, len(fit.Columns())), fit.Columns()
	for j := range shares {
		shares[j] = [2][]float64{make([]float64, len(fit.Inputs())), make([]float64, len(fit.Inputs()))}
	}
	inputs := fit.Inputs()
	for _, r := range all {
		shares[slices.Index(columns, r.Target)][slices.Index(aspects, r.Of)][slices.Index(inputs, r.Input)] = r.Share
	}
	return shares, err
}

var aspects = []string{"mean", "variance"}

// ofColumn is what all the inputs account for in one column.
func (s inputShares) ofColumn(column int) (sum float64) {
	for _, share := range slices.Concat(s[column][:]...) {
		sum += share
	}
	return sum
}

// chooseInputs returns the inputs asked for, or as many as there is room for, those that matter most to some columns first.
func (f *Figure) chooseInputs(fit *hnfa.Fit, o Options, shares inputShares, columns []column, most int) ([]column, error) {
	names := fit.Inputs()
	order := ranked(len(names), func(k int) (largest float64) {
		for _, c := range columns {
			largest = max(largest, shares[c.index][0][k], shares[c.index][1][k])
		}
		return largest
	})
	switch {
	case len(o.Inputs) > maxPanels:
		return nil, fmt.Errorf("this figure shows at most %d inputs, not %d", maxPanels, len(o.Inputs))
	case len(o.Inputs) > 0:
		var err error
		if order, err = findColumns(names, o.Inputs); err != nil {
			return nil, fmt.Errorf("among the inputs, %w", err)
		}
	case len(order) > most:
		f.omit(most, len(order), "inputs", "Of %s, %s shown: the most relevant.", count(len(order), "input"), isOrAre(most))
		order = order[:most]
	}
	labels, inputs := columnLabels(names), make([]column, len(order))
	for i, k := range order {
		inputs[i] = column{k, labels[k]}
	}
	return inputs, nil
}

// Relevance draws each input's share of a column's variance, beside its share of the variation
// in that column's log variance. It takes Columns and Inputs.
func Relevance(fit *hnfa.Fit, o Options) (*Figure, error) {
	f := &Figure{Title: "Relevance of the inputs"}
	shares, err := sharesOfInputs(fit)
	if errors.Is(err, hnfa.ErrNoInputs) {
		return statement(f.Title, noInputs, o)
	}
	columns, err := f.chooseColumns(fit.Columns(), o, preference{o.down(60, 170, 4), "those that the inputs drive most", shares.ofColumn})
	if err != nil {
		return nil, err
	}
	inputs, err := f.chooseInputs(fit, o, shares, columns, o.down(60+65*len(columns), (barPitch-3)*len(columns), max(40/len(columns), 10)))
	if err != nil {
		return nil, err
	}
	slots := max(len(inputs), 3)
	for _, c := range columns {
		var row []*plot.Plot
		for part, title := range []string{"Mean of ", "Variance of "} {
			var bars []bar
			for _, in := range inputs {
				share := shares[c.index][part][in.index]
				bars = append(bars, bar{in.label, share, percent(share), palette[part]})
			}
			p := f.barPanel(title+c.label, "share of the variation", bars, slots)
			if p.X.Max, p.X.Tick.Marker = 1, ticker(percentTicks); part > 0 {
				hideTickLabels(&p.Y)
			}
			row = append(row, p)
		}
		f.Panels = append(f.Panels, row)
	}
	return f.finish(o, (65+barPitch*slots)*len(columns), fmt.Sprintf("Bars for %s, of which %s comes first.", count(len(inputs), "input"), inputs[0].label))
}
