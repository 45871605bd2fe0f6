package command

import (
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/plotting"
)

func dataCommand() command {
	return command{
		name: "data", summary: "load a table; show its shape, gaps and first rows",
		details: "SOURCE is delimited text, xlsx, Parquet or npy, also gzipped or zipped; a PNG or JPEG file or a folder of them, to cut patches from; or one of " + strings.Join(exampleNames(), ", ") +
			". Dates and text become row labels.",
		example: "%data prices prices.csv --log-return all",
		params:  []param{nameParam, {name: "SOURCE", takes: aTable}},
		flags: func(f *flagSet) action {
			head := f.count("head", previewRows, 1000, "show the first `N` rows")
			output := f.output(outfile.CSV, "write the table as it was read to `FILE`, as CSV")
			f.quiet()
			loading := f.loadingOptions()
			return func(c *call) error {
				t, err := c.table(c.args[0], *loading)
				if err != nil {
					return err
				}
				if err := c.keep(t); err != nil {
					return err
				}
				d := report.Data(c.name, t, *head)
				for _, e := range dataset.Examples() {
					if c.args[0] == dataset.ExamplePrefix+e.Name {
						d.Say("%s. %s", e.Description, e.Credit)
					}
				}
				if !output.printed() {
					c.show(d)
				}
				if !output.given() {
					return nil
				}
				return c.write(output, t.WriteCSV)
			}
		},
	}
}

func exampleNames() []string {
	var names []string
	for _, e := range dataset.Examples() {
		names = append(names, dataset.ExamplePrefix+e.Name)
	}
	return names
}

func modelCommand() command {
	return command{
		name: "hnfa", only: notebook, body: true, summary: "define a model in the YAML below this line; show its diagram",
		details: "Layers go from the data upwards, and units is an upper bound. A layer may also set name, activation (gauss or linear), " +
			"mean and variance (the layers that it feeds), variance_neurons, adjust and prune. The priors are A, B, bias, noise and variance_noise.",
		example: "%%hnfa m\nlayers:\n  - units: 30\n  - units: 5\npriors:\n  A: 0.1::0.5",
		params:  []param{nameParam},
		flags: noFlags(func(c *call) error {
			model, err := hnfa.ParseModel([]byte(c.body))
			if err != nil {
				return err
			}
			if err := c.keep(model); err != nil {
				return err
			}
			c.remarkOn(model)
			figure, err := plotting.Diagram(model, plotting.Options{})
			if err != nil {
				return err
			}
			return c.draw(figure, to(outfile.Figure))
		}),
	}
}

// remarkOn tells of what a model may declare, but is unlikely to mean.
func (c *call) remarkOn(model *hnfa.Model) {
	for _, sentence := range model.Unused() {
		c.remark("%s", sentence)
	}
}
