package hnfa

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
	"github.com/hnfalab/hnfalab/hnfa/internal/rotation"
)

// A Rotation turns loadings towards a simple structure. The zero value is Unrotated, except for a
// sample of sources that came out of the fit in their varimax structure, where it is Varimax too.
type Rotation string

// The rotations. Neither normalises the columns' rows first.
const (
	Unrotated Rotation = "none"    // the fit's own sources
	Varimax   Rotation = "varimax" // uncorrelated factors
	Oblimin   Rotation = "oblimin" // correlated factors, by direct oblimin with γ = 0
)

// Loadings are the weights from standardised sources to standardised columns.
type Loadings struct {
	Rotation Rotation
	Columns  []string // as [Fit.DataUnits] names them
	// Sources are named as in [Fit.Transform], and rotated ones "factor_1" and so on, the largest first.
	Sources []string
	// Mean and SD are the posterior's, with a row for each column. One that does not vary has zeros.
	Mean, SD *mat.Dense
	// Correlations are those of the factors under Oblimin, and otherwise nil.
	Correlations *mat.SymDense
}

// Loadings returns the loadings of the sources that feed the data's means. A rotation takes those of
// the lowest linear layer, and applies to each draw from the posterior.
func (f *Fit) Loadings(how Rotation) (*Loadings, error) {
	if how == "" {
		if how = Unrotated; f.Sampled() && f.simplified() {
			how = Varimax
		}
	}
	if !slices.Contains([]Rotation{Unrotated, Varimax, Oblimin}, how) {
		return nil, fmt.Errorf("there is no rotation %q; choose none, varimax or oblimin", how)
	}
	s, err := f.standardiser(how != Unrotated)
	if err != nil {
		return nil, err
	}
	l := &Loadings{Rotation: how, Columns: f.DataUnits()}
	for _, source := range s.sources {
		l.Sources = append(l.Sources, sourceName(f.net.Links[source.link].From, source.unit))
	}
	if how == Unrotated {
		l.Mean = s.loadings(f.net.Parameters, func(w engine.Weight) float64 { return w.Mean })
		l.SD = s.loadings(f.net.Parameters, func(w engine.Weight) float64 { return math.Sqrt(w.Var) })
		return l, nil
	}
	l.rotate(f.loadingDraws(s))
	return l, nil
}

// turnEvent is the kind of the event in which all the sources of a layer with variance neurons, or with other children than the columns, gave way to the varimax structure.
const turnEvent = "varimax"

// simplified reports whether the data leave open the directions of a whole layer that feeds their means.
func (f *Fit) simplified() bool {
	return len(explain.FreeLinks(f.net.Parameters)) > 0 || slices.ContainsFunc(f.report.History.Events, func(e Event) bool {
		return e.Kind == turnEvent && f.net.FeedsMeans(e.Layer-1)
	})
}

func sourceName(l, unit int) string { return fmt.Sprintf("source_%d_%d", l+1, unit+1) }

// A standardiser turns weights into loadings.
type standardiser struct {
	sources   []loadedSource
	columns   int
	varying   []int
	columnSDs []float64 // of those, as coded
}

type loadedSource struct {
	link, unit int
	sd         float64
}

// spreads gives the standard deviation over the fitted rows of each column, as coded, and then of each hidden unit's output.
func (f *Fit) spreads() (all []float64) {
	rows, columns := f.net, f.net.Layers[engine.Data].Size()
	switch {
	case len(f.report.Spreads) > 0:
		return f.report.Spreads
	case f.table != nil:
		for i := range columns {
			all = append(all, explain.ColumnSD(f.net, i))
		}
	default: // an older file, whose own rows stand in for the table's
		const standIns = 20_000
		var cells [][]float64
		cells, rows = f.net.Simulate(min(standIns, 500*standIns/columns), rand.New(rand.NewPCG(1, 5)), f.net.RestingInputs(standIns)...)
		for _, column := range cells {
			all = append(all, stat.PopStdDev(column, nil))
		}
	}
	for _, l := range f.net.Hidden() {
		for j := range f.net.Layers[l].Size() {
			all = append(all, rows.OutputSpread(l, j))
		}
	}
	return all
}

func (f *Fit) standardiser(forRotation bool) (standardiser, error) {
	names, _, places := f.schema.Shown()
	spreads := f.spreads()
	s := standardiser{columns: len(names), varying: places, columnSDs: spreads[:len(places)]}
	for k, link := range f.net.Links {
		if link.From == engine.Constant || link.From == f.net.Inputs() || link.To != engine.Data || link.Part != engine.Value || link.Empty() {
			continue
		}
		if forRotation && (len(s.sources) > 0 || !f.uncorrelated(link.From)) {
			continue
		}
		for j := range link.Tree.Sub {
			s.sources = append(s.sources, loadedSource{k, j, spreads[sum(sizes(f.net)[:link.From])+j]})
		}
	}
	switch {
	case len(s.sources) > 0:
		return s, nil
	case forRotation:
		return s, errors.New("a rotation takes linear sources that feed the data's means and whose own means have no parents, and this fit kept none")
	}
	return s, errors.New("this fit kept no source that feeds the data's means, so it has no loadings")
}

