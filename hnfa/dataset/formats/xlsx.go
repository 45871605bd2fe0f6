package formats

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func decodeXLSX(data []byte, opts dataset.Options, _ dataset.Step) (_ dataset.Decoded, err error) {
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: dataset.MaxBytes})
	if err != nil {
		return dataset.Decoded{}, fmt.Errorf("this archive is not a readable xlsx workbook: %w", err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	sheet, err := chooseSheet(book, opts.Sheet)
	if err != nil {
		return dataset.Decoded{}, err
	}
	rows, err := sheetRows(book, sheet)
	if err != nil {
		return dataset.Decoded{}, err
	}
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	for _, row := range rows {
		if err := w.Write(append(row, make([]string, width-len(row))...)); err != nil {
			return dataset.Decoded{}, err
		}
	}
	w.Flush()
	return dataset.Decoded{CSV: append([]byte{}, out.Bytes()...)}, w.Error()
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
			if _, err := strconv.ParseFloat(cell, 64); err == nil {
				return true
			}
		}
	}
	return false
}

// sheetRows returns the cells with numbers as they are stored, not as they are rounded for show.
func sheetRows(book *excelize.File, sheet string) (rows [][]string, err error) {
	props, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	stored, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, stored.Close()) }()
	shown, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, shown.Close()) }()
	for width := 0; stored.Next() && shown.Next(); {
		row, err := stored.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		looks, err := shown.Columns()
		if err != nil {
			return nil, err
		}
		for j := range min(len(row), len(looks)) {
			row[j] = cellText(row[j], looks[j], props.Date1904 != nil && *props.Date1904)
		}
		rows, width = append(rows, row), max(width, len(row))
		if err := checkShape(int64(len(rows)), int64(width)); err != nil {
			return nil, err
		}
	}
	return rows, stored.Error()
}

var looksLikeTime = regexp.MustCompile(`\d[-/:年]\d|\d\.\d+\.\d|(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec`)

// cellText tells dates and truth values, which are stored as numbers, by how they are shown.
func cellText(stored, shown string, date1904 bool) string {
	if stored == shown || shown == "TRUE" || shown == "FALSE" {
		return shown
	}
	days, err := strconv.ParseFloat(stored, 64)
	if err != nil || !looksLikeTime.MatchString(shown) {
		return stored
	}
	t, err := excelize.ExcelDateToTime(days, date1904)
	if err != nil || days < 1 {
		return shown
	}
	return strings.TrimSuffix(t.Round(time.Second).Format(time.DateTime), " 00:00:00")
}
