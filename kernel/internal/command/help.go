package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/plotting"
)

// placeholderKey is the annotation that names a flag's value where its help does not.
const placeholderKey = "placeholder"

// goTopic is the topic of the help on Go cells.
const goTopic = "go"

func helpCommand() command {
	return command{
		name: "help", summary: "list the commands, or explain one",
		details: "A TOPIC is a command, a kind of plot or, in a notebook, go.",
		params:  []param{{name: "TOPIC", takes: aTopic, optional: true}, {name: "KIND", takes: aPlot, optional: true}},
		flags: noFlags(func(c *call) error {
			if len(c.args) == 0 {
				c.show(overview(c.commands, c.at))
				return nil
			}
			name := strings.TrimLeft(c.args[0], "%")
			topic, isCommand := find(c.commands, name)
			switch {
			case len(c.args) == 2 && name != "plot":
				return fmt.Errorf("only plot has kinds; ask for help on %s alone", name)
			case isCommand && len(c.args) == 1:
				c.show(topic.help(c.at))
			case c.at == notebook && (name == goTopic || isGoNBs("%"+name) || isGoNBs("%%"+name)):
				c.show(new(report.Document).Heading("Go cells").
					Say("Statements go below a line that holds just %%%%. hnfalab's packages and gonum need no import lines.").
					Say("Go cells share the names through nb.Table, nb.Model, nb.Fit and nb.Put, and show things with nb.Show. GoNB's own manual follows."))
				return c.gonb(c.ctx, "%help")
			case len(c.args) == 1 && !slices.Contains(plotKinds(), name):
				return fmt.Errorf("there is no command or kind of plot %q%s", name, didYouMean(name, slices.Concat(namesOf(c.commands), plotKinds())))
			default:
				kind, err := plotting.FindKind(c.args[len(c.args)-1])
				if err != nil {
					return err
				}
				c.show(kindHelp(kind, c.at))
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
	return d.Say("%%help COMMAND gives a command's options, and so does Shift-Tab. %%help KIND explains a kind of plot. A path or example:NAME works wherever a table does. For a start:").
		Code("%data macro example:macro\n%fit f macro\n%plot variances f").
		Say("%%help go is about Go cells, !commands and GoNB's magics.")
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
	d := new(report.Document).Heading("%s", c.form(f)).Say("%s %s", sentence(c.summary), c.details)
	if at == notebook && c.example != "" {
		d.Code(c.example)
	}
	if c.name == "plot" {
		d.Grid("lll", []string{"Kind", "Shows", "Takes"}, plotKindsHelp())
	}
	return d.Append(f.help())
}

func kindHelp(kind plotting.Kind, at place) *report.Document {
	c := plotCommand()
	f, _ := c.declare(at)
	f.hideAllBut(kind)
	return new(report.Document).Heading("%s", strings.Replace(c.form(f), "[KIND]", kind.Name, 1)).
		Say("%s", sentence("shows "+kind.Help)).Append(f.help())
}

// hideAllBut hides the flags that a kind of plot refuses.
func (f *flagSet) hideAllBut(kind plotting.Kind) {
	for _, flag := range figureFlags {
		f.Lookup(flag.name).Hidden = !slices.Contains(kind.Options, flag.name)
	}
}

func sentence(phrase string) string {
	return strings.ToUpper(phrase[:1]) + strings.TrimSuffix(phrase[1:], ".") + "."
}

func (f *flagSet) help() *report.Document {
	var own, loading [][]string
	f.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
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
	return new(report.Document).Grid("ll", []string{"Option", ""}, own).Grid("ll", []string{"Loading option", ""}, loading)
}
