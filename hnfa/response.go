package hnfa

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
)

// A Response is a modelled column against one input, with every other input at its median or its commonest level. It is in the files' units.
type Response struct {
	Input, Target string
	// X runs evenly over the input's range or, for a category, over the indices of those Levels that occur.
	X      []float64
	Levels []string
	// Mean, Q05 and Q95 describe a new value of the target at each X. For a logged column the mean is the geometric one.
	// A column of two values has no quantiles, and if it is a category its Mean is the probability of the level Event.
	Mean, Q05, Q95 []float64
	Event          string
	// Rows are the fitted rows that have the input, and a target that is a real number. RowX is the input there. RowY is the target moved
	// to where the other inputs are held: as many standard deviations from the mean there as it is from its own.
	Rows       []int
	RowX, RowY []float64
}

// Response simulates a target along one input. In time, all else is as in one or another of the fitted rows.
func (f *Fit) Response(input, target string, seed uint64) (*Response, error) {
	k, j := slices.Index(f.Inputs(), input), slices.Index(f.schema.Names, target)
	switch {
	case len(f.schema.Inputs) == 0:
		return nil, ErrNoInputs
	case f.table == nil:
		return nil, ErrNoData
	case k < 0:
		return nil, fmt.Errorf("the fit has no input %q; it has %s", input, listNames(f.Inputs()))
	case j < 0:
		return nil, fmt.Errorf("the fit does not model a column %q; it has %s", target, listNames(f.schema.Names))
	case !f.schema.Inputs[k].Varies():
		return nil, fmt.Errorf("the input %q never varies, so nothing responds to it", input)
	case f.schema.Coding[j].Units() != 1:
		return nil, fmt.Errorf("%q is constant or a category of several levels, and so makes no curve; predict gives its probabilities", target)
	}
	const points = 60
	r, values := &Response{Input: input, Target: target, Levels: slices.Clone(f.schema.Inputs[k].Levels)}, f.schema.Believed(f.table, len(f.schema.Names)+k)
	seen := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(values), math.IsNaN))))
	if r.X = seen; r.Levels == nil {
		r.X = floats.Span(make([]float64, points), seen[0], seen[len(seen)-1])
	}
	left, grid := f.leftover(f.schema.Unit(j)), f.holding(k, r.X)
	if f.Timed() {
		f.trace(r, j, left.replayed(f.posterior(), len(r.X), grid, seed))
	} else {
		f.trace(r, j, f.simulated(left.unit, grid, seed))
	}
	f.adjustRows(r, j, left, values, f.holding(k, values))
	for _, xs := range [][]float64{r.X, r.RowX} {
		for t, x := range xs {
			xs[t] = f.schema.Loading.Scale(input).ToFile(x)
		}
	}
	return r, nil
}

// holding codes rows in which one input has the given values, and the others their typical ones.
func (f *Fit) holding(input int, values []float64) (columns []engine.Column) {
	for k, in := range f.schema.Inputs {
		own := values
		if k != input {
			typical, cells := math.NaN(), slices.DeleteFunc(f.table.Column(in.Name), math.IsNaN)
			if slices.Sort(cells); in.Levels != nil {
				typical = float64(floats.MaxIdx(in.Shares))
			} else if len(cells) > 0 {
				typical = stat.Quantile(0.5, stat.Empirical, cells, nil)
			}
			own = slices.Repeat([]float64{typical}, len(values))
		}
		columns = append(columns, in.Code(own)...)
	}
	return columns
}

// simulated draws a unit's latent values at each point of some inputs. Every point gets the same random numbers, so that a curve comes out smooth.
func (f *Fit) simulated(unit int, inputs []engine.Column, seed uint64) func(point int) []float64 {
	const draws, each = 8, 256
	rng, parameters := rand.New(rand.NewPCG(seed, 7)), make([]*engine.Parameters, draws)
	for k := range parameters {
		parameters[k] = f.posterior().Draw(rng)
	}
	return func(point int) (values []float64) {
		rng, given := rand.New(rand.NewPCG(seed, 8)), engine.PickRows(inputs, slices.Repeat([]int{point}, each))
		for _, p := range parameters {
			latent, _ := p.Simulate(each, rng, given...)
			values = append(values, latent[unit]...)
		}
		return values
	}
}

