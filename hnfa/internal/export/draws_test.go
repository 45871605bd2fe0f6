package export

import (
	"math"
	"strings"
	"testing"
)

func TestTracesThatAreNotFiniteAreNull(t *testing.T) {
	var got strings.Builder
	p := Posterior{Traces: map[string][][]float64{"a/b": {{1, math.Inf(1)}, {math.NaN(), 2}}}}
	if err := p.traces(&got); err != nil || got.String() != `{"posterior":{"a∕b":[[1,null],[null,2]]}}`+"\n" {
		t.Errorf("got %s and the error %v", got.String(), err)
	}
}
