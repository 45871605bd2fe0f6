package export

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hnfalab/hnfalab/hnfa/outfile"
)

// summaryName is the file that lists an export's other files, each with its digest.
const summaryName = "summary.json"

// Write writes all of the files into dir, or none. It replaces or deletes only what an earlier export wrote and nobody has changed since.
func (p *Posterior) Write(dir string) error {
	earlier := readExport(dir)
	for _, name := range Names(p.sampled()) {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() && !earlier.wrote(name) {
			return fmt.Errorf("%s would be overwritten, and is not as an earlier export left it; choose another directory, or move that file", path)
		}
	}
	_, err := os.Stat(dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	if err := outfile.Replace(p.listedFiles(dir)...); err != nil {
		if isNew {
			_ = os.Remove(dir) // it is empty, and err says more
		}
		return err
	}
	if p.sampled() {
		return nil
	}
	return earlier.removeDraws()
}

// Names lists the files of an export.
func Names(sampled bool) []string {
	var names []string
	for _, file := range files(sampled) {
		names = append(names, file.name)
	}
	return append(names, summaryName)
}

// listedFiles returns the export's files, and last the summary, which takes the digests of those before it.
func (p *Posterior) listedFiles(dir string) []outfile.File {
	var listed []outfile.File
	digests := map[string]string{}
	for _, file := range files(p.sampled()) {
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
		return earlierExport{}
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

// removeDraws deletes the draws of a sample, which would pass for those of the fit that is exported over it.
func (e earlierExport) removeDraws() error {
	for _, name := range []string{tracesName, drawsName} {
		path := filepath.Join(e.dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o222 != 0 && e.wrote(name) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}
