package command

import (
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
)

func relevanceCommand() command {
	return command{
		name: "relevance", summary: "say which inputs drive each column's mean, and which its variance",
		details: "The fit needs --inputs. Each input gets a share, and the sigma that Neal's prior learnt for its weights.",
		example: "%relevance f",
		params:  []param{{name: nameParam.name, takes: newName, optional: true}, fitParam},
		flags: func(f *flagSet) action {
			output := f.tableOutput()
			return func(c *call) error {
				fit, err := c.fit(c.args[0])
				if err != nil {
					return err
				}
				all, err := fit.Relevance()
				if err != nil {
					return err
				}
				t := relevanceTable(all)
				if c.name != "" {
					if err := c.keep(t); err != nil {
						return err
					}
				}
				if c.at == notebook || output.given() && !output.printed() {
					c.show(report.Relevance(all))
				}
				if c.at == notebook && !output.given() {
					return nil
				}
				return c.write(output, t.WriteCSV)
			}
		},
	}
}

func relevanceTable(all []hnfa.Relevance) *dataset.Table {
	t := &dataset.Table{
		Columns: []string{"share", "sigma"}, Values: mat.NewDense(len(all), 2, nil),
		Labels: []dataset.Label{{Name: "input"}, {Name: "target", Position: 1}, {Name: "of", Position: 2}},
	}
	for row, r := range all {
		for k, text := range []string{r.Input, r.Target, r.Of} {
			t.Labels[k].Values = append(t.Labels[k].Values, text)
		}
		t.Values.SetRow(row, []float64{r.Share, r.Sigma})
	}
	return t
}
