package engine

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/prior"
)

// Tree holds the group and sub-group levels of one of Neal's hierarchies.
// A level whose alpha is omitted is a copy of its parent.
type Tree struct {
	Prior prior.Hierarchy
	Group Precision
	Sub   []Precision
	Tied  []bool // as in a [LayerPlan]; such an entry of Sub is a copy of the one before it
}

// fixedPrior is a hierarchy whose every sigma is 1.
var fixedPrior = prior.Hierarchy{Group: math.Inf(1), Subgroup: math.Inf(1), Parameter: math.Inf(1), Adjust: math.Inf(1)}

func newTree(h prior.Hierarchy) Tree {
	t := Tree{Prior: h}
	t.Group = t.top()
	return t
}

// LearnsGroup reports whether the group's precision is random.
func (t *Tree) LearnsGroup() bool { return !omitted(t.Prior.Group) }

// LearnsSub reports whether each sub-group has a precision of its own.
func (t *Tree) LearnsSub() bool { return !omitted(t.Prior.Subgroup) }

// Copies reports whether entry j of Sub only repeats the one before it.
func (t *Tree) Copies(j int) bool { return j < len(t.Tied) && t.Tied[j] }

// held is the precision of a sub-group that is taken out of its hierarchy, to hold its weights at 0.
var held = point(1 << 40)

func (p Precision) isHeld() bool { return p.Mean == held.Mean }

// free reports whether entry j of Sub is a draw of its own from the group.
func (t *Tree) free(j int) bool { return !t.Copies(j) && !t.Sub[j].isHeld() }

// top is the mean precision at the top of the hierarchy.
func (t *Tree) top() Precision { return point(math.Exp(-2 * t.Prior.LogWidth)) }

// grow adds a sub-group that starts at the given precision, as far as the prior lets it.
func (t *Tree) grow(start float64) {
	if len(t.Sub) == 0 && t.LearnsGroup() {
		t.Group = point(start)
	}
	sub := t.Group
	if t.LearnsSub() {
		sub = point(start)
	}
	t.Sub = append(t.Sub, sub)
}

// update conditions both levels on the Gaussian values below them:
// sub-group j has counts[j] of them, whose weighted squares add up to squares[j]. It uses both up.
func (t *Tree) update(counts, squares []float64, rng *rand.Rand) {
	a, b := t.Prior.Group, t.Prior.Subgroup
	for j := range t.Sub {
		if t.Sub[j].isHeld() {
			counts[j], squares[j] = 0, 0
		}
	}
	if !t.LearnsSub() {
		if t.LearnsGroup() {
			t.Group = gammaPosterior((a+floats.Sum(counts))/2, (a*t.top().Inverse+floats.Sum(squares))/2, rng)
		}
		t.tie()
		return
	}
	for j := len(t.Sub) - 1; j > 0; j-- {
		if t.Copies(j) {
			counts[j-1], squares[j-1] = counts[j-1]+counts[j], squares[j-1]+squares[j]
		}
	}
	for j := range t.Sub {
		if t.Copies(j) {
			t.Sub[j] = t.Sub[j-1]
		} else if !t.Sub[j].isHeld() {
			t.Sub[j] = gammaPosterior((b+counts[j])/2, (b*t.Group.Inverse+squares[j])/2, rng)
		}
	}
	if t.LearnsGroup() {
		t.updateAboveSubs(rng)
	}
}

// updateAboveSubs conditions the group's precision on those of its sub-groups.
func (t *Tree) updateAboveSubs(rng *rand.Rand) {
	a, b, count, sum := t.Prior.Group, t.Prior.Subgroup, 0.0, 0.0
	for j, sub := range t.Sub {
		if t.free(j) {
			count, sum = count+1, sum+sub.Mean
		}
	}
	t.Group = gigPosterior((a-b*count)/2, a*t.top().Inverse/2, b*sum/2, rng)
}

func (t *Tree) tie() {
	for j := range t.Sub {
		if !t.Sub[j].isHeld() {
			t.Sub[j] = t.Group
		}
	}
}

// cost is E[ln q − ln p] of the tree's own precisions.
func (t *Tree) cost() float64 {
	cost := 0.0
	if t.LearnsGroup() {
		cost = t.Group.cost(t.top(), t.Prior.Group)
	}
	if t.LearnsSub() {
		for j, sub := range t.Sub {
			if t.free(j) {
				cost += sub.cost(t.Group, t.Prior.Subgroup)
			}
		}
	}
	return cost
}
