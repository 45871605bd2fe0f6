package mcmc

import (
	"slices"
	"testing"
)

func TestARunHoldsNoMoreSummariesThanItSays(t *testing.T) {
	for _, before := range []int{0, 1, 100, 256, 300, 700, 5000} {
		for _, iterations := range []int{1, 256, 257, 100_000} {
			r, most := &run{Options: Options{Plan: Plan{Iterations: iterations}}, eras: []era{{length: before}}, done: before}, 1
			if before > 0 {
				r.From, r.eras = &Result{}, append(r.eras, era{})
			}
			for i := 1; i <= iterations; i++ {
				r.done++
				if r.eras[len(r.eras)-1].length++; len(r.eras) > 1 {
					most = max(most, len(r.eras)+1)
				}
				if endsEra(r.done) {
					r.review(i == iterations)
				}
			}
			if said := r.Summaries(); most > said || most < said && iterations > 1000 {
				t.Errorf("%d iterations after %d hold %d summaries, not %d", iterations, before, most, said)
			}
		}
	}
}

func TestRecordsStayEvenlySpaced(t *testing.T) {
	var record []int
	for done := range 5000 {
		if (done+1)%stride(len(record), done) == 0 {
			record = keep(KeptDraws, record, done+1)
		}
		every := record[0]
		if len(record) != (done+1)/every || len(record) > KeptDraws || len(record) < min(done+1, KeptDraws/2) ||
			slices.ContainsFunc(record, func(i int) bool { return i%every != 0 }) {
			t.Fatalf("after %d iterations the record is %v", done+1, record)
		}
	}
}

func TestAnEasyPosteriorHasAFlightInEveryIteration(t *testing.T) {
	p := Plan{Warmup: 4, Steps: 20, brisk: 8}
	var steps []int
	for iteration := 1 - p.Warmup; iteration <= 8; iteration++ {
		steps = append(steps, p.stepsAt(iteration))
	}
	if want := []int{0, 0, 0, 8, 5, 5, 5, 5, 0, 0, 0, 20}; !slices.Equal(steps, want) {
		t.Errorf("the flights have %v steps, not %v", steps, want)
	}
	if p.Steps = 0; p.stepsAt(0) != 0 || p.stepsAt(1) != 0 {
		t.Error("a plan without flights has one")
	}
}
