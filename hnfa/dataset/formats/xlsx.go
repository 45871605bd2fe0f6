package formats

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func decodeXLSX(data []byte, opts dataset.Options, step dataset.Step) (d dataset.Decoded, err error) {
	archive, book, err := openWorkbook(data)
	if err != nil {
		return d, fmt.Errorf("this archive is not a readable xlsx workbook: %w", err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	sheet, err := chooseSheet(book, opts.Sheet)
	if err != nil {
		return d, err
	}
	// Of the time, the layout takes about a third.
	l, err := readLayout(archive, book, sheet, func(done, total int64) error { return step(done, 3*total) })
	if err != nil {
		return d, fmt.Errorf("sheet %q: %w", sheet, err)
	}
	rows, err := sheetRows(book, sheet, l, cmp.Or(opts.Decimal, "."), func(done, total int64) error { return step(total+2*done, 3*total) })
	if err != nil {
		return d, fmt.Errorf("sheet %q: %w", sheet, err)
	}
	l.fillMerged(rows)
	text := bytes.NewBuffer([]byte{})
	err = csv.NewWriter(text).WriteAll(rows)
	return dataset.Decoded{CSV: text.Bytes()}, err
}

func openWorkbook(data []byte) (*zip.Reader, *excelize.File, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, nil, err
	}
	const bestRatio = 1032           // that Deflate can reach
	for _, f := range archive.File { // the library allocates what each part claims
		if f.UncompressedSize64 > bestRatio*min(f.CompressedSize64, uint64(len(data))) {
			return nil, nil, fmt.Errorf("its part %q claims more than it can hold", f.Name)
		}
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: dataset.MaxBytes})
	return archive, book, err
}

// chooseSheet returns the named sheet, or else the only one that holds numbers.
func chooseSheet(book *excelize.File, name string) (string, error) {
	sheets := book.GetSheetList()
	if name != "" {
		if !slices.Contains(sheets, name) {
			return "", fmt.Errorf("there is no sheet %q; there are %q", name, sheets)
		}
		return name, nil
	}
	if len(sheets) > 1 {
		sheets = slices.DeleteFunc(sheets, func(sheet string) bool { return !holdsNumbers(book, sheet) })
	}
	switch len(sheets) {
	case 0:
		return "", fmt.Errorf("none of the sheets %q starts with rows of numbers; choose one with --sheet", book.GetSheetList())
	case 1:
		return sheets[0], nil
	}
	return "", fmt.Errorf("the sheets %q all hold numbers; choose one, as in --sheet %q", sheets, sheets[0])
}

// holdsNumbers tells a sheet of data from one of notes, by a number in its first rows.
func holdsNumbers(book *excelize.File, sheet string) bool {
	const enough = 200
	rows, err := book.Rows(sheet)
	if err != nil {
		return false // a chart
	}
	defer func() { _ = rows.Close() }() // faults are reported when the sheet is read
	for i := 0; i < enough && rows.Next(); i++ {
		cells, _ := rows.Columns(excelize.Options{RawCellValue: true})
		for _, cell := range cells {
			if _, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
				return true
			}
		}
	}
	return false
}

// sheetRows returns rows of one length, with numbers as they are stored, not as they are rounded for show.
func sheetRows(book *excelize.File, sheet string, l *layout, decimal string, step dataset.Step) (rows [][]string, err error) {
	props, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	stored, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, stored.Close()) }()
	width := 0
	for _, kinds := range l.kinds {
		width = max(width, len(kinds))
	}
	for len(rows) < len(l.kinds) && stored.Next() {
		row, err := stored.Columns(excelize.Options{RawCellValue: true})
		if err := cmp.Or(err, step(int64(len(rows)+1), int64(len(l.kinds)))); err != nil {
			return nil, err
		}
		rows = append(rows, extended(row, width)[:width])
	}
	spell := spelling{decimal, props.Date1904 != nil && *props.Date1904}
	for j := range width {
		var places []int
		var instants []string
		for i, row := range rows {
			var isInstant bool
			if row[j], isInstant = spell.cell(row[j], l.kind(i, j)); isInstant {
				places, instants = append(places, i), append(instants, row[j])
			}
		}
		trimMidnights(instants)
		for k, i := range places {
			rows[i][j] = instants[k]
		}
	}
	return rows, stored.Error()
}
