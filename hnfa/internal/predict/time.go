package predict

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/branch"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/meter"
)

// filter runs a filter under each of at most so many components of the posterior.
func (p Predictor) filter(ctx context.Context, count, rows int, data []engine.Column, opts engine.FilterOptions) (all []*engine.Filtered, err error) {
	opts.Threads, opts.Start = p.Threads, p.startAlike
	components := p.Components(count)
	for k, parameters := range components {
		f, err := engine.Filter(meter.Part(ctx, k, k+1, len(components)), parameters, rows, data, opts)
		if err != nil {
			return nil, err
		}
		all = append(all, f)
	}
	return all, nil
}

func (p Predictor) startAlike(n *engine.Network) bool {
	return branch.StartAlike(n, p.fittedUnder(n.Parameters))
}

// FilteredCost gives minus the log density of a few rows in time, or about that.
func (p Predictor) FilteredCost(rows int, data []engine.Column) float64 {
	all, _ := p.filter(context.Background(), 1, rows, data, engine.FilterOptions{Tight: true}) // only the context can fail it
	return floats.Sum(all[0].Costs)
}

// Surprises gives minus the log density of each row given the earlier ones, and the probability that a row with as many
// cells strains the model as much, which a simulated series tells. A row with no cells gets 0 and NaN.
func (p Predictor) Surprises(ctx context.Context, rows int, data []engine.Column, record Recorder, precedent *engine.Precedent) (costs, pValues []float64, err error) {
	const draws = 4
	all, err := p.filter(meter.Part(ctx, 0, 1, 2), draws, rows, data, engine.FilterOptions{Tight: true})
	if err != nil {
		return nil, nil, err
	}
	costs, pValues = make([]float64, rows), slices.Repeat([]float64{math.NaN()}, rows)
	nulls, logs, width := map[int]null{}, make([]float64, len(all)), record.width()
	for t := range rows {
		cells, strain := cellsIn(data[:width], t), 0.0
		if cells == 0 {
			continue
		}
		for k, f := range all {
			logs[k], strain = -f.Costs[t], strain+f.Strains[t]/float64(len(all))
		}
		near := rung(cells, width)
		if _, known := nulls[near]; !known {
			if nulls[near], err = p.strains(meter.Part(ctx, 1, 2, 2), near, record, precedent); err != nil {
				return nil, nil, err
			}
		}
		costs[t], pValues[t] = math.Log(float64(len(all)))-floats.LogSumExp(logs), nulls[near].survival(strain, cells)
	}
	return costs, pValues, nil
}

// strains filters simulated rows that each have so many cells, at random places, and whose inputs are 0. Values and variances that
// persist can wander to where no row has been. So if there is a precedent, the variances follow it, in series as long as the fitted ones.
func (p Predictor) strains(ctx context.Context, cells int, record Recorder, precedent *engine.Precedent) (null, error) {
	const farthest = 1e50
	rng, parameters := rand.New(rand.NewPCG(p.Seed, uint64(cells))), p.Components(1)[0]
	inputs := parameters.RestingInputs(simulated)
	var drawn [][]float64
	series := [][]int{engine.Spaced(simulated, simulated)}
	if precedent == nil {
		parameters = parameters.Stable() // as in the simulation
		drawn, _ = parameters.Simulate(simulated, rng, inputs...)
	} else {
		series, drawn = p.Fitted.Clock().Imitate(simulated), make([][]float64, parameters.Layers[engine.Data].Size())
		for _, rows := range series {
			for i, column := range precedent.Simulate(len(rows), rng, engine.PickRows(inputs, rows)...) {
				drawn[i] = append(drawn[i], column...)
			}
		}
	}
	c := calibration{record: record, rows: drawn, inputs: inputs}
	data := c.columns(simulated, func(t, i int) float64 { return min(max(drawn[i][t], -farthest), farthest) }, record.scatter(cells, rng))
	f, err := engine.Filter(ctx, parameters, simulated, engine.NewClock(simulated, series...).Stamp(data), engine.FilterOptions{Threads: p.Threads, Start: p.startAlike})
	if err != nil {
		return null{}, err
	}
	for t, strain := range f.Strains {
		if !(strain < math.MaxFloat32) {
			f.Strains[t] = math.MaxFloat32
		}
	}
	slices.Sort(f.Strains)
	return null{cells, f.Strains}, nil
}

