package hnfa

import (
	"fmt"
	"math"

	"github.com/hnfalab/hnfalab/hnfa/internal/saved"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
)

// FitFile is the kind of file that [Fit.Save] writes, and the only kind that it replaces.
var FitFile = outfile.Kind{Name: "a saved fit", Extensions: []string{".hnfa"}, Holds: IsSavedFit}

// Save writes the fit to a file, with its table unless it has none. A file that is there already stays whole
// until the new one is. The file is a zip of JSON and npy arrays, which numpy.load opens; docs/format.md describes it.
func (f *Fit) Save(path string) error {
	if err := FitFile.Write(path, f.saved().Write); err != nil {
		return fmt.Errorf("saving the fit: %w", err)
	}
	return nil
}

func (f *Fit) saved() *saved.Fit {
	s := &saved.Fit{Model: f.model.String(), Loading: f.schema.Loading, Report: f.report.saved(), Posterior: saved.ParametersOf(f.net.Parameters)}
	for j, c := range f.schema.Coding {
		s.Columns = append(s.Columns, saved.ColumnOf(f.schema.Names[j], c))
	}
	s.Inputs = saved.Each(f.schema.Inputs, saved.InputOf)
	if f.Sampled() {
		s.Draws = new(saved.ParametersOf(f.draws...))
	}
	if f.table != nil {
		s.Table, s.Rows, s.RowCosts = saved.TableOf(f.table), saved.RowsOf(f.net), saved.VectorOf(f.rowCosts)
		s.Clock = saved.ClockOf(f.net.Clock())
	}
	return s
}

func (r report) saved() saved.Report {
	type number = saved.Number
	s := r.Summary
	to := saved.Report{
		Cost: number(s.Cost), Sweeps: s.Sweeps, Converged: s.Converged, Interrupted: s.Interrupted, Seconds: number(s.Seconds),
		Rows: s.Rows, Gaps: s.Gaps, Digest: r.Cells, Diagnosis: s.Diagnosis, Explained: saved.VectorOf(s.Explained),
		History: saved.History{Sweeps: saved.VectorOf(saved.Cast[int64](r.History.Sweeps)), Costs: saved.VectorOf(r.History.Costs)},
	}
	to.InputShares, to.Spreads, to.Revealed = saved.VectorOf(r.InputShares), saved.VectorOf(r.Spreads), saved.VectorOf(r.Revealed)
	to.Shares = saved.Each(s.Shares, func(s Share) saved.Share {
		return saved.Share{Layer: s.Layer, Unit: s.Unit + 1, Means: number(s.Means), Variances: number(s.Variances), Drives: s.Drives}
	})
	to.Stages = saved.Each(s.Stages, func(s Stage) saved.Stage {
		stage := saved.Stage{Name: s.Name, RMSE: number(s.RMSE), NLPD: number(s.NLPD), Chosen: s.Chosen, Pending: s.Pending}
		if !math.IsNaN(s.SE) {
			stage.SE = new(number(s.SE))
		}
		return stage
	})
	to.History.Events = saved.Each(r.History.Events, func(e Event) saved.Event { return saved.Event(e) })
	if c := s.Chains; c != nil {
		to.Chains = &saved.Chains{Chains: c.Chains, Draws: c.Draws, Iterations: c.Iterations, Verdict: c.Verdict, Sources: saved.VectorOf(c.Sources)}
		to.Chains.Traces = saved.Each(c.Traces, func(t Trace) saved.Trace {
			return saved.Trace{Name: t.Name, Draws: saved.MatrixOf(t.Draws), RHat: number(t.RHat), BulkESS: number(t.BulkESS), TailESS: number(t.TailESS)}
		})
	}
	return to
}
