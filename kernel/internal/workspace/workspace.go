// Package workspace keeps a kernel's named tables, models and fits in a
// directory, so that magics and Go cells, which are other processes, share them.
//
// A value is written once, to a file of its own that never changes. A name is a
// small file that points to one, and is replaced atomically. So listing reads
// no values, and a value in memory is good for as long as its name points to it.
package workspace

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/hnfalab/hnfalab/hnfa/outfile"
)

// An Entry describes a named value.
type Entry struct {
	Name   string `json:"name"`
	Kind   Kind   `json:"kind"`
	Detail string `json:"detail"` // its size, in a few words
}

// A pointer is the content of a name's file.
type pointer struct {
	Entry
	Header Header `json:"header"`
	File   string `json:"file"`
}

// held is a value in memory, which is current while its name points to File.
type held struct {
	pointer
	value any
}

// A Workspace is one process's view of the directory. It is safe for concurrent use.
type Workspace struct {
	dir string

	mu   sync.Mutex // never held while a value is read or written
	held map[string]held
}

// Open returns the workspace in an existing directory.
func Open(dir string) (*Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		_, err = os.Stat(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the workspace: %w", err)
	}
	return &Workspace{dir: dir, held: map[string]held{}}, nil
}

// CheckName reports whether name can name a value. No name looks like a path with an extension, or like a flag.
func CheckName(name string) error {
	const longest = 100 // bytes
	valid := name != "" && len(name) <= longest
	for i, r := range name {
		valid = valid && (unicode.IsLetter(r) || r == '_' || i > 0 && (unicode.IsDigit(r) || unicode.IsMark(r) || r == '-'))
	}
	if !valid {
		return fmt.Errorf("%q cannot be a name: start with a letter, and go on with letters, digits, _ or -, up to %d bytes", name, longest)
	}
	return nil
}

// pointerPath spells the name in hexadecimal, since file systems may ignore case.
func (w *Workspace) pointerPath(name string) string {
	return filepath.Join(w.dir, hex.EncodeToString([]byte(name))+".name")
}

// readPointer returns the zero pointer if there is none.
func readPointer(path string) pointer {
	var p pointer
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &p) != nil {
		return pointer{}
	}
	return p
}

// current returns what a name stands for now. Its value is nil if it is not in memory.
func (w *Workspace) current(name string) held {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := readPointer(w.pointerPath(name))
	if h, ok := w.held[name]; ok && h.File == p.File {
		return h
	}
	delete(w.held, name)
	return held{pointer: p}
}

func (w *Workspace) hold(h held) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.held[h.Name] = h
}

// Lookup describes the named value without loading it.
func (w *Workspace) Lookup(name string) (Entry, bool) {
	entry := w.current(name).Entry
	return entry, entry.Name != ""
}

// Header returns the names in the named value without loading it.
func (w *Workspace) Header(name string) (Header, bool) {
	h := w.current(name)
	return h.Header, h.Name != ""
}

// List describes all the values, in order of name.
func (w *Workspace) List() []Entry {
	w.mu.Lock()
	names := slices.Collect(maps.Keys(w.held))
	w.mu.Unlock()
	files, _ := fs.Glob(os.DirFS(w.dir), "*.name") // the pattern is valid
	for _, file := range files {
		if name, err := hex.DecodeString(strings.TrimSuffix(file, ".name")); err == nil {
			names = append(names, string(name))
		}
	}
	slices.Sort(names)
	var entries []Entry
	for _, name := range slices.Compact(names) {
		if entry, ok := w.Lookup(name); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Names lists the values of the given kinds, or of all kinds.
func (w *Workspace) Names(kinds ...Kind) []string {
	var names []string
	for _, entry := range w.List() {
		if len(kinds) == 0 || slices.Contains(kinds, entry.Kind) {
			names = append(names, entry.Name)
		}
	}
	return names
}

// Get returns the named *dataset.Table, *hnfa.Model or *hnfa.Fit, which must be
// of one of the given kinds. The caller must not change it.
func (w *Workspace) Get(name string, kinds ...Kind) (any, error) {
	h := w.current(name)
	if !slices.Contains(kinds, h.Kind) {
		return nil, w.notFound(name, h.Kind, kinds)
	}
	if h.value == nil {
		var err error
		if h.value, err = readValue(filepath.Join(w.dir, h.File), h.Kind); err != nil {
			return nil, fmt.Errorf("cannot read the %s %s: %w", h.Kind, name, err)
		}
		w.hold(h)
	}
	return h.value, nil
}

func (w *Workspace) notFound(name string, found Kind, kinds []Kind) error {
	problem := fmt.Errorf("there is no %s named %q", kinds[0], name)
	if found != "" {
		problem = fmt.Errorf("%s is a %s, not a %s", name, found, kinds[0])
	}
	if names := w.Names(kinds...); len(names) > 0 {
		return fmt.Errorf("%w; choose from %s", problem, strings.Join(names, ", "))
	}
	if kinds[0].learnt() && found == "" {
		return fmt.Errorf("%w, and a restart forgets names; bring back a saved one with %%load %s FILE, or make one with %s", problem, name, kinds[0].maker())
	}
	return fmt.Errorf("%w; make one with %s", problem, kinds[0].maker())
}

// ErrNotShared means that a value could not be written. It still has its name in this process.
var ErrNotShared = errors.New("it could not be written to the workspace")

// Put names a *dataset.Table, *hnfa.Model or *hnfa.Fit, in place of whatever had that name.
// A fit or a sample, which may have taken hours, gives its name up only to another.
func (w *Workspace) Put(name string, value any) error {
	entry, err := describe(name, value)
	if err := cmp.Or(CheckName(name), err); err != nil {
		return err
	}
	old, p := w.current(name), pointer{entry, headerOf(value), rand.Text()}
	if old.Kind.learnt() && !entry.Kind.learnt() {
		return fmt.Errorf("%s is a %s, which this %s would destroy; choose another name, or first type %%forget %[1]s", name, old.Kind, entry.Kind)
	}
	err = writeValue(filepath.Join(w.dir, p.File), value)
	if err == nil {
		err = outfile.Replace(outfile.File{Path: w.pointerPath(name), Content: func(out io.Writer) error { return json.NewEncoder(out).Encode(p) }})
	}
	if err != nil {
		w.removeFile(p.File)
		w.hold(held{pointer{entry, p.Header, old.File}, value})
		return fmt.Errorf("%w: %w", ErrNotShared, err)
	}
	w.hold(held{p, value})
	w.removeFile(old.File)
	return nil
}

// Delete forgets a name and frees its value.
func (w *Workspace) Delete(name string) error {
	old := w.current(name)
	if old.Name == "" {
		return fmt.Errorf("nothing is named %q", name)
	}
	if err := os.Remove(w.pointerPath(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	w.removeFile(old.File)
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.held, name)
	return nil
}

// removeFile frees the room of a value that nothing points to. If it fails, the kernel's end will.
func (w *Workspace) removeFile(file string) {
	if file != "" {
		_ = os.Remove(filepath.Join(w.dir, file))
	}
}
