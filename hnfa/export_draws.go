package hnfa

import (
	"encoding/json"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/prior"
)

const tracesName, drawsName = "traces.json", "draws.json"

// drawFiles lists a sample's traces and its kept draws, each variable as nested lists in ArviZ's layout:
// by chain, by draw, and then by the variable's own dimensions.
func (f *Fit) drawFiles() []exportFile {
	if !f.Sampled() {
		return nil
	}
	posterior := func(name string, variables func() jsonObject) exportFile {
		return exportFile{name, func(w io.Writer) error { return json.NewEncoder(w).Encode(jsonObject{"posterior": variables()}) }}
	}
	return []exportFile{posterior(tracesName, f.traceVariables), posterior(drawsName, f.parameterVariables)}
}

func (f *Fit) traceVariables() jsonObject {
	variables := jsonObject{}
	for _, t := range f.report.Summary.Chains.Traces {
		variables[t.Name] = t.Draws
	}
	return variables
}

// byChain lays a function of the kept draws out by chain and draw.
func byChain[T any](f *Fit, of func(*engine.Network) T) [][]T {
	chains := make([][]T, f.report.Summary.Chains.Chains)
	for d, draw := range f.draws {
		c := d * len(chains) / len(f.draws)
		chains[c] = append(chains[c], of(draw))
	}
	return chains
}

func (f *Fit) parameterVariables() jsonObject {
	variables := jsonObject{}
	for k, link := range f.net.Links {
		if link.Empty() {
			continue
		}
		name := fmt.Sprintf("%s_%d_to_%d", []string{"A", "B"}[link.Part], link.From+1, link.To+1)
		if link.From == engine.Constant {
			name = fmt.Sprintf("%s_%d", []string{"bias", "variance_bias"}[link.Part], link.To+1)
		}
		variables[name] = byChain(f, func(draw *engine.Network) any {
			mean, _ := f.matrices(draw.Links[k])
			if link.From == engine.Constant {
				return jsonNumbers(mat.Col(nil, 0, mean))
			}
			rows := make([][]jsonNumber, mean.RawMatrix().Rows)
			for i := range rows {
				rows[i] = jsonNumbers(mean.RawRowView(i))
			}
			return rows
		})
	}
	f.eachHyperparameter(func(h Hyperparameter, of func(*engine.Network) engine.Precision) {
		name := fmt.Sprintf("sigma_%s_%d", h.Prior, h.To)
		if h.From > 0 {
			name = fmt.Sprintf("sigma_%s_%d_to_%d", h.Prior, h.From, h.To)
		}
		if h.Level == prior.Subgroup {
			name += fmt.Sprintf("_unit_%d", h.Unit+1)
		}
		if !h.Removed {
			variables[name] = byChain(f, func(draw *engine.Network) jsonNumber { return jsonNumber(math.Exp(-of(draw).Log / 2)) })
		}
	})
	return variables
}

func jsonNumbers(x []float64) []jsonNumber {
	numbers := make([]jsonNumber, len(x))
	for k, v := range x {
		numbers[k] = jsonNumber(v)
	}
	return numbers
}
