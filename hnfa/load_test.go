package hnfa_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
)

func fixtureBytes(name string) []byte { return must(os.ReadFile("testdata/" + name + ".hnfa")) }

func read(file []byte) (*hnfa.Fit, error) {
	return hnfa.ReadFit(bytes.NewReader(file), int64(len(file)))
}

func checkRefused(t *testing.T, file []byte, want string) {
	t.Helper()
	if _, err := read(file); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want %q, got %v", want, err)
	}
}

// rezip returns a saved fit with its members edited, under checksums that match.
func rezip(file []byte, edit func(k int, content []byte) []byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for k, member := range must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		content := edit(k, must(io.ReadAll(must(member.Open()))))
		must(must(w.CreateHeader(&zip.FileHeader{Name: member.Name})).Write(content))
	}
	if err := w.Close(); err != nil {
		panic(err)
	}
	return out.Bytes()
}

// rewritten replaces a pattern wherever it stands in the members of a saved fit.
func rewritten(file []byte, pattern, with string) []byte {
	re := regexp.MustCompile(pattern)
	return rezip(file, func(_ int, content []byte) []byte { return re.ReplaceAll(content, []byte(with)) })
}

func TestDamagedFilesAreRefused(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"format1-logged-fit", "format2-logged-fit"} {
		file, refused := fixtureBytes(name), 0
		whole := bytesOf(t, must(read(file)))
		for at := 50; at < len(file); at += len(file) / 200 {
			checkRefused(t, file[:at], "truncated")
			altered := slices.Clone(file)
			altered[at] ^= 1
			// A zip has dates and second copies of names, which nothing reads.
			if f, err := read(altered); err != nil {
				checkRefused(t, altered, "altered")
				refused++
			} else if !bytes.Equal(bytesOf(t, f), whole) {
				t.Errorf("%s opens as another fit with byte %d altered", name, at)
			}
		}
		if refused < 100 {
			t.Errorf("%s: only %d alterations were refused", name, refused)
		}
	}
	checkRefused(t, []byte("a,b\n1,2\n"), "not a saved")
	checkRefused(t, nil, "not a saved")
}

func TestNewerFilesAreRefused(t *testing.T) {
	t.Parallel()
	file := fixtureBytes("format2-logged-fit")
	for _, c := range []struct{ pattern, with, want string }{
		{`"format": 2`, `"format": 3`, "format 3"},
		{`"kind": "real"`, `"kind": "real", "unheard_of": 1`, `the field "unheard_of"`},
		{`"kind": "real"`, `"kind": "unheard of"`, `a column of the kind "unheard of"`},
		{`"kind": "gauss"`, `"kind": "unheard of"`, `a layer of the kind "unheard of"`},
	} {
		checkRefused(t, rewritten(file, c.pattern, c.with), "newer hnfalab, with "+c.want)
	}
}

// It is not parallel, since it counts what the whole process allocates.
func TestFalseClaimsCostNoMemory(t *testing.T) {
	file := fixtureBytes("format2-logged-sample")
	for _, c := range [][2]string{
		{`"sets": 4`, `"sets": 4000000000`},
		{`"units": 2`, `"units": 2000000000`},
		{`"units": 2`, `"units": -2`},
		{`"rows": 24`, `"rows": 2400000000`},
		{`\(24,\), \}    `, `(240000,), }`},
		{`\(24, 7\), \}`, `(2400000000, 7000000), }`},
		{`(?s)(NUMPY\x02\x00)....`, "${1}\xff\xff\xff\x7f"},
		{`"before_log": "[^"]*"`, `"before_log": "row_costs"`},
		{`"layer_3/unit_1/tail": "[^"]*"`, `"layer_3/unit_1/tail": null`},
	} {
		lying := rewritten(file, c[0], c[1])
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		checkRefused(t, lying, "altered")
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 100*uint64(len(file)) {
			t.Errorf("%s took %d bytes", c[1], used)
		}
	}
}

func TestIsSavedFit(t *testing.T) {
	t.Parallel()
	var other bytes.Buffer
	w := zip.NewWriter(&other)
	must(must(w.Create("a table with a long name.csv")).Write([]byte("a,b\n1,2\n")))
	zipped := t.TempDir() + "/table.zip"
	if err := cmp.Or(w.Close(), os.WriteFile(zipped, other.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"testdata/format1-fit.hnfa": true, "testdata/format2-logged-bare.hnfa": true,
		"testdata/logged.csv": false, "testdata": false, "testdata/absent": false, zipped: false,
	} {
		if hnfa.IsSavedFit(path) != want {
			t.Errorf("%s: not %v", path, want)
		}
	}
}

// exercise uses a fit, if the file holds one. Errors are fine; panics and hangs are not.
func exercise(t *testing.T, file []byte) {
	fit, err := read(file)
	if err != nil {
		return
	}
	_, _, _ = fit.Hyperparameters(), fit.Weights(), fit.Summary()
	_, _ = fit.Variance(1, 0)
	_, _ = fit.Spread(0)
	if rows, err := fit.Simulate(3, 1); err == nil {
		// A few sweeps reach all that a file decides.
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, _ = fit.Impute(ctx, withGaps(rows, 0.2, 1), nil, hnfa.UseOptions{Threads: 1})
		_, _ = fit.Score(ctx, rows, hnfa.UseOptions{Threads: 1, Observer: func(p hnfa.Progress) {
			if p.Sweep > 5 {
				cancel()
			}
		}})
	}
}

// patched replaces so many bytes at a place. The fuzzers vary a patch, since whole files are too long to search.
func patched(content []byte, at uint32, cut uint8, with []byte) []byte {
	from := int(at) % (len(content) + 1)
	return slices.Concat(content[:from], with, content[min(from+int(cut), len(content)):])
}

func fuzzedFiles(format string) (files [][]byte) {
	for _, name := range []string{"fit", "sample", "bare"} {
		files = append(files, fixtureBytes(format+"-logged-"+name))
	}
	return files
}

// FuzzLoad patches a file as a whole. One of format 1 gets a new checksum, so that the damage gets past that.
func FuzzLoad(f *testing.F) {
	files := slices.Concat(fuzzedFiles("format1"), fuzzedFiles("format2"))
	for k, file := range files {
		for at := 20; at < len(file); at += len(file) / 4 {
			f.Add(uint8(k), uint32(at), uint8(1), []byte{1})
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint32, cut uint8, with []byte) {
		file := patched(files[int(which)%len(files)], at, cut, with)
		if body := len(file) - sha256.Size; bytes.HasPrefix(file, []byte("HNFAFIT")) {
			digest := sha256.Sum256(file[:body])
			copy(file[body:], digest[:])
		}
		exercise(t, file)
	})
}

// FuzzLoadMember patches the manifest or an array, under a checksum that matches.
func FuzzLoadMember(f *testing.F) {
	files := fuzzedFiles("format2")
	for k := range files {
		for member := range 8 {
			f.Add(uint8(k), uint8(member), uint32(90), uint8(1), []byte("0"))
		}
	}
	f.Fuzz(func(t *testing.T, which, member uint8, at uint32, cut uint8, with []byte) {
		exercise(t, rezip(files[int(which)%len(files)], func(k int, content []byte) []byte {
			if manifest := member%2 == 0; manifest && k == 0 || !manifest && k == 1+int(member/2) {
				return patched(content, at, cut, with)
			}
			return content
		}))
	})
}
