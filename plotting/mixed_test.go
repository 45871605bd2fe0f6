package plotting_test

import (
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/plotting"
)

func TestACategoryIsDrawnByItsQuestionsAndNeverAsANumber(t *testing.T) {
	t.Parallel()
	table, err := dataset.Load("example:penguins", dataset.Options{Categorical: []string{dataset.All}})
	if err != nil {
		t.Fatal(err)
	}
	model, err := hnfa.Preset("ifa", len(table.Columns))
	if err != nil {
		t.Fatal(err)
	}
	fit, err := model.Fit(t.Context(), table, hnfa.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	if err := fit.Export(t.TempDir()); err != nil {
		t.Error(err)
	}
	for name, c := range map[string]struct {
		draw      func(*hnfa.Fit, plotting.Options) (*plotting.Figure, error)
		o         plotting.Options
		questions bool
	}{
		"weights": {plotting.Weights, plotting.Options{}, true}, "hyperpriors": {plotting.Hyperpriors, plotting.Options{Layer: 1}, true},
		"variances": {draw: plotting.Variances}, "reconstruction": {draw: plotting.Reconstruction},
		"check": {draw: plotting.Check}, "correlations": {draw: plotting.Correlations},
	} {
		figure, err := c.draw(fit, c.o)
		var values strings.Builder
		if err != nil || figure.WriteValues(&values) != nil {
			t.Fatal(name, err)
		}
		if got := values.String(); strings.Contains(got, "species: Gentoo") != c.questions || strings.Contains(got, "species") != c.questions {
			t.Errorf("%s shows the species wrongly:\n%.400s", name, got)
		}
		if _, err := c.draw(fit, plotting.Options{Columns: []string{"species"}}); (err == nil) != c.questions {
			t.Errorf("%s of the species: %v", name, err)
		}
	}
}
