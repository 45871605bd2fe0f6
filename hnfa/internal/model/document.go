package model

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"

	"go.yaml.in/yaml/v3"
)

// maxFile is the most bytes in a model file.
const maxFile = 1 << 18

// document returns the root of a file's only YAML document.
func document(file []byte) (*yaml.Node, error) {
	whole := place{layer: topLevel}
	if len(file) > maxFile {
		return nil, whole.errorf("the file has %d bytes; the limit is %d", len(file), maxFile)
	}
	documents, err := decode(file)
	switch {
	case err != nil:
		problem := yamlPlace.ReplaceAllString(err.Error(), "")
		return nil, &placedError{whole, faultyLine(file, problem),
			fmt.Errorf(`%s; indent with spaces, line up the keys of a layer, and quote a prior that ends in ":"`, problem)}
	case len(documents) == 0:
		return nil, whole.errorf("the file is empty; a small model is " + smallestFile)
	case len(documents) > 1:
		return nil, whole.errorf("line %d starts a second YAML document; a file holds one model", documents[1].Line)
	}
	return documents[0].Content[0], nil
}

// decode returns a file's first two documents, if it has so many.
func decode(file []byte) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(file)); len(documents) < 2; {
		node := new(yaml.Node)
		if err := decoder.Decode(node); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, node)
	}
	return documents, nil
}

var yamlPlace = regexp.MustCompile(`^yaml: (line \d+: )?`)

// faultyLine returns the first line by which a file has its problem, or 0. The parser's own message
// names the line where the enclosing block begins, which for a wrong indentation is not the one to mend.
func faultyLine(file []byte, problem string) int {
	lines := slices.Collect(bytes.Lines(bytes.TrimPrefix(file, []byte("\ufeff"))))
	failure := func(n int) string {
		// For a block that begins on the first line, the parser would name a line that depends on n.
		_, err := decode(append([]byte("\n"), bytes.Join(lines[:n], nil)...))
		return fmt.Sprint(err)
	}
	whole := failure(len(lines))
	if yamlPlace.ReplaceAllString(whole, "") != problem { // the file is not in UTF-8
		return 0
	}
	return sort.Search(len(lines), func(n int) bool { return failure(n) == whole })
}
