package mcmc

import (
	"slices"
	"testing"
)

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
