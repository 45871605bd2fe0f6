package command

import (
	"os"
	"strings"

	"github.com/hnfalab/hnfalab/kernel/internal/report"
)

func whoCommand() command {
	return command{
		name: "who", only: notebook, summary: "list the named tables, models and fits",
		flags: noFlags(func(c *call) error {
			var rows [][]string
			for _, entry := range c.workspace.List() {
				rows = append(rows, []string{entry.Name, string(entry.Kind), entry.Detail})
			}
			if rows == nil {
				c.remark("Nothing has a name yet. Try %%data macro example:macro")
			} else {
				c.show(new(report.Document).Grid("lll", []string{"name", "kind", "size"}, rows))
			}
			return nil
		}),
	}
}

func forgetCommand() command {
	return command{
		name: "forget", only: notebook, summary: "drop named tables, models or fits, to free their memory",
		params: []param{{name: "NAME", takes: anyName, repeated: true}},
		flags: noFlags(func(c *call) error {
			for _, name := range c.args {
				if err := c.workspace.Delete(name); err != nil {
					return err
				}
			}
			return nil
		}),
	}
}

func cdCommand() command {
	return command{
		name: "cd", only: notebook, summary: "change the directory of magics and Go cells, or show it",
		params: []param{{name: "DIR", takes: aPath, optional: true}},
		flags: noFlags(func(c *call) error {
			if len(c.args) > 0 {
				if err := os.Chdir(os.ExpandEnv(c.args[0])); err != nil {
					return err
				}
			}
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			// GoNB says where it now is. It reads backslashes only between double quotes.
			return c.gonb(c.ctx, `%cd "`+strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(dir)+`"`)
		}),
	}
}
