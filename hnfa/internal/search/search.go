// Package search learns a network's structure: it builds the layers in stages, and then adds,
// removes, merges and splits units. A move stays only if, after time to settle, it lowers the cost.
package search

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

// ErrNotFinite says that the cost stopped being a finite number.
var ErrNotFinite = errors.New("the cost stopped being finite")

var errBudget = errors.New("the budget of sweeps is spent")

// Options are the settings of a search.
type Options struct {
	Seed      uint64
	Threads   int
	MaxSweeps int
	// Offset gives what turns the cost of some coded cells into one in the table's units.
	Offset func(data []engine.Column, rows int) float64
	// PlainNoise is the prior of the data's noise while their variance neurons are still switched off.
	PlainNoise prior.Hierarchy
	// Grains are added to the variances of the data's noise when a fit takes those from the sampler.
	Grains []float64
	// Observer, if not nil, is told of the best state and its cost in the table's units after every sweep.
	Observer func(sweep int, cost float64, best *engine.Network)
}

// State is a network and its cost, which is +Inf until it has been swept.
type State struct {
	Net  *engine.Network
	Cost float64
	Path Path

	pace float64 // by how much the cost has been falling, a sweep; +Inf until that is known

	settled bool // settling has ended, and no move has been made since, so the pace is this network's own
}

// Path is the way to a state. Sweeps spent on moves that were undone leave gaps in it.
type Path struct {
	Sweeps []int
	Costs  []float64
	Events []Event
}

// Event is a change of structure.
type Event struct {
	Sweep        int
	Kind         string
	Layer, Units int
}

// Search holds the best state so far. Once something has stopped it, it makes no more moves,
// and only the sweeps that give every row a posterior and the state a cost.
type Search struct {
	State

	ctx    context.Context
	opts   Options
	rng    *rand.Rand
	offset float64 // of the cells in view
	sweeps int
	stop   error

	rival  float64 // the cost that the best state must be able to reach, or +Inf
	outrun bool    // it cannot, so the moves have ended

	sparse   bool  // the data suit a sparse code. No move of one unit among so many would repay its sweeps, so none is tried.
	unturned []int // linear layers that have just gained variance neurons
}

// New starts a search from a network, which it takes over.
func New(ctx context.Context, net *engine.Network, opts Options) *Search {
	s := &Search{ctx: ctx, opts: opts, rival: math.Inf(1), rng: rand.New(rand.NewPCG(opts.Seed, 0x5ea2c4))}
	s.view(net)
	return s
}

// view continues from a network that is attached to other cells.
func (s *Search) view(net *engine.Network) {
	s.replace(net)
	s.offset = s.opts.Offset(net.Data(), net.Rows())
}

// TableCost is the cost of the best state in the table's units.
func (s *Search) TableCost() float64 { return s.Cost + s.offset }

// Options are those that the search was given.
func (s *Search) Options() Options { return s.opts }

// Restart continues from nothing, under another architecture.
func (s *Search) Restart(a engine.Architecture) {
	s.replace(engine.New(a, s.Net.Rows(), s.Net.Data()))
	s.Path = Path{}
}

// Fork continues from a copy of the best state, which stays as it is for whoever holds it.
func (s *Search) Fork() {
	s.Resume(s.State)
	s.Net = s.Net.Clone()
}

// halted reports whether no more moves are to be made for now.
func (s *Search) halted() bool { return s.outrun || s.Stopped() }

// Sweeps is the number of sweeps so far, those of undone moves included.
func (s *Search) Sweeps() int { return s.sweeps }

// Stopped reports whether the search was cut short, by its budget or by an error.
func (s *Search) Stopped() bool { return s.stop != nil }

// Err is the context's error or ErrNotFinite, if either stopped the search.
func (s *Search) Err() error {
	if errors.Is(s.stop, errBudget) {
		return nil
	}
	return s.stop
}

// Resume continues from an earlier state, and leaves that state's path as it is.
func (s *Search) Resume(state State) {
	s.State = state
	s.Path = Path{slices.Clip(state.Path.Sweeps), slices.Clip(state.Path.Costs), slices.Clip(state.Path.Events)}
}

// replace continues from another network, whose cost is not comparable with the last.
func (s *Search) replace(net *engine.Network) {
	s.Net, s.Cost, s.pace, s.settled = net, math.Inf(1), math.Inf(1), false
}

// Mark records an event in a layer.
func (s *Search) Mark(kind string, layer int) {
	s.Path.Events = append(s.Path.Events, Event{s.sweeps, kind, layer, s.Net.Layers[layer].Size()})
}

func (s *Search) record() {
	s.Path.Sweeps, s.Path.Costs = append(s.Path.Sweeps, s.sweeps), append(s.Path.Costs, s.TableCost())
}

// spend accounts for one more sweep, and reports whether it may be made.
func (s *Search) spend() bool {
	if s.stop == nil {
		s.stop = s.ctx.Err()
	}
	if s.stop == nil && s.sweeps >= s.opts.MaxSweeps {
		s.stop = errBudget
	}
	if s.stop != nil {
		return false
	}
	s.sweeps++
	if s.opts.Observer != nil {
		s.opts.Observer(s.sweeps, s.TableCost(), s.Net)
	}
	return true
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
