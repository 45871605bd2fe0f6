package mcmc

// Limits on what is kept of each chain, however long it is.
const (
	KeptDraws = 64
	keptTrace = 1000
)

// A thinning keeps every so many iterations, and doubles that stride whenever it has too many.
// The record is then evenly spaced and bounded wherever the run ends.
type thinning struct{ most, stride int }

// thinningAfter is the state of one that has seen so many iterations.
func thinningAfter(most, iterations int) thinning {
	t := thinning{most, 1}
	for iterations/t.stride > most {
		t.stride *= 2
	}
	return t
}

func (t thinning) due(iteration int) bool { return iteration%t.stride == 0 }

// everKept counts the iterations that were due, whether or not they are still in the record.
func everKept(most, iterations int) (count int) {
	for i := 1; i <= iterations; count++ {
		stride := thinningAfter(most, i).stride
		i += stride - i%stride
	}
	return count
}

// keep appends to a record, and drops every other item if it has become too long.
func keep[T any](t thinning, record []T, item T) []T {
	if record = append(record, item); len(record) <= t.most {
		return record
	}
	for k := range len(record) / 2 {
		record[k] = record[2*k+1]
	}
	return record[:len(record)/2]
}
