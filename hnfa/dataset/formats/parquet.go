package formats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

var errNested = errors.New("it holds lists or records, and a table has one value a cell")

func decodeParquet(data []byte, opts dataset.Options, step dataset.Step) (d dataset.Decoded, _ error) {
	file, err := openParquet(data)
	if err != nil {
		return d, fmt.Errorf("the Parquet file cannot be read: %w", err)
	}
	if err := checkShape(file.rows, int64(len(file.fields))); err != nil {
		return d, err
	}
	frame := readFrame(file.metadata("pandas"), file.metadata("ARROW:schema"))
	for j, field := range file.fields {
		var stopped error
		file.advance = func(rows int64) error {
			stopped = step(int64(j)*file.rows+rows, int64(len(file.fields))*file.rows)
			return stopped
		}
		if slices.Contains(opts.Drop, field.Name) {
			d.Unread = append(d.Unread, dataset.UnreadColumn{Name: field.Name})
			continue
		}
		switch column, err := file.column(field, frame); {
		case stopped != nil:
			return d, stopped
		case err != nil:
			d.Unread = append(d.Unread, dataset.UnreadColumn{Name: field.Name, Cause: err})
		default:
			d.Columns = append(d.Columns, column)
		}
	}
	d.Columns = frame.indexed(d.Columns, int(file.rows))
	return d, nil
}

// column reads one field, as numbers or as text.
func (f *parquetFile) column(field parquetField, frame frame) (c dataset.Column, err error) {
	if field.nested {
		return c, errNested
	}
	defer guard("Parquet", &err)
	if field.typ, err = typeOf(field.SchemaElement); err != nil {
		return c, err
	}
	c.Name = field.Name
	as := conversionOf(field, frame)
	if as.number != nil {
		c.Numbers = make([]float64, 0, min(f.rows, int64(len(f.data)))) // the number of rows is as yet a claim
		err = f.eachValue(field, func(v parquet.Value) error {
			x := math.NaN()
			if !v.IsNull() {
				x = as.number(v)
			}
			c.Numbers = append(c.Numbers, x)
			return nil
		})
		if err != nil || as.text == nil || !slices.ContainsFunc(c.Numbers, losesDigits) {
			return c, err
		}
	}
	c.Numbers, c.Label = nil, as.number == nil
	err = f.eachValue(field, func(v parquet.Value) error {
		text := ""
		if !v.IsNull() {
			text = as.text(v)
		}
		if f.textBytes += int64(len(text)); f.textBytes > dataset.MaxBytes {
			return fmt.Errorf("the file's text exceeds the limit of %d GiB", dataset.MaxBytes>>30)
		}
		c.Text = append(c.Text, text)
		return nil
	})
	if as.instants {
		trimMidnights(c.Text)
	}
	return c, err
}
