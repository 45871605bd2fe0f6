package engine

import (
	"context"
	"math"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Filtered is what rows say when each may use only the earlier ones of its series.
type Filtered struct {
	// Costs has for each row a bound on minus the log density of its cells, given the state that the earlier rows left.
	Costs []float64
	// Strains has for each row Σ ½·p·e² over its nodes, with their residuals e taken from what that state
	// predicts. In a linear Gaussian model twice this is χ², with a degree of freedom for each cell.
	Strains []float64
	// States has the state after each of the rows that were asked for.
	States []*State
}

// FilterOptions say what a filter is to give.
type FilterOptions struct {
	Origins []int // rows, or Missing for the start of a series, after which to keep the state. If there are any, the costs of windows are looser.
	Tight   bool  // improve on the bound by importance sampling, where the model allows it
	Threads int
	// Start, if not nil, may put each row where it starts, from its own cells and earlier ones. It reports whether it did.
	Start func(*Network) bool
}

// filterRounds is the number of times that each track is filtered. It is fixed, so that no later row has a say in it.
// Most settle in a few. Sources of variance and slow parts take longer to agree on which of them holds a common level.
const filterRounds = 20

// Filter infers each row from itself and the state that the earlier rows left, under the means of the parameters.
//
// That is a variational fit of one row after another. To work on blocks, it iterates over all rows at once
// instead: blocks emit each row's precision and slope, as they do for a smoother, and each track runs a Kalman filter
// over those. Nothing is ever passed back in time.
func Filter(ctx context.Context, posterior *Parameters, rows int, data []Column, opts FilterOptions) (*Filtered, error) {
	p := posterior.certain()
	n := p.Attach(Variational, rows, data)
	n.expectLeaps()
	started := opts.Start != nil && opts.Start(n)
	n.Parameters = p.withoutLags()
	f := &filtering{Runner: NewRunner(n, opts.Threads), full: p, costs: n.filled(0), strains: n.filled(0), wanted: map[int]*State{}}
	result := &Filtered{Costs: f.costs[:rows], Strains: f.strains[:rows]}
	for _, row := range opts.Origins {
		state := newState(posterior)
		if row != Missing && n.clock != nil {
			if f.wanted[row] == nil {
				state.age, f.wanted[row] = n.clock.age[n.clock.tick[row]]+1, state
			}
			state = f.wanted[row]
		}
		result.States = append(result.States, state)
	}
	if f.shocks, f.tight = newShockLog(f.wiring), opts.Tight && f.conditionallyGaussian(); f.tight || f.shocks != nil {
		f.tighteners = map[*block]*tightener{}
	}
	if len(f.wanted) > 0 {
		f.sites = newSites(f)
	}
	filters := f.open()
	if !started {
		f.anneal(func(blur *annealing) { f.followBlurred(filters, blur.ceiling) })
	}
	for round := range filterRounds {
		f.first, f.last = round == 0, round == filterRounds-1
		for _, f.filter = range filters {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			f.quiet = round == 0 && !f.filter.leads()
			f.run(f)
			f.filter.advance(f)
		}
		meter.Report(ctx, float64(round+1)/filterRounds)
	}
	if f.filter, f.quiet = nil, false; f.shocks != nil {
		f.logging = true
		f.run(f)
		f.logging = false
		for row, state := range f.wanted {
			state.shocks = f.shocks.before(n.clock.tick[row]+1, state.age)
		}
	}
	f.run(f)
	return result, ctx.Err()
}

// certain returns a copy in which every weight is known to be its mean.
func (p *Parameters) certain() *Parameters {
	p = p.Clone()
	for _, link := range p.allLinks() {
		for _, row := range link.Weights {
			for j := range row {
				row[j].Var = 0
			}
		}
	}
	return p
}

// withoutLags returns a copy whose blocks know nothing of Φ. A filter tells them what it contributes.
func (p *Parameters) withoutLags() *Parameters {
	p = p.Clone()
	p.Past = slices.DeleteFunc(p.Past, func(l *Link) bool { return l.Part == Value })
	for _, layer := range p.Layers {
		layer.Plan.Lags = 0
	}
	return p
}

// A filter is a track that only goes forwards.
type filter interface {
	emit(b *block, follow bool)
	leads() bool
	// advance runs through the ticks. In the last round it also adds its part of each row's cost and strain, and fills in the states.
	advance(f *filtering)
}

// filtering is the pass of a filter. It improves the rows and then emits or, with no filter, prices them.
type filtering struct {
	*Runner
	full    *Parameters
	filter  filter
	quiet   bool // leave the noise alone: the sources have yet to see the data, and it would take their place
	first   bool // of the rounds
	last    bool
	logging bool    // the pass draws the shocks, and prices nothing
	tight   bool    // the costs are to be better than bounds
	ceiling float64 // if not 0, see annealing

	costs, strains []float64
	wanted         map[int]*State        // by row
	slow           []*slowFilter         // by layer, or nil
	sites          *sites                // or nil
	shocks         *shockLog             // or nil
	tighteners     map[*block]*tightener // nil if neither the costs nor the shocks need them
}

func (f *filtering) open() (filters []filter) {
	for _, l := range f.hidden {
		if f.full.Layers[l].Plan.Lags > 0 {
			filters = append(filters, newSourceFilter(f, l))
		}
	}
	f.slow = make([]*slowFilter, len(f.net.Layers))
	for _, t := range f.tracks {
		s := &slowFilter{slowTrack: t.(*slowTrack)}
		for i := range s.slopes {
			s.predicted = append(s.predicted, Node{s.slopes[i], s.precisions[i]})
		}
		filters, f.slow[s.layer] = append(filters, s), s
	}
	for _, b := range f.workers {
		if f.tighteners != nil {
			f.tighteners[b] = newTightener(f, b)
		}
		for _, l := range b.layers {
			for _, n := range l.neurons.groups {
				n.apart = true
			}
		}
	}
	return filters
}

// followBlurred filters the data's sources with the cells blurred.
func (f *filtering) followBlurred(filters []filter, ceiling float64) {
	for _, f.filter = range filters {
		if s, ok := f.filter.(*sourceFilter); ok && s.layer == f.mainSources() {
			f.quiet, f.ceiling = true, ceiling
			f.run(f)
			s.advance(f)
		}
	}
	f.ceiling = 0
}

// siteStep is how far a pass moves the sites: only that for the data's sources does. All move at once, so a whole step could overshoot.
func (f *filtering) siteStep() float64 {
	const damped = 0.7
	switch s, ok := f.filter.(*sourceFilter); {
	case !ok || s.layer != f.mainSources():
		return 0
	case f.first:
		return 1
	}
	return damped
}

func (f *filtering) visit(b *block) {
	if b.load(); f.ceiling > 0 {
		b.blur(f.ceiling)
	}
	if b.improveValues(nil); f.sites != nil {
		f.sites.match(b, f.siteStep())
	}
	if !f.quiet {
		b.updateNoise()
	}
	if b.store(); f.sites != nil && f.siteStep() > 0 {
		f.sites.standIn(b)
	}
	if f.filter != nil {
		f.filter.emit(b, withFollowers)
		return
	}
	if f.logging {
		f.tighteners[b].logShocks(f.shocks)
		return
	}
	var cost, twice single
	b.rowCosts(&cost[0])
	for _, r := range b.all {
		y := &b.layers[r.layer].nodes[r.part]
		vec.SumProducts(&twice[0], y.pull(), y.residual)
	}
	costs, strains := b.part(f.costs), b.part(f.strains)
	for t := range costs {
		costs[t], strains[t] = costs[t]+cost[0][t], strains[t]+twice[0][t]/2
	}
	if f.tight {
		f.tighteners[b].costs(costs)
	}
}

// slowFilter filters the slow parts of a layer's variance neurons.
type slowFilter struct {
	*slowTrack
	predicted []Node // each g from the earlier rows, which takes the place of what its row emitted
}

// advance predicts N(m, v) from the last row, and conditions that on the row's precision λ and its slope at the present g:
//
//	v′ = 1/(1/v + λ),   m′ = m + v′·(slope + λ·(g − m)).
//
// Those hold only near g, so a round moves it by no more than a safe step.
func (s *slowFilter) advance(f *filtering) {
	clock := f.net.clock
	for i := range s.Size() {
		phi, _ := s.moments(i)
		g, drift := f.net.units[s.layer][i].slow, 1/s.Drift.Sub[i].Mean
		var m, v float64
		for t, row := range clock.order {
			if m, v = phi*m, phi*phi*v+drift; clock.age[t] == 0 {
				m, v = 0, slowOpening*drift
			}
			precision, old := s.precisions[i][row], g.Mean[row]
			variance := 1 / (1/v + precision)
			mean := min(max(m+variance*(s.slopes[i][row]+precision*(old-m)), old-safeRise), old+safeRise)
			if f.last {
				strain := (mean - m) * (mean - m) / v / 2
				f.costs[row] += strain + (math.Log(v/variance)+variance/v-1)/2
				f.strains[row] += strain
			}
			s.predicted[i].Mean[row], s.predicted[i].Var[row] = m, v
			m, v, g.Mean[row], g.Var[row] = mean, variance, mean, variance
		}
		for row, state := range f.wanted {
			state.slow[s.layer].Mean[i], state.slow[s.layer].Var[i] = g.Mean[row], g.Var[row]
		}
	}
}
