package coding

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// witnesses are what can vouch for far cells: the other columns of their rows, the inputs, and their order in time.
type witnesses struct {
	table *dataset.Table
	clock func() *engine.Clock
	signs func() []sign // worked out only if they are needed
}

// A sign is something that a column or an input shows in each row, or NaN: its value, its distance from its mean, a gap or a level.
type sign struct {
	column   int // or −1 for an input
	at       func(row int) float64
	mean, sd float64
	yesNo    bool
}

func newWitnesses(t *dataset.Table, inputs []engine.Column, timed bool) *witnesses {
	return &witnesses{t, lazyClock(t, timed), sync.OnceValue(func() []sign { return signsOf(t, inputs) })}
}

func signsOf(t *dataset.Table, inputs []engine.Column) (signs []sign) {
	count, _ := t.Dims()
	rows := engine.Spaced(count, count)
	add := func(column int, yesNo bool, at func(row int) float64) (mean float64) {
		s := sign{column: column, at: at, yesNo: yesNo}
		s.mean, s.sd = stat.PopMeanStdDev(s.in(rows), nil)
		signs = append(signs, s)
		return s.mean
	}
	for j, name := range t.Columns {
		add(j, true, func(row int) float64 { return indicator(math.IsNaN(t.At(row, j))) })
		for level := range t.Levels[name] {
			add(j, true, func(row int) float64 { return indicator(t.At(row, j) == float64(level)) })
		}
		if t.Levels[name] == nil {
			mean := add(j, false, func(row int) float64 { return t.At(row, j) })
			add(j, false, func(row int) float64 { return math.Abs(t.At(row, j) - mean) })
		}
	}
	for _, input := range inputs {
		add(-1, false, func(row int) float64 { return input.Cell(row).Value })
	}
	return signs
}

func (s sign) in(rows []int) (cells []float64) {
	for _, row := range rows {
		if x := s.at(row); !math.IsNaN(x) {
			cells = append(cells, x)
		}
	}
	return cells
}

// score is by how many standard errors a sign's mean in some rows differs from that in all, or NaN.
// A rare yes is far from Gaussian, so its score comes from the likelihood ratio.
func (s sign) score(rows []int) float64 {
	cells := s.in(rows)
	mean, count := stat.Mean(cells, nil), float64(len(cells))
	if s.yesNo {
		return math.Sqrt(2 * count * stat.KullbackLeibler([]float64{mean, 1 - mean}, []float64{s.mean, 1 - s.mean}))
	}
	return math.Abs(mean-s.mean) / s.sd * math.Sqrt(count)
}

// vouch reports whether something sets apart the rows in which a column lies within a span.
func (w *witnesses) vouch(column int, span Span) bool {
	count, _ := w.table.Dims()
	far := func(t int) bool { return span.has(w.table.At(t, column)) }
	rows, signs := slices.DeleteFunc(engine.Spaced(count, count), func(t int) bool { return !far(t) }), w.signs()
	tells := func(s sign) bool {
		return s.column != column && 2*distuv.UnitNormal.Survival(s.score(rows))*float64(len(signs)) < chance
	}
	return slices.ContainsFunc(signs, tells) || w.clock() != nil && w.timely(column, far)
}

// timely reports whether far cells mostly come at one interval, as a season's do, or no series has yet come back from them.
func (w *witnesses) timely(column int, far func(t int) bool) bool {
	intervals, count, returned := map[int]int{}, 0, false
	for _, series := range w.clock().Series() {
		away, began := false, -1
		for tick, t := range series {
			if t == engine.Missing || math.IsNaN(w.table.At(t, column)) || far(t) == away {
				continue
			}
			if away = !away; !away {
				returned = true
				continue
			}
			if began >= 0 {
				intervals[tick-began]++
				count++
			}
			began = tick
		}
	}
	for _, times := range intervals {
		if times > 1 && 2*times > count {
			return true
		}
	}
	return !returned
}
