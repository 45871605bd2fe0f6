package export

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa/outfile"
)

// summaryName is the file that lists an export's other files, each with its digest.
const summaryName = "summary.json"

// Write writes all of the files into dir, or none. It replaces or deletes only what an earlier export wrote and nobody has changed since.
func (p *Posterior) Write(dir string) error {
	earlier, names := readExport(dir), p.Names()
	if err := earlier.allows(names); err != nil {
		return err
	}
	_, err := os.Stat(dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := p.replace(dir, names); err != nil {
		if removeEmptied(dir, names); isNew {
			_ = os.Remove(dir) // it is empty, and err says more
		}
		return err
	}
	return earlier.removeDraws(names)
}

func (p *Posterior) replace(dir string, names []string) error {
	for _, name := range names {
		if err := os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o750); err != nil {
			return err
		}
	}
	return outfile.Replace(p.listedFiles(dir)...)
}

// removeEmptied removes the directories within dir that held nothing but the named files, which are gone.
func removeEmptied(dir string, names []string) {
	for _, name := range names {
		for inner := path.Dir(name); inner != "."; inner = path.Dir(inner) {
			if entries, err := os.ReadDir(filepath.Join(dir, inner)); err == nil && len(entries) == 0 {
				_ = os.Remove(filepath.Join(dir, inner)) // an empty one that stays does no harm
			}
		}
	}
}

// Names lists the files of the export, with slashes.
func (p *Posterior) Names() []string {
	var names []string
	for _, file := range p.files() {
		names = append(names, file.name)
	}
	return append(names, summaryName)
}

// listedFiles returns the export's files, and last the summary, which takes the digests of those before it.
func (p *Posterior) listedFiles(dir string) []outfile.File {
	var listed []outfile.File
	digests := map[string]string{}
	for _, file := range p.files() {
		listed = append(listed, outfile.File{Path: filepath.Join(dir, file.name), Content: func(w io.Writer) error {
			digest := sha256.New()
			err := file.write(p, io.MultiWriter(w, digest))
			digests[file.name] = hex.EncodeToString(digest.Sum(nil))
			return err
		}})
	}
	return append(listed, outfile.File{Path: filepath.Join(dir, summaryName), Content: func(w io.Writer) error { return p.summary(w, digests) }})
}

// An earlierExport is what a directory's summary says of the files beside it.
type earlierExport struct {
	dir     string
	digests map[string]string // empty where any content will do
}

func readExport(dir string) earlierExport {
	var summary struct {
		Sampled *bool
		Shares  json.RawMessage
		Files   map[string]string
	}
	text, err := os.ReadFile(filepath.Join(dir, summaryName))
	if err != nil || json.Unmarshal(text, &summary) != nil || summary.Sampled == nil || summary.Shares == nil {
		return earlierExport{dir: dir}
	}
	if summary.Files == nil { // the first release listed none
		summary.Files = map[string]string{"weights.csv": "", "biases.csv": "", "hyperparameters.csv": "", "sources.csv": "", "variances.csv": "", "model.yaml": ""}
		if *summary.Sampled {
			summary.Files[tracesName], summary.Files[drawsName] = "", ""
		}
	}
	summary.Files[summaryName] = ""
	return earlierExport{dir, summary.Files}
}

// wrote reports whether the named file is as the export left it.
func (e earlierExport) wrote(name string) bool {
	listed, ok := e.digests[name]
	if !ok {
		return false
	}
	digest, err := outfile.Digest(filepath.Join(e.dir, name))
	return err == nil && (listed == "" || listed == hex.EncodeToString(digest))
}

// allows refuses to write the named files over any that the export did not leave, or into someone else's store.
func (e earlierExport) allows(names []string) error {
	refuse := func(name string) error {
		return fmt.Errorf("%s would be overwritten, and is not as an earlier export left it; choose another directory, or move that file", filepath.Join(e.dir, name))
	}
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(e.dir, name)); err == nil && !info.IsDir() && !e.wrote(name) {
			return refuse(name)
		}
	}
	if _, err := os.Stat(filepath.Join(e.dir, storeName)); err == nil && slices.ContainsFunc(names, inStore) && !slices.ContainsFunc(slices.Collect(maps.Keys(e.digests)), inStore) {
		return refuse(storeName)
	}
	return nil
}

func inStore(name string) bool { return strings.HasPrefix(path.Clean(name), storeName+"/") }

// removeDraws deletes the files of a sample that are not among the named, since they would pass for those of what is exported over it.
func (e earlierExport) removeDraws(names []string) error {
	var stale []string
	for name := range e.digests {
		if slices.Contains(names, name) || name != tracesName && name != drawsName && !inStore(name) {
			continue
		}
		if info, err := os.Stat(filepath.Join(e.dir, name)); err == nil && info.Mode().Perm()&0o222 != 0 && e.wrote(name) {
			if err := os.Remove(filepath.Join(e.dir, name)); err != nil {
				return err
			}
			stale = append(stale, name)
		}
	}
	removeEmptied(e.dir, stale)
	return nil
}
