package export

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// A sample's traces and its kept draws have each variable as nested lists in ArviZ's layout:
// by chain, by draw, and then by the variable's own dimensions.
const tracesName, drawsName = "traces.json", "draws.json"

func (p *Posterior) traces(w io.Writer) error {
	// ArviZ takes a slash for a path, so a division slash stands in for it.
	traces := map[string][][]number{}
	for name, chains := range p.Traces {
		name = strings.ReplaceAll(name, "/", "∕")
		for _, draws := range chains {
			traces[name] = append(traces[name], numbers(draws))
		}
	}
	return json.NewEncoder(w).Encode(Object{"posterior": traces})
}

func (p *Posterior) draws(w io.Writer) error {
	variables := Object{}
	for _, m := range p.drawn() {
		if m.From == 0 {
			variables[m.variable()] = byChain(p, func(d int) []number { return numbers(mat.Col(nil, 0, m.Draw(d))) })
			continue
		}
		variables[m.variable()] = byChain(p, func(d int) (rows [][]number) {
			draw := m.Draw(d)
			for i := range draw.RawMatrix().Rows {
				rows = append(rows, numbers(draw.RawRowView(i)))
			}
			return rows
		})
	}
	for _, h := range p.Hyperparameters {
		if h.Draws != nil {
			variables[h.variable()] = byChain(p, func(d int) number { return number(h.Draws[d]) })
		}
	}
	return json.NewEncoder(w).Encode(Object{"posterior": variables})
}

// drawn lists the matrices that a sample has draws of.
func (p *Posterior) drawn() []Matrix { return slices.Concat(p.Weights, p.Biases, p.Memory) }

func (m Matrix) variable() string {
	switch {
	case m.Name == Dynamics:
		return fmt.Sprintf("%s_%d_lag_%d", m.Name, m.To, m.Lag)
	case m.Name == Persistence:
		return fmt.Sprintf("%s_%d", m.Name, m.To)
	case m.From > 0:
		return fmt.Sprintf("%s_%d_to_%d", m.Name, m.From, m.To)
	}
	return fmt.Sprintf("%s_%d", map[string]string{"A": "bias", "B": "variance_bias"}[m.Name], m.To)
}

// group names the sigma of the group that h is, or belongs to.
func (h Hyperparameter) group() string {
	if h.From > 0 {
		return fmt.Sprintf("sigma_%s_%d_to_%d", h.Prior, h.From, h.To)
	}
	return fmt.Sprintf("sigma_%s_%d", h.Prior, h.To)
}

func (h Hyperparameter) variable() string {
	if h.Unit > 0 {
		return fmt.Sprintf("%s_unit_%d", h.group(), h.Unit)
	}
	return h.group()
}

// byChain lays a function of the kept draws out by chain and draw.
func byChain[T any](p *Posterior, of func(draw int) T) [][]T {
	chains := make([][]T, p.Chains)
	for d := range p.Draws {
		c := d * p.Chains / p.Draws
		chains[c] = append(chains[c], of(d))
	}
	return chains
}

func numbers(x []float64) []number {
	list := make([]number, len(x))
	for k, v := range x {
		list[k] = number(v)
	}
	return list
}
