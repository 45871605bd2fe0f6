// Package command defines hnfalab's commands. One definition of each gives its
// flags, its help and its completion, and serves both the magic and the shell.
//
// [Main] runs a command line, and a [Session] runs a notebook's magics.
package command

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	_ "github.com/hnfalab/hnfalab/hnfa/dataset/formats" // xlsx, Parquet and npy
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
)

// A command is one verb.
type command struct {
	name    string
	summary string                // one line
	details string                // a paragraph more, for its own help
	example string                // in a notebook
	params  []param               // as in a notebook; the shell has no newName
	only    place                 // where it exists, if not in both
	body    bool                  // it is a cell magic
	lacking bool                  // its DATA may lack some of the fit's columns
	flags   func(*flagSet) action // declares the flags, and returns what reads them
}

type action func(*call) error

// A place is where a command is typed.
type place int

const (
	notebook place = iota + 1
	shell
)

// A param is a positional argument.
type param struct {
	name     string
	takes    operand
	optional bool
	repeated bool
}

// An operand is what an argument or a flag's value stands for, which decides how it is completed.
type operand int

const (
	freeText operand = iota
	newName
	anyName
	aTable
	aModel
	aFit
	aFitOrModel
	aPath
	aPlot
	aTopic
)

var (
	nameParam = param{name: "NAME", takes: newName}
	fitParam  = param{name: "FIT", takes: aFit}
	dataParam = param{name: "DATA", takes: aTable}
)

// commands lists the commands of a place, in the order of the help.
func commands(at place) []command {
	return slices.DeleteFunc([]command{
		dataCommand(), priorCommand(), modelCommand(), fitCommand(), sampleCommand(), plotCommand(), summaryCommand(), loadingsCommand(), relevanceCommand(),
		compareCommand(), imputeCommand(), predictCommand(), transformCommand(), scoreCommand(), denoiseCommand(), simulateCommand(),
		forecastCommand(), backtestCommand(), covarianceCommand(),
		saveCommand(), loadCommand(), exportCommand(), whoCommand(), forgetCommand(), cdCommand(), helpCommand(),
	}, func(c command) bool { return c.only != 0 && c.only != at })
}

func find(among []command, name string) (command, bool) {
	i := slices.IndexFunc(among, func(c command) bool { return c.name == name })
	if i < 0 {
		return command{}, false
	}
	return among[i], true
}

// typed returns the command's name as it is typed.
func (c command) typed(at place) string {
	switch {
	case at == shell:
		return "hnfalab " + c.name
	case c.body:
		return "%%" + c.name
	}
	return "%" + c.name
}

func (c command) paramsAt(at place) []param {
	return slices.DeleteFunc(slices.Clone(c.params), func(p param) bool { return at == shell && p.takes == newName })
}

// A flagSet holds one command's flags in one place.
type flagSet struct {
	*pflag.FlagSet
	at           place
	operands     map[string]operand
	choices      map[string][]string
	required     []string
	unless       map[string]string // the flag that makes a required one optional
	destinations []*destination
	loading      []string        // the names of the loading options, which the help lists apart
	loaded       dataset.Options // their values
}

func (c command) declare(at place) (*flagSet, action) {
	f := &flagSet{
		FlagSet: pflag.NewFlagSet(c.name, pflag.ContinueOnError), at: at,
		operands: map[string]operand{}, choices: map[string][]string{},
	}
	f.SortFlags = false
	f.SetOutput(io.Discard)
	return f, c.flags(f)
}

func noFlags(run action) func(*flagSet) action { return func(*flagSet) action { return run } }

func (f *flagSet) operand(name string, takes operand, help string) *string {
	f.operands[name] = takes
	return f.String(name, "", help)
}

func (f *flagSet) seed() *uint64 {
	return f.Uint64("seed", 1, "the seed `N` of the random numbers; the same seed gives the same result")
}

func (f *flagSet) threads() *int {
	const most = 1024
	return f.count("threads", 0, most, "use `N` threads, by default one for each core; the result is the same")
}

// count declares a whole number from 1 to most. A default of 0 stands for "not given".
func (f *flagSet) count(name string, value, most int, help string) *int {
	c := &count{value, most}
	f.Var(c, name, help)
	return &c.n
}

