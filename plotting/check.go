package plotting

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/hnfa"
)

// If the fit is right, the data are one more replicate, so at each point they lie
// outside the range of 19 others with probability 2/20.
const (
	replicates      = 19
	mostCheckedRows = 1000
	// In time each is a series of its own and as long as the data, up to this: the longer one wanders, the wider it spreads.
	longestReplicate = 10_000
)

// Check is a posterior predictive check. It sets the quantiles of each column, and
// the correlations between columns, against those of tables simulated from the fit
// with the same gaps. With Shape it sets rows beside simulated ones, as images. It takes Rows, Columns, Shape and Seed.
func Check(fit *hnfa.Fit, o Options) (*Figure, error) {
	if err := needData(fit); err != nil {
		return nil, err
	}
	if o.Shape != (Shape{}) {
		return checkImages(fit, o)
	}
	chosen, err := fit.Table().Rows(o.Rows)
	if err != nil {
		return nil, err
	}
	f := &Figure{Title: "Posterior predictive check", YLabel: "observed"}
	f.note("Observed quantiles against those of %d tables simulated from the fit. If the fit is right, about nine points in ten lie within their range.", replicates)
	f.Legend = []Key{
		{"range of simulations", swatch{translucent(blue, 0.22), stroke(blue, 1)}},
		{"within it", marks{glyph: dot(ink, 2)}}, {"outside it", marks{glyph: dot(orange, 2)}},
	}
	across := o.across(170, 4)
	room := across * o.down(100, 120, usualPanels/across)
	columns, err := f.chooseNumbers(fit, o, bestAndWorst(fit, max(room-1, 2)))
	if err != nil {
		return nil, err
	}
	rows, span := min(len(chosen), mostCheckedRows), min(len(chosen), longestReplicate)
	if !fit.Timed() {
		span = rows
	}
	if f.noteRows(len(chosen), fit.Rows()); rows < len(chosen) {
		f.note("The check uses %s, evenly spaced.", count(rows, "row"))
		chosen = evenly(chosen, rows)
	}

	// tables[0] is the data. Each is held column by column.
	tables := make([][][]float64, 1+replicates)
	for _, c := range columns {
		observed := make([]float64, rows)
		for i := range observed {
			observed[i] = fit.Table().At(chosen[i], c.index)
		}
		tables[0] = append(tables[0], observed)
	}
	for r := range replicates {
		simulated, err := fit.Replicate(span, o.Seed*replicates+uint64(r))
		if err != nil {
			return nil, err
		}
		for k, c := range columns {
			drawn, scale := evenly(mat.Col(nil, c.index, simulated.Values), rows), fit.Loading().Scale(simulated.Columns[c.index])
			for i, x := range drawn {
				if drawn[i] = scale.FromFile(x); math.IsNaN(tables[0][k][i]) || math.IsInf(drawn[i], 0) {
					drawn[i] = math.NaN()
				}
			}
			tables[1+r] = append(tables[1+r], drawn)
		}
	}
	for k, c := range columns {
		censorAlike(tables, k, fit.Table().Censored[fit.Table().Columns[c.index]], chosen)
	}
	var panels []*plot.Plot
	for i, c := range columns {
		panels = append(panels, f.checkPanel(withUnit(c.label, unitOf(fit.Table(), c.index)), tables, func(table [][]float64) []float64 { return quantiles(table[i]) }))
	}
	if len(columns) > 1 && (len(columns) < room || len(o.Columns) > 0) {
		panels = append(panels, f.checkPanel("Correlations of pairs", tables, correlations))
	}
	across = min(len(panels), across)
	for _, p := range panels[len(panels)-across:] {
		p.X.Label.Text = "simulated (median)"
	}
	f.Panels = arrange(panels, across)
	return f.finish(o, 20+max(175*len(f.Panels), min(defaultWidth/across, 260)), "Quantile plots of "+titles(panels)+".")
}

