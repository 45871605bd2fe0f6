package plotting_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/plotting"
)

// conditioned has the inputs x1, which moves the means, x2, which moves the spread of y, and site.
var conditioned = sync.OnceValue(func() *hnfa.Fit {
	rng, text := rand.New(rand.NewPCG(1, 3)), "x1,x2,site,y,x3,answer\n"
	for range 200 {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		answer := map[bool]string{false: "no", true: "yes"}[a+rng.NormFloat64() > 0]
		text += fmt.Sprintf("%v,%v,%c,%v,%v,%s\n", a, b, 'p'+rng.IntN(3), 2*a+math.Exp(b/2)*rng.NormFloat64(), a+rng.NormFloat64(), answer)
	}
	table := must(dataset.Read(strings.NewReader(text), dataset.Options{Inputs: []string{"x1", "x2", "site"}, Categorical: []string{"answer"}}))
	return must(must(hnfa.ParseModel([]byte("layers: []"))).Fit(context.Background(), table, hnfa.Options{Seed: 1}))
})

func TestFiguresOfInputsShowTheFit(t *testing.T) {
	fit := conditioned()
	bars := values(must(plotting.Relevance(fit, plotting.Options{})), "panel", "Variance of y")
	k := slices.IndexFunc(bars, func(r record) bool { return r["item"] == "x2" })
	if got := numbers(bars, "value"); len(got) != 3 || got[k] != must(fit.Relevance())[4].Share || got[k] < 0.9*(got[0]+got[1]+got[2]) {
		t.Errorf("the bars are %v", bars)
	}
	f := must(plotting.Response(fit, plotting.Options{Columns: []string{"y", "answer"}, Inputs: []string{"x1", "site"}}))
	wantTexts(t, f, "P(answer is yes)", "site", "q")
	curve := slices.DeleteFunc(values(f, "panel", "y against x1"), func(r record) bool { return r["series"] != "mean" })
	for i, x := range numbers(curve, "x") {
		if mean := numbers(curve, "value")[i]; !(math.Abs(mean-2*x) < 0.5) {
			t.Errorf("at %.2f the curve is at %.2f", x, mean)
		}
	}
	if p := numbers(values(f, "panel", "answer against x1"), "value"); len(curve) == 0 || !(p[0] < 0.1 && p[len(p)-1] > 0.9) {
		t.Errorf("the probability of yes goes from %g to %g", p[0], p[len(p)-1])
	}
	sigmas := must(plotting.Hyperpriors(fit, plotting.Options{Inputs: []string{"site"}}))
	if all := values(sigmas); len(all) == 0 || slices.ContainsFunc(all, func(r record) bool { return r["item"] != "site" }) {
		t.Errorf("the sigmas of site come with others: %v", texts(t, sigmas))
	}
	wantTexts(t, must(plotting.Structure(fit, plotting.Options{})), "3 inputs")
	if _, err := plotting.Response(fit.WithoutData(), plotting.Options{}); !errors.Is(err, hnfa.ErrNoData) {
		t.Errorf("got %v without data", err)
	}
	if _, err := plotting.Relevance(fit, plotting.Options{Inputs: []string{"y"}}); err == nil || !strings.Contains(err.Error(), "x1, x2") {
		t.Errorf("got %v for an input that is none", err)
	}
}

// fitFor gives a fit that has what a kind of figure shows.
func fitFor(kind plotting.Kind, usual *hnfa.Fit) *hnfa.Fit {
	if kind.Name == "relevance" || kind.Name == "response" {
		return conditioned()
	}
	return usual
}
