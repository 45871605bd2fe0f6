package hnfa

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/model"
	"github.com/hnfalab/hnfalab/hnfa/internal/regress"
)

// Inputs returns the names of the columns that the fit is conditioned on. They are not among its Columns, and follow those in its Table.
func (f *Fit) Inputs() []string { return f.schema.Header()[len(f.schema.Names):] }

// InputUnits names what the inputs are coded as: a standardised number, or an indicator of a level or of gaps, less its mean.
func (f *Fit) InputUnits() []string { return f.schema.InputUnits() }

func (m *Model) inputsInfo(count int) *LayerInfo {
	if m.Inputs == nil {
		return nil
	}
	return &LayerInfo{Number: len(m.Layers) + 2, Name: model.InputLayer, Activation: Linear, Units: count, Declared: count}
}

// sizes gives the number of units of the data and of each hidden layer.
func sizes(n *engine.Network) []int { return n.Sizes()[:1+len(n.Hidden())] }

// admitInputs has the model agree with the table on whether there are inputs.
func (l *learner) admitInputs(asked []string) error {
	switch has := l.schema.Header()[len(l.schema.Names):]; {
	case slices.ContainsFunc(asked, func(name string) bool { return !slices.Contains(has, name) }):
		return errors.New("the fit that is continued does not have these inputs; fit the table afresh")
	case len(has) == 0 && l.model.Inputs != nil:
		return errors.New("the model says what the inputs feed, but the table has none; name them with --inputs")
	case len(has) > 0 && l.model.Inputs == nil:
		l.model.Inputs = new(Inputs)
	}
	return nil
}

// regress fits the data as functions of the inputs, as far as an architecture allows.
func (l *learner) regress(ctx context.Context, plan engine.Architecture) {
	stage, from, to := l.stage, l.from, l.to
	l.enter("regressing on the inputs", 0, 0)
	if l.opts.Observer != nil {
		l.observe(0, math.NaN(), engine.New(plan, 0, l.part))
	}
	l.start = regress.Find(ctx, plan, l.partRows, l.part, l.opts.Seed, l.opts.Threads)
	l.enter(stage, from, to)
}

// fresh gives the network that a declared model starts from.
func (l *learner) fresh(ctx context.Context, plan engine.Architecture) *engine.Network {
	if l.model.Inputs == nil {
		return engine.New(plan, l.partRows, l.part)
	}
	l.regress(ctx, plan)
	residuals := l.start.Residuals()
	n := engine.New(plan, l.partRows, append(residuals, l.part[len(residuals):]...))
	l.start.Graft(n)
	return n
}

// setInputsAside leaves the search, for now, only what the inputs do not explain. Models of that need no inputs.
func (l *learner) setInputsAside(ctx context.Context) error {
	if len(l.schema.Inputs) == 0 {
		return nil
	}
	plan, err := l.plan((*Model)(new(Model).declared().Conditioned(true, true, 0)))
	if err == nil {
		l.regress(ctx, plan)
		l.part = l.start.Residuals()
	}
	return err
}

// takeInputsBack turns the model of those residuals, and its fit, into those of the data.
func (l *learner) takeInputsBack(ctx context.Context) error {
	if l.start == nil || l.model.Inputs != nil {
		return nil
	}
	l.start.Revise(ctx, l.search.Net)
	old := l.model.declared()
	l.model = (*Model)(old.Conditioned(l.start.Units(engine.Value) > 0, l.start.Units(engine.Variance) > 0, l.start.Swayed()))
	plan, err := l.plan(l.model)
	if err == nil {
		l.search.Condition(plan, l.model.declared().Namesakes(old), l.start.Graft)
	}
	return err
}

// startRemarks says what held-back rows made of gauss units on the inputs.
func startRemarks(start *regress.Start) (said []string) {
	for part, of := range []string{"means", "variances"} {
		if start == nil || start.Leads[part] == (regress.Lead{}) {
			continue
		}
		lead, did, verdict := start.Leads[part], "gained", "so direct weights suffice"
		if lead.Nats < 0 {
			did = "lost"
		}
		if start.Units(engine.Part(part)) > 0 {
			verdict = "so the fit started with them"
		}
		said = append(said, fmt.Sprintf("For the %s, gauss units on the inputs %s %.3f ± %.3f nats a held-back row, %s.", of, did, math.Abs(lead.Nats), lead.SE, verdict))
	}
	return said
}

// inputRemarks says which inputs could say nothing, and which have gaps.
func (f *Fit) inputRemarks() (said []string) {
	var constant, gappy []string
	for _, in := range f.schema.Inputs {
		if !in.Varies() {
			constant = append(constant, in.Name)
		} else if in.Gaps > 0 {
			gappy = append(gappy, in.Name)
		}
	}
	if len(constant) > 0 {
		said = append(said, "Inputs that never vary, and so say nothing: "+listNames(constant)+".")
	}
	if len(gappy) > 0 {
		said = append(said, "Inputs with gaps, which count as a level of their own and are not filled: "+listNames(gappy)+".")
	}
	return said
}
