package command

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hnfalab/hnfalab/hnfa"
)

// continuation returns the command that goes on from the fit that this call kept, in c.name or else in files.
// The result goes where the call was asked to put its own, or next to that if the kept fit is there.
func (c *call) continuation(sampled bool, asked, files []string) string {
	verb, origin, settled := "fit", []string{c.args[0], "--from"}, slices.Concat([]string{"--from"}, c.flags.loading) // a fit remembers how it was loaded
	if sampled {
		verb, origin, settled = "sample", nil, []string{"--chains", "--warmup", "--iterations"}
	}
	var words []string
	if c.at == notebook {
		name := c.flags.Arg(0)
		if name == c.name {
			name = numbered(name, "", func(name string) bool { _, taken := c.workspace.Lookup(name); return taken })
		}
		words = slices.Concat([]string{"%" + verb, name}, origin, []string{c.name})
	} else {
		words = slices.Concat([]string{"hnfalab", verb}, origin, files[:1])
	}
	c.flags.Visit(func(flag *pflag.Flag) {
		switch name := "--" + flag.Name; {
		case name == "--output", slices.Contains(settled, name):
		case flag.NoOptDefVal == "":
			words = append(words, name, flag.Value.String())
		case flag.Value.String() == flag.NoOptDefVal:
			words = append(words, name)
		}
	})
	for _, path := range asked {
		if c.at == shell && path == files[0] {
			ext := filepath.Ext(path)
			path = numbered(strings.TrimSuffix(path, ext), ext, func(path string) bool { _, err := os.Lstat(path); return err == nil })
		}
		words = append(words, "-o", path)
	}
	return c.commandLine(words...)
}

// numbered returns the first of stem2, stem3 and so on, with an ending, that is not taken.
func numbered(stem, ending string, taken func(string) bool) string {
	if strings.TrimRight(stem, "0123456789") != stem {
		stem += "_"
	}
	for n := 2; ; n++ {
		if name := stem + strconv.Itoa(n) + ending; !taken(name) {
			return name
		}
	}
}

var plainToAShell = regexp.MustCompile(`^[\pL\pN_./:,=+@%-]+$`)

// commandLine returns words as they must be typed in the call's place.
func (c *call) commandLine(words ...string) string {
	for i, w := range words {
		if c.at == notebook {
			words[i] = quoted(w)
		} else if !plainToAShell.MatchString(w) {
			words[i] = "'" + strings.ReplaceAll(w, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// withSavedFits adds to the error of a name that nothing has the commands that load the fits in this directory, the likeliest first.
func (c *call) withSavedFits(err error, name string) error {
	const most = 3
	if _, taken := c.workspace.Lookup(name); taken {
		return err
	}
	paths, _ := filepath.Glob("*.hnfa") // the pattern is valid
	paths = slices.DeleteFunc(paths, func(path string) bool { return !hnfa.IsSavedFit(path) })
	if own := name + ".hnfa"; slices.Contains(paths, own) {
		paths = []string{own}
	}
	written := func(path string) int64 {
		if info, err := os.Stat(path); err == nil {
			return info.ModTime().UnixNano()
		}
		return 0
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(written(b), written(a)) })
	var loads []string
	for _, path := range paths[:min(len(paths), most)] {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		loads = append(loads, c.commandLine("%load", name, path))
	}
	if loads == nil {
		return err
	}
	return fmt.Errorf("%w\nTo use a fit that is saved here, type:\n%s", err, strings.Join(loads, "\n"))
}