// leaveOutInTime is LeaveOut under time, where a row cannot be copied by itself. It hides a tenth of the cells
// at once, so spread that a cell keeps its neighbours in time and, among ten columns or fewer, all of its row.
func (p Predictor) leaveOutInTime(ctx context.Context, data []engine.Column, cells []Omission, answer func(cell int, d *Distribution)) error {
	const turns = 10
	clock := engine.ClockOf(data)
	for turn := range turns {
		var gaps []Gap
		var owners []int
		for k, cell := range cells {
			for _, unit := range cell.Units {
				if (3*clock.Tick(cell.Row)+cell.Units[0])%turns == turn {
					gaps, owners = append(gaps, Gap{Row: cell.Row, Column: unit}), append(owners, k)
				}
			}
		}
		if err := p.Fill(meter.Part(ctx, turn, turn+1, turns), Hide(data, gaps), gaps, func(gap int, d *Distribution) {
			if k := owners[gap]; gaps[gap].Column == cells[k].Units[0] {
				answer(k, d)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

// Hide gives data without some of their cells.
func Hide(data []engine.Column, cells []Gap) []engine.Column {
	gone := make(map[[2]int]bool, len(cells))
	for _, cell := range cells {
		gone[[2]int{cell.Row, cell.Column}] = true
	}
	visible := make([]engine.Column, len(data))
	for i, column := range data {
		visible[i] = column.Without(func(row int) bool { return gone[[2]int{row, i}] })
	}
	return visible
}

// A Horizon is the rows that follow an origin.
type Horizon struct {
	Origin int // a row, or engine.Missing for the start of a series
	Steps  int
	Inputs []int  // if the model has inputs: the row that has them at each step, or engine.Missing
	Key    uint64 // of its random numbers
}

// FewestDraws of a sample stand behind a forecast.
const FewestDraws = 16

// AffordableDraws is the number of a sample's draws under which so many rows can be filtered in a few seconds. Far ahead, the
// rare draw whose variances or values persist most makes the tails, so a few draws would give it either no weight or too much.
func (p Predictor) AffordableDraws(rows int, data []engine.Column) int {
	const work = 4e9 // multiply-adds, in one sweep for each
	return max(int(work/p.Moments.WorkOn(rows, data)), FewestDraws)
}

// Project draws so many paths of each horizon, under at most so many of a sample's draws and given the rows up to its origin, and calls deliver with them by step, column and path.
// It calls from several goroutines at once, and uses the paths' memory again afterwards.
func (p Predictor) Project(ctx context.Context, rows int, data []engine.Column, horizons []Horizon, paths, draws int, deliver func(horizon int, drawn [][][]float64)) error {
	origins := make([]int, len(horizons))
	for k, horizon := range horizons {
		origins[k] = horizon.Origin
	}
	all, err := p.filter(meter.Part(ctx, 0, 1, 2), min(draws, paths/engine.Paths), rows, data, engine.FilterOptions{Origins: origins})
	if err != nil {
		return err
	}
	work := func(worker int) {
		var drawn [][][]float64
		futures := make([]*engine.Future, len(all))
		for c, f := range all {
			futures[c] = engine.NewFuture(f.States[0])
		}
		for k := worker; k < len(horizons) && ctx.Err() == nil; k += p.Threads {
			horizon, rng := horizons[k], rand.New(rand.NewPCG(p.Seed, horizons[k].Key))
			for len(drawn) < horizon.Steps {
				drawn = append(drawn, slices.Collect(slices.Chunk(make([]float64, p.Moments.Layers[engine.Data].Size()*paths), paths)))
			}
			for first := 0; first < paths && ctx.Err() == nil; first += engine.Paths {
				c := first / engine.Paths % len(all)
				futures[c].Start(all[c].States[k], rng)
				horizon.draw(futures[c], data, drawn, first)
			}
			if deliver(k, drawn[:horizon.Steps]); worker == 0 {
				meter.Report(meter.Part(ctx, 1, 2, 2), float64(k+1)/float64(len(horizons)))
			}
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < min(p.Threads, len(horizons)); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	return ctx.Err()
}

// draw fills in one batch of paths, from the first on.
func (f Horizon) draw(future *engine.Future, data []engine.Column, drawn [][][]float64, first int) {
	for step, columns := range drawn[:f.Steps] {
		row := engine.Missing
		if f.Inputs != nil {
			row = f.Inputs[step]
		}
		for i, values := range future.Next(data, row) {
			copy(columns[i][first:], values[:])
		}
	}
}
