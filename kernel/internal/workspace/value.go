package workspace

import (
	"cmp"
	"fmt"
	"os"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
)

// A Kind is a kind of value.
type Kind string

// The kinds. A sample is a *hnfa.Fit that holds draws.
const (
	Table  Kind = "table"
	Model  Kind = "model"
	Fit    Kind = "fit"
	Sample Kind = "sample"
)

func (k Kind) learnt() bool { return k == Fit || k == Sample }

func (k Kind) maker() string {
	return map[Kind]string{Table: "%data NAME FILE", Model: "%%hnfa NAME", Fit: "%fit NAME DATA", Sample: "%sample NAME FIT"}[k]
}

// A Header holds the names of a table's numeric columns and of its labels.
type Header struct{ Columns, Labels []string }

// HeaderOf returns a table's header.
func HeaderOf(t *dataset.Table) Header {
	h := Header{Columns: t.Columns}
	for _, label := range t.Labels {
		h.Labels = append(h.Labels, label.Name)
	}
	return h
}

func headerOf(value any) Header {
	switch v := value.(type) {
	case *dataset.Table:
		return HeaderOf(v)
	case *hnfa.Fit:
		if t := v.Table(); t != nil {
			return HeaderOf(t)
		}
		return Header{Columns: v.Columns()}
	}
	return Header{}
}

// describe also checks that the value is one that could be read back.
func describe(name string, value any) (Entry, error) {
	switch v := value.(type) {
	case *dataset.Table:
		if err := v.Validate(); err != nil {
			return Entry{}, err
		}
		return Entry{name, Table, report.Shape(v)}, nil
	case *hnfa.Model:
		if v != nil {
			outline, err := v.Outline()
			if err != nil {
				return Entry{}, err
			}
			return Entry{name, Model, report.Sizes(outline)}, nil
		}
	case *hnfa.Fit:
		if v != nil && v.Sampled() {
			return Entry{name, Sample, report.Sizes(v.Structure())}, nil
		}
		if v != nil {
			return Entry{name, Fit, report.Sizes(v.Structure())}, nil
		}
	}
	return Entry{}, fmt.Errorf("only a table, a model or a fit can be named, and not a nil pointer or another type; this is %T", value)
}

func writeValue(path string, value any) error {
	switch v := value.(type) {
	case *dataset.Table:
		data, err := v.MarshalBinary()
		return cmp.Or(err, os.WriteFile(path, data, 0o600))
	case *hnfa.Model:
		return os.WriteFile(path, []byte(v.String()), 0o600)
	}
	return value.(*hnfa.Fit).Save(path)
}

func readValue(path string, kind Kind) (any, error) {
	if kind.learnt() {
		return hnfa.Load(path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if kind == Model {
		return hnfa.ParseModel(data)
	}
	t := new(dataset.Table)
	return t, t.UnmarshalBinary(data)
}
