package mcmc

import "math/bits"

// Limits on what is kept of each chain, however long it is.
const (
	KeptDraws = 64
	keptTrace = 1000
)

// A record keeps every so many iterations, and doubles that stride whenever it has too many items.
// It is then evenly spaced and bounded wherever the run ends. stride gives that of one that has so many items of so many iterations.
func stride(items, iterations int) int {
	if items == 0 {
		return 1
	}
	return 1 << max(bits.Len(uint(iterations/items))-1, 0)
}

// keep appends to a record, and drops every other item if it has become too long.
func keep[T any](most int, record []T, item T) []T {
	if record = append(record, item); len(record) <= most {
		return record
	}
	for k := range len(record) / 2 {
		record[k] = record[2*k+1]
	}
	return record[:len(record)/2]
}
