package command

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// files returns the content of every file below the user's directory.
func (u user) files() map[string]string {
	u.Helper()
	files := map[string]string{}
	u.check(filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = u.read(path)
		}
		return err
	}))
	return files
}

func (u user) check(errs ...error) {
	u.Helper()
	if err := errors.Join(errs...); err != nil {
		u.Fatal(err)
	}
}

// refuses runs magics or shell lines, each of which must fail with the message and leave every file as it was.
func (u user) refuses(want string, lines ...string) {
	u.Helper()
	before := u.files()
	for _, line := range lines {
		if line[0] == '%' {
			u.cellFails(line, want)
		} else {
			u.shellFails(line, exitFailure, want)
		}
		if !maps.Equal(before, u.files()) {
			u.Fatalf("%s changed the files", line)
		}
	}
}

// newOwner returns a user with data.csv, truth.csv, the model m.yaml and their fit f.hnfa.
func newOwner(t *testing.T) user {
	t.Helper()
	u := newUser(t)
	u.plant()
	u.write("m.yaml", "layers: []\n")
	u.shell("fit data.csv -o f.hnfa --model m.yaml")
	return u
}

func TestNoCommandOverwritesItsInput(t *testing.T) {
	u := newOwner(t)
	u.check(os.Symlink("data.csv", "link.csv"), os.Link("truth.csv", "hard.csv"))
	u.refuses("this command also uses it",
		"data data.csv -o ./data.csv", "fit data.csv --from f.hnfa -o f.hnfa", "sample f.hnfa -o f.hnfa",
		"impute f.hnfa data.csv -o link.csv", "impute f.hnfa data.csv --cells data.csv",
		"impute f.hnfa data.csv --truth truth.csv -o hard.csv", "impute f.hnfa data.csv --truth truth.csv --cells truth.csv",
		"impute f.hnfa data.csv -o new.csv --cells ./new.csv", "save f.hnfa f.hnfa --without-data")
	u.refuses("directory", "fit data.csv -o nowhere/f.hnfa", "data data.csv -o .")
}

func TestAFileGivesWayOnlyToItsOwnKind(t *testing.T) {
	u := newOwner(t)
	u.shell("save f.hnfa saved")
	u.shell("data truth.csv -o table")
	u.write("notes.txt", "Dear diary, today\nthe fit converged, at last.\n")
	u.write("fit.csv", u.read("f.hnfa"))
	u.write("table.png", u.read("table"))
	u.refuses("is a saved fit", "data saved")
	u.refuses("would be overwritten, and is not",
		"score f.hnfa data.csv -o saved", "score f.hnfa data.csv -o fit.csv", "simulate f.hnfa -o notes.txt", "prior 1 --draw 3 -o saved",
		"prior 1 --json -o table", "fit data.csv -o table", "save f.hnfa table", "plot f.hnfa -o table.png")
}

func TestNameAndContentAgree(t *testing.T) {
	u := newOwner(t)
	u.refuses("misnamed",
		"data data.csv -o t.parquet", "data data.csv -o t.xlsx.gz", "data data.csv -o t.tsv", "score f.hnfa data.csv -o s.json", "simulate m.yaml -o m.yaml",
		"impute f.hnfa data.csv --cells c.png", "score f.hnfa data.csv -o f.hnfa", "prior 1 --draw 3 -o p.png", "prior 1 --json -o p.csv", "prior 1 -o p.json",
		"fit data.csv -o f.csv", "fit data.csv -o f.hnfa.gz", "fit data.csv -o -", "save f.hnfa f.PNG", "plot f.hnfa -o figure")
	u.shell("data data.csv -o T.CSV.GZ -o t.1")
	if !strings.HasPrefix(u.read("T.CSV.GZ"), "\x1f\x8b") || u.shell("data T.CSV.GZ -o -") != u.read("t.1") {
		t.Error("the compressed table is not the plain one")
	}
}

func TestReadOnlyFilesStay(t *testing.T) {
	u := newOwner(t)
	u.shell("export f.hnfa out")
	u.check(os.Chmod("truth.csv", 0o444), os.Chmod("f.hnfa", 0o444), os.Chmod("out/variances.csv", 0o444))
	u.shell("fit data.csv --model fa -o g.hnfa")
	u.refuses("read-only", "data data.csv -o truth.csv", "fit data.csv -o f.hnfa", "export g.hnfa out")
}

func TestWhatANameCameFromStays(t *testing.T) {
	u := newOwner(t)
	u.cell("%data d data.csv\n%data e truth.csv\n%load saved f.hnfa\n%fit f d --model m.yaml")
	u.refuses("the table e came from it", "%impute x f d -o truth.csv", "%simulate x f -o truth.csv", "%data e data.csv -o truth.csv")
	u.refuses("the fit saved came from it", "%save f f.hnfa", "%save saved f.hnfa --without-data")

	u.check(os.Mkdir("below", 0o750))
	u.cell("%forget d e\n%cd below")
	u.refuses("the fit f came from it", "%simulate x fa -o ../data.csv")
	u.cell("%simulate x f -o ../truth.csv")
}

func TestASavedFitKnowsItsTable(t *testing.T) {
	u := newOwner(t)
	u.refuses("the table that the fit came from", "score f.hnfa truth.csv -o data.csv", "simulate f.hnfa -o data.csv", "%denoise x f.hnfa truth.csv -o data.csv")
}

