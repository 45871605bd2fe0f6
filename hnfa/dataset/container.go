package dataset

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

var errTooLarge = fmt.Errorf("the file exceeds the limit of %d GiB", MaxBytes>>30)

// A stream is the bytes of a file, or of a member of an archive. It reports how far it has been read.
type stream struct {
	in         io.Reader
	read, size int64
	step       Step
	archived   bool
	text       bool // it is parsed as it is read. Otherwise it is gathered first, and a decoder's work takes the time.
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.in.Read(p)
	if s.read += int64(n); !s.text {
		return n, cmp.Or(s.step(0, s.size), err)
	}
	return n, cmp.Or(s.step(s.read, s.size), err)
}

// unpack finds from its first bytes what a stream holds, and reads the table in it.
func unpack(s *stream, r request) (*Table, error) {
	if err := r.validate(); err != nil {
		return nil, err
	}
	in := bufio.NewReader(&budget{s, MaxBytes, errTooLarge})
	if strings.HasPrefix(start(in), "\x1f\x8b") {
		z, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		in = bufio.NewReader(&budget{z, MaxBytes, errTooLarge})
	}
	format, err := identify(start(in))
	switch {
	case err != nil:
		return nil, err
	case format == photographFormat:
		only := photograph{read: func() ([]byte, error) { return io.ReadAll(&budget{in, maxPhotographBytes, errPhotographTooLarge}) }}
		return cutPatches([]photograph{only}, r, s.step)
	case !r.Patches.IsZero() && r.like == nil:
		return nil, errNoPhotograph
	case format == "text" && r.Sheet != "":
		return nil, errors.New("--sheet is for workbooks and archives, and this is text")
	case format == "text":
		s.text = true
		return readText(in, r)
	}
	var whole bytes.Buffer
	if !s.archived { // a member's size is only a claim
		whole.Grow(int(s.size) + bytes.MinRead)
	}
	if _, err := whole.ReadFrom(in); err != nil {
		return nil, err
	}
	if format == "zip" {
		return unzip(whole.Bytes(), s, r)
	}
	return decode(format, whole.Bytes(), s.step, r)
}

// start returns enough of a stream to tell its format, without reading past it.
func start(in *bufio.Reader) string {
	head, _ := in.Peek(512) // an error recurs on reading
	return string(head)
}

// unzip reads a workbook, or the one table in an archive. NumPy's npz is an archive of npy files.
func unzip(data []byte, outer *stream, r request) (*Table, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("the workbook or zip archive is damaged or cut short: %w", err)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), name) })
	}
	switch {
	case has("xl/workbook.bin"):
		return nil, notRead("a binary Excel workbook (xlsb)", saveAs)
	case has("mimetype") && has("content.xml"):
		return nil, notRead("an OpenDocument file", saveAs)
	case has("[Content_Types].xml"):
		return decode("xlsx", data, outer.step, r)
	case outer.archived:
		return nil, notRead("an archive inside an archive", unpackIt)
	}
	member, err := chooseMember(archive, &r)
	if err != nil {
		return nil, err
	}
	t, err := readMember(member.File, outer.step, r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", quote(member.Name), err)
	}
	t.Options.Sheet = cmp.Or(member.askedAs, t.Options.Sheet)
	if member.guessed {
		t.Notes = append(t.Notes, fmt.Sprintf("Of the files in the archive, %s was read; --sheet chooses another.", quote(member.Name)))
	}
	return t, nil
}

func readMember(f *zip.File, step Step, r request) (*Table, error) {
	const encrypted = 1
	switch {
	case f.Flags&encrypted != 0:
		return nil, notRead("protected by a password", unpackIt)
	case f.UncompressedSize64 > MaxBytes:
		return nil, errTooLarge
	}
	in, err := f.Open()
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, unpackIt)
	}
	defer func() { _ = in.Close() }() // nothing was written
	return unpack(&stream{in: in, size: int64(f.UncompressedSize64), step: step, archived: true}, r)
}

// A member is the file of an archive that holds the table.
type member struct {
	*zip.File
	askedAs string // by --sheet
	guessed bool   // among others, by its name
}

// chooseMember returns the file that --sheet names, using that option up, or else the only one that is named like a table.
func chooseMember(archive *zip.Reader, r *request) (member, error) {
	var files, best []*zip.File
	var names []string
	for _, f := range archive.File {
		if f.FileInfo().IsDir() || strings.HasPrefix(path.Base(f.Name), ".") { // as are the shadows that macOS adds
			continue
		}
		files, names = append(files, f), append(names, strings.TrimSuffix(f.Name, ".npy"))
	}
	for _, f := range files {
		if asked := r.Sheet; asked != "" && (f.Name == asked || strings.TrimSuffix(f.Name, path.Ext(f.Name)) == asked) {
			if len(files) > 1 || !strings.EqualFold(path.Ext(f.Name), ".xlsx") {
				r.Sheet = ""
				return member{File: f, askedAs: asked}, nil
			}
		}
		if len(best) == 0 || likeTable(f.Name) > likeTable(best[0].Name) {
			best = []*zip.File{f}
		} else if likeTable(f.Name) == likeTable(best[0].Name) {
			best = append(best, f)
		}
	}
	switch {
	case len(files) == 0:
		return member{}, errors.New("the archive is empty")
	case len(best) == 1:
		return member{File: best[0], guessed: len(files) > 1}, nil
	case r.Sheet != "":
		return member{}, fmt.Errorf("the archive has no %s; it holds %s", quote(r.Sheet), someOf(names))
	}
	return member{}, fmt.Errorf("the archive holds %s; choose one, as in --sheet %q", someOf(names), strings.TrimSuffix(best[0].Name, ".npy"))
}

// likeTable ranks a file by how surely its name is that of a table.
func likeTable(name string) int {
	name = strings.TrimSuffix(strings.ToLower(path.Base(name)), ".gz")
	switch ext := path.Ext(name); {
	case strings.HasPrefix(name, "readme"), strings.HasPrefix(name, "licen"):
		return 0
	case slices.Contains([]string{".csv", ".tsv", ".dat", ".data", ".xlsx", ".parquet", ".npy"}, ext):
		return 3
	case ext == ".txt":
		return 2
	}
	return 1
}
