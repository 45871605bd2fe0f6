// Package report describes tables, models and fits to people, in a form that
// serves both as HTML in a notebook and as plain text in a terminal.
package report

import (
	"fmt"
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Document is a sequence of blocks. All its strings are text, never markup.
type Document struct{ blocks []block }

type block interface {
	text() string
	html() string
}

// Heading adds a line in bold.
func (d *Document) Heading(format string, args ...any) *Document {
	return d.add(paragraph{fmt.Sprintf(format, args...), true})
}

// Say adds a paragraph.
func (d *Document) Say(format string, args ...any) *Document {
	return d.add(paragraph{fmt.Sprintf(format, args...), false})
}

// List adds a bulleted list, if it has items.
func (d *Document) List(items ...string) *Document {
	if len(items) == 0 {
		return d
	}
	return d.add(list(items))
}

// Code adds preformatted lines.
func (d *Document) Code(lines string) *Document { return d.add(code(strings.TrimRight(lines, "\n"))) }

// Grid adds a table, if it has rows. Align has an l or an r for each column. The header may be nil.
func (d *Document) Grid(align string, header []string, rows [][]string) *Document {
	if len(rows) == 0 {
		return d
	}
	return d.add(grid{align, header, rows})
}

// Append adds the blocks of another document.
func (d *Document) Append(other *Document) *Document { return d.add(other.blocks...) }

func (d *Document) add(blocks ...block) *Document {
	d.blocks = append(d.blocks, blocks...)
	return d
}

// Text returns the document for a terminal.
func (d *Document) Text() string {
	parts := make([]string, len(d.blocks))
	for i, b := range d.blocks {
		parts[i] = b.text()
	}
	return strings.Join(parts, "\n\n")
}

// HTML returns the document in the notebook's own colours. Its classes keep MathJax off names with dollar signs.
//
// JupyterLab's export passes it through nbconvert's sanitiser, which drops styles and prints all but a
// few tags as text. So blocks keep to div, span, pre, code, ul, li, b and strong, and must read well unstyled.
func (d *Document) HTML() string {
	var out strings.Builder
	out.WriteString(`<div class="hnfalab tex2jax_ignore mathjax_ignore">`)
	for _, b := range d.blocks {
		out.WriteString("\n" + b.html())
	}
	return out.String() + "\n</div>"
}

// printable keeps users' text from moving a terminal's cursor.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

// wrap breaks s into lines for a terminal, indenting all but the first.
func wrap(s string, indent int) string {
	const width = 100
	var out strings.Builder
	column := indent
	for i, word := range strings.Fields(printable(s)) {
		n := utf8.RuneCountInString(word)
		if i > 0 && column+1+n > width {
			out.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		} else if i > 0 {
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += n
	}
	return out.String()
}

type paragraph struct {
	words string
	bold  bool
}

func (p paragraph) text() string { return wrap(p.words, 0) }

func (p paragraph) html() string {
	words := html.EscapeString(p.words)
	if p.bold {
		words = "<strong>" + words + "</strong>"
	}
	return `<div style="margin:0.5em 0;max-width:58em">` + words + "</div>"
}

type list []string

func (l list) text() string {
	lines := make([]string, len(l))
	for i, item := range l {
		lines[i] = "- " + wrap(item, 2)
	}
	return strings.Join(lines, "\n")
}

func (l list) html() string {
	var out strings.Builder
	for _, item := range l {
		out.WriteString("<li>" + html.EscapeString(item) + "</li>")
	}
	return `<ul style="margin:0.5em 0;max-width:56em">` + out.String() + "</ul>"
}

type code string

func (c code) text() string { return "    " + strings.ReplaceAll(string(c), "\n", "\n    ") }
func (c code) html() string {
	return `<pre style="margin:0.5em 1em"><code>` + html.EscapeString(string(c)) + "</code></pre>"
}
