package command

import (
	"strings"
	"testing"
	"time"
)

func setPatience(t *testing.T, d time.Duration) {
	t.Helper()
	usual := patience
	patience = d
	t.Cleanup(func() { patience = usual })
}

func TestOnlyLongStepsShowProgress(t *testing.T) {
	u := newUser(t)
	u.plant()
	u.shell("fit data.csv --model fa -o f.hnfa")
	for _, c := range []struct{ cell, line, shows string }{
		{"%data t data.csv", "data data.csv", "Reading data.csv ["},
		{"%impute u f.hnfa t", "impute f.hnfa data.csv", "Applying f.hnfa ["},
		{"%score u f.hnfa t", "score f.hnfa data.csv", "Applying f.hnfa ["},
	} {
		setPatience(t, 0)
		_, _, log := u.tryShell(c.line)
		u.contains(log, c.shows)
		if p := u.cell(c.cell); !strings.Contains(p.first, c.shows) || strings.Contains(p.text(), c.shows) {
			t.Errorf("%s first showed %q, and then %q", c.cell, p.first, p.text())
		}
		_, _, quiet := u.tryShell(c.line + " --quiet")
		setPatience(t, time.Hour)
		if _, _, quick := u.tryShell(c.line); strings.Contains(quiet+quick+u.cell(c.cell).first, c.shows) {
			t.Errorf("%s shows progress when it is quiet or quick", c.line)
		}
	}
}
