package outfile

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

// The kinds of result, apart from a saved fit, which is hnfa.FitFile.
var (
	CSV    = Kind{Name: "a CSV table", Extensions: []string{".csv", ".txt"}, Text: true, Holds: holdsTable}
	JSON   = Kind{Name: "JSON", Extensions: []string{".json", ".jsonl", ".txt"}, Text: true, Holds: holdsJSON}
	Figure = Kind{Name: "a figure", Extensions: []string{".png", ".svg", ".pdf"}, Strict: true, Holds: holdsFigure}
)

// head returns the start of a file's content, or nothing if it cannot be read.
func head(path string) string {
	const enough = 1 << 20 // for the header of the widest table
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }() // nothing was written
	text, _ := io.ReadAll(io.LimitReader(file, enough))
	if z, err := gzip.NewReader(bytes.NewReader(text)); err == nil {
		text, _ = io.ReadAll(io.LimitReader(z, enough))
	}
	return string(text)
}

func holdsFigure(path string) bool {
	text := head(path)
	return strings.HasPrefix(text, "\x89PNG") || strings.HasPrefix(text, "%PDF") ||
		strings.HasPrefix(text, "<") && strings.Contains(text, "<svg")
}

func holdsJSON(path string) bool { return strings.HasPrefix(head(path), `{"`) }

// holdsTable takes the word of the name .csv for any text. Other text must be laid out as a written table is.
func holdsTable(path string) bool {
	text := head(path)
	if text == "" || strings.Contains(text, "\x00") || holdsFigure(path) || holdsJSON(path) {
		return false
	}
	if (Kind{Text: true}).extension(path) == ".csv" {
		return true
	}
	records := csv.NewReader(strings.NewReader(text))
	header, errHeader := records.Read()
	row, errRow := records.Read()
	if errors.Is(errRow, io.EOF) {
		return errHeader == nil && len(header) > 1 && !strings.Contains(text, ", ")
	}
	return errHeader == nil && errRow == nil && slices.ContainsFunc(row, func(cell string) bool {
		_, err := strconv.ParseFloat(cell, 64)
		return err == nil || cell == ""
	})
}
