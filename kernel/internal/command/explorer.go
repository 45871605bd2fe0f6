package command

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/plotting"
	"github.com/hnfalab/hnfalab/prior"
)

// The JupyterLab extension puts the explorer in place of a figure of the first
// type, and hides the text of the second, which the explorer has in a live form.
const (
	explorerType     = "application/vnd.hnfalab.prior+json"
	explorerTextType = "application/vnd.hnfalab.prior-text+json"
)

// An explorerView is all that the explorer shows. A cell's output has the image beside it.
type explorerView struct {
	Settings  explorerSettings `json:"settings"`
	Fixed     []string         `json:"fixed"` // the settings that have no meaning in the prior's role
	Spec      string           `json:"spec"`
	Command   string           `json:"command"`
	Quantiles string           `json:"quantiles"` // in HTML, as are the meanings
	Meanings  string           `json:"meanings"`
	Alt       string           `json:"alt"`
	Width     int              `json:"width"`
	PNG       []byte           `json:"png,omitzero"`
}

// explorerSettings is where the sliders stand, and what else the cell asked for.
type explorerSettings struct {
	specParts
	priorContext
	Looks map[string]string `json:"looks"` // the values of lookFlags, as typed
}

// lookFlags are those of %prior that change only the figure's look. Settings come
// from notebooks, which may be a stranger's, so no flag that names a file is among them.
var lookFlags = []string{"size", "scale", "title", "notes", "xlabel", "ylabel", "legend"}

// noteLooks returns a map that parsing fills with the lookFlags given.
func (f *flagSet) noteLooks() map[string]string {
	looks := map[string]string{}
	for _, name := range lookFlags {
		flag := f.Lookup(name)
		flag.Value = notedValue{flag.Value, func(text string) { looks[name] = text }}
	}
	return looks
}

type notedValue struct {
	pflag.Value
	note func(string)
}

func (v notedValue) Set(text string) error {
	v.note(text)
	return v.Value.Set(text)
}

// showExplorer shows a prior's text and figure, marked for the extension.
func (c *call) showExplorer(text *report.Document, figure *plotting.Figure, s explorerSettings, h prior.Hierarchy) error {
	drawn, err := report.Figure(figure)
	if err != nil {
		return err
	}
	fixed := map[prior.Role][]string{
		prior.Weights: {}, prior.Noise: {"inputs", "scaled", "two_point"},
		prior.Bias: {"alpha_parameter", "inputs", "scaled"}, prior.Offset: {"alpha_parameter", "inputs", "scaled"},
	}
	command := []string{"%prior"}
	for _, word := range s.words() {
		command = append(command, quoted(word))
	}
	drawn.Data[explorerType] = explorerView{
		Settings: s, Fixed: fixed[h.Role], Spec: s.spec().String(), Command: strings.Join(command, " "),
		Alt: figure.Alt, Width: figure.Width,
		Quantiles: report.Quantiles(h).HTML(), Meanings: report.Meanings(s.spec(), h, s.Inputs).HTML(),
	}
	written := text.Display()
	written.Data[explorerTextType] = struct{}{}
	c.cell.Show(written)
	c.cell.Show(drawn)
	return nil
}

// words returns the arguments of the %prior that has these settings.
func (s explorerSettings) words() []string {
	words := []string{s.spec().String()}
	if s.Scaled {
		words = append(words, "--inputs", strconv.Itoa(s.Inputs))
	}
	if s.For != "weights" {
		words = append(words, "--for", s.For)
	}
	if s.Adjust != nil {
		words = append(words, "--adjust", fmt.Sprint(*s.Adjust))
	}
	for _, name := range lookFlags {
		if text, ok := s.Looks[name]; ok {
			words = append(words, "--"+name, strings.ReplaceAll(text, "\n", " "))
		}
	}
	return words
}

// explore answers a move of the sliders by running the cell that it offers to insert, so that the two cannot differ.
func explore(ctx context.Context, s explorerSettings) (explorerView, error) {
	run, err := priorCommand().parse(notebook, s.words())
	if err != nil {
		return explorerView{}, err
	}
	var shown lastDisplay
	err = run(&call{ctx: ctx, at: notebook, cell: &shown, stdout: io.Discard, stderr: io.Discard, ledger: newLedger()})
	view, _ := shown.Data[explorerType].(explorerView)
	view.PNG, _ = shown.Data["image/png"].([]byte)
	return view, err
}

// lastDisplay is a cell that keeps nothing else.
type lastDisplay struct{ magic.Display }

func (l *lastDisplay) Show(d magic.Display) func(magic.Display) {
	l.Display = d
	return func(d magic.Display) { l.Display = d }
}

func (*lastDisplay) Stdout() io.Writer { return io.Discard }
func (*lastDisplay) Stderr() io.Writer { return io.Discard }
