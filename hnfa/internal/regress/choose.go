package regress

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/parallel"
)

// A Lead is by how many nats a row one way predicts held-back rows better than another, such as gauss units than direct weights alone, with its standard error.
// It is zero if it was not tried.
type Lead struct{ Nats, SE float64 }

// trivial is a lead that is not worth more nodes, however certain it is.
const trivial = 0.005

func (l Lead) clear() bool { return l.Nats > max(2*l.SE, trivial) }

// settled reports whether further folds could hardly change that.
func (l Lead) settled() bool { return l.Nats > max(4*l.SE, trivial) || l.Nats+l.SE < trivial }

// fit is choose for a problem in which some targets may be empty. Those get weights of 0.
func fit(ctx context.Context, p problem, most int, rng *rand.Rand) (f function, lead Lead) {
	empty := func(y []float64) bool { return !slices.ContainsFunc(y, func(x float64) bool { return !math.IsNaN(x) }) }
	all := p.y
	if p.y = slices.DeleteFunc(slices.Clone(all), empty); len(p.y) > 0 {
		f, lead = choose(ctx, p, most, rng)
	}
	for i, y := range all {
		if empty(y) {
			f.out, f.noise = slices.Insert(f.out, i, make([]float64, f.units()+len(p.x)+1)), slices.Insert(f.noise, i, 1)
		}
	}
	return f, lead
}

// choose fits a problem with at most so many units, or with none unless they predict clearly better.
func choose(ctx context.Context, p problem, most int, rng *rand.Rand) (function, Lead) {
	units, whole := min(most, p.affordableUnits()), p.turnable()
	var lead Lead
	if units > 0 && p.rows() >= fewestToDuel {
		lead = duel(ctx, rival{whole, units}, rival{whole, 0}, rng)
	}
	if lead.clear() && ctx.Err() == nil {
		return committee(ctx, whole, units, most, rng), lead
	}
	return newTrainer(p, 0, rng).train(ctx).result(), lead
}

// affordableUnits is the size of one function: what is enough for most tables, or fewer where a step would take too much arithmetic.
func (p problem) affordableUnits() int {
	const mostInward, mostWork = 320, 3e7
	units, width := 20, len(p.x)+1
	for units > 2 && (units*width > mostInward || float64(len(p.y)*(units+width))*math.Pow(float64(units*width), 2) > mostWork) {
		units--
	}
	return units
}

// A rival is a way to fit some targets: from these inputs, with so many units.
type rival struct {
	problem
	units int
}

const fewestToDuel = 20 // rows

// duel cross-validates two rivals that have the same targets, on no more folds than it takes to tell.
// Both start afresh for each fold: weights that had seen its rows would not forget them.
func duel(ctx context.Context, challenger, holder rival, rng *rand.Rand) (lead Lead) {
	const folds = 5
	order, most := rng.Perm(holder.rows()), math.Log(float64(holder.rows()))*float64(len(holder.y))
	var gains []float64
	for fold := 0; fold < folds && ctx.Err() == nil && (fold == 0 || !lead.settled()); fold++ {
		from, to := fold*len(order)/folds, (fold+1)*len(order)/folds
		losses := func(r rival) []float64 {
			return newTrainer(r.pick(slices.Concat(order[:from], order[to:])), r.units, rng).train(ctx).test(r.pick(order[from:to]))
		}
		own := losses(challenger)
		for t, loss := range losses(holder) {
			gains = append(gains, min(max(loss-own[t], -most), most)) // no one row decides
		}
		mean, sd := stat.MeanStdDev(gains, nil)
		lead = Lead{mean, stat.StdErr(sd, float64(len(gains)))}
	}
	return lead
}

// committee trains a function from several starts. Where the good ones agree it keeps the one with the most evidence. Where they do not, it keeps
// the average of as many as there is room for, whose squared error in any row is less than theirs by their variance there.
func committee(ctx context.Context, p problem, units, most int, rng *rand.Rand) function {
	const (
		starts    = 6
		worst     = 1.5  // the ratio of a member's noise variance to that one's
		agreement = 0.05 // the variance among members, in units of the noise, up to which they agree
	)
	trainers, evidence, order := make([]*trainer, starts), make([]float64, starts), make([]int, starts)
	for k := range trainers {
		trainers[k] = newTrainer(p, units, rng)
	}
	parallel.NewPool(min(p.threads, starts)).Run(starts, func(_, k int) { evidence[k] = trainers[k].train(ctx).evidence() })
	floats.ArgsortStable(evidence, order)
	precision := func(f function) float64 { return stat.GeometricMean(f.noise, nil) }
	var members []function
	for _, k := range slices.Backward(order) {
		if f := trainers[k].result(); len(members) == 0 || f.units() <= most && precision(f)*worst > precision(members[0]) {
			members, most = append(members, f), most-f.units()
		}
	}
	mean, variance := sum(members, 1/float64(len(members))), 0.0
	centre := mean.predict(p.x)
	for _, member := range members {
		for i, prediction := range member.predict(p.x) {
			floats.Mul(floats.SubTo(prediction, prediction, centre[i]), p.sharpness)
			variance += mean.noise[i] * floats.Dot(prediction, prediction) / float64(max(len(members)-1, 1)*p.rows()*len(p.y))
		}
	}
	if variance < agreement {
		return members[0]
	}
	return mean
}

// sum gives a multiple of the members' sum, as one function that has all their units, and the noise of the first.
func sum(members []function, factor float64) function {
	total := function{out: make([][]float64, len(members[0].out)), noise: members[0].noise}
	for _, member := range members {
		total.in = append(total.in, member.in...)
	}
	for i := range total.out {
		direct := make([]float64, len(members[0].out[i])-members[0].units())
		for _, member := range members {
			total.out[i] = append(total.out[i], member.out[i][:member.units()]...)
			floats.Add(direct, member.out[i][member.units():])
		}
		total.out[i] = append(total.out[i], direct...)
		floats.Scale(factor, total.out[i])
	}
	return total
}