// parse checks the words after a command's name, and returns what runs it. Nothing is read or changed yet.
func (c command) parse(at place, words []string) (action, error) {
	f, run := c.declare(at)
	err := f.Parse(words)
	if errors.Is(err, pflag.ErrHelp) {
		return func(call *call) error { call.show(c.help(at)); return nil }, nil
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		err = fmt.Errorf("%w%s", err, didYouMean("--"+unknown.GetSpecifiedName(), f.names()))
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		err = fmt.Errorf("--%s cannot be %q: %s", invalid.GetFlag().Name, invalid.GetValue(), whyInvalid(invalid))
	}
	if err == nil {
		err = c.checkArguments(f)
	}
	if err != nil {
		more := c.typed(at) + " --help"
		if at == notebook {
			more = "%help " + c.name
		}
		return nil, fmt.Errorf("%w\nType: %s\n%s says more", err, c.usage(f), more)
	}
	return func(call *call) error {
		call.args, call.flags = f.Args(), f
		if c.namesResult(f) {
			call.name, call.args = call.args[0], call.args[1:]
		}
		call.used.line = strings.Join(append([]string{c.name}, f.Args()...), "\x00")
		for _, d := range f.destinations {
			if err := call.claim(d); err != nil {
				return err
			}
		}
		err := run(call)
		if _, explained := errors.AsType[*interruption](err); errors.Is(err, context.Canceled) && !explained {
			return &interruption{}
		}
		return err
	}, nil
}

// whyInvalid puts into words what the parsers of pflag's own types say in Go's terms.
func whyInvalid(e *pflag.InvalidValueError) string {
	if _, ok := errors.AsType[*csv.ParseError](e); ok {
		return `it takes names parted by commas, and one with a comma or a quote is written as in CSV: '"a,b",c'`
	}
	if _, ok := errors.AsType[*strconv.NumError](e); !ok {
		return e.Unwrap().Error()
	}
	switch kind := e.GetFlag().Value.Type(); {
	case kind == "bool":
		return "it takes no value"
	case strings.HasPrefix(kind, "uint"):
		return "it takes a whole number from 0 up, of at most 19 digits"
	case strings.HasPrefix(kind, "int"):
		return "it takes a whole number"
	}
	number, isPercent := strings.CutSuffix(e.GetValue(), "%")
	if x, err := strconv.ParseFloat(number+"e-2", 64); err == nil && isPercent {
		return fmt.Sprintf("it takes a plain number, so write %v", x)
	}
	return "it takes a number, such as 0.5"
}

// namesResult reports whether the first argument is a name for the result.
func (c command) namesResult(f *flagSet) bool {
	params := c.paramsAt(f.at)
	return len(params) > 0 && params[0].takes == newName && (!params[0].optional || f.NArg() == len(params))
}

func (c command) checkArguments(f *flagSet) error {
	params, args := c.paramsAt(f.at), f.Args()
	required := slices.DeleteFunc(slices.Clone(params), func(p param) bool { return p.optional })
	switch {
	case len(args) < len(required):
		return fmt.Errorf("an argument is missing: it takes %d, and was given %d", len(required), len(args))
	case len(args) > len(params) && (len(params) == 0 || !params[len(params)-1].repeated):
		return fmt.Errorf("%q is an argument too many; a list takes commas with no spaces, and a path with spaces takes quotes", args[len(params)])
	case c.namesResult(f):
		return workspace.CheckName(args[0])
	}
	for _, name := range f.required {
		if f.Changed(f.unless[name]) {
			continue
		}
		if flag := f.Lookup(name); flag.Value.String() == "" && (!flag.Changed || flag.Value.Type() != "func") {
			return fmt.Errorf("%s is missing", shortForm(flag))
		}
	}
	return nil
}

func (f *flagSet) names() []string {
	var names []string
	f.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	})
	return names
}

// didYouMean returns a suggestion to end a message with, or nothing.
func didYouMean(typed string, known []string) string {
	best, least := "", 3
	for _, k := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(typed[:min(len(typed), 40)]), k); d < least {
			best, least = k, d
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// A count is the value of a flag that is a whole number within limits.
type count struct{ n, most int }

func (c *count) String() string { return strconv.Itoa(c.n) }
func (c *count) Type() string   { return "int" }

func (c *count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > c.most {
		return fmt.Errorf("it takes a whole number from 1 to %d", c.most)
	}
	c.n = n
	return nil
}
