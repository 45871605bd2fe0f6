package command

import (
	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
)

func loadingsCommand() command {
	return command{
		name: "loadings", summary: "give the signed loadings of the columns on the sources, rotated if asked",
		details: "Columns and sources are standardised. Under oblimin it also gives the factors' correlations.",
		example: "%loadings f --rotate oblimin",
		params:  []param{{name: nameParam.name, takes: newName, optional: true}, fitParam},
		flags: func(f *flagSet) action {
			f.choices["rotate"] = []string{string(hnfa.Unrotated), string(hnfa.Varimax), string(hnfa.Oblimin)}
			how, output := f.String("rotate", "", "the `ROTATION`: none, varimax or oblimin"), f.tableOutput()
			return func(c *call) error {
				fit, err := c.fit(c.args[0])
				if err != nil {
					return err
				}
				l, err := fit.Loadings(hnfa.Rotation(*how))
				if err != nil {
					return err
				}
				t := loadingsTable(l)
				if c.name != "" {
					if err := c.keep(t); err != nil {
						return err
					}
				}
				if c.at == notebook || output.given() && !output.printed() {
					c.show(report.Loadings(l))
				} else if l.Correlations != nil {
					c.aside(report.FactorCorrelations(l))
				}
				if c.at == notebook && !output.given() {
					return nil
				}
				return c.write(output, t.WriteCSV)
			}
		},
	}
}

func loadingsTable(l *hnfa.Loadings) *dataset.Table {
	var values []float64
	columns, sources := dataset.Label{Name: "column"}, dataset.Label{Name: "source", Position: 1}
	for j, source := range l.Sources {
		for i, column := range l.Columns {
			columns.Values, sources.Values = append(columns.Values, column), append(sources.Values, source)
			values = append(values, l.Mean.At(i, j), l.SD.At(i, j))
		}
	}
	return &dataset.Table{Columns: []string{"loading", "sd"}, Values: mat.NewDense(len(values)/2, 2, values), Labels: []dataset.Label{columns, sources}}
}
