package parallel

import (
	"slices"
	"testing"
)

func TestEveryTaskRunsOnce(t *testing.T) {
	pool := NewPool(4)
	for count := range 300 {
		runs, busy := make([]int, count), make([]int, 4) // the race detector guards each worker's counter
		pool.Run(count, func(worker, task int) { runs[task]++; busy[worker]++ })
		if slices.ContainsFunc(runs, func(n int) bool { return n != 1 }) {
			t.Fatalf("runs: %v", runs)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "task 7" {
			t.Errorf("recovered %v", got)
		}
	}()
	NewPool(3).Run(50, func(_, task int) {
		if task == 7 {
			panic("task 7")
		}
	})
}
