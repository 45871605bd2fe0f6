package command

import (
	"context"
	"os/exec"
	"strings"
	"testing"
)

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

func TestTheHintAfterAnInterruptGoesOn(t *testing.T) {
	u := newUser(t)
	u.cell("%data t example:wine -o 'my wine.csv'")
	for _, c := range []struct{ cell, kept, hint string }{
		{"%fit f t --log all --model fa --sweeps 30 -o f.hnfa", "f", "%fit f2 t --from f --model fa --sweeps 30 -o f.hnfa"},
		{"%fit f2 'my wine.csv' --diff all --sweeps 30", "f2_partial", `%fit f2 "my wine.csv" --from f2_partial --sweeps 30`},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		p := &page{onUpdate: cancel}
		err := u.session.Run(ctx, c.cell, p, p.gonb)
		if cancel(); err == nil || lastLine(err.Error()) != c.hint {
			t.Fatalf("%s: got %v, want the hint %s", c.cell, err, c.hint)
		}
		u.cell(c.hint)
		before, after := u.fitNamed(c.kept), u.fitNamed("f2")
		if after.Table().At(1, 0) != before.Table().At(1, 0) || after.Cost() >= before.Cost() {
			t.Errorf("%s took the cost from %v to %v, or changed the table", c.hint, before.Cost(), after.Cost())
		}
	}
}

func TestTheHintAfterTheLastSweepWorksInAShell(t *testing.T) {
	u := newUser(t)
	args := []string{"fit", "example:wine", "--model", "fa", "--sweeps", "2", "-o", "it's $5.hnfa"}
	for range 2 {
		var out, remarks strings.Builder
		if code := Main(t.Context(), args, &out, &remarks); code != 0 {
			t.Fatalf("%q: %s", args, &remarks)
		}
		words, err := exec.CommandContext(t.Context(), "sh", "-c", `hnfalab() { printf '%s\n' "$@"; }; `+lastLine(remarks.String())).Output()
		if err != nil {
			t.Fatal(err)
		}
		args = strings.Split(strings.TrimSpace(string(words)), "\n")
	}
	u.contains(strings.Join(args, "|"), "--from|it's $5_2.hnfa|", "|-o|it's $5_2_2.hnfa")
}

func TestASavedFitIsSuggestedForAForgottenName(t *testing.T) {
	u := newUser(t)
	u.cellFails("%plot f", "%load f FILE")
	u.shell("fit example:wine --model fa --sweeps 1 -o g.hnfa -o other.hnfa")
	u.write("notes.hnfa", "not a fit")
	_, err := u.try("%summary f")
	if u.contains(err.Error(), "%load f g.hnfa", "%load f other.hnfa"); strings.Contains(err.Error(), "notes") {
		t.Error(err)
	}
	_, err = u.try("%summary g")
	u.cell(lastLine(err.Error()) + "\n%summary g")
	u.contains(lastLine(err.Error()), "%load g g.hnfa")
}
