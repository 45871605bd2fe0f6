package coding

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
)

// A Prediction describes the distribution of one cell in the file's units. A category has no moments and no quantiles.
type Prediction struct {
	Fill      float64 // the mean or, where that is not a possible value, the nearest that is; for a category, the likeliest level
	Mean, SD  float64
	Quantiles []float64
	// LogDensity is that at the true value, or NaN. For a value that has a window it is a log probability.
	LogDensity    float64
	Probabilities []float64 // of the Levels
}

// A Truth is a cell's true value as a table holds it, or NaN, and the side on which it is censored.
type Truth struct {
	Value float64
	Side  int8
}

// Nearest is the value nearest to x that the cell can have had.
func (t Truth) Nearest(x float64) float64 {
	if float64(t.Side)*(x-t.Value) > 0 {
		return x
	}
	return t.Value
}

// Truth gives that of a row, in one of the schema's columns.
func (v View) Truth(row, column int) Truth { return truthAt(v.Table, row, v.Places[column]) }

func truthAt(t *dataset.Table, row, place int) Truth {
	truth := Truth{Value: t.At(row, place)}
	if sides := t.Censored[t.Columns[place]]; sides != nil {
		truth.Side = sides[row]
	}
	return truth
}

// Levels names the values of a category or of a binary or ordinal column, and is nil for any other.
func (d Decoder) Levels() []string {
	if d.column.Kind != Binary && d.column.Kind != Ordinal {
		return d.column.Levels
	}
	var names []string
	for _, level := range d.column.Ladder.piles() {
		names = append(names, strconv.FormatFloat(d.ToFile(level), 'g', -1, 64))
	}
	return names
}

// Predict converts the distribution of the column's first unit, and finds the quantiles at the given probabilities.
//
// For x = g(v), where v is the table's value, quantiles map across and p(x) = p(v)/g′(v). The mean is g(E v),
// which for a logarithm is the geometric mean, and the spread is that of v times g′ there.
func (d Decoder) Predict(z *predict.Distribution, truth Truth, probabilities []float64) Prediction {
	c := d.column
	if c.Kind == Category {
		return d.predictCategory(z, truth.Value, len(probabilities))
	}
	var p Prediction
	for _, probability := range probabilities {
		x := d.ToFile(c.Decode(z.Quantile(probability)))
		if c.Skewed { // it may be a count that has never been small
			x = d.possible(x)
		}
		p.Quantiles = append(p.Quantiles, x)
	}
	cell, miss := c.cell(truth.Value, truth.Side)
	if p.LogDensity = z.LogDensity(cell) + c.logNovelty(miss); c.stray(truth) {
		p.LogDensity = c.logNovelty(miss)
	} else if !cell.Windowed() {
		p.LogDensity = p.LogDensity - math.Log(c.slope(cell.Value)) - d.scale.LogSlope(truth.Value)
	}

	var mean, sd float64
	switch {
	case c.Kind == Binary || c.Kind == Ordinal:
		d.predictLevels(&p, z)
		return p
	case c.laddered():
		mean, sd = c.moments(z)
	default:
		mean, sd = z.Moments()
		mean, sd = c.Decode(mean), c.Scale*sd
	}
	p.Mean, p.SD = d.scale.ToFile(mean), sd*math.Exp(d.scale.LogSlope(mean))
	if p.Fill = p.Mean; c.Kind == Count {
		p.Fill = math.Round(mean)
	}
	return p
}

// moments gives those of a column with a ladder. If the latent value is several times as wide as the whole column, the
// mean would come from where the ladder goes on beyond all the cells. The value at the latent mean then stands in for it.
func (c Column) moments(z *predict.Distribution) (mean, sd float64) {
	const several = 5
	mean, sd = z.Expect(c.Decode)
	if centre, width := z.Moments(); !(width < several) {
		mean = c.Decode(centre)
	}
	return mean, sd
}

// predictLevels finds the probability of each level, and the moments from those.
func (d Decoder) predictLevels(p *Prediction, z *predict.Distribution) {
	levels := d.column.Ladder.piles()
	for k, level := range levels {
		lower, upper, _ := d.column.latent(level)
		levels[k], p.Probabilities = d.ToFile(level), append(p.Probabilities, math.Exp(z.LogDensity(engine.Window(lower, upper))))
	}
	p.Mean = floats.Dot(p.Probabilities, levels)
	misses := make([]float64, len(levels))
	for k, level := range levels {
		misses[k] = (level - p.Mean) * (level - p.Mean)
	}
	p.Fill, p.SD = levels[floats.MinIdx(misses)], math.Sqrt(floats.Dot(p.Probabilities, misses))
}

func (d Decoder) predictCategory(z *predict.Distribution, truth float64, quantiles int) Prediction {
	c, nan := d.column, math.NaN()
	p := Prediction{Mean: nan, SD: nan, LogDensity: nan, Quantiles: slices.Repeat([]float64{nan}, quantiles), Probabilities: make([]float64, len(c.Levels))}
	for place, probability := range z.FirstAbove(c.Cuts) {
		p.Probabilities[c.Order[place]] = probability
	}
	if p.Fill = float64(floats.MaxIdx(p.Probabilities)); math.IsNaN(floats.Sum(p.Probabilities)) {
		p.Fill = nan
	}
	if !math.IsNaN(truth) {
		if p.LogDensity = math.Log(c.Novelty); slices.Contains(c.Order, int(truth)) {
			p.LogDensity = math.Log(p.Probabilities[int(truth)])
		}
	}
	return p
}

// PValue is the probability of a value as far out as the true one, on either side; for a category, of a level no more probable.
func (d Decoder) PValue(z *predict.Distribution, truth Truth, p Prediction) float64 {
	c := d.column
	if c.Kind != Category {
		cell, miss := c.cell(truth.Value, truth.Side)
		if c.stray(truth) {
			return math.Exp(c.logNovelty(miss))
		}
		return min(z.PValue(cell), math.Exp(c.logNovelty(miss)))
	}
	sum := 0.0
	for _, probability := range p.Probabilities {
		if math.Log(probability) <= p.LogDensity {
			sum += probability
		}
	}
	return min(max(sum, math.Exp(p.LogDensity)), 1)
}

// PredictFixed is Predict for a column that does not vary. A constant one keeps its value but for its Novelty.
// Where it would go then is unknown, and so are its spread and any quantile that far out.
func (d Decoder) PredictFixed(truth Truth, probabilities []float64) Prediction {
	c, x := d.column, d.ToFile(d.column.Centre)
	p := Prediction{Fill: x, Mean: x, SD: math.NaN(), LogDensity: math.NaN()}
	for _, probability := range probabilities {
		if min(probability, 1-probability) < c.Novelty/2 || c.Levels != nil {
			p.Quantiles = append(p.Quantiles, math.NaN())
		} else {
			p.Quantiles = append(p.Quantiles, x)
		}
	}
	if c.Levels != nil {
		p.Mean = math.NaN()
	}
	stays := math.Log1p(-c.Novelty)
	if c.Novelty == 0 { // a fit that was saved in format 1 is certain
		p.SD, stays = c.FixedSigma(), math.Inf(1)
	}
	if miss := truth.Value - c.Centre; miss == 0 {
		p.LogDensity = stays
	} else if !math.IsNaN(miss) {
		p.LogDensity = math.Log(c.Novelty)
	}
	return p
}