func TestResultsCanBeWrittenAgain(t *testing.T) {
	u := newOwner(t)
	u.shell("fit truth.csv --model m.yaml -o whole.hnfa")
	for _, seed := range []string{" --seed 1", " --seed 2"} {
		for _, line := range []string{
			"fit data.csv --model m.yaml -o again", "impute f.hnfa data.csv -o out.csv.gz --cells cells", "impute whole.hnfa truth.csv -o same.csv --cells none",
			"simulate m.yaml --columns 1 -o one.txt", "prior 1 --json -o p.json", "prior 1 -o p.svg -o p.pdf -o p.png", "score f.hnfa data.csv -o /dev/null",
		} {
			u.shell(line + seed)
		}
		u.cell("%simulate fake f.hnfa -o fake.csv" + seed + "\n%fit g fake.csv --model m.yaml\n%save g g.hnfa\n%load h g.hnfa\n%export h out\n%data w out/biases.csv")
	}
}

func TestEveryOutputIsWritten(t *testing.T) {
	u := newOwner(t)
	printed := u.shell("impute f.hnfa data.csv -o a.csv -o - -o b.csv --cells c.csv --cells d.csv")
	u.shell("fit data.csv --model m.yaml -o a.hnfa -o b.hnfa")
	u.shell("plot f.hnfa -o a.svg -o a.pdf")
	if u.read("a.csv") != printed || u.read("b.csv") != printed || u.read("c.csv") != u.read("d.csv") || u.read("a.hnfa") != u.read("b.hnfa") {
		t.Error("the copies differ")
	}
	u.contains(u.read("a.svg")+u.read("a.pdf"), "<svg", "%PDF")
}

func TestExportSparesTheUsersFiles(t *testing.T) {
	u := newOwner(t)
	for _, name := range []string{"weights.csv", "model.yaml", "summary.json"} {
		u.write(name, "{}")
		u.refuses(name+" would be overwritten", "export f.hnfa .")
		u.check(os.Remove(name))
	}
	u.write("traces.json", "mine")
	u.shell("export f.hnfa .")
	u.shell("export f.hnfa .")
	u.contains(u.read("traces.json"), "mine")

	u.write("model.yaml", "layers: [{units: 3}]\n")
	u.refuses("model.yaml would be overwritten", "export f.hnfa .")
}

func TestExportTakesAwayItsOwnDraws(t *testing.T) {
	u := newOwner(t)
	u.shell("sample f.hnfa --chains 2 --warmup 5 --iterations 20 -o s.hnfa")
	u.shell("export s.hnfa out")
	// As the first release wrote it, with no store and no list of files.
	u.check(os.RemoveAll("out/draws.zarr"))
	u.write("out/summary.json", strings.Replace(u.read("out/summary.json"), `"files"`, `"other"`, 1))
	u.shell("export s.hnfa out")
	u.shell("export f.hnfa out")
	if left, _ := filepath.Glob("out/*.json"); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}

func TestAnInterruptReplacesNoFit(t *testing.T) {
	u := newUser(t)
	u.cell("%fit f example:wine --model fa -o f.hnfa")
	finished, saved := u.fitNamed("f"), u.read("f.hnfa")
	for _, want := range []string{"kept as f_partial and f.hnfa.partial. To go on, type:", "f_partial_partial and f.hnfa.partial.partial"} {
		ctx, cancel := context.WithCancel(t.Context())
		p := &page{onUpdate: cancel}
		err := u.session.Run(ctx, "%fit f example:wine -o f.hnfa", p, p.gonb)
		if cancel(); !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	u.contains(u.cell("%save f_partial f.hnfa").text(), "does not replace the finished fit", "Saved f.hnfa.partial.partial.partial")
	if u.fitNamed("f") != finished || u.read("f.hnfa") != saved || !u.fitNamed("f_partial").Summary().Interrupted {
		t.Error("the finished fit was replaced")
	}
	u.contains(u.shell("summary f.hnfa.partial"), "nterrupted")
}

func TestAFitKeepsItsName(t *testing.T) {
	u := newOwner(t)
	u.cell("%load f f.hnfa\n%load f f.hnfa")
	fit := u.fitNamed("f")
	u.refuses("%forget f", "%%hnfa f\nlayers: []", "%data f data.csv -o copy.csv", "%simulate f m.yaml")
	if u.fitNamed("f") != fit {
		t.Error("the fit was replaced")
	}
	u.cell("%forget f\n%%hnfa f\nlayers: []")
}

type brokenWriter struct{ err error }

func (w brokenWriter) Write([]byte) (int, error) { return 0, w.err }

func TestAFailedPrintIsAFailure(t *testing.T) {
	u := newOwner(t)
	for _, line := range []string{"summary f.hnfa", "help", "data data.csv", "prior 1 --json", "score f.hnfa data.csv"} {
		var message strings.Builder
		if code := Main(t.Context(), strings.Fields(line), brokenWriter{syscall.ENOSPC}, &message); code != exitFailure {
			t.Errorf("%s: exit %d", line, code)
		}
		u.contains(message.String(), "cannot write to standard output: no space left")
	}
	line := "data data.csv -o - -o copy.csv"
	if code := Main(t.Context(), strings.Fields(line), brokenWriter{syscall.EPIPE}, io.Discard); code != exitClosedPipe || u.read("copy.csv") == "" {
		t.Errorf("%s: exit %d", line, code)
	}
}
