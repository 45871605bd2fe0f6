package vec

import "time"

// Peak measures the GFLOP/s of one core that does nothing but fused
// multiply-adds on registers. It takes the best of many short timings, a few
// hundredths of a second in all, so that other work on the machine matters
// little. It returns 0 on a processor without AVX2 and FMA.
func Peak() float64 {
	if !supported {
		return 0
	}
	const rounds = 50_000 // of 12 multiply-adds of a vector
	best := time.Hour
	for range 300 {
		start := time.Now()
		spinAVX(rounds)
		best = min(best, time.Since(start))
	}
	return float64(rounds*12*2*elements()) / float64(best.Nanoseconds())
}
