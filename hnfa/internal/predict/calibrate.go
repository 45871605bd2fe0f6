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
	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
)

// A row's cost depends on which cells it has, and on their units. Its excess does not: that is its
// cost less that of the most probable row with the same gaps. Under a Gaussian, twice the excess is
// χ² with a degree of freedom for each cell. A window is a probability already, so the most probable row has a gap there.
// Under any other model its distribution is simulated.

const (
	simulated = 3000 // rows for each number of cells
	tail      = 60   // the highest of them, which give way to an exponential
)

// A Recorder knows how a table holds the data's units.
type Recorder struct {
	// Columns gives the table's column of each unit. Those of a category have one cell between them, however many of its questions that answers.
	Columns []int
	// Cell gives the one that a unit would have in a row with the given latent values.
	Cell func(unit int, latent func(unit int) float64) engine.Cell
}

// width is the number of those columns. Their first units come before all others.
func (r Recorder) width() int { return len(slices.Compact(slices.Sorted(slices.Values(r.Columns)))) }

// scatter gives simulated rows so many of the table's cells each, at random places, and says which units they show.
func (r Recorder) scatter(cells int, rng *rand.Rand) (seen func(t, unit int) bool) {
	width, first, places := r.width(), make([]int, len(r.Columns)), make([][]int, simulated)
	for i, column := range r.Columns {
		first[i] = slices.Index(r.Columns, column)
	}
	for t := range places {
		places[t] = rng.Perm(width)
	}
	return func(t, unit int) bool { return places[t][first[unit]] < cells }
}

func cellsIn(data []engine.Column, t int) (cells int) {
	for _, column := range data {
		if column.Seen(t) {
			cells++
		}
	}
	return cells
}

// PValues gives, for rows with the given costs, the probability that a row from the model with as
// many cells has as great an excess. A row with no cells gets NaN.
func (p Predictor) PValues(ctx context.Context, data []engine.Column, costs []float64, record Recorder) ([]float64, error) {
	values := slices.Repeat([]float64{math.NaN()}, len(costs))
	if len(data) == 0 {
		return values, nil
	}
	columns, origins := p.Moments.Layers[engine.Data].Size(), make([]int, simulated)
	for t := range origins {
		origins[t] = t * len(costs) / simulated
	}
	c := calibration{Predictor: p, record: record, inputs: engine.PickRows(data[columns:], origins)}
	c.rows = p.simulate(c.inputs)
	if err := c.findCentre(ctx); err != nil {
		return nil, err
	}
	excesses, err := c.excesses(ctx, data, costs)
	if err != nil {
		return nil, err
	}
	nulls, width := map[int]null{}, record.width()
	for t, excess := range excesses {
		cells := cellsIn(data[:width], t)
		if cells == 0 {
			continue
		}
		near := rung(cells, width)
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
	rows   [][]float64     // simulated, by column
	inputs []engine.Column // of those rows: a spread of the scored rows' own
	centre []float64       // the most probable row, less what its inputs predict
}

// simulate draws rows from the posterior predictive distribution, kept within reach of the arithmetic.
func (p Predictor) simulate(inputs []engine.Column) [][]float64 {
	const run, farthest = 50, 1e50
	rng, columns := rand.New(rand.NewPCG(p.Seed, 0x5c0e)), make([][]float64, p.Moments.Layers[engine.Data].Size())
	for part := range slices.Chunk(engine.Spaced(simulated, simulated), run) {
		drawn, _ := p.Draw(rng).Simulate(run, rng, engine.PickRows(inputs, part)...)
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
			return c.record.Cell(i, func(unit int) float64 { return latent(t, unit) })
		})
	}
	return append(data, engine.PickRows(c.inputs, engine.Spaced(rows, rows))...)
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
	predicted := c.predicted(c.inputs, []int{best})
	for i, node := range signal {
		c.centre = append(c.centre, node.Mean[best]-predicted(i, 0))
	}
	return err
}

// predicted gives what the inputs of some rows predict for unit i in the kth of them, which without inputs is 0.
func (c *calibration) predicted(inputs []engine.Column, rows []int) func(i, k int) float64 {
	if len(inputs) == 0 {
		return func(int, int) float64 { return 0 }
	}
	outlooks := explain.Outlooks(c.Posterior, len(rows), engine.PickRows(inputs, rows))
	return func(i, k int) float64 { return outlooks[i].Mean[k] }
}

// central is the centre's cell in place of a row's. Its bin is of the same width to within a factor of two,
// so that a column whose bins vary does not give every row a pattern of its own.
func central(cell engine.Cell, centre float64) engine.Cell {
	if !cell.Seen() || cell.Windowed() {
		return engine.Cell{}
	}
	return engine.Bin(centre, math.Exp2(math.Round(math.Log2(cell.Width))))
}

// excesses infers the centre once for each pattern of gaps, bins and inputs.
func (c *calibration) excesses(ctx context.Context, data []engine.Column, costs []float64) ([]float64, error) {
	data, inputs := data[:len(c.rows)], data[len(c.rows):]
	var key []byte
	var examples []int
	patterns, patternOf := map[string]int{}, make([]int, len(costs))
	for t := range costs {
		key = key[:0]
		for _, column := range data {
			key = binary.LittleEndian.AppendUint32(key, math.Float32bits(float32(central(column.Cell(t), 0).Width)))
		}
		for _, column := range inputs {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(column.Cell(t).Value))
		}
		pattern, known := patterns[string(key)]
		if !known {
			pattern = len(examples)
			patterns[string(key)], examples = pattern, append(examples, t)
		}
		patternOf[t] = pattern
	}
	centres, predicted := make([]engine.Column, len(data)), c.predicted(inputs, examples)
	for i, column := range data {
		centres[i] = engine.NewColumn(len(examples), func(k int) engine.Cell { return central(column.Cell(examples[k]), c.centre[i]+predicted(i, k)) })
	}
	least, err := c.Costs(ctx, len(examples), append(centres, engine.PickRows(inputs, examples)...))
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
	data := c.columns(simulated, c.drawn, c.record.scatter(cells, rand.New(rand.NewPCG(c.Seed, uint64(cells)))))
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
