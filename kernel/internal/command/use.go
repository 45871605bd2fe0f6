package command

import (
	"cmp"
	"errors"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/hnfa/outfile"
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
	"github.com/hnfalab/hnfalab/plotting"
)

// A use is a fit, and the rows to which a command applies it.
type use struct {
	*call
	fit     *hnfa.Fit
	data    *dataset.Table
	loading dataset.Options
	options hnfa.UseOptions
}

// useCommand completes a command of the form NAME FIT DATA that makes a table.
func useCommand(c command, flags func(*flagSet) func(use) (*dataset.Table, error)) command {
	c.params = []param{nameParam, fitParam, dataParam}
	c.details += " Columns are matched by name, and DATA is loaded as the fitted table was."
	lacking := c.lacking
	c.flags = func(f *flagSet) action {
		output, run := f.tableOutput(), flags(f)
		f.quiet()
		seed, threads, loading := f.seed(), f.threads(), f.loadingOptions()
		return func(c *call) (err error) {
			u := use{call: c, loading: *loading, options: hnfa.UseOptions{Seed: *seed, Threads: *threads}}
			if u.fit, err = c.fit(c.args[0]); err != nil {
				return err
			}
			switch {
			case len(c.args) == 1: // DATA is optional, and left out
			case lacking:
				u.data, _, err = c.partOfTableFor(u.fit, c.args[1], *loading)
			default:
				u.data, err = c.tableFor(u.fit, c.args[1], *loading)
			}
			if err != nil {
				return err
			}
			c.step = c.watchStep("Applying " + c.args[0])
			u.options.Observer = c.step.observe
			result, err := run(u)
			c.step.stop()
			if err != nil {
				return err
			}
			return c.deliver(result, output)
		}
	}
	return c
}

func plainUse(run func(use) (*dataset.Table, error)) func(*flagSet) func(use) (*dataset.Table, error) {
	return func(*flagSet) func(use) (*dataset.Table, error) { return run }
}

func transformCommand() command {
	return useCommand(command{
		name: "transform", summary: "find the sources of new rows",
		details: "The result has each source's expected output and its sd.",
		example: "%transform sources f macro",
	}, plainUse(func(u use) (*dataset.Table, error) { return u.fit.Transform(u.ctx, u.data, u.options) }))
}

func denoiseCommand() command {
	return useCommand(command{
		name: "denoise", summary: "give the rows without their noise",
		details: "Each cell becomes what its row's sources predict.",
		example: "%denoise smooth f macro",
	}, plainUse(func(u use) (*dataset.Table, error) { return u.fit.Denoise(u.ctx, u.data, u.options) }))
}

// modelColumns is how many columns a model is taken to have when no table says.
const modelColumns = 8

func simulateCommand() command {
	return command{
		name: "simulate", summary: "draw rows from a fit, or from a model's prior",
		details: "Rows from a model show what its priors expect before any data is seen.",
		example: "%simulate fake f --rows 500",
		params:  []param{nameParam, {name: "FIT|MODEL", takes: aFitOrModel}},
		flags: func(f *flagSet) action {
			output := f.tableOutput()
			rows := f.count("rows", 0, dataset.MaxCells, "draw `N` rows; by default as many as were fitted, or 500 from a model")
			columns := f.count("columns", modelColumns, dataset.MaxColumns, "draw `N` columns from a model")
			seed := f.seed()
			return func(c *call) error {
				if c.kindOf(c.args[0]) == workspace.Model {
					return c.simulateModel(cmp.Or(*rows, 500), *columns, *seed, output)
				}
				if f.Changed("columns") {
					return errors.New("--columns is for a model; a fit has its own")
				}
				fit, err := c.fit(c.args[0])
				if err != nil {
					return err
				}
				t, err := fit.Simulate(cmp.Or(*rows, fit.Rows()), *seed)
				if err != nil {
					return err
				}
				return c.deliver(t, output)
			}
		},
	}
}

func (c *call) simulateModel(rows, columns int, seed uint64, output *destination) error {
	model, err := c.model(c.args[0], columns)
	if err != nil {
		return err
	}
	t, err := model.Simulate(rows, columns, seed)
	if err != nil {
		return err
	}
	if err := c.deliver(t, output); err != nil || c.at == shell {
		return err
	}
	figure, err := plotting.Table(t, plotting.Options{})
	if err != nil {
		return err
	}
	figure.Title = "Rows drawn from the prior of " + c.args[0]
	return c.draw(figure, to(outfile.Figure))
}
