package predict

import (
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// A row's cost depends on which cells it has, and on their units. Its excess does not: that is its
// cost less that of the most probable row with the same gaps. Under a Gaussian, twice the excess is
// χ² with a degree of freedom for each cell. A window is a probability already, so the most probable row has a gap there.
// Under any other model its distribution is simulated.

const (
	simulated = 3000 // rows for each number of cells
	tail      = 60   // the highest of them, which give way to an exponential
)

// A Recorder gives the cell that a unit of the data would have in a row with the given latent values.
type Recorder func(unit int, latent func(unit int) float64) engine.Cell

// PValues gives, for rows with the given costs, the probability that a row from the model with as
// many cells has as great an excess. A row with no cells gets NaN.
func (p Predictor) PValues(ctx context.Context, data []engine.Column, costs []float64, record Recorder) ([]float64, error) {
	values := slices.Repeat([]float64{math.NaN()}, len(costs))
	if len(data) == 0 {
		return values, nil
	}
	c := calibration{Predictor: p, record: record, rows: p.simulate()}
	if err := c.findCentre(ctx); err != nil {
		return nil, err
	}
	excesses, err := c.excesses(ctx, data, costs)
	if err != nil {
		return nil, err
	}
	nulls := map[int]null{}
	for t, excess := range excesses {
		cells := 0
		for _, column := range data {
			if column.Seen(t) {
				cells++
			}
		}
		if cells == 0 {
			continue
		}
		near := rung(cells, len(data))
		if _, known := nulls[near]; !known {
			if nulls[near], err = c.null(ctx, near); err != nil {
				return nil, err
			}
		}
		values[t] = nulls[near].survival(excess, cells)
	}
	return values, nil
}

// rung returns the number of cells whose simulations serve a row: the least that is no less, on a
// ladder that goes down from all the columns by a fifth at a step.
func rung(cells, columns int) int {
	for columns-max(columns/5, 1) >= cells {
		columns -= max(columns/5, 1)
	}
	return columns
}

type calibration struct {
	Predictor
	record Recorder
	rows   [][]float64 // simulated, by column
	centre []float64   // the most probable row
}

// simulate draws rows from the posterior predictive distribution, kept within reach of the arithmetic.
func (p Predictor) simulate() [][]float64 {
	const run, farthest = 50, 1e50
	rng, columns := rand.New(rand.NewPCG(p.Seed, 0x5c0e)), make([][]float64, p.Moments.Layers[engine.Data].Size())
	for range simulated / run {
		drawn, _ := p.Draw(rng).Simulate(run, rng)
		for i, cells := range drawn {
			for _, x := range cells[:run] {
				if !(math.Abs(x) < farthest) {
					x = farthest
				}
				columns[i] = append(columns[i], x)
			}
		}
	}
	return columns
}

// columns records rows whose latent values are given, with gaps where seen says.
func (c *calibration) columns(rows int, latent func(t, i int) float64, seen func(t, i int) bool) []engine.Column {
	data := make([]engine.Column, len(c.rows))
	for i := range data {
		data[i] = engine.NewColumn(rows, func(t int) engine.Cell {
			if !seen(t, i) {
				return engine.Cell{}
			}
			return c.record(i, func(unit int) float64 { return latent(t, unit) })
		})
	}
	return data
}

func (c *calibration) drawn(t, i int) float64 { return c.rows[i][t] }

// findCentre takes the cheapest among some simulated rows without their noise, and an empty row filled in.
func (c *calibration) findCentre(ctx context.Context) error {
	const candidates = 256
	signal, err := c.Signal(ctx, candidates, c.columns(candidates, c.drawn, func(t, _ int) bool { return t > 0 }))
	if err != nil {
		return err
	}
	costs, err := c.Costs(ctx, candidates, c.columns(candidates, func(t, i int) float64 { return signal[i].Mean[t] }, func(int, int) bool { return true }))
	best := floats.MinIdx(costs)
	for _, node := range signal {
		c.centre = append(c.centre, node.Mean[best])
	}
	return err
}

// central is the centre's cell in place of one of unit i. Its bin is of the same width to within a factor of two,
// so that a column whose bins vary does not give every row a pattern of its own.
func (c *calibration) central(cell engine.Cell, i int) engine.Cell {
	if !cell.Seen() || cell.Windowed() {
		return engine.Cell{}
	}
	return engine.Bin(c.centre[i], math.Exp2(math.Round(math.Log2(cell.Width))))
}

// excesses infers the centre once for each pattern of gaps and bins.
func (c *calibration) excesses(ctx context.Context, data []engine.Column, costs []float64) ([]float64, error) {
	var key []byte
	var examples []int
	patterns, patternOf := map[string]int{}, make([]int, len(costs))
	for t := range costs {
		key = key[:0]
		for i, column := range data {
			key = binary.LittleEndian.AppendUint32(key, math.Float32bits(float32(c.central(column.Cell(t), i).Width)))
		}
		pattern, known := patterns[string(key)]
		if !known {
			pattern = len(examples)
			patterns[string(key)], examples = pattern, append(examples, t)
		}
		patternOf[t] = pattern
	}
	centres := make([]engine.Column, len(data))
	for i, column := range data {
		centres[i] = engine.NewColumn(len(examples), func(k int) engine.Cell { return c.central(column.Cell(examples[k]), i) })
	}
	least, err := c.Costs(ctx, len(examples), centres)
	excesses := make([]float64, len(costs))
	for t, cost := range costs {
		excesses[t] = cost - least[patternOf[t]]
	}
	return excesses, err
}

// A null is the sorted excesses of simulated rows that have so many cells, at random places.
type null struct {
	cells    int
	excesses []float64
}

func (c *calibration) null(ctx context.Context, cells int) (null, error) {
	rng, places := rand.New(rand.NewPCG(c.Seed, uint64(cells))), make([][]int, simulated)
	for t := range places {
		places[t] = rng.Perm(len(c.rows))
	}
	data := c.columns(simulated, c.drawn, func(t, i int) bool { return places[t][i] < cells })
	costs, err := c.Costs(ctx, simulated, data)
	if err != nil {
		return null{}, err
	}
	excesses, err := c.excesses(ctx, data, costs)
	for t, excess := range excesses {
		if !(excess < math.MaxFloat32) {
			excesses[t] = math.MaxFloat32
		}
	}
	slices.Sort(excesses)
	return null{cells, excesses}, err
}

// survival takes the excess of a row with nearly as many cells. The bulk of an excess is a sum over the
// cells, whose middle goes with their number and whose spread with its root.
func (n null) survival(excess float64, cells int) float64 {
	middle, ratio := n.excesses[simulated/2], float64(cells)/float64(n.cells)
	excess = middle + (excess-ratio*middle)/math.Sqrt(ratio)
	edge := n.excesses[simulated-tail-1]
	if excess <= edge {
		below, _ := slices.BinarySearch(n.excesses, excess)
		return float64(simulated-below) / simulated
	}
	// Minus a log density has an exponential tail, whether the density's own is Gaussian or a power.
	scale := (stat.Quantile(0.5, stat.Empirical, n.excesses[simulated-tail:], nil) - edge) / math.Ln2
	return math.Exp((edge-excess)/scale) * tail / simulated
}
