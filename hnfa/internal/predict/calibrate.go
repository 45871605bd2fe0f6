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
// χ² with a degree of freedom for each cell. Under any other model its distribution is simulated.

const (
	simulated = 3000 // rows for each number of cells
	tail      = 60   // the highest of them, which give way to an exponential
)

// PValues gives, for rows with the given costs, the probability that a row from the model with as
// many cells has as great an excess. A row with no cells gets NaN. Widths has the bins of the columns.
func (p Predictor) PValues(ctx context.Context, data []engine.Column, costs, widths []float64) ([]float64, error) {
	values := slices.Repeat([]float64{math.NaN()}, len(costs))
	if len(data) == 0 {
		return values, nil
	}
	c := calibration{Predictor: p, widths: widths, rows: p.simulate()}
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
	widths []float64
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

func (c *calibration) columns(rows int, cell func(t, i int) float64) []engine.Column {
	data := make([]engine.Column, len(c.widths))
	for i, width := range c.widths {
		data[i] = engine.NewColumn(rows, func(t int) (float64, float64) { return cell(t, i), width })
	}
	return data
}

// findCentre takes the cheapest among some simulated rows without their noise, and an empty row filled in.
func (c *calibration) findCentre(ctx context.Context) error {
	const candidates = 256
	signal, err := c.Signal(ctx, candidates, c.columns(candidates, func(t, i int) float64 {
		if t == 0 {
			return math.NaN()
		}
		return c.rows[i][t]
	}))
	if err != nil {
		return err
	}
	costs, err := c.Costs(ctx, candidates, c.columns(candidates, func(t, i int) float64 { return signal[i].Mean[t] }))
	best := floats.MinIdx(costs)
	for _, node := range signal {
		c.centre = append(c.centre, node.Mean[best])
	}
	return err
}

// excesses infers the centre once for each pattern of gaps and bins.
func (c *calibration) excesses(ctx context.Context, data []engine.Column, costs []float64) ([]float64, error) {
	var key []byte
	var examples []int
	patterns, patternOf := map[string]int{}, make([]int, len(costs))
	for t := range costs {
		key = key[:0]
		for _, column := range data {
			_, width := column.Cell(t)
			key = binary.LittleEndian.AppendUint32(key, math.Float32bits(float32(width)))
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
		centres[i] = engine.NewColumn(len(examples), func(k int) (value, width float64) {
			if value, width = column.Cell(examples[k]); !math.IsNaN(value) {
				value = c.centre[i]
			}
			return value, width
		})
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
		places[t] = rng.Perm(len(c.widths))
	}
	data := c.columns(simulated, func(t, i int) float64 {
		if places[t][i] >= cells {
			return math.NaN()
		}
		return c.rows[i][t]
	})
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
