package formats

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// A layout is what the library's stream of rows leaves out: each cell's kind, and the merged ranges.
// The library gives these only from a whole sheet in memory, at hundreds of bytes a cell.
type layout struct {
	kinds  [][]cellKind // by row and column
	merged []string     // such as A2:A5
}

func (l *layout) kind(row, column int) cellKind {
	if row >= len(l.kinds) || column >= len(l.kinds[row]) {
		return textCell
	}
	return l.kinds[row][column]
}

func readLayout(archive *zip.Reader, book *excelize.File, sheet string, step dataset.Step) (*layout, error) {
	part, err := sheetPart(archive, book, sheet)
	if err != nil {
		return nil, err
	}
	in, err := part.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }() // nothing was written
	tokens := xml.NewDecoder(in)
	tokens.CharsetReader = book.CharsetReader
	l, styles := new(layout), styleKinds(book)
	row, column, width, kind := 0, 0, 0, textCell // counted from 1
	for {
		token, err := tokens.Token()
		if errors.Is(err, io.EOF) {
			return l, nil
		}
		if err != nil {
			return nil, err
		}
		switch element, _ := token.(xml.StartElement); element.Name.Local {
		case "row":
			number, _ := strconv.Atoi(attribute(element, "r")) // it is optional
			if number != 0 && number <= row || max(number, row+1) > excelize.TotalRows {
				return nil, fmt.Errorf("row %d is out of place", number)
			}
			row, column = max(number, row+1), 0
			err = step(tokens.InputOffset(), int64(part.UncompressedSize64))
		case "c":
			if column++; attribute(element, "r") != "" {
				column, _, err = excelize.CellNameToCoordinates(attribute(element, "r"))
			}
			kind = kindOf(attribute(element, "t"), attribute(element, "s"), styles)
		case "v", "is":
			width = max(width, column)
			if err = checkShape(int64(row), int64(width)); err == nil && row > 0 && column > 0 {
				l.kinds = extended(l.kinds, row)
				l.kinds[row-1] = extended(l.kinds[row-1], column)
				l.kinds[row-1][column-1] = kind
			}
		case "mergeCell":
			l.merged = append(l.merged, attribute(element, "ref"))
		}
		if err != nil {
			return nil, err
		}
	}
}

func extended[T any](s []T, length int) []T { return append(s, make([]T, max(0, length-len(s)))...) }

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// sheetPart follows the workbook's relationships to the file of a sheet.
func sheetPart(archive *zip.Reader, book *excelize.File, sheet string) (*zip.File, error) {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	text, _ := book.Pkg.Load("xl/_rels/workbook.xml.rels")
	if text, ok := text.([]byte); !ok || xml.Unmarshal(text, &links) != nil {
		return nil, errors.New("its list of sheets is damaged")
	}
	id := book.WorkBook.Sheets.Sheet[slices.Index(book.GetSheetList(), sheet)].ID
	for _, link := range links.Relationship {
		if link.ID != id {
			continue
		}
		name, absolute := strings.CutPrefix(strings.ReplaceAll(link.Target, `\`, "/"), "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		for _, f := range archive.File {
			if strings.ReplaceAll(f.Name, `\`, "/") == name {
				return f, nil
			}
		}
	}
	return nil, errors.New("it is missing from the workbook")
}

// fillMerged repeats the value of each merged range down it, and text also across it. A title or a footnote,
// which has its row to itself, stays in one cell, and an empty row stays empty.
func (l *layout) fillMerged(rows [][]string) {
	filled, left := make([]int, len(rows)), 0
	for i, row := range rows {
		left += len(row) // cells; ranges that overlap could visit them without end
		for _, cell := range row {
			if cell != "" {
				filled[i]++
			}
		}
	}
	for _, area := range l.merged {
		first, last, _ := strings.Cut(area, ":")
		from, top, errFirst := excelize.CellNameToCoordinates(first)
		to, bottom, errLast := excelize.CellNameToCoordinates(last)
		if errFirst != nil || errLast != nil || to < from || left < 0 || top > len(rows) || from > len(rows[top-1]) {
			continue
		}
		if l.kind(top-1, from-1) != textCell || filled[top-1] == 1 {
			to = from
		}
		for i := top - 1; i < min(bottom, len(rows)); i++ {
			for j := from - 1; j < min(to, len(rows[i])); j++ {
				if left--; filled[i] > 0 {
					rows[i][j] = cmp.Or(rows[i][j], rows[top-1][from-1])
				}
			}
		}
	}
}
