package contest

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/predict"
	"github.com/hnfalab/hnfalab/hnfa/internal/search"
)

// A Judge cross-validates fits of one table. For each fold it lets a fit converge again
// without those cells, and takes the log density that it then gives them.
type Judge struct {
	ctx    context.Context
	search *search.Search // which accounts for the sweeps
	folds  []fold
	marks  map[*engine.Network]*marks

	coverage    float64 // the share of the cells that are in the folds
	interrupted bool    // some fold could not be finished
}

// marks are a fit's errors on the cells of its first few folds.
type marks struct {
	folds           int
	rows            []int
	squares, losses []float64
}

// NewJudge prepares to judge fits of the cells that a search has in view.
func NewJudge(ctx context.Context, s *search.Search) *Judge {
	j := &Judge{ctx: ctx, search: s, marks: map[*engine.Network]*marks{}}
	j.folds, j.coverage = deal(s.Net.Rows(), s.Net.Modelled(), s.Options().Seed)
	return j
}

// mark gives a fit's marks on at least so many folds, or nil if the search stops first.
func (j *Judge) mark(fit *engine.Network, count int) *marks {
	if j.marks[fit] == nil {
		j.marks[fit] = new(marks)
	}
	m, opts := j.marks[fit], j.search.Options()
	for ; m.folds < count; m.folds++ {
		f := j.folds[m.folds]
		visible, hidden := f.hide(fit.Data())
		relearnt := j.search.Relearn(fit, visible)
		p := predict.Predictor{Posterior: engine.Posterior{Moments: relearnt}, Seed: opts.Seed, Threads: opts.Threads}
		if relearnt == nil || p.Sit(j.ctx, visible, hidden) != nil {
			j.interrupted = true
			return nil
		}
		for k, gap := range hidden {
			units := 1.0
			if !gap.Truth.Windowed() { // fits may have scaled a column differently
				units = gap.Truth.Width / f[k].Truth.Width
			}
			miss := (gap.Mean - gap.Truth.Value) / units
			m.rows, m.squares, m.losses = append(m.rows, gap.Row), append(m.squares, miss*miss), append(m.losses, -gap.LogDensity-math.Log(units))
		}
	}
	return m
}

// A Lead is by how many nats a held-back cell one fit predicts better than another, with its standard error.
type Lead struct{ Nats, SE float64 }

// trivial is a lead that is not worth a larger model, however certain it is.
const trivial = 0.002

// Clear reports whether the lead is beyond both doubt and triviality.
func (l Lead) Clear() bool { return l.Nats > max(2*l.SE, trivial) }

// lost reports whether the other fit's lead is clear.
func (l Lead) lost() bool { return Lead{-l.Nats, l.SE}.Clear() }

// foresee takes the lead on a fraction f of the cells, and gives a verdict on that of them all, which will lie about
// SE·√(1 − f) from it and have the standard error SE·√f. The verdict must not fall as the lead rises. It is sure if the rest could hardly change it.
func (l Lead) foresee(f float64, verdict func(Lead) bool) (likely, sure bool) {
	const hardly = 2.5 // standard errors
	doubt, se := hardly*l.SE*math.Sqrt(1-f), l.SE*math.Sqrt(f)
	return verdict(Lead{l.Nats, se}), verdict(Lead{l.Nats - doubt, se}) == verdict(Lead{l.Nats + doubt, se})
}

// lead compares two fits on the cells that both were marked on. One of n cells counts for at most ln n
// nats, as if each fit had hedged its forecast with 1/n of the other's. The cells of a row share
// its sources, so the standard error takes rows to be independent, not cells. Few rows hardly know it, so it is
// widened until two of it are as rare as under Student's t.
func lead(a, b *marks) Lead {
	n := min(len(a.losses), len(b.losses))
	if n < 2 {
		return Lead{0, math.Inf(1)}
	}
	gains, most := make([]float64, n), math.Log(float64(n))
	for k := range gains {
		if gain := b.losses[k] - a.losses[k]; !math.IsNaN(gain) {
			gains[k] = min(max(gain, -most), most)
		}
	}
	mean := floats.Sum(gains) / float64(n)
	var byRow []float64
	for k, t := range a.rows[:n] {
		byRow = append(byRow, make([]float64, max(t+1-len(byRow), 0))...)
		byRow[t] += gains[k] - mean
	}
	rows := len(slices.Compact(slices.Sorted(slices.Values(a.rows[:n]))))
	if rows < 2 {
		return Lead{mean, math.Inf(1)}
	}
	student := distuv.StudentsT{Sigma: 1, Nu: float64(rows - 1)}
	return Lead{mean, floats.Norm(byRow, 2) / float64(n-1) * student.Quantile(distuv.UnitNormal.CDF(2)) / 2}
}

// reckless reports whether a fit is far worse than another once its losses count in full, but for the worst hundredth. A lead forgives
// a wild cell, but not a fit that is sure and wrong again and again, as on the wrong branch of a sharp curve.
func (m *marks) reckless(other *marks) bool {
	n := min(len(m.losses), len(other.losses))
	excesses := floats.SubTo(make([]float64, n), m.losses[:n], other.losses[:n])
	excesses = slices.DeleteFunc(excesses, math.IsNaN)
	slices.Sort(excesses)
	return floats.Sum(excesses[:len(excesses)*99/100]) > near*float64(n)
}

// duel gives a verdict on the lead of a over b, and that lead, from no more folds than it takes to be sure.
// If the search stops first, the verdict is no.
func (j *Judge) duel(a, b *engine.Network, verdict func(Lead) bool) (won bool, l Lead) {
	l = j.compare(a, b, func(l Lead, f float64) (sure bool) {
		won, sure = l.foresee(f, verdict)
		return sure && !math.IsInf(l.SE, 1)
	})
	return won && !j.interrupted, l
}

// Lead gives the lead of a over b on all the folds, or on as many as there were before the search stopped.
func (j *Judge) Lead(a, b *engine.Network) Lead {
	return j.compare(a, b, func(Lead, float64) bool { return false })
}

// compare adds folds until the lead on some fraction of them is enough.
func (j *Judge) compare(a, b *engine.Network, enough func(l Lead, fraction float64) bool) Lead {
	l := lead(new(marks), new(marks))
	for count := 1; count <= len(j.folds); count++ {
		ours, theirs := j.mark(a, count), j.mark(b, count)
		if ours == nil || theirs == nil {
			break
		}
		if l = lead(ours, theirs); enough(l, float64(min(ours.folds, theirs.folds))/float64(len(j.folds))) {
			break
		}
	}
	return l
}
