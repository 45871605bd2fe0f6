package engine

// A move is one of the sampler's Metropolis–Hastings moves.
type move int

const (
	withinBin     move = iota // a cell
	withNeurons               // linear sources with their followers
	pastWindows               // linear sources, without the cells in windows
	fromTangent               // a variance neuron
	toPrior                   // a gauss unit
	nearby                    // a gauss unit
	acrossBump                // a gauss unit
	alongRidge                // gauss units with the sources that feed them
	carriedWeight             // a weight with its variance neuron
	carriedNoise              // a noise level with its variance neuron
	alongTime                 // a stretch of a track, with its followers
	ridgeInTime               // a stretch of a track, with the gauss units that it feeds
	ofThreshold               // the scale of a column that says yes or no
	inWindows                 // the noise of a column that has windows
	ofLevel                   // the level of a node that persists
	inFlight                  // everything, by Hamiltonian steps
	ofCount                   // a source comes or goes, in a flight
	moveCount
)

// acceptance counts how often each move was tried and refused. One that is always refused keeps the posterior too, and is useless.
type acceptance [moveCount]struct{ tried, refused float64 }

// count notes one try of a move, and passes on whether it was made.
func (a *acceptance) count(m move, made bool) bool {
	if a[m].tried++; !made {
		a[m].refused++
	}
	return made
}

// try counts a move that is about to be tried in every row.
func (b *block) try(m move) { b.moves[m].tried += b.liveRows }

// accept is the Metropolis test for that move in row t. It refuses a NaN.
func (b *block) accept(m move, t int, logRatio float64) bool {
	return logRatio >= 0 || b.lucky(m, t, logRatio)
}

func (b *block) lucky(m move, t int, logRatio float64) bool {
	if logRatio > -b.rng.ExpFloat64() {
		return true
	}
	b.moves[m].refused += b.live[0][t]
	return false
}

// key points the block's random stream at a place that depends on nothing but the arguments,
// so that draws do not depend on which worker makes them.
func (b *block) key(seed uint64, turn, task int) {
	b.stream.Seed(mix(mix(seed)+uint64(turn)), mix(uint64(task)))
}

// mix is the SplitMix64 finaliser, which spreads nearby keys over the whole range.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
