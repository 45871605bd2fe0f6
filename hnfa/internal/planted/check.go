package planted

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// An Instance is one table of a problem, and fresh rows of the same process with a tenth of their cells hidden.
type Instance struct {
	Problem
	Table, Test, Truth *mat.Dense
}

// Draw makes an instance.
func (p Problem) Draw(seed uint64) Instance {
	rng := rand.New(rand.NewPCG(seed, 0x91a27ed))
	row, tests := p.process(p.Columns, rng), min(400, 20_000/p.Columns)
	in := Instance{p, mat.NewDense(p.Rows, p.Columns, nil), mat.NewDense(tests, p.Columns, nil), mat.NewDense(tests, p.Columns, nil)}
	for t := range p.Rows {
		for i, x := range row() {
			if rng.Float64() < p.gaps {
				x = math.NaN()
			}
			in.Table.Set(t, i, x)
		}
	}
	for t := range tests {
		x := row()
		in.Truth.SetRow(t, x)
		for _, i := range rng.Perm(p.Columns)[:(p.Columns+9)/10] {
			x[i] = math.NaN()
		}
		in.Test.SetRow(t, x)
	}
	return in
}

// Fit makes the default fit.
func (in Instance) Fit(ctx context.Context, seed uint64) (*hnfa.Fit, error) {
	table, err := dataset.New(nil, in.Table)
	if err != nil {
		return nil, err
	}
	if in.Answer.Timed {
		table.Options.Time = "rows"
	}
	return hnfa.AutoFit(ctx, table, hnfa.Options{Seed: seed})
}

// Marks are a fit's errors on the hidden cells, in standardised columns.
type Marks struct {
	RMSE   float64
	Losses []float64 // the mean negative log density in each row
}

// Mark lets a fit fill the test rows.
func (in Instance) Mark(ctx context.Context, f *hnfa.Fit) (Marks, error) {
	filled, err := f.Impute(ctx, in.Test, in.Truth, hnfa.UseOptions{})
	if err != nil {
		return Marks{}, err
	}
	rows, _ := in.Test.Dims()
	m, scales, cells := Marks{Losses: make([]float64, rows)}, in.scales(), float64(len(filled.Cells))
	for _, c := range filled.Cells {
		m.RMSE = math.Hypot(m.RMSE, (c.Mean-in.Truth.At(c.Row, c.Column))/scales[c.Column]/math.Sqrt(cells))
		m.Losses[c.Row] -= (c.LogDensity + math.Log(scales[c.Column])) * float64(rows) / cells
	}
	return m, nil
}

// ClearlyWorse reports whether the density is worse than another's by three standard errors and by 0.05 nats a cell.
func (m Marks) ClearlyWorse(other Marks) bool {
	mean, sd := stat.MeanStdDev(floats.SubTo(make([]float64, len(m.Losses)), m.Losses, other.Losses), nil)
	return mean > max(3*stat.StdErr(sd, float64(len(m.Losses))), 0.05)
}

// Fault says what is wrong with a fit that has the given marks, or nothing if it is right.
func (in Instance) Fault(ctx context.Context, f *hnfa.Fit, marks Marks) (string, error) {
	linear, gauss, volatile := census(f.Structure())
	switch want := in.Answer; {
	case want.Sources >= 0 && (linear != want.Sources || gauss > 0):
		return fmt.Sprintf("%d sources and %d gauss units", linear, gauss), nil
	case want.Timed != f.Timed():
		return fmt.Sprintf("time: %v", f.Timed()), nil
	case want.Volatile != volatile && !want.Curved:
		return fmt.Sprintf("sources of variance: %v", volatile), nil
	case !want.Curved:
		return "", nil
	}
	if ratio := marks.RMSE / in.neighbours(10); !(ratio <= 1.1) {
		return fmt.Sprintf("%.2f times the neighbours' error", ratio), nil
	}
	gaussian, err := in.MarkPreset(ctx, "fa")
	if err != nil || gaussian.ClearlyWorse(marks) {
		return "", err
	}
	return "no better than a Gaussian", nil
}

// MarkPreset fits a preset to the table, and marks it.
func (in Instance) MarkPreset(ctx context.Context, name string) (Marks, error) {
	model, err := hnfa.Preset(name, in.Columns)
	if err != nil {
		return Marks{}, err
	}
	f, err := model.Fit(ctx, in.Table, hnfa.Options{})
	if err != nil {
		return Marks{}, err
	}
	return in.Mark(ctx, f)
}

// census counts the linear sources of the data's means and the gauss units, and says whether any unit drives variances.
func census(s hnfa.Structure) (linear, gauss int, volatile bool) {
	for _, layer := range s.Layers[1:] {
		if layer.Activation == hnfa.Gauss {
			gauss += layer.Units
		} else if slices.Contains(s.Links, hnfa.Link{Matrix: hnfa.A, From: layer.Number, To: 1}) {
			linear += layer.Units
		}
		volatile = volatile || layer.Units > 0 && slices.Contains(s.Links, hnfa.Link{Matrix: hnfa.B, From: layer.Number, To: 1})
	}
	return linear, gauss, volatile
}

func (in Instance) scales() []float64 {
	scales := make([]float64, in.Columns)
	for i := range scales {
		scales[i] = stat.PopStdDev(slices.DeleteFunc(mat.Col(nil, i, in.Table), math.IsNaN), nil)
	}
	return scales
}

// neighbours is the error of filling each hidden cell with the mean of the k nearest rows that have it.
func (in Instance) neighbours(k int) float64 {
	type neighbour struct{ distance, value float64 }
	var squares []float64
	scales := in.scales()
	for t := range in.Test.RawMatrix().Rows {
		for i, x := range in.Test.RawRowView(t) {
			if !math.IsNaN(x) {
				continue
			}
			var near []neighbour
			for r := range in.Rows {
				if row := in.Table.RawRowView(r); !math.IsNaN(row[i]) {
					near = append(near, neighbour{distance(in.Test.RawRowView(t), row, scales), row[i]})
				}
			}
			slices.SortFunc(near, func(a, b neighbour) int { return cmp.Compare(a.distance, b.distance) })
			miss := -in.Truth.At(t, i)
			for _, n := range near[:k] {
				miss += n.value / float64(k)
			}
			squares = append(squares, miss*miss/(scales[i]*scales[i]))
		}
	}
	return math.Sqrt(stat.Mean(squares, nil))
}

// distance is the mean squared difference over the cells that two rows both have.
func distance(a, b, scales []float64) float64 {
	sum, count := 0.0, 0.0
	for i, scale := range scales {
		if d := (a[i] - b[i]) / scale; !math.IsNaN(d) {
			sum, count = sum+d*d, count+1
		}
	}
	if count == 0 {
		return math.Inf(1)
	}
	return sum / count
}
