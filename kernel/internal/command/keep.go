package command

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
)

func (f *flagSet) withoutData() *bool {
	return f.Bool("without-data", false, "leave the table, and all that is known of its rows, out of the file")
}

// save writes a fit to its files, and returns a remark on what they hold.
func (c *call) save(fit *hnfa.Fit, files *destination, withoutData bool) (string, error) {
	if withoutData {
		fit = fit.WithoutData()
	}
	if err := c.each(files, fit.Save); err != nil || !files.given() {
		return "", err
	}
	if fit.Table() == nil {
		return "Saved " + files.String() + ", without the data.", nil
	}
	return "Saved " + files.String() + ". It contains the data; for sharing, --without-data leaves it out.", nil
}

// sparePath returns where an unfinished fit goes: to path, or beside it if a file is there.
func sparePath(path string) string {
	for {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			return path
		}
		path += ".partial"
	}
}

// holdsFinishedFit reports whether a file is a saved fit that no interrupt cut short.
func holdsFinishedFit(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	fit, err := hnfa.Load(path)
	return err == nil && !fit.Summary().Interrupted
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
				if err != nil {
					return err
				}
				file := to(hnfa.FitFile, c.args[1])
				if err := c.claim(file); err != nil {
					return err
				}
				if fit.Summary().Interrupted && holdsFinishedFit(c.args[1]) {
					c.remark("%s was interrupted, so it does not replace the finished fit in %s.", c.args[0], c.args[1])
					file = to(hnfa.FitFile, sparePath(c.args[1]))
				}
				saved, err := c.save(fit, file, *withoutData)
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
			fit, err := c.readFit(c.args[0])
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
		details: "DIR gets weights.csv, sources.csv, variances.csv, biases.csv, hyperparameters.csv, summary.json and model.yaml, and a sample's draws, which arviz.from_zarr opens as DIR/draws.zarr.",
		example: "%export f results",
		params:  []param{fitParam, {name: "DIR", takes: aPath}},
		flags: noFlags(func(c *call) error {
			fit, err := c.fit(c.args[0])
			if err != nil {
				return err
			}
			dir := c.args[1]
			for _, name := range fit.ExportNames() {
				if err := c.claimPath(filepath.Join(dir, name)); err != nil {
					return err
				}
			}
			if err := fit.Export(dir); err != nil {
				return err
			}
			for _, path := range c.used.outputs {
				c.wrote(path)
			}
			c.remark("Exported %s to %s.", c.args[0], dir)
			return nil
		}),
	}
}