// A leftover is what the inputs leave of a unit's latent value in each fitted row.
type leftover struct {
	unit   int
	seen   []int
	level  []float64 // what earlier rows lead one to expect
	shocks []float64 // the rest, in standard deviations
	doubts []float64 // about that, where a cell is a window
}

func (f *Fit) leftover(unit int) leftover {
	l := leftover{unit: unit, level: f.repeated(0), shocks: f.repeated(0), doubts: f.repeated(0)}
	cells, own := f.net.Node(engine.Data, unit, engine.Value), explain.Outlooks(f.posterior(), f.Rows(), f.net.Given())[unit]
	for t := range f.Rows() {
		if f.net.Data()[unit].Seen(t) {
			l.seen = append(l.seen, t)
		}
	}
	if f.Timed() {
		l.level = f.carried()(unit)
		offset := 0.0
		for _, t := range l.seen {
			offset += (cells.Mean[t] - own.Mean[t] - l.level[t]) / float64(len(l.seen))
		}
		floats.AddConst(offset, l.level)
	}
	for _, t := range l.seen {
		sd := math.Sqrt(own.Variance[t])
		l.shocks[t], l.doubts[t] = (cells.Mean[t]-own.Mean[t]-l.level[t])/sd, math.Sqrt(cells.Var[t])/sd
	}
	return l
}

// replayed stands in for [Fit.simulated] in time, where a simulated series would wander elsewhere than the table did.
// It moves the fitted rows to each point.
func (l leftover) replayed(p engine.Posterior, points int, inputs []engine.Column, seed uint64) func(point int) []float64 {
	const draws = 2048
	there := explain.Outlooks(p, points, inputs)[l.unit]
	return func(point int) []float64 {
		rng, values := rand.New(rand.NewPCG(seed, 8)), make([]float64, draws)
		for k := range values {
			t := l.seen[k*len(l.seen)/draws]
			values[k] = there.Mean[point] + l.level[t] + math.Sqrt(there.Variance[point])*(l.shocks[t]+l.doubts[t]*rng.NormFloat64())
		}
		return values
	}
}

// trace fills in the curve, from draws of the latent value at each point.
func (f *Fit) trace(r *Response, column int, latent func(point int) []float64) {
	c, d, scale := f.schema.Coding[column], f.schema.Decoders()[column], f.schema.Loading.Scale(r.Target)
	for point := range r.X {
		values := latent(point)
		for k, z := range values {
			values[k] = scale.FromFile(d.Value(func(int) float64 { return z }))
		}
		if slices.Sort(values); c.Kind == coding.Category {
			event := slices.Max(c.Order)
			first, _ := slices.BinarySearch(values, float64(event))
			r.Mean, r.Event = append(r.Mean, 1-float64(first)/float64(len(values))), c.Levels[event]
			continue
		}
		quantile := func(p float64) float64 { return scale.ToFile(stat.Quantile(p, stat.Empirical, values, nil)) }
		if r.Mean = append(r.Mean, scale.ToFile(stat.Mean(values, nil))); c.Kind != coding.Binary {
			r.Q05, r.Q95 = append(r.Q05, quantile(0.05)), append(r.Q95, quantile(0.95))
		}
	}
}

// adjustRows fills in the rows.
func (f *Fit) adjustRows(r *Response, column int, left leftover, values []float64, held []engine.Column) {
	d, moved := f.schema.Decoders()[column], explain.Outlooks(f.posterior(), f.Rows(), held)[left.unit]
	for _, t := range left.seen {
		if x := values[t]; !f.net.Data()[left.unit].Cell(t).Windowed() && !math.IsNaN(x) {
			z := moved.Mean[t] + left.level[t] + left.shocks[t]*math.Sqrt(moved.Variance[t])
			r.Rows, r.RowX, r.RowY = append(r.Rows, t), append(r.RowX, x), append(r.RowY, d.Value(func(int) float64 { return z }))
		}
	}
}
