package command

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Ways to mistype a magic, or to ask about one as in IPython.
var (
	spacedMagic = regexp.MustCompile(`^%[ \t]+(\pL\S*)`)
	bareMagic   = regexp.MustCompile(`^\s*(hnfalab[ \t]+|%%[ \t]+)?(\pL+)(\s*$|[ \t]+(--?\pL|[\pL\pN_./~"']))`) // and not an assignment or a call
	question    = regexp.MustCompile(`^\s*(?:\?+\s*%*(\S*)|%*([\pL.]+)\?+)\s*$`)
)

// slip says what to type in place of a line that is nearly one of our magics, or returns nil.
// The line must not be among Go statements, where it could be meant as it is.
func (l line) slip() error {
	if m := question.FindStringSubmatch(l.text); m != nil {
		if c, ok := find(commands(notebook), m[1]+m[2]); ok {
			return fmt.Errorf("to learn about %s, type %%help %s", c.typed(notebook), c.name)
		}
		return errors.New("%help lists the magics, and Shift-Tab explains the name at the cursor")
	}
	if m := spacedMagic.FindStringSubmatchIndex(l.text); m != nil && l.isOurs() {
		name := l.text[m[2]:m[3]]
		c, ok := find(commands(notebook), name)
		if !ok {
			return unknownMagic("%" + name)
		}
		return fmt.Errorf("no space follows the %%; type %s", strings.TrimSpace(c.typed(notebook)+l.text[m[3]:]))
	}
	if m := bareMagic.FindStringSubmatchIndex(l.text); m != nil {
		c, ok := find(commands(notebook), l.text[m[4]:m[5]])
		switch {
		case ok && strings.HasPrefix(strings.TrimSpace(l.text), "hnfalab"):
			f, _ := c.declare(notebook)
			return fmt.Errorf("that is for a shell; in a notebook, type %s", c.form(f))
		case ok && (m[2] < 0 || c.body):
			return fmt.Errorf("a magic is typed with %s and no space: %s", strings.TrimSuffix(c.typed(notebook), c.name), strings.TrimSpace(c.typed(notebook)+l.text[m[5]:]))
		}
	}
	return nil
}

func unknownMagic(typed string) error {
	return errors.New("there is no such magic" + didYouMean(typed, slices.Concat(magicNames(), gonbAlone, gonbWithCode[1:])) + "\n%help lists them")
}
