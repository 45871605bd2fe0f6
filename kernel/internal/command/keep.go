package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
)

func (f *flagSet) withoutData() *bool {
	return f.Bool("without-data", false, "leave the table, and all that is known of its rows, out of the file")
}

// checkFitOutput is checkOutputs for a fit, which must not take the place of a table or a model by a slip.
func (c *call) checkFitOutput(path string) error {
	if err := c.checkOutputs(path); err != nil {
		return err
	}
	if ext := extension(path); path == "-" || isTableFile(path) || ext == ".yaml" || ext == ".yml" || ext == ".ipynb" {
		return fmt.Errorf("a fit is saved in a format of its own, so %s would be misnamed; try fit.hnfa, or export for CSV", path)
	}
	return nil
}

// save writes a fit, and returns a remark on what the file holds.
func save(fit *hnfa.Fit, path string, withoutData bool) (string, error) {
	if withoutData {
		fit = fit.WithoutData()
	}
	if err := fit.Save(path); err != nil {
		return "", err
	}
	if fit.Table() == nil {
		return "Saved " + path + ", without the data.", nil
	}
	return "Saved " + path + ". It contains the data; for sharing, --without-data leaves it out.", nil
}

func saveCommand() command {
	return command{
		name: "save", summary: "keep a fit in a file",
		details: "The file holds the table, its loading options and the model, so it needs nothing else. A failed save leaves an older file whole.",
		example: "%save f macro.hnfa",
		params:  []param{fitParam, {name: "FILE", takes: aPath}},
		flags: func(f *flagSet) action {
			withoutData := f.withoutData()
			return func(c *call) error {
				fit, err := c.fit(c.args[0])
				if err := cmp.Or(err, c.checkFitOutput(c.args[1])); err != nil {
					return err
				}
				saved, err := save(fit, c.args[1], *withoutData)
				if err == nil {
					c.remark("%s", saved)
				}
				return err
			}
		},
	}
}

func loadCommand() command {
	return command{
		name: "load", only: notebook, summary: "name a saved fit",
		example: "%load f macro.hnfa",
		params:  []param{nameParam, {name: "FILE", takes: aPath}},
		flags: noFlags(func(c *call) error {
			if isTableFile(c.args[0]) {
				return errors.New("that is a table, and this loads fits; type %data NAME FILE")
			}
			fit, err := hnfa.Load(c.args[0])
			if err != nil {
				return err
			}
			if err := c.keep(fit); err != nil {
				return err
			}
			c.show(report.Fit(c.name, fit, false))
			return nil
		}),
	}
}

func exportCommand() command {
	return command{
		name: "export", summary: "write a fit's posterior as CSV and JSON, for pandas or R",
		details: "DIR gets weights.csv, sources.csv, variances.csv, biases.csv, hyperparameters.csv, summary.json and model.yaml, and a sample's draws.",
		example: "%export f results",
		params:  []param{fitParam, {name: "DIR", takes: aPath}},
		flags: noFlags(func(c *call) error {
			fit, err := c.fit(c.args[0])
			if err != nil {
				return err
			}
			dir := c.args[1]
			entries, _ := os.ReadDir(dir) // it may not exist yet
			for _, entry := range entries {
				path := filepath.Join(dir, entry.Name())
				if ext := extension(path); (ext == ".csv" || ext == ".json" || ext == ".yaml") && len(c.files) > 0 && sameFile(path, c.files[0]) {
					return fmt.Errorf("the fit is %s, which could be overwritten; choose another directory", path)
				}
			}
			if err := fit.Export(dir); err != nil {
				return err
			}
			c.remark("Exported %s to %s.", c.args[0], dir)
			return nil
		}),
	}
}
