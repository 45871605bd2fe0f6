package hnfa

import (
	"cmp"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

// A Hyperparameter is one sigma of one of Neal's hierarchies. Like the priors, it is on the scale
// of the standardised columns, unless the model leaves them unscaled.
type Hyperparameter struct {
	// Prior is "A", "B", "bias", "variance_bias", "noise", "variance_noise", "drift" or "adjust".
	Prior string
	// To is the layer that it governs, and From, for A and B, the layer that the weights leave.
	From, To int
	// Level is prior.Group or prior.Subgroup. A sub-group belongs to a Unit: one of From for A and B,
	// and otherwise one of To. For a group, Unit is -1. In the layer of the inputs it indexes [Fit.Inputs].
	Level prior.Level
	Unit  int
	// Removed marks the last posterior of a unit that the fit removed, under the prior that it had then.
	// Such units are numbered after the kept ones. A sample leaves one out for each source that it shows beyond the fit's.
	Removed bool

	Hierarchy prior.Hierarchy
	Posterior Sigma
}

// Hyperparameters returns the posterior of every group and sub-group sigma that has a finite alpha.
// In a sample that counts its sources, that of a source is given that the source is there.
func (f *Fit) Hyperparameters() []Hyperparameter {
	var all []Hyperparameter
	f.eachHyperparameter(func(h Hyperparameter, of func(*engine.Parameters) engine.Precision) {
		if h.Removed || !f.Sampled() {
			h.Posterior = variationalSigma(of(f.reported()))
		} else {
			h.Posterior = sampledSigma(f.draws, of, func(draw *engine.Parameters) bool {
				owner := cmp.Or(h.From, h.To) - 1
				return owner == engine.Data || owner != draw.Counted() || h.Unit < draw.Present(owner)
			})
		}
		all = append(all, h)
	})
	return all
}

// eachHyperparameter visits the hyperparameters, each with the way to find it in the fit's network or in a draw.
func (f *Fit) eachHyperparameter(visit func(Hyperparameter, func(*engine.Parameters) engine.Precision)) {
	_, _, places := f.schema.Shown()
	tree := func(h Hyperparameter, populated bool, of func(*engine.Parameters) *engine.Tree) {
		t := of(f.net.Parameters)
		h.Hierarchy = t.Prior
		if populated && t.LearnsGroup() {
			h.Level, h.Unit = prior.Group, -1
			visit(h, func(n *engine.Parameters) engine.Precision { return of(n).Group })
		}
		for j, copies := 0, 0; populated && t.LearnsSub() && j < len(t.Sub); j++ {
			if t.Copies(j) {
				copies++
				continue
			}
			if h.Level, h.Unit = prior.Subgroup, j-copies; h.From == 0 && h.To == 1 {
				h.Unit = places[j]
			}
			visit(h, func(n *engine.Parameters) engine.Precision { return of(n).Sub[j] })
		}
	}
	for k, link := range f.net.Links {
		h := Hyperparameter{Prior: []string{"A", "B"}[link.Part], From: link.From + 1, To: link.To + 1}
		if link.From == engine.Constant {
			h.Prior = []string{"bias", "variance_bias"}[link.Part]
		}
		tree(h, !link.Empty(), func(n *engine.Parameters) *engine.Tree { return &n.Links[k].Tree })
		for j, removed := range link.Removed {
			h.Hierarchy, h.Level, h.Unit, h.Removed = removed.Prior, prior.Subgroup, len(link.Tree.Sub)+j, true
			visit(h, func(*engine.Parameters) engine.Precision { return removed.Sub })
		}
	}
	for l, layer := range f.net.Layers {
		noise := []string{"noise", "variance_noise"}[layer.NoisyPart()]
		tree(Hyperparameter{Prior: noise, To: l + 1}, layer.Size() > 0, func(n *engine.Parameters) *engine.Tree { return &n.Layers[l].Noise })
		tree(Hyperparameter{Prior: "drift", To: l + 1}, len(layer.Drift.Sub) > 0, func(n *engine.Parameters) *engine.Tree { return &n.Layers[l].Drift })
		tree(Hyperparameter{Prior: "adjust", To: l + 1}, layer.Size() > 0, func(n *engine.Parameters) *engine.Tree { return &n.Layers[l].Adjust })
	}
}
