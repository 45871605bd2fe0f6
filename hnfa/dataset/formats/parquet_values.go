package formats

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"
)

// A conversion gives a field's values as numbers or as text. Whole numbers have both, since a float64 may not hold them.
type conversion struct {
	number   func(parquet.Value) float64
	text     func(parquet.Value) string
	instants bool
}

func conversionOf(field parquetField, frame frame) conversion {
	instants := func(of func(parquet.Value) time.Time) conversion {
		zone := frame.zone(field.Name)
		return conversion{text: func(v parquet.Value) string { return instant(of(v).In(zone)) }, instants: true}
	}
	// The schema is asked, because the library's type leaves half floats out.
	if _, half := field.LogicalType.Value.(*format.Float16Type); half {
		return conversion{number: func(v parquet.Value) float64 { return halfFloat(binary.LittleEndian.Uint16(v.ByteArray())) }}
	}
	var logical any
	if t := field.typ.LogicalType(); t != nil {
		logical = t.Value
	}
	switch logical := logical.(type) {
	case *format.NullType:
		return conversion{number: func(parquet.Value) float64 { return math.NaN() }}
	case *format.DateType:
		return instants(func(v parquet.Value) time.Time { return time.Unix(integer(v)*secondsADay, 0) })
	case *format.TimestampType:
		return instants(func(v parquet.Value) time.Time { return sinceEpoch(v, logical.Unit) })
	case *format.TimeType:
		return conversion{text: func(v parquet.Value) string { return sinceEpoch(v, logical.Unit).UTC().Format(clockLayout) }}
	case *format.UUIDType:
		return conversion{text: func(v parquet.Value) string { return hex.EncodeToString(v.ByteArray()) }}
	case *format.DecimalType:
		return decimals(logical.Scale)
	case *format.IntType:
		if !logical.IsSigned {
			return conversion{
				number: func(v parquet.Value) float64 { return float64(unsigned(v)) },
				text:   func(v parquet.Value) string { return strconv.FormatUint(unsigned(v), 10) },
			}
		}
	}
	switch field.typ.Kind() {
	case parquet.Double:
		return conversion{number: parquet.Value.Double}
	case parquet.Float:
		return conversion{number: func(v parquet.Value) float64 { return float64(v.Float()) }}
	case parquet.Int32, parquet.Int64:
		if period := frame.period(field.Name); period != nil {
			return conversion{text: func(v parquet.Value) string { return period(integer(v)) }}
		}
		return conversion{
			number: func(v parquet.Value) float64 { return float64(integer(v)) },
			text:   func(v parquet.Value) string { return strconv.FormatInt(integer(v), 10) },
		}
	case parquet.Int96: // Spark's timestamps: nanoseconds into a Julian day
		const epochDay = 2440588
		return instants(func(v parquet.Value) time.Time {
			return time.Unix((int64(v.Int96()[2])-epochDay)*secondsADay, v.Int96().Int64())
		})
	case parquet.Boolean:
		return conversion{text: parquet.Value.String}
	}
	return conversion{text: func(v parquet.Value) string { return textOrHex(v.ByteArray()) }}
}

func halfFloat(bits uint16) float64 { return float64(float16.Frombits(bits).Float32()) }

func textOrHex(b []byte) string {
	if utf8.Valid(b) {
		return string(b)
	}
	return hex.EncodeToString(b)
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsigned(v parquet.Value) uint64 {
	if v.Kind() == parquet.Int32 {
		return uint64(v.Uint32())
	}
	return v.Uint64()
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

// decimals converts v to v × 10^−scale, correctly rounded.
func decimals(scale int32) conversion {
	c := conversion{number: func(v parquet.Value) float64 {
		x, _ := strconv.ParseFloat(digits(v)+"e"+strconv.Itoa(-int(scale)), 64) // out of range gives an infinity, which is refused later
		return x
	}}
	if scale == 0 {
		c.text = digits
	}
	return c
}

// digits spells an integer, or bytes that are one in big-endian two's complement.
func digits(v parquet.Value) string {
	var n big.Int
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		n.SetInt64(integer(v))
	} else if b := v.ByteArray(); n.SetBytes(b).BitLen() == 8*len(b) && len(b) > 0 {
		n.Sub(&n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n.String()
}
