package report

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode/utf8"
)

type grid struct {
	align  string
	header []string
	rows   [][]string
}

// lines returns the header, if there is one, and the rows.
func (g grid) lines() [][]string {
	if g.header == nil {
		return g.rows
	}
	return append([][]string{g.header}, g.rows...)
}

func (g grid) widths() []int {
	widths := make([]int, len(g.align))
	for _, row := range g.lines() {
		for j, cell := range row {
			widths[j] = max(widths[j], utf8.RuneCountInString(cell))
		}
	}
	return widths
}

// padded fills a cell of column j to the width with blanks, after two that part it from its neighbour.
func (g grid) padded(cell string, j, width int, blank string) string {
	fill := strings.Repeat(blank, width-utf8.RuneCountInString(cell))
	if g.align[j] == 'l' {
		return blank + blank + printable(cell) + fill
	}
	return blank + blank + fill + printable(cell)
}

func (g grid) text() string {
	var lines []string
	widths := g.widths()
	for _, row := range g.lines() {
		var line strings.Builder
		for j, cell := range row {
			line.WriteString(g.padded(cell, j, widths[j], " "))
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return strings.Join(lines, "\n")
}

// html returns padded text that its styles lay out as a table. Without them it
// is still aligned. A real table would not do: the sanitiser escapes its tbody,
// even one that is only implied.
func (g grid) html() string {
	widths := g.widths()
	// Only prose may wrap, or dates and options break at their hyphens. The class outlasts the sanitiser.
	class := ` class="jp-text-truncated"`
	if slices.Max(widths) > longestCell {
		class = ""
	}
	var out strings.Builder
	out.WriteString(`<pre role="table" style="display:table;margin:0.5em 0;border-collapse:collapse;font-family:inherit;font-size:93%">` +
		`<code style="display:table-row-group;font-family:inherit;white-space:normal;word-break:normal;background-color:transparent">` + "\n")
	for i, row := range g.lines() {
		header, style := i == 0 && g.header != nil, "display:table-row"
		if header {
			style += ";border-bottom:1px solid #9e9e9e"
		} else if i%2 == 0 {
			style += ";background-color:rgba(128,128,128,0.08)"
		}
		fmt.Fprintf(&out, `<span role="row"%s style="%s">`, class, style)
		for j, cell := range row {
			out.WriteString(g.cellHTML(cell, j, widths[j], header))
		}
		out.WriteString("</span>\n")
	}
	return out.String() + "\n</code></pre>"
}

func (g grid) cellHTML(cell string, j, width int, header bool) string {
	blank, style := "\u00a0", "padding:0.4em 0.5em 0.4em 0;white-space:nowrap"
	if width > longestCell {
		blank, style = " ", "padding:0.4em 0.5em"
	}
	if g.align[j] != 'l' {
		style += ";text-align:right"
	}
	tag, role := "span", "cell"
	if header {
		tag, role = "b", "columnheader"
	}
	return fmt.Sprintf(`<%s role="%s" style="display:table-cell;%s">%s</%[1]s>`, tag, role, style, html.EscapeString(g.padded(cell, j, width, blank)))
}
