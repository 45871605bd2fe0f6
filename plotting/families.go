package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/prior"
)

// A family is the sigmas under one prior.
type family struct {
	prior     string
	from, to  int
	ofInputs  bool // the weights leave the inputs
	hierarchy prior.Hierarchy
	// The group has at most one posterior, and so have the removed units, which are pooled.
	group, kept, removed []posterior
}

// A posterior is that of one sigma, or the even mixture of several.
type posterior struct {
	name   string
	color  color.NRGBA
	level  prior.Level
	sigmas []hnfa.Sigma
	source bool // whether the colour is a source's
}

func (p posterior) logSigmaDensity(logSigma float64) (density float64) {
	for _, sigma := range p.sigmas {
		density += sigma.LogSigmaDensity(logSigma) / float64(len(p.sigmas))
	}
	return density
}

// logRange returns the ln sigmas between which nearly all the mass lies, kept within reach of an axis.
func (p posterior) logRange() (lo, hi float64) {
	lo, hi = 350, -350
	for _, sigma := range p.sigmas {
		lo, hi = min(lo, math.Log(sigma.Quantile(1e-3))), max(hi, math.Log(sigma.Quantile(1-1e-3)))
	}
	return max(lo, -350), min(hi, 350)
}

func (m family) name() string {
	if m.ofInputs {
		return fmt.Sprintf("%s from the inputs to layer %d", m.prior, m.to)
	}
	if m.from != 0 {
		return fmt.Sprintf("%s from layer %d to %d", m.prior, m.from, m.to)
	}
	return fmt.Sprintf("%s of layer %d", m.prior, m.to)
}

// mostKept is how many of a family's units a panel shows.
func (m family) mostKept(o Options) int {
	switch {
	case len(o.Units)+len(o.Columns)+len(o.Inputs) > 0 || o.Layer != 0:
		return maxPanels
	case m.from == 0:
		return 10
	}
	return 20
}

// specOf returns the specification of a hierarchy, with any scaling worked into its width.
func specOf(h prior.Hierarchy) prior.Spec {
	width, _ := strconv.ParseFloat(prior.FormatLog(h.LogWidth, 3), 64) // out of range, it is 0 or infinite
	s := prior.Spec{Width: width, AlphaGroup: h.Group, AlphaSubgroup: h.Subgroup, AlphaParameter: h.Parameter, TwoPoint: h.TwoPoint}
	if !slices.Contains(h.Levels(), prior.Subgroup) {
		s.AlphaSubgroup, s.AlphaParameter = h.Parameter, math.Inf(1)
	}
	return s
}

// families sorts the sigmas that o asks for by their prior, those of the weights first. A unit that
// was removed under another prior than its family's is left out: the gap between the two would
// look like the data's doing.
func (f *Figure) families(fit *hnfa.Fit, o Options) ([]family, error) {
	wanted, err := wantedUnits(fit, o)
	if err != nil {
		return nil, err
	}
	var families []family
	inputs := columnLabels(fit.Inputs())
	labels, incomparable := columnLabels(fit.DataUnits()), map[source]bool{}
	for _, h := range fit.Hyperparameters() { // which lists removed units last
		unit := source{cmp.Or(h.From, h.To), h.Unit}
		if !wanted(unit.layer, h) {
			continue
		}
		i := slices.IndexFunc(families, func(m family) bool { return m.prior == h.Prior && m.from == h.From && m.to == h.To })
		if i < 0 {
			i, families = len(families), append(families, family{prior: h.Prior, from: h.From, to: h.To, ofInputs: h.From > len(fit.Structure().Layers), hierarchy: h.Hierarchy})
		}
		m, p := &families[i], posterior{name: "group", color: blue, level: h.Level, sigmas: []hnfa.Sigma{h.Posterior}}
		switch {
		case h.Unit < 0:
			m.group = append(m.group, p)
		case h.Removed && h.Hierarchy != m.hierarchy:
			incomparable[unit] = true
		case h.Removed:
			if len(m.removed) > 0 {
				p.sigmas = append(p.sigmas, m.removed[0].sigmas...)
			}
			p.name, p.color = fmt.Sprint(len(p.sigmas), " removed"), faint
			m.removed = []posterior{p}
		case m.ofInputs:
			p.name = inputs[h.Unit]
			m.kept = append(m.kept, p)
		case unit.layer == 1:
			p.name = labels[h.Unit]
			m.kept = append(m.kept, p)
		default:
			p.name, p.color, p.source = "source "+unit.String(), unit.color(), true
			m.kept = append(m.kept, p)
		}
	}
	if len(incomparable) > 0 {
		f.note("Left out: %s removed at an earlier stage, under another prior.", count(len(incomparable), "unit"))
	}
	return pick(families, ranked(len(families), func(i int) float64 { return float64(min(families[i].from, 1)) })), nil
}

// firstPanels keeps what there is room for.
func firstPanels[T any](f *Figure, all []T, most int) []T {
	if len(all) > most {
		f.omit(most, len(all), "panels", "Of %d panels, %s shown.", len(all), isOrAre(most))
	}
	return all[:min(len(all), most)]
}

// wantedUnits returns a test of whether o asks for a hyperparameter, given the
// layer that it belongs to.
func wantedUnits(fit *hnfa.Fit, o Options) (func(layer int, h hnfa.Hyperparameter) bool, error) {
	if layer := fit.Structure().Inputs; len(o.Inputs) > 0 || layer != nil && o.Layer == layer.Number {
		return wantedInputs(fit, o)
	}
	var asked []source
	var err error
	if o.Layer == 1 || len(o.Columns) > 0 {
		if o.Layer > 1 {
			return nil, fmt.Errorf("columns belong to layer 1: choose units of layer %d instead", o.Layer)
		}
		var columns []column
		if o, err = unitsAsColumns(fit, o); err == nil {
			columns, err = new(Figure).chooseColumns(fit.Columns(), o, inOrder(len(fit.Columns())))
		}
		for _, c := range columns {
			asked = append(asked, source{1, c.index})
		}
	} else {
		asked, err = sourcesIn(fit, o)
	}
	return func(layer int, h hnfa.Hyperparameter) bool {
		if len(o.Units)+len(o.Columns) == 0 {
			return o.Layer == 0 || layer == o.Layer
		}
		return layer == asked[0].layer && (h.Unit < 0 || !h.Removed && slices.Contains(asked, source{layer, h.Unit}))
	}, err
}

// wantedInputs is wantedUnits for the layer of the inputs.
func wantedInputs(fit *hnfa.Fit, o Options) (func(layer int, h hnfa.Hyperparameter) bool, error) {
	inputs := fit.Structure().Inputs
	switch {
	case inputs == nil:
		return nil, hnfa.ErrNoInputs
	case len(o.Units)+len(o.Columns) > 0 || o.Layer != 0 && o.Layer != inputs.Number:
		return nil, errors.New("choose inputs by name, and without units, columns or another layer")
	}
	asked, err := findColumns(fit.Inputs(), o.Inputs)
	return func(layer int, h hnfa.Hyperparameter) bool {
		return layer == inputs.Number && (len(asked) == 0 || h.Unit < 0 || slices.Contains(asked, h.Unit))
	}, err
}
