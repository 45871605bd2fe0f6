package hnfa

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
	"github.com/hnfalab/hnfalab/hnfa/internal/saved"
	"github.com/hnfalab/hnfalab/hnfa/internal/saved/format1"
)

// Load reads a fit that [Fit.Save] wrote, in this or any earlier release.
// It refuses a file that is truncated, altered or from a later release.
func Load(path string) (*Fit, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	f, err := readFit(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// IsSavedFit reports whether path is a file that starts as a saved fit does, of any release, whole or not.
// It reads a few bytes, and none from a pipe.
func IsSavedFit(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	_, err = formatOf(file)
	return err == nil
}

// formatOf returns the reader for a file.
func formatOf(file io.ReaderAt) (func(io.ReaderAt, int64) (*saved.Fit, error), error) {
	head := make([]byte, saved.HeadSize)
	switch n, err := file.ReadAt(head, 0); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case saved.Starts(head[:n]):
		return saved.Read, nil
	case format1.Starts(head[:n]):
		return format1.Read, nil
	}
	return nil, errors.New("this is not a saved hnfalab fit")
}

func readFit(file io.ReaderAt, size int64) (*Fit, error) {
	read, err := formatOf(file)
	if err != nil {
		return nil, err
	}
	s, err := read(file, size)
	if err != nil {
		return nil, err
	}
	f := Fit{schema: coding.Schema{Loading: s.Loading}, report: restoreReport(s.Report)}
	for _, column := range s.Columns {
		c, err := column.Restore()
		if err != nil {
			return nil, err
		}
		f.schema.Names, f.schema.Coding = append(f.schema.Names, column.Name), append(f.schema.Coding, c)
	}
	for _, input := range s.Inputs {
		in, err := input.Restore()
		if err != nil {
			return nil, err
		}
		f.schema.Inputs = append(f.schema.Inputs, in)
	}
	if f.model, err = ParseModel([]byte(s.Model)); err != nil {
		return nil, fmt.Errorf("the fit is damaged, or was saved by a newer hnfalab: %w", err)
	}
	plan, err := f.model.architecture(len(f.schema.Varying()), f.schema.Spans()...)
	if err != nil {
		return nil, err
	}
	posterior, err := s.Restore(plan)
	if err != nil {
		return nil, err
	}
	f.net, f.draws = posterior.Moments.Attach(engine.Variational, 0, nil), posterior.Draws
	if !f.consistent() {
		return nil, saved.Damaged(errors.New("its description does not match its posterior"))
	}
	if s.Table != nil {
		if err := f.restoreRows(s); err != nil {
			return nil, err
		}
	}
	return f.ready(), nil
}

func (f *Fit) restoreRows(s *saved.Fit) (err error) {
	if f.table, err = s.Table.Restore(); err != nil {
		return err
	}
	v, err := f.schema.Fitted(f.table)
	if err != nil || v.Rows != f.Rows() {
		return saved.Damaged(errors.New("its table does not match its posterior"))
	}
	coded, err := f.schema.Encode(v)
	if err != nil {
		return saved.Damaged(err)
	}
	f.rowCosts = s.RowCosts.Values
	f.net, err = s.Attach(f.posterior(), v.Rows, coded)
	return err
}

func restoreReport(r saved.Report) report {
	s := Summary{
		Cost: float64(r.Cost), Sweeps: r.Sweeps, Converged: r.Converged, Interrupted: r.Interrupted, Seconds: float64(r.Seconds),
		Rows: r.Rows, Gaps: r.Gaps, Diagnosis: r.Diagnosis, Explained: r.Explained.Values,
	}
	s.Shares = saved.Each(r.Shares, func(s saved.Share) Share {
		return Share{Layer: s.Layer, Unit: s.Unit - 1, Means: float64(s.Means), Variances: float64(s.Variances), Drives: s.Drives}
	})
	s.Stages = saved.Each(r.Stages, func(s saved.Stage) Stage {
		stage := Stage{Name: s.Name, RMSE: float64(s.RMSE), NLPD: float64(s.NLPD), SE: math.NaN(), Chosen: s.Chosen, Pending: s.Pending}
		if s.SE != nil {
			stage.SE = float64(*s.SE)
		}
		return stage
	})
	if c := r.Chains; c != nil {
		s.Chains = &Chains{Chains: c.Chains, Draws: c.Draws, Iterations: c.Iterations, Verdict: c.Verdict, Sources: c.Sources.Values}
		s.Chains.Traces = saved.Each(c.Traces, func(t saved.Trace) Trace {
			return Trace{Name: t.Name, Draws: t.Draws.Rows(), RHat: float64(t.RHat), BulkESS: float64(t.BulkESS), TailESS: float64(t.TailESS)}
		})
	}
	h := History{Sweeps: saved.Cast[int](r.History.Sweeps.Values), Costs: r.History.Costs.Values}
	h.Events = saved.Each(r.History.Events, func(e saved.Event) Event { return Event(e) })
	return report{Summary: s, History: h, Cells: r.Digest, InputShares: r.InputShares.Values, Spreads: r.Spreads.Values, Revealed: r.Revealed.Values}
}

// consistent reports whether everything that indexes into a fit stays within it.
func (f *Fit) consistent() bool {
	s, h, columns, layers := f.report.Summary, f.report.History, len(f.schema.Names), sizes(f.net)
	ok := columns <= maxColumns && len(s.Explained) == columns && s.Rows > 0 &&
		len(s.Diagnosis) > 0 && len(h.Sweeps) == len(h.Costs) && len(s.Shares) == sum(layers[1:]) && (s.Chains != nil) == f.Sampled()
	ok = ok && (f.model.Inputs != nil) == (len(f.schema.Inputs) > 0) && len(f.report.InputShares) == f.shareIndex(columns, 0, 0)
	ok = ok && (len(f.report.Spreads) == 0 || len(f.report.Spreads) == sum(layers))
	ok = ok && (len(f.report.Revealed) == 0 || len(f.report.Revealed) == sum(layers))
	for _, fraction := range f.report.Revealed {
		ok = ok && fraction >= 0 && fraction <= 1
	}
	for _, share := range s.Shares {
		ok = ok && share.Layer > 1 && share.Layer <= len(layers) && share.Unit >= 0 && share.Unit < layers[share.Layer-1]
	}
	for _, e := range h.Events {
		ok = ok && e.Layer >= 1 && e.Layer <= len(layers)
	}
	if c := s.Chains; c != nil {
		ok = ok && c.Chains > 0 && c.Iterations >= 0 && c.Iterations < math.MaxInt32 && len(f.draws)%c.Chains == 0 && len(c.Traces) > 0
		ok = ok && f.countsAgree()
		for _, t := range c.Traces {
			ok = ok && len(t.Draws) == c.Chains && !slices.ContainsFunc(t.Draws, func(d []float64) bool { return len(d) != c.Draws })
		}
	}
	return ok
}