// censorAlike keeps a column of all the tables within the narrowest limits at which its cells were censored in the data's rows.
func censorAlike(tables [][][]float64, column int, sides []int8, rows []int) {
	lo, hi := math.Inf(-1), math.Inf(1)
	for i := 0; sides != nil && i < len(rows); i++ {
		switch limit := tables[0][column][i]; sides[rows[i]] {
		case -1:
			lo = max(lo, limit)
		case 1:
			hi = min(hi, limit)
		}
	}
	for _, table := range tables {
		for i, x := range table[column] {
			table[column][i] = min(max(x, lo), hi)
		}
	}
}

// quantiles returns some order statistics of what is not a gap, from the lowest
// to the highest, closer together in the tails.
func quantiles(values []float64) []float64 {
	const most = 60
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	if len(sorted) <= most {
		return sorted
	}
	ranks := make([]int, most)
	for i := range ranks {
		ranks[i] = int(math.Round(float64(len(sorted)-1) * (1 - math.Cos(math.Pi*float64(i)/(most-1))) / 2))
	}
	return pick(sorted, slices.Compact(ranks))
}

// correlations returns the correlation of each pair of columns, over the rows that
// have both.
func correlations(table [][]float64) []float64 {
	var all, xs, ys []float64
	for i, a := range table {
		for _, b := range table[:i] {
			xs, ys = xs[:0], ys[:0]
			for row := range a {
				if finite(a[row] + b[row]) {
					xs, ys = append(xs, a[row]), append(ys, b[row])
				}
			}
			all = append(all, stat.Correlation(xs, ys, nil))
		}
	}
	return all
}

// A verdict is one statistic of the data, with its spread over the replicates.
type verdict struct{ observed, lo, median, hi float64 }

func (f *Figure) checkPanel(title string, tables [][][]float64, statistics func(table [][]float64) []float64) *plot.Plot {
	values := make([][]float64, len(tables))
	for i, table := range tables {
		values[i] = statistics(table)
	}
	var verdicts []verdict
	for k, observed := range values[0] {
		var drawn []float64
		for _, replicate := range values[1:] {
			if k < len(replicate) && finite(replicate[k]) {
				drawn = append(drawn, replicate[k])
			}
		}
		if slices.Sort(drawn); len(drawn) > 0 && finite(observed) {
			verdicts = append(verdicts, verdict{observed, drawn[0], drawn[len(drawn)/2], drawn[len(drawn)-1]})
		}
	}
	if len(verdicts) == 0 {
		return textPanel(title, "Nothing to check.")
	}
	verdicts = pick(verdicts, ranked(len(verdicts), func(i int) float64 { return -verdicts[i].median }))

	for _, v := range verdicts {
		f.record(title, "observed", point(v.median, v.observed).within(v.lo, v.hi))
	}
	p := NewPanel(title, "", "")
	p.Add(band{newEnvelope(len(verdicts), func(i int) (x, lo, hi float64) {
		return verdicts[i].median, verdicts[i].lo, verdicts[i].hi
	}), translucent(blue, 0.22)})
	// The wildest of the replicates' extremes would squash all the rest.
	p.Y.Min, p.Y.Max = p.X.Min, p.X.Max
	for _, v := range verdicts {
		p.Y.Min, p.Y.Max = min(p.Y.Min, v.observed), max(p.Y.Max, v.observed)
	}
	p.Add(painter(func(c draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&c)
		c.StrokeLines(stroke(blue, 1), c.ClipLinesXY([]vg.Point{{X: x(p.X.Min), Y: y(p.X.Min)}, {X: x(p.X.Max), Y: y(p.X.Max)}})...)
		for _, v := range verdicts {
			glyph := dot(ink, 1.4)
			if v.observed < v.lo || v.observed > v.hi {
				glyph = dot(orange, 1.8)
			}
			c.DrawGlyph(glyph, vg.Point{X: x(v.median), Y: y(v.observed)})
		}
	}))
	pad(&p.X, 0.04)
	pad(&p.Y, 0.08)
	return p
}
