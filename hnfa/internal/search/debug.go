package search

import (
	"fmt"
	"os"
	"time"
)

var t0 = time.Now()
var dbg = os.Getenv("DBG") != ""

func debug(s *Search, m move, trial *State, lead float64) {
	if dbg && trial != nil {
		fmt.Printf("%6.2fs %5d %-7s L%d %v -> %v  cost %.1f trial %.1f lead %.1f pace %.2f/%.2f\n", time.Since(t0).Seconds(), s.sweeps, m.kind, m.layer, s.Net.Sizes(), trial.Net.Sizes(), s.Cost, trial.Cost, lead, s.pace, trial.pace)
	}
}
