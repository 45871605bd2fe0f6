package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
	"github.com/hnfalab/hnfalab/plotting"
)

func summaryCommand() command {
	return command{
		name: "summary", summary: "describe a fit in words and tables",
		details: "It gives each source's share of the variation in means and in variances, the columns that it drives, and a diagnosis.",
		example: "%summary f",
		params:  []param{fitParam},
		flags: func(f *flagSet) action {
			asModel := f.Bool("model", false, "print only the fit's model, as a model file")
			return func(c *call) error {
				fit, err := c.fit(c.args[0])
				if err != nil {
					return err
				}
				if *asModel {
					_, err := fmt.Fprint(c.stdout, fit.Model())
					return err
				}
				c.show(report.Fit(c.args[0], fit, true))
				return nil
			}
		},
	}
}

func compareCommand() command {
	return command{
		name: "compare", summary: "rank fits of the same cells by how well they predict",
		example: "%compare linear deep",
		params:  []param{{name: "FIT", takes: aFit, repeated: true}},
		flags: func(f *flagSet) action {
			output := f.output(outfile.Figure, "save the figure to `FILE`: .png, .svg or .pdf")
			options, seed, threads := f.figureOptions("size"), f.seed(), f.threads()
			return func(c *call) (err error) {
				fits := make([]*hnfa.Fit, len(c.args))
				for i, arg := range c.args {
					if fits[i], err = c.fit(arg); err != nil {
						return err
					}
				}
				ranks, err := hnfa.Compare(c.ctx, hnfa.UseOptions{Seed: *seed, Threads: *threads}, fits...)
				if err != nil {
					return err
				}
				c.show(report.Comparison(c.args, fits, ranks))
				if c.at == shell && !output.given() {
					return nil
				}
				figure, err := plotting.Comparison(c.args, ranks, *options)
				if err != nil {
					return err
				}
				return c.draw(figure, output)
			}
		},
	}
}

func plotKinds() []string {
	var names []string
	for _, kind := range plotting.Kinds() {
		names = append(names, kind.Name)
	}
	return names
}

func plotCommand() command {
	return command{
		name: "plot", summary: "draw a figure of a fit",
		details: "With no KIND it gives an overview of a fit, the columns of a table or the diagram of a model.",
		example: "%plot variances f --smooth 12",
		params:  []param{{name: "KIND", takes: aPlot, optional: true}, fitParam},
		flags: func(f *flagSet) action {
			output := f.output(outfile.Figure, "save the figure to `FILE`: .png, .svg or .pdf")
			if f.at == shell {
				f.required = append(f.required, "output")
			}
			options, finishing := f.figureOptions(), f.finishing()
			data := f.operand("data", aTable, "in surprise, score the new rows in `DATA`")
			f.unless = map[string]string{"output": "values"}
			return func(c *call) error {
				figure, err := c.figure(*options, *data)
				if err == nil {
					err = finishing.apply(c, figure)
				}
				if err != nil {
					return err
				}
				return c.draw(figure, output)
			}
		},
	}
}

func (c *call) figure(options plotting.Options, data string) (*plotting.Figure, error) {
	name, subject := "overview", c.args[len(c.args)-1]
	switch kind := c.kindOf(subject); {
	case len(c.args) == 2 && slices.Contains(plotKinds(), subject) && !slices.Contains(plotKinds(), c.args[0]):
		return nil, fmt.Errorf("the kind of figure comes first: plot %s %s", subject, c.args[0])
	case len(c.args) == 2:
		name = c.args[0]
	case data != "" && (kind == workspace.Table || kind == workspace.Model):
		return nil, errors.New("--data goes with plot surprise FIT")
	case kind == workspace.Table:
		t, err := c.table(subject, dataset.Options{})
		if err != nil {
			return nil, err
		}
		return plotting.Table(t, options)
	case kind == workspace.Model:
		model, err := c.model(subject, modelColumns)
		if err != nil {
			return nil, err
		}
		return plotting.Diagram(model, options)
	}
	kind, err := plotting.FindKind(name)
	if err != nil {
		return nil, err
	}
	fit, err := c.fit(subject)
	if err != nil && slices.Contains(plotKinds(), subject) {
		return nil, fmt.Errorf("say which fit to draw: plot %s FIT", subject)
	}
	if err != nil {
		return nil, err
	}
	if data != "" {
		if options.Table, err = c.tableFor(fit, data, dataset.Options{}); err != nil {
			return nil, err
		}
	}
	return kind.Draw(fit, options)
}

func plotKindsHelp() [][]string {
	var rows [][]string
	for _, kind := range plotting.Kinds() {
		rows = append(rows, []string{kind.Name, kind.Help, "--" + strings.Join(kind.Options, " --")})
	}
	return rows
}
