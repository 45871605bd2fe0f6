// Package formats teaches [dataset.Load] to read xlsx, Parquet and npy files.
// It is imported for that effect alone:
//
//	import _ "github.com/hnfalab/hnfalab/hnfa/dataset/formats"
//
// It stands apart because its libraries would slow the linking of every program that fits a model.
package formats

import (
	"fmt"
	"math"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func init() {
	register("xlsx", decodeXLSX)
	register("Parquet", decodeParquet)
	register("npy", decodeNPY)
}

// register installs a decoder under guard.
func register(format string, decode dataset.Decoder) {
	dataset.Register(format, func(data []byte, opts dataset.Options, step dataset.Step) (_ dataset.Decoded, err error) {
		defer guard(format, &err)
		return decode(data, opts, step)
	})
}

// guard, when deferred, turns a panic into an error. The libraries panic on some damaged files.
func guard(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the %s file is damaged: %v", format, cause)
	}
}

// losesDigits reports whether a whole number may have been rounded to x. Its column is then handed over as text.
func losesDigits(x float64) bool { return math.Abs(x) >= 1<<53 }

func checkShape(rows, columns int64) error {
	if rows < 0 || columns < 0 || columns > dataset.MaxColumns || rows > dataset.MaxCells/max(1, columns) {
		return fmt.Errorf("%d rows of %d columns exceed the limits of %d columns and %d cells",
			rows, columns, dataset.MaxColumns, dataset.MaxCells)
	}
	return nil
}
