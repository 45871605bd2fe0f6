package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
)

// modelKeys are the words of a model file.
var modelKeys = []string{
	"layers:", "data:", "priors:", "units:", "name:", "activation:", "mean:", "variance:", "variance_neurons:", "adjust:",
	"prune:", "scale:", "A:", "B:", "bias:", "noise:", "variance_noise:", "gauss", "linear",
}

// lineAt returns the line that holds the cursor, and whether it is in the body of our cell magic.
func lineAt(cell string, cursor int) (at line, inBody bool) {
	for _, l := range splitLines(cell[:cursor] + " " + cell[cursor:]) { // the blank makes an empty last line a line
		if l.start > cursor {
			break
		}
		if c, ok := findMagic(at.magic()); ok && c.body {
			inBody = true
		}
		at = l
	}
	at.text = cell[at.start : at.start+len(at.text)-1]
	return at, inBody
}

// Complete completes magics, flags and their values, plot kinds, names and paths.
func (s *Session) Complete(cell string, cursor int) (magic.Completion, bool) {
	cursor = min(max(cursor, 0), len(cell))
	l, inBody := lineAt(cell, cursor)
	typed := cell[l.start:cursor]
	words, _ := splitWords(typed) // an open quote is a word being typed
	last := word{start: len(typed)}
	if n := len(words); n > 0 && words[n-1].end == len(typed) {
		words, last = words[:n-1], words[n-1]
	}
	var candidates []string
	switch c, known := findMagic(l.magic()); {
	case inBody:
		candidates = modelKeys
	case len(words) == 0 && strings.HasPrefix(last.text, "%"):
		candidates = slices.Concat(magicNames(), gonbAlone, gonbWithCode, gonbWholeCell)
	case known && len(words) > 0:
		if name, value, ok := strings.Cut(last.text, "="); ok && strings.HasPrefix(typed[last.start:], name+"=") && strings.HasPrefix(name, "--") {
			words, last = append(words, word{text: name}), word{text: value, start: last.start + len(name) + 1}
		}
		candidates = s.candidates(c, words[1:], last.text)
	default:
		return magic.Completion{}, false
	}
	completion := magic.Completion{Matches: []string{}, Start: l.start + last.start, End: cursor}
	for _, candidate := range candidates {
		if strings.HasPrefix(candidate, last.text) {
			completion.Matches = append(completion.Matches, quoted(candidate))
		}
	}
	return completion, true
}

// candidates returns what may follow the words before the one being typed.
func (s *Session) candidates(c command, before []word, typing string) []string {
	f, _ := c.declare(notebook)
	var args []string
	var open *pflag.Flag // still to get its value
	for _, w := range before {
		switch {
		case open != nil:
			open = nil
		case strings.HasPrefix(w.text, "-"):
			if flag := f.spelt(w.text); flag != nil && flag.NoOptDefVal == "" {
				open = flag
			}
		default:
			args = append(args, w.text)
		}
	}
	switch n := len(c.params); {
	case open != nil:
		return slices.Concat(f.choices[open.Name], s.values(f.operands[open.Name], typing))
	case strings.HasPrefix(typing, "-"):
		return f.names()
	case len(args) < n:
		return s.values(c.params[len(args)].takes, typing)
	case n > 0 && c.params[n-1].repeated:
		return s.values(c.params[n-1].takes, typing)
	}
	return f.names()
}

// spelt returns the flag that a word is, with no value attached, or nil.
func (f *flagSet) spelt(text string) *pflag.Flag {
	if name, long := strings.CutPrefix(text, "--"); long {
		return f.Lookup(name)
	}
	if len(text) == 2 && text[0] == '-' {
		return f.ShorthandLookup(text[1:])
	}
	return nil
}

func (s *Session) values(takes operand, typing string) []string {
	switch takes {
	case anyName:
		return s.workspace.Names()
	case aTable:
		return slices.Concat(s.workspace.Names(workspace.Table), exampleNames(), paths(typing))
	case aModel:
		return slices.Concat(s.workspace.Names(workspace.Model), presetNames(), paths(typing))
	case aFit:
		fits := s.workspace.Names(workspace.Fit, workspace.Sample)
		if strings.Contains(typing, "/") {
			return paths(typing)
		}
		return fits
	case aFitOrModel:
		return slices.Concat(s.workspace.Names(workspace.Fit, workspace.Sample), s.values(aModel, typing))
	case aPath:
		return paths(typing)
	case aPlot:
		return slices.Concat(plotKinds(), s.workspace.Names())
	case aCommand:
		return namesOf(commands(notebook))
	}
	return nil
}

// paths lists the files that start as typed. Hidden ones need their dot.
func paths(typing string) []string {
	const most = 500
	dir, prefix := filepath.Split(typing)
	entries, _ := os.ReadDir(expandHome(dir + ".")) // what cannot be read offers nothing
	var found []string
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || name[0] == '.' && prefix == "" || len(found) == most {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		found = append(found, dir+name)
	}
	return found
}

// Inspect gives the help of the magic under the cursor, after a line on the name there, if it is one.
func (s *Session) Inspect(cell string, cursor int) (magic.Bundle, bool) {
	cursor = min(max(cursor, 0), len(cell))
	l, inBody := lineAt(cell, cursor)
	c, ok := findMagic(l.magic())
	if inBody {
		c = modelCommand()
	} else if !ok {
		return nil, false
	}
	d := new(report.Document)
	words, _ := splitWords(l.text)
	for _, w := range words {
		if w.start > cursor-l.start || w.end < cursor-l.start {
			continue
		}
		if entry, ok := s.workspace.Lookup(w.text); ok {
			d.Say("%s is a %s: %s.", entry.Name, entry.Kind, entry.Detail)
		}
	}
	return d.Append(c.help(notebook)).Display().Data, true
}
