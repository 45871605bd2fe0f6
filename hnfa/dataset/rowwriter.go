package dataset

import (
	"io"
	"slices"
)

// A RowWriter is a [Writer] whose records each describe a row of a table, and end with its labels.
type RowWriter struct {
	*Writer
	labels []Label
}

// NewRowWriter returns a RowWriter that has written the header, and after it the labels' names.
func NewRowWriter(w io.Writer, labels []Label, header ...string) RowWriter {
	return RowWriter{NewWriter(w, slices.Concat(header, LabelNames(labels, header))...), labels}
}

// EndRow finishes the record with the labels of a row, or with blanks if the row is negative.
func (w RowWriter) EndRow(row int) {
	for _, label := range w.labels {
		if row < 0 {
			w.Text("")
		} else {
			w.Text(label.Values[row])
		}
	}
	w.End()
}

// LabelNames returns the names under which labels stand beside other columns. One that is
// taken gains "_label".
func LabelNames(labels []Label, taken []string) []string {
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = label.Name
	}
	for i, name := range names {
		if slices.Contains(taken, name) {
			for slices.Contains(taken, name) || slices.Contains(names, name) {
				name += "_label"
			}
			names[i] = name
		}
	}
	return names
}
