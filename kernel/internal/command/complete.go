package command

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
	"github.com/hnfalab/hnfalab/plotting"
)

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

// Complete completes magics, flags and their values, plot kinds, names, columns, paths and the words of a model.
func (s *Session) Complete(cell string, cursor int) (magic.Completion, bool) {
	cursor = min(max(cursor, 0), len(cell))
	l, inBody := lineAt(cell, cursor)
	if inBody {
		return completeModel(cell[:cursor]), true
	}
	typed := cell[l.start:cursor]
	before, _ := splitWords(typed) // an open quote is a word being typed
	last := word{start: len(typed)}
	if n := len(before); n > 0 && before[n-1].end == len(typed) {
		before, last = before[:n-1], before[n-1]
	}
	// lead takes text off the front of the word being typed, unless quotes are in the way.
	lead := func(text string) bool {
		plain := strings.HasPrefix(typed[last.start:], text)
		if plain {
			last = word{text: last.text[len(text):], start: last.start + len(text)}
		}
		return plain
	}
	var candidates []string
	switch c, known := findMagic(l.magic()); {
	case len(before) == 0 && strings.HasPrefix(last.text, "%"):
		candidates = slices.Concat(magicNames(), gonbAlone, gonbWithCode, gonbWholeCell)
	case known && len(before) > 0:
		if name, _, ok := strings.Cut(last.text, "="); ok && strings.HasPrefix(name, "--") && lead(name+"=") {
			before = append(before, word{text: name})
		}
		after, _ := splitWords(strings.TrimLeftFunc(l.text[len(typed):], func(r rune) bool { return !unicode.IsSpace(r) }))
		var earlier string
		earlier, candidates = s.candidates(readDraft(c, before[1:], after), last.text)
		if !lead(earlier) {
			for i := range candidates {
				candidates[i] = earlier + candidates[i]
			}
		}
	default:
		return magic.Completion{}, false
	}
	completion := magic.Completion{Start: l.start + last.start, End: cursor}
	for _, match := range beginning(last.text, candidates) {
		completion.Matches = append(completion.Matches, quoted(match))
	}
	return completion, true
}

// beginning returns the candidates that begin as typed or, if none does, those that do in another case.
func beginning(typed string, candidates []string) (matches []string) {
	for _, fold := range []func(string) string{strings.Clone, strings.ToLower} {
		for _, candidate := range candidates {
			if strings.HasPrefix(fold(candidate), fold(typed)) {
				matches = append(matches, candidate)
			}
		}
		if matches != nil {
			break
		}
	}
	return matches
}

// A draft is a magic's line, without the word being typed.
type draft struct {
	command
	flags    *flagSet    // with the values given so far
	args     []string    // from both sides of the cursor
	position int         // how many of them are before it
	open     *pflag.Flag // the flag whose value is being typed
}

func readDraft(c command, before, after []word) draft {
	d := draft{command: c}
	d.flags, _ = c.declare(notebook)
	d.open = d.read(before)
	d.position = len(d.args)
	d.read(after)
	if c.name == "plot" && len(d.args) > 0 {
		if kind, err := plotting.FindKind(d.args[0]); err == nil {
			d.flags.hideAllBut(kind)
		}
	}
	return d
}

// read takes in what it can of the words, and returns the flag that still lacks its value, if any.
func (d *draft) read(words []word) (open *pflag.Flag) {
	for _, w := range words {
		name, value, attached := strings.Cut(w.text, "=")
		switch flag := d.flags.spelt(name); {
		case open != nil:
			_, open = open.Value.Set(w.text), nil
		case !strings.HasPrefix(w.text, "-"):
			d.args = append(d.args, expandHome(w.text))
		case flag == nil:
		case attached || flag.NoOptDefVal != "":
			_ = flag.Value.Set(cmp.Or(value, flag.NoOptDefVal))
		default:
			open = flag
		}
	}
	return open
}

// candidates returns what may be typed next. In a list, that follows the earlier items, which it also returns.
func (s *Session) candidates(d draft, typing string) (earlier string, candidates []string) {
	switch n := len(d.params); {
	case d.open != nil:
		earlier, columns := s.columnsFor(d, typing)
		return earlier, slices.Concat(columns, d.flags.choices[d.open.Name], s.values(d.flags.operands[d.open.Name], typing))
	case strings.HasPrefix(typing, "-"):
	case d.name == "help" && d.position == 1:
		return "", plotKinds()
	case d.position < n && (d.name != "plot" || d.position == 0 || slices.Contains(plotKinds(), d.args[0])):
		return "", s.values(d.params[d.position].takes, typing)
	case n > 0 && d.params[n-1].repeated:
		return "", s.values(d.params[n-1].takes, typing)
	}
	if d.name == "plot" && len(d.args) == 1 && slices.Contains(s.workspace.Names(workspace.Fit, workspace.Sample), d.args[0]) {
		d.flags.hideAllBut(plotting.Kinds()[0])
	}
	return "", d.flags.names()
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
	case aTopic:
		return slices.Concat(namesOf(commands(notebook)), plotKinds(), []string{goTopic})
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
	if c.name == "plot" && len(words) > 1 {
		if kind, err := plotting.FindKind(words[1].text); err == nil {
			return d.Append(kindHelp(kind, notebook)).Display().Data, true
		}
	}
	return d.Append(c.help(notebook)).Display().Data, true
}
