package command

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/kernel/internal/magic"
)

// A page records a cell's outputs as a notebook would keep them.
type page struct {
	displays []magic.Display
	first    string          // the text of each display as it first appeared
	frames   []magic.Display // every update
	stream   strings.Builder
	toGoNB   []string
	onUpdate func()
}

func (p *page) Stdout() io.Writer { return &p.stream }
func (p *page) Stderr() io.Writer { return &p.stream }

func (p *page) Show(d magic.Display) func(magic.Display) {
	i := len(p.displays)
	p.displays = append(p.displays, d)
	p.first += fmt.Sprintln(d.Data["text/plain"])
	return func(d magic.Display) {
		p.displays[i], p.frames = d, append(p.frames, d)
		if p.onUpdate != nil {
			p.onUpdate()
		}
	}
}

func (p *page) gonb(_ context.Context, cell string) error {
	p.toGoNB = append(p.toGoNB, cell)
	return nil
}

// all returns the outputs of one MIME type, with runs of blanks as one space.
func (p *page) all(mime string) string {
	var text strings.Builder
	for _, d := range p.displays {
		if s, ok := d.Data[mime].(string); ok {
			text.WriteString(s + "\n")
		}
	}
	return squeezed(text.String())
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

func (p *page) text() string { return p.all("text/plain") + p.stream.String() }

func (p *page) figures() int {
	n := 0
	for _, d := range p.displays {
		if png, _ := d.Data["image/png"].([]byte); strings.HasPrefix(string(png), "\x89PNG") && d.Data["text/plain"] != "" {
			n++
		}
	}
	return n
}

// A user has a fresh directory, a notebook and a shell.
type user struct {
	*testing.T
	session *Session
}

func newUser(t *testing.T) user {
	t.Helper()
	t.Chdir(t.TempDir())
	session, err := NewSession(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return user{t, session}
}

func (u user) try(cell string) (*page, error) {
	p := new(page)
	return p, u.session.Run(u.Context(), cell, p, p.gonb)
}

func (u user) cell(cell string) *page {
	u.Helper()
	p, err := u.try(cell)
	if err != nil || !u.session.Owns(cell) {
		u.Fatalf("%s: owned %v, error %v", cell, u.session.Owns(cell), err)
	}
	return p
}

func (u user) cellFails(cell, want string) {
	u.Helper()
	if _, err := u.try(cell); err == nil || !strings.Contains(err.Error(), want) || !u.session.Owns(cell) {
		u.Errorf("%s: got %v, want an error with %q", cell, err, want)
	}
}

func (u user) tryShell(line string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = Main(u.Context(), strings.Fields(line), &out, &errs)
	return code, out.String(), errs.String()
}

func (u user) shell(line string) string {
	u.Helper()
	code, stdout, stderr := u.tryShell(line)
	if code != 0 {
		u.Fatalf("%s: exit %d: %s", line, code, stderr)
	}
	return stdout
}

func (u user) shellFails(line string, wantCode int, want string) {
	u.Helper()
	if code, stdout, stderr := u.tryShell(line); code != wantCode || stdout != "" || !strings.Contains(stderr, want) {
		u.Errorf("%s: exit %d, output %q, message %q; want exit %d and %q", line, code, stdout, stderr, wantCode, want)
	}
}

func (u user) write(path, text string) {
	u.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		u.Fatal(err)
	}
}

func (u user) read(path string) string {
	u.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		u.Fatal(err)
	}
	return string(data)
}

func (u user) records(text string) [][]string {
	u.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		u.Fatal(err)
	}
	return records
}

func (u user) contains(got string, wants ...string) {
	u.Helper()
	for _, want := range wants {
		if !strings.Contains(squeezed(got), want) {
			u.Errorf("no %q in:\n%s", want, got)
		}
	}
}
