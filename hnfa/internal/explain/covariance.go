package explain

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// Covariance gives the covariance of the data's columns in each row, as the row's variance neurons imply it.
//
// Each linear source adds its innovation, whose variance is the row's own, through every path to
// the data, with a gauss unit on the way standing for its average slope. The rest of what
// the gauss units add counts as the same in every row. The noise comes on top.
type Covariance struct {
	net         *engine.Network
	outputs     [][][]float64
	innovations []innovation
}

type innovation struct {
	loadings  []float64 // on each column
	values    []float64
	carried   []float64 // the part of the values that their own past accounts for, or nil
	variances []float64
	level     float64 // the mean log precision
}

// NewCovariance prepares the covariances of a network, which must not change afterwards.
func NewCovariance(n *engine.Network) *Covariance {
	c := &Covariance{net: n, outputs: n.Outputs()}
	columns := n.Layers[0].Size()
	effects := make([][][]float64, len(n.Layers)) // of each unit's value on each column
	for l := 1; l < len(n.Layers); l++ {
		for j, output := range c.outputs[l] {
			effect := make([]float64, columns)
			for _, link := range n.LinksFrom(l) {
				for i, row := range link.Weights {
					switch {
					case link.Part == engine.Variance:
					case link.To == 0:
						effect[i] += row[j].Mean
					default:
						floats.AddScaled(effect, row[j].Mean, effects[link.To][i])
					}
				}
			}
			effects[l] = append(effects[l], effect)
			values := n.Node(l, j, engine.Value).Mean
			if n.Layers[l].Plan.Kind != engine.Linear {
				floats.Scale(slope(values, output), effect)
				continue
			}
			own := n.Signal(l, j, engine.Value, c.outputs)
			floats.SubTo(own, values, own)
			u := n.SteadyLogPrecision(l, j, c.outputs)
			c.innovations = append(c.innovations, innovation{effect, own, n.Remembered(l, j), variances(u), stat.Mean(u, nil)})
		}
	}
	return c
}

func slope(x, y []float64) float64 {
	if variance := stat.Variance(x, nil); variance > 0 {
		return stat.Covariance(x, y, nil) / variance
	}
	return 0
}

// variances is exp(−E u) in each row.
func variances(u []float64) []float64 {
	v := floats.ScaleTo(make([]float64, len(u)), -1, u)
	vec.InPlace(vec.Exp, v)
	return v
}

// Mean gives that of a column's signal over the rows.
func (c *Covariance) Mean(column int) float64 {
	return stat.Mean(c.net.Signal(0, column, engine.Value, c.outputs), nil)
}

// rest is the part of a column's signal that the linear sources' innovations leave, centred.
func (c *Covariance) rest(i int) []float64 {
	rest := c.net.Signal(0, i, engine.Value, c.outputs)
	for _, source := range c.innovations {
		floats.AddScaled(rest, -source.loadings[i], source.values)
	}
	floats.AddConst(-stat.Mean(rest, nil), rest)
	return rest
}

// Typical gives the covariance of some columns in a row in which each variance is at its geometric mean.
func (c *Covariance) Typical(columns []int) *mat.SymDense {
	typical, rests := mat.NewSymDense(len(columns), nil), make([][]float64, len(columns))
	variances := make([]float64, len(c.innovations))
	for k, source := range c.innovations {
		variances[k] = math.Exp(-source.level)
	}
	for a, i := range columns {
		rests[a] = c.rest(i)
		for b, j := range columns[:a+1] {
			sum := floats.Dot(rests[a], rests[b]) / float64(c.net.Rows())
			for k, source := range c.innovations {
				sum += source.loadings[i] * source.loadings[j] * variances[k]
			}
			if a == b {
				sum += math.Exp(-stat.Mean(c.net.SteadyLogPrecision(0, i, c.outputs), nil))
			}
			typical.SetSym(a, b, sum)
		}
	}
	return typical
}

// Between gives the covariance of two columns in each row.
func (c *Covariance) Between(a, b int) []float64 {
	rest := c.rest(a)
	other, covariance := rest, make([]float64, c.net.Rows())
	if a == b {
		covariance = variances(c.net.SteadyLogPrecision(0, a, c.outputs))
	} else {
		other = c.rest(b)
	}
	floats.AddConst(floats.Dot(rest, other)/float64(len(rest)), covariance)
	for _, source := range c.innovations {
		floats.AddScaled(covariance, source.loadings[a]*source.loadings[b], source.variances)
	}
	return covariance
}

// Carried gives what the earlier rows contribute to a column's mean in each row, through sources with lags.
// It counts from the mean over the rows, since sources that wander can lie far from 0 while a bias makes up for it.
func (c *Covariance) Carried(column int) []float64 {
	carried := make([]float64, c.net.Rows())
	for _, source := range c.innovations {
		mean := stat.Mean(source.values, nil)
		for t, x := range source.carried {
			carried[t] += source.loadings[column] * (x - mean)
		}
	}
	return carried
}