// uncorrelated reports whether a layer is linear, with nothing to feed its means.
func (f *Fit) uncorrelated(l int) bool {
	return f.net.Layers[l].Plan.Kind == engine.Linear &&
		!slices.ContainsFunc(f.net.Links, func(link *engine.Link) bool { return link.To == l && link.Part == engine.Value && !link.Empty() })
}

func (s standardiser) loadings(p *engine.Parameters, of func(engine.Weight) float64) *mat.Dense {
	m := mat.NewDense(s.columns, len(s.sources), nil)
	for i, column := range s.varying {
		for j, source := range s.sources {
			m.Set(column, j, of(p.Links[source.link].Weights[i][source.unit])*source.sd/s.columnSDs[i])
		}
	}
	return m
}

// loadingDraws returns a centre, and draws around it. A sample's draws wander among rotations, so
// each is first turned to match the others.
func (f *Fit) loadingDraws(s standardiser) (centre *mat.Dense, draws []*mat.Dense) {
	const count = 64
	mean := func(w engine.Weight) float64 { return w.Mean }
	if !f.Sampled() || f.Timed() { // in time each draw's sources have scales of their own, which only the moments leave out
		rng := rand.New(rand.NewPCG(1, 6))
		for range count {
			draws = append(draws, s.loadings(f.net.Parameters, func(w engine.Weight) float64 { return w.Mean + math.Sqrt(w.Var)*rng.NormFloat64() }))
		}
		return s.loadings(f.net.Parameters, mean), draws
	}
	for _, p := range f.posterior().Components(count) {
		draws = append(draws, s.loadings(p, mean))
	}
	centre = draws[0]
	for range 2 {
		sum := mat.NewDense(s.columns, len(s.sources), nil)
		for d, draw := range draws {
			draws[d] = rotation.Pattern(draw, rotation.Procrustes(draw, centre))
			sum.Add(sum, draws[d])
		}
		sum.Scale(1/float64(len(draws)), sum)
		centre = sum
	}
	return centre, draws
}

// rotate turns the centre, and then each draw from where the centre ended, so that factors keep their places.
func (l *Loadings) rotate(centre *mat.Dense, draws []*mat.Dense) {
	refine := func(A, from *mat.Dense) *mat.Dense {
		if l.Rotation == Oblimin {
			return rotation.Oblimin(A, from)
		}
		var T mat.Dense
		T.Mul(from, rotation.Varimax(rotation.Pattern(A, from)))
		return &T
	}
	T := refine(centre, rotation.Varimax(centre))
	T = inOrder(T, rotation.Pattern(centre, T))
	l.Mean = rotation.Pattern(centre, T)
	for d, draw := range draws {
		draws[d] = rotation.Pattern(draw, refine(draw, T))
	}
	l.SD = new(mat.Dense)
	l.SD.Apply(func(i, j int, mean float64) (rms float64) {
		for _, draw := range draws {
			rms = math.Hypot(rms, draw.At(i, j)-mean)
		}
		return rms / math.Sqrt(float64(len(draws)))
	}, l.Mean)
	for j := range l.Sources {
		l.Sources[j] = fmt.Sprint("factor_", j+1)
	}
	if l.Rotation == Oblimin {
		l.Correlations = new(mat.SymDense)
		l.Correlations.SymOuterK(1, T.T())
	}
}

// inOrder sorts the columns of T by the size of their pattern, and makes the strongest loadings of each positive.
func inOrder(T, pattern *mat.Dense) *mat.Dense {
	k, _ := T.Dims()
	order, sizes, signs := make([]int, k), make([]float64, k), make([]float64, k)
	for j := range k {
		order[j] = j
		for _, x := range mat.Col(nil, j, pattern) {
			sizes[j], signs[j] = sizes[j]+x*x, signs[j]+x*math.Abs(x)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	var sorted mat.Dense
	sorted.Apply(func(i, j int, _ float64) float64 { return math.Copysign(1, signs[order[j]]) * T.At(i, order[j]) }, T)
	return &sorted
}

// asLearnt returns the fit before its free layers were turned to a simple structure, which is the state to go on from.
func (f *Fit) asLearnt() *Fit {
	if f.Sampled() || !f.report.Summary.Converged || len(explain.FreeLinks(f.net.Parameters)) == 0 {
		return f
	}
	c := *f
	c.net = f.net.Clone()
	if explain.Unsimplify(c.net); f.table != nil {
		explain.Canonicalise(c.net)
		c.account()
	}
	return c.ready()
}
