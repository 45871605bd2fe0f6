package formats

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func decodeParquet(data []byte, _ dataset.Options, _ dataset.Step) (dataset.Decoded, error) {
	file, err := openParquet(data)
	if err != nil {
		return dataset.Decoded{}, fmt.Errorf("the Parquet file is damaged: %w", err)
	}
	fields := file.Root().Columns()
	if err := checkShape(file.NumRows(), int64(len(fields))); err != nil {
		return dataset.Decoded{}, err
	}
	columns := make([]dataset.Column, len(fields))
	for j, field := range fields {
		// The schema lists the root first. It is asked because the field's own type leaves half floats out.
		_, half := file.Metadata().Schema[j+1].LogicalType.Value.(*format.Float16Type)
		if columns[j], err = parquetColumn(field, half, file.NumRows()); err != nil {
			return dataset.Decoded{}, fmt.Errorf("column %q: %w", field.Name(), err)
		}
	}
	return dataset.Decoded{Columns: columns}, nil
}

func openParquet(data []byte) (*parquet.File, error) {
	if err := checkFooter(data); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	return file, checkPages(data, file.Metadata())
}

func parquetColumn(field *parquet.Column, half bool, rows int64) (c dataset.Column, err error) {
	if !field.Leaf() || field.Repeated() {
		return c, errors.New("it holds lists or records; save the table with one value a cell")
	}
	c.Name = field.Name()
	number, text := converters(field.Type())
	if half {
		number = func(v parquet.Value) float64 {
			return float64(float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray())).Float32())
		}
	}
	pages := field.Pages()
	defer func() { err = errors.Join(err, pages.Close()) }()
	values := make([]parquet.Value, 1024)
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return c, nil
		}
		if err != nil {
			return c, err
		}
		if rows -= page.NumValues(); rows < 0 {
			return c, errors.New("it has more values than the file has rows")
		}
		for r := page.Values(); err == nil; {
			var n int
			n, err = r.ReadValues(values)
			for _, v := range values[:n] {
				switch {
				case number != nil && v.IsNull():
					c.Numbers = append(c.Numbers, math.NaN())
				case number != nil:
					c.Numbers = append(c.Numbers, number(v))
				case v.IsNull():
					c.Text = append(c.Text, "")
				default:
					c.Text = append(c.Text, text(v))
				}
			}
		}
		parquet.Release(page)
		if !errors.Is(err, io.EOF) {
			return c, err
		}
	}
}

// converters returns the one of the two conversions that suits a type.
func converters(t parquet.Type) (number func(parquet.Value) float64, text func(parquet.Value) string) {
	var logical any
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return nil, func(v parquet.Value) string { return instant(time.Unix(int64(v.Int32())*86400, 0)) }
	case *format.TimestampType:
		return nil, func(v parquet.Value) string { return instant(sinceEpoch(v, logical.Unit)) }
	case *format.TimeType:
		return nil, func(v parquet.Value) string { return sinceEpoch(v, logical.Unit).UTC().Format("15:04:05.999999999") }
	case *format.UUIDType:
		return nil, func(v parquet.Value) string { return fmt.Sprintf("%x", v.ByteArray()) }
	case *format.DecimalType:
		return func(v parquet.Value) float64 { return decimal(v, logical.Scale) }, nil
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return func(v parquet.Value) float64 { return float64(v.Uint32()) }, nil
		}
		if !logical.IsSigned {
			return func(v parquet.Value) float64 { return float64(v.Uint64()) }, nil
		}
	}
	switch t.Kind() {
	case parquet.Double:
		return parquet.Value.Double, nil
	case parquet.Float:
		return func(v parquet.Value) float64 { return float64(v.Float()) }, nil
	case parquet.Int32, parquet.Int64:
		return func(v parquet.Value) float64 { return float64(integer(v)) }, nil
	case parquet.Int96: // Spark's timestamps: nanoseconds into a Julian day
		return nil, func(v parquet.Value) string {
			const epochDay = 2440588
			return instant(time.Unix((int64(v.Int96()[2])-epochDay)*86400, v.Int96().Int64()))
		}
	}
	return nil, parquet.Value.String
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func sinceEpoch(v parquet.Value, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(integer(v))
	case *format.MicroSeconds:
		return time.UnixMicro(integer(v))
	}
	return time.Unix(0, integer(v))
}

func instant(t time.Time) string {
	return strings.TrimSuffix(t.UTC().Format("2006-01-02 15:04:05.999999999"), " 00:00:00")
}

// decimal returns v × 10^−scale, correctly rounded. Bytes are a big-endian two's complement.
func decimal(v parquet.Value, scale int32) float64 {
	var n big.Int
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		n.SetInt64(integer(v))
	} else if b := v.ByteArray(); n.SetBytes(b).BitLen() == 8*len(b) && len(b) > 0 {
		n.Sub(&n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	x, _ := strconv.ParseFloat(n.String()+"e"+strconv.Itoa(-int(scale)), 64) // out of range gives an infinity, which is refused later
	return x
}
