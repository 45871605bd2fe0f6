package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hnfalab/hnfalab/kernel/internal/report"
)

// placeholderKey is the annotation that names a flag's value where its help does not.
const placeholderKey = "placeholder"

func helpCommand() command {
	return command{
		name: "help", summary: "list the commands, or explain one",
		params: []param{{name: "COMMAND", takes: aCommand, optional: true}},
		flags: noFlags(func(c *call) error {
			if len(c.args) == 1 {
				name := strings.TrimLeft(c.args[0], "%")
				topic, ok := find(c.commands, name)
				if !ok {
					return unknownCommand(name, c.commands)
				}
				c.show(topic.help(c.at))
				return nil
			}
			c.show(overview(c.commands, c.at))
			if c.at == notebook {
				return c.gonb(c.ctx, "%help")
			}
			return nil
		}),
	}
}

func namesOf(commands []command) []string {
	names := make([]string, len(commands))
	for i, c := range commands {
		names[i] = c.name
	}
	return names
}

func unknownCommand(name string, among []command) error {
	return fmt.Errorf("there is no command %q%s", name, didYouMean(name, namesOf(among)))
}

func overview(commands []command, at place) *report.Document {
	var rows [][]string
	for _, c := range commands {
		f, _ := c.declare(at)
		rows = append(rows, []string{strings.TrimPrefix(c.form(f), "hnfalab "), c.summary})
	}
	d := new(report.Document).Heading("hnfalab finds the hidden sources that drive a table's values and its variances.").Grid("ll", nil, rows)
	if at == shell {
		return d.Say("hnfalab COMMAND --help gives a command's options. For a start:").
			Code("hnfalab fit example:macro -o macro.hnfa\nhnfalab plot variances macro.hnfa -o variances.png")
	}
	return d.Say("%%help COMMAND gives a command's options, and so does Shift-Tab. A path or example:NAME works wherever a table does. For a start:").
		Code("%data macro example:macro\n%fit f macro\n%plot variances f").
		Say("Go cells share the names through nb.Table, nb.Model, nb.Fit and nb.Put, and show things with nb.Show. GoNB's own help follows.")
}

// form returns the command with what it must be given.
func (c command) form(f *flagSet) string {
	words := []string{c.typed(f.at)}
	for _, p := range c.paramsAt(f.at) {
		word := p.name
		if p.repeated {
			word += "..."
		}
		if p.optional {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	for _, name := range f.required {
		words = append(words, shortForm(f.Lookup(name)))
	}
	return strings.Join(words, " ")
}

// usage returns the form with the command's own flags.
func (c command) usage(f *flagSet) string {
	usage := c.form(f)
	f.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(f.required, flag.Name) && !slices.Contains(f.loading, "--"+flag.Name) {
			usage += " [" + shortForm(flag) + "]"
		}
	})
	if len(f.loading) > 0 {
		usage += " [loading options]"
	}
	return usage
}

func describeFlag(flag *pflag.Flag) (placeholder, help string) {
	placeholder, help = pflag.UnquoteUsage(flag)
	if given := flag.Annotations[placeholderKey]; given != nil {
		placeholder = given[0]
	}
	if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
		help += " (default " + flag.DefValue + ")"
	}
	return placeholder, help
}

func shortForm(flag *pflag.Flag) string {
	name := "--" + flag.Name
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand
	}
	placeholder, _ := describeFlag(flag)
	return strings.TrimSpace(name + " " + placeholder)
}

func (c command) help(at place) *report.Document {
	f, _ := c.declare(at)
	var own, loading [][]string
	f.VisitAll(func(flag *pflag.Flag) {
		placeholder, help := describeFlag(flag)
		form := strings.TrimSpace("--" + flag.Name + " " + placeholder)
		if flag.Shorthand != "" {
			form = "-" + flag.Shorthand + ", " + form
		}
		if slices.Contains(f.loading, "--"+flag.Name) {
			loading = append(loading, []string{form, help})
		} else {
			own = append(own, []string{form, help})
		}
	})
	d := new(report.Document).Heading("%s", c.form(f)).
		Say("%s%s. %s", strings.ToUpper(c.summary[:1]), strings.TrimSuffix(c.summary[1:], "."), c.details)
	if at == notebook && c.example != "" {
		d.Code(c.example)
	}
	if slices.ContainsFunc(c.params, func(p param) bool { return p.takes == aPlot }) {
		d.Grid("lll", []string{"Kind", "Shows", "Takes"}, plotKindsHelp())
	}
	return d.Grid("ll", []string{"Option", ""}, own).Grid("ll", []string{"Loading option", ""}, loading)
}
