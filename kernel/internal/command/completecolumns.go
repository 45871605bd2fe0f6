package command

import (
	"bytes"
	"encoding/csv"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
)

// columnsFor returns the columns that the open flag could name, and in a list the text of the earlier items.
// A flag takes columns if its placeholder is A,B or COLUMN.
func (s *Session) columnsFor(d draft, typing string) (earlier string, names []string) {
	placeholder, _ := describeFlag(d.open)
	isList := strings.HasPrefix(placeholder, "A,B")
	if !isList && !strings.HasPrefix(placeholder, "COLUMN") {
		return "", nil
	}
	header := s.headerOf(d)
	if !isList {
		return "", slices.Concat(header.Labels, header.Columns)
	}
	if slices.Contains([]string{"drop", "labels", "inputs"}, d.open.Name) {
		header.Columns = slices.Concat(header.Labels, header.Columns)
	}
	earlier = typing[:strings.LastIndexByte(typing, ',')+1]
	listed, _ := csv.NewReader(strings.NewReader(earlier)).Read() // an unfinished list leaves out nothing
	for _, name := range header.Columns {
		switch {
		case slices.Contains(listed, name):
		case strings.ContainsAny(name, `,"`):
			names = append(names, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`)
		default:
			names = append(names, name)
		}
	}
	return earlier, names
}

// headerOf returns the names in the last table or fit among a draft's arguments.
func (s *Session) headerOf(d draft) workspace.Header {
	for i, arg := range slices.Backward(d.args) {
		if i == 0 && len(d.params) > 0 && d.params[0].takes == newName && !d.params[0].optional {
			break
		}
		if header, ok := s.workspace.Header(arg); ok {
			return header
		}
		if t, err := peek(arg, d.flags.layout()); err == nil {
			return workspace.HeaderOf(t)
		}
	}
	return workspace.Header{}
}

// layout returns the loading options given so far that say where in a file its columns are.
func (f *flagSet) layout() dataset.Options {
	o := f.loaded
	return dataset.Options{
		Separator: o.Separator, Decimal: o.Decimal, Encoding: o.Encoding, Header: o.Header, Skip: o.Skip,
		Sheet: o.Sheet, Table: o.Table, Dates: o.Dates, Transpose: o.Transpose, Pivot: o.Pivot,
	}
}

// peek reads as much of a table as there is time for while someone types: a small file, or the first lines of a text.
func peek(source string, layout dataset.Options) (*dataset.Table, error) {
	const most = 256 << 10
	if strings.HasPrefix(source, dataset.ExamplePrefix) {
		return dataset.Load(source, layout)
	}
	if info, err := os.Stat(source); err != nil || !info.Mode().IsRegular() { // a pipe would be used up
		return nil, os.ErrNotExist
	}
	file, err := os.Open(source)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	start, err := io.ReadAll(io.LimitReader(file, most))
	if err != nil {
		return nil, err
	}
	if len(start) == most {
		start = start[:bytes.LastIndexByte(start, '\n')+1]
	}
	return dataset.Read(bytes.NewReader(start), layout)
}
