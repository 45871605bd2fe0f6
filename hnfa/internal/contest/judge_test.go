package contest

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// sheets gives the marks of two fits on rows of four cells, where the first gains what gain says.
func sheets(rows int, gain func(row, cell int) float64) (a, b *marks) {
	a, b = new(marks), new(marks)
	for t := range rows {
		for cell := range 4 {
			a.rows, a.losses, b.losses = append(a.rows, t), append(a.losses, 0), append(b.losses, gain(t, cell))
		}
	}
	return a, b
}

func TestNoCellDecidesAlone(t *testing.T) {
	for _, wild := range []float64{1e6, math.Inf(1)} {
		worse, better := sheets(100, func(row, cell int) float64 {
			if row == 0 && cell == 0 {
				return wild
			}
			return -0.1
		})
		better.rows = worse.rows
		if lead(worse, better).Clear() || !lead(better, worse).Clear() {
			t.Errorf("one loss of %g outweighs 399 gains: %+v", wild, lead(better, worse))
		}
	}
}

func TestStandardErrorMatchesTheScatterOfLeads(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var leads, errors []float64
	for range 400 {
		shared := 0.0
		l := lead(sheets(50, func(_, cell int) float64 {
			if cell == 0 {
				shared = rng.NormFloat64()
			}
			return shared + 0.3*rng.NormFloat64()
		}))
		leads, errors = append(leads, l.Nats), append(errors, l.SE)
	}
	if ratio := stat.Mean(errors, nil) / stat.StdDev(leads, nil); math.Abs(ratio-1) > 0.12 {
		t.Errorf("the standard error is %.2f times the scatter", ratio)
	}
}

func TestChanceIsAsSeldomClearInFewRowsAsInMany(t *testing.T) {
	const trials, want = 4000, 0.023 // beyond two standard deviations
	rng := rand.New(rand.NewPCG(2, 2))
	for _, rows := range []int{4, 100} {
		share := 0.0
		for range trials {
			if lead(sheets(rows, func(int, int) float64 { return rng.NormFloat64() })).Clear() {
				share += 1.0 / trials
			}
		}
		if math.Abs(share-want) > 0.012 {
			t.Errorf("in %d rows, %.1f%% of the leads that chance gives are clear", rows, 100*share)
		}
	}
}

func TestShortTablesAreHeldBackWholeAndNoRowAtOnce(t *testing.T) {
	const rows = 40
	column := engine.NewColumn(rows, func(t int) engine.Cell { return engine.Bin(float64(t), 1) })
	data, times := []engine.Column{column, column}, map[[2]int]int{}
	exam, _ := deal(rows, data, 3)
	for _, f := range exam {
		visible, hidden := f.hide(data)
		for _, gap := range hidden {
			if times[[2]int{gap.Row, gap.Column}]++; visible[gap.Column].Seen(gap.Row) || !visible[1-gap.Column].Seen(gap.Row) || gap.Truth.Value != float64(gap.Row) {
				t.Errorf("%+v is in view, or its whole row is hidden", gap)
			}
		}
	}
	if len(times) != 2*rows {
		t.Errorf("%d of %d cells are held back", len(times), 2*rows)
	}
}

// A duel that stops once it is sure must nearly always give the verdict that all the folds would have given.
func TestAnEarlyVerdictIsThatOfAllTheFolds(t *testing.T) {
	const parts, trials, se = 6, 2000, 0.005 // the standard error of one fold's lead
	rng := rand.New(rand.NewPCG(3, 4))
	changed, sat := 0, 0
	for range trials {
		truth, sum := 0.01*rng.NormFloat64(), 0.0
		var early, decided, last bool
		for count := 1.0; count <= parts; count++ {
			sum += truth + se*rng.NormFloat64()
			l := Lead{sum / count, se / math.Sqrt(count)}
			if last = l.Clear(); !decided {
				early, decided = l.foresee(count/parts, Lead.Clear)
				sat++
			}
		}
		if early != last {
			changed++
		}
	}
	if changed > trials/100 || sat > trials*parts/2 {
		t.Errorf("%d verdicts of %d change, after %.1f folds on average", changed, trials, float64(sat)/trials)
	}
}

func TestOnlyUnseenCellsLeaveALeadInDoubt(t *testing.T) {
	for _, c := range []struct {
		lead            Lead
		price, fraction float64
		want            bool
	}{
		{Lead{0.005, 0.006}, 0.003, 0.1, true},
		{Lead{0.005, 0.006}, 0.003, 1, false},
		{Lead{0.005, 0.006}, 0.03, 0.1, false},
		{Lead{0, 0.0005}, 0, 0.1, false},
		{Lead{0.05, 0.006}, 0.003, 1, true},
	} {
		if got := c.lead.mayOutweigh(c.price, c.fraction); got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestAFitThatIsOftenSureAndWrongIsReckless(t *testing.T) {
	for every, want := range map[int]bool{20: true, 200: false} {
		sharp, plain := sheets(200, func(row, cell int) float64 {
			if (4*row+cell)%every == 0 {
				return -500
			}
			return 1
		})
		if !lead(sharp, plain).Clear() || sharp.reckless(plain) != want {
			t.Errorf("with one wild cell in %d, the lead is %+v, and reckless is not %t", every, lead(sharp, plain), want)
		}
	}
}
