package engine

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/band"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// A metric is a flight's mass, factored. It is dense among the parameters, and each node has its own in each row.
type metric struct {
	likely   []float64 // the curvature of the likelihood among the parameters, by rows
	dense    band.Matrix
	solved   []float64 // a workspace for the parameters
	mobility []float64 // by place from the first node on: 1/√mass, or 0 for a node that is integrated out
}

// steer takes the curvature of the flight's own parameters, and gives its nodes their masses.
// One outlier can make its row far stiffer than the rest, but a row counts as typical until its soundings outweigh that.
func (f *flight) steer(c *curvature) {
	const doubt = 16 // soundings
	size, places := len(f.parameters), c.placesOf(f)
	f.metric = metric{make([]float64, size*size), band.New(size, 0, 1), make([]float64, size), make([]float64, len(f.position)-f.firstNode())}
	for a, j := range places {
		for b, k := range places[:a+1] {
			f.likely[b*size+a] = c.between(j, k)
		}
	}
	f.inform(c)
	for _, node := range f.nodes {
		own, s := f.mobilityOf(node), c.nodes[node.name]
		if node.timed { // its coordinate is white already
			floats.AddConst(1, own[:len(s.squares)])
			continue
		}
		typical := floats.Sum(s.squares) / s.count / float64(max(floats.Count(func(sum float64) bool { return sum > 0 }, s.squares), 1))
		for t, sum := range s.squares {
			own[t] = 1 / math.Sqrt((sum+doubt*typical)/(s.count+doubt)+tiny)
		}
	}
}

func (f *flight) mobilityOf(c *coordinate) []float64 {
	return f.mobility[c.start-f.firstNode() : c.end-f.firstNode()]
}

// inform tells the nodes what the rows say of them.
func (f *flight) inform(c *curvature) {
	for _, node := range f.nodes {
		if s := c.nodes[node.name]; s != nil {
			node.known, node.sketch = s.known, s.sketch
		}
	}
}

// weigh completes the masses after a take-off. The parameters have the curvature of the likelihood, and that of their priors as they stand.
// Being few beside the nodes, they add little to a step's error, so they can be lighter than the curvature asks, and go farther.
func (f *flight) weigh() {
	const lightness = 0.5
	size := len(f.parameters)
	floats.ScaleTo(f.dense.Data, lightness, f.likely)
	for k, p := range f.parameters {
		if f.dense.Data[k*size+k] += p.curvature; p.precision != nil && p.above != Missing {
			f.dense.Data[p.above*size+p.above] += p.curvature
			f.dense.Data[p.above*size+k] -= p.curvature
		}
	}
	f.dense.Factor()
	for _, c := range f.nodes {
		floats.Mul(f.mobilityOf(c), c.live)
	}
}

// Kick adds length·U⁻ᵀ·gradient to a momentum, where the mass is UᵀU.
func (f *flight) Kick(momentum []float64, length float64, gradient []float64) {
	f.addSolved(momentum, length, gradient, band.Matrix.Forward)
}

// Drift adds length·U⁻¹·momentum to a position.
func (f *flight) Drift(position []float64, length float64, momentum []float64) {
	f.addSolved(position, length, momentum, band.Matrix.Backward)
}

func (f *flight) addSolved(dst []float64, length float64, x []float64, triangular func(band.Matrix, []float64)) {
	copy(f.solved, x)
	triangular(f.dense, f.solved)
	floats.AddScaled(dst[:len(f.solved)], length, f.solved)
	vec.AddScaledMul(vec.View(dst[f.firstNode():]), length, vec.View(x[f.firstNode():]), vec.View(f.mobility))
}
