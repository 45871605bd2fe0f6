package dataset

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strings"
)

// ExamplePrefix marks a source as the name of a bundled table.
const ExamplePrefix = "example:"

//go:embed examples/*.csv.gz examples/photographs
var exampleFiles embed.FS

// An ExampleInfo describes a bundled table.
type ExampleInfo struct {
	Name, Description, Credit string

	labels []string // label columns that hold numbers
}

const robotArmCredit = "Synthetic, after D. MacKay's robot arm as R. Neal used it in Bayesian Learning for Neural Networks (1996)."

const (
	photographsExample = "photographs"
	photographsCredit  = "From scikit-image: camera (Lav Varshney), chelsea (Stefan van der Walt), coffee (Rachel Michetti), " +
		"grass (linolafett) and gravel (CC0Textures). CC0."
)

// Examples lists the bundled tables.
func Examples() []ExampleInfo {
	return []ExampleInfo{{
		Name:        "macro",
		Description: "US quarters, 1959 to 2009: growth of seven series (100 × log) and changes in two rates",
		Credit: "Compiled by Skipper Seabold for statsmodels from FRED (Federal Reserve Bank of St. Louis) " +
			"and the US Bureau of Labor Statistics. Public domain.",
	}, {
		Name:        "wine",
		Description: "13 chemical measurements of 178 wines from three cultivars",
		Credit:      "S. Aeberhard and M. Forina, UCI Machine Learning Repository, doi:10.24432/C5PC7J. CC BY 4.0.",
		labels:      []string{"cultivar"},
	}, {
		Name:        "patches",
		Description: "3000 patches of 8 × 8 grey levels from five photographs",
		Credit:      photographsCredit,
		labels:      []string{"top", "left"},
	}, {
		Name:        photographsExample,
		Description: "Patches cut at random from five grey photographs",
		Credit:      photographsCredit,
	}, {
		Name:        "bars",
		Description: "1000 images of 6 × 6 pixels made of bars and variance bars",
		Credit:      "Synthetic, after T. Raiko, Hierarchical Nonlinear Factor Analysis (2001).",
		labels:      []string{"horizontal", "vertical"},
	}, {
		Name:        "penguins",
		Description: "344 penguins: four measurements and the year, with species, island and sex as text",
		Credit:      "Kristen Gorman and the Palmer Station LTER; packaged by Allison Horst, Alison Hill and Kristen Gorman. CC0.",
	}, {
		Name:        "anes96",
		Description: "944 US voters in 1996: seven-point scales, brackets of income and education, age and the vote",
		Credit:      "The American National Election Studies, by way of statsmodels. Public domain.",
	}, {
		Name:        "robot-arm",
		Description: "200 positions x, y of an arm, with its two angles, noisy copies of those and two unrelated inputs",
		Credit:      robotArmCredit,
	}, {
		Name:        "robot-arm-test",
		Description: "1000 further rows of robot-arm",
		Credit:      robotArmCredit,
	}}
}

// Example returns the bundled table of that name.
func Example(name string) (*Table, error) { return Load(ExamplePrefix+name, Options{}) }

func loadExample(name string, r request) (*Table, error) {
	var names []string
	for _, e := range Examples() {
		names = append(names, ExamplePrefix+e.Name)
		if e.Name != name {
			continue
		}
		if name == photographsExample {
			return cutFolder(exampleFiles, "examples/"+name, r, func(int64, int64) error { return nil })
		}
		data, err := exampleFiles.ReadFile("examples/" + name + ".csv.gz")
		if err != nil {
			return nil, err
		}
		r.Labels = slices.Concat(r.Labels, slices.DeleteFunc(e.labels, func(l string) bool {
			return slices.Contains(slices.Concat(r.Columns, r.like, r.Real), l)
		}))
		return read(bytes.NewReader(data), r)
	}
	return nil, fmt.Errorf("no such example; there are %s", strings.Join(names, ", "))
}
