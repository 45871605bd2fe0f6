package plotting

import (
	"fmt"
	"image/color"
	"math"
	"sort"
	"strconv"
	"strings"
	"unicode"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hnfalab/hnfalab/plotting/internal/canvas"
)

func textStyle(size vg.Length, c color.Color) text.Style {
	return text.Style{Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: canvas.Text}
}

func bold(style text.Style) text.Style {
	style.Font.Weight = xfont.WeightBold
	return style
}

func centred(style text.Style) text.Style {
	style.XAlign = draw.XCenter
	return style
}

// write draws one line with the middle of its capitals at the given height.
func write(c draw.Canvas, style text.Style, at vg.Point, line string) {
	face := style.Handler.Cache().Lookup(style.Font, style.Font.Size)
	c.SetColor(style.Color)
	c.FillString(face, at.Add(vg.Point{X: vg.Length(style.XAlign) * canvas.Width(face, line), Y: -0.35 * style.Font.Size}), line)
}

// plain makes one line of any text, without the characters that XML forbids.
func plain(s string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsControl(char) || char == 0xFFFE || char == 0xFFFF {
			return ' '
		}
		return char
	}, s)
}

// elide keeps so many characters of a text. It drops the middle, since long
// names tend to differ at their ends.
func elide(chars []rune, keep int) string {
	if len(chars) <= keep {
		return string(chars)
	}
	return string(chars[:(keep+1)/2]) + "…" + string(chars[len(chars)-keep/2:])
}

// brief cuts a name down for use within a sentence or a longer label.
func brief(name string) string { return elide([]rune(plain(name)), 36) }

// shorten makes a text one line no wider than width.
func shorten(style text.Style, s string, width vg.Length) string {
	const longest = 1000 // more characters than fit on any figure
	chars := []rune(plain(s))
	if len(chars) <= longest && style.Width(string(chars)) <= width {
		return string(chars)
	}
	tooMany := sort.Search(min(len(chars), longest), func(keep int) bool { return style.Width(elide(chars, keep)) > width })
	return elide(chars, max(tooMany-1, 0))
}

// wrap breaks a text into lines no wider than width.
func wrap(style text.Style, s string, width vg.Length) []string {
	var lines []string
	used, space := width, style.Width(" ")
	for word := range strings.FieldsFuncSeq(plain(s), func(char rune) bool { return char == ' ' }) {
		word = shorten(style, word, width)
		if used += space + style.Width(word); used > width {
			lines, used = append(lines, word), style.Width(word)
		} else {
			lines[len(lines)-1] += " " + word
		}
	}
	return lines
}

// fold puts a text on one line no wider than width or, failing that, on two. Only then is it cut.
func fold(style text.Style, s string, width vg.Length) []string {
	if line := shorten(style, s, width); line == plain(s) && line != "" {
		return []string{line}
	}
	lines := wrap(style, s, width)
	if len(lines) > 2 {
		lines = []string{lines[0], shorten(style, strings.Join(lines[1:], " "), width)}
	}
	return lines
}

// number writes x to three significant digits, or to the unit if that is more.
func number(x float64) string {
	if math.Abs(x) >= 100 && math.Abs(x) < 1e9 {
		return typeset(strconv.FormatFloat(x, 'f', 0, 64))
	}
	return typeset(strconv.FormatFloat(x, 'g', 3, 64))
}

var typography = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")

// typeset gives a formatted number a true minus sign, a bare exponent, and
// commas if it is a whole number of five digits or more.
func typeset(formatted string) string {
	if digits := strings.TrimPrefix(formatted, "-"); len(digits) > 4 && strings.Trim(digits, "0123456789") == "" {
		for i, sign := len(formatted)-3, len(formatted)-len(digits); i > sign; i -= 3 {
			formatted = formatted[:i] + "," + formatted[i:]
		}
	}
	return typography.Replace(formatted)
}

func percent(fraction float64) string {
	if fraction > 0 && fraction < 0.005 {
		return "<1%"
	}
	return typeset(fmt.Sprintf("%.0f%%", math.Round(100*fraction)+0)) // −0 is 0
}

// count writes "1 row" or "2 rows".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(float64(n)) + " " + noun
}

// list joins the first few names for a sentence.
func list(names []string) string {
	const most = 12
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, brief(name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}

// titles lists the titles of panels, for a text alternative.
func titles(panels []*plot.Plot) string {
	var names []string
	for _, p := range panels {
		names = append(names, p.Title.Text)
	}
	return list(names)
}
