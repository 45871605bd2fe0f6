package saved

import (
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// An array is a field of the manifest that lies in an npy file. An empty one is left out.
type array interface {
	reference() *name
	IsZero() bool
	write(to io.Writer) error
	load(from *npyFile) error
}

// A name is what stands in the manifest for an array.
type name string

func (n *name) reference() *name { return n }

// MarshalText implements [encoding.TextMarshaler].
func (n name) MarshalText() ([]byte, error) { return []byte(n), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (n *name) UnmarshalText(text []byte) error { *n = name(text); return nil }

type element interface {
	float64 | int64 | int8 | uint8
}

// A Vector is an array of one dimension.
type Vector[T element] struct {
	name
	Values []T
}

// VectorOf returns a vector that shares values.
func VectorOf[T element](values []T) Vector[T] { return Vector[T]{Values: values} }

// IsZero reports whether the vector is empty.
func (v Vector[T]) IsZero() bool { return len(v.Values) == 0 }

func (v *Vector[T]) write(to io.Writer) error { return writeNPY(to, v.Values, len(v.Values)) }

func (v *Vector[T]) load(from *npyFile) error {
	shape, err := shapeOf[T](from, 1)
	if err != nil {
		return err
	}
	v.Values = make([]T, shape[0])
	return from.read(&v.Values)
}

// A Matrix is an array of two dimensions.
type Matrix struct {
	name
	Columns int
	Values  []float64 // row by row
}

// MatrixOf returns a matrix of rows, which are equally long.
func MatrixOf(rows [][]float64) (m Matrix) {
	for _, row := range rows {
		m.Append(row...)
	}
	return m
}

// Append adds a row.
func (m *Matrix) Append(row ...float64) { m.Columns, m.Values = len(row), append(m.Values, row...) }

// Rows returns the rows, which share the matrix's values.
func (m *Matrix) Rows() [][]float64 { return slices.Collect(slices.Chunk(m.Values, max(m.Columns, 1))) }

// IsZero reports whether the matrix is empty.
func (m Matrix) IsZero() bool { return len(m.Values) == 0 }

// is reports whether the matrix has so many sets, each of the given shape. It multiplies nothing, lest that overflow.
func (m *Matrix) is(sets, rows, columns int) bool {
	if rows == 0 || columns == 0 {
		return m.IsZero()
	}
	n := len(m.Values)
	return m.Columns == columns && n%columns == 0 && n/columns%rows == 0 && n/columns/rows == sets
}

func (m *Matrix) row(i int) []float64 { return m.Values[i*m.Columns:][:m.Columns] }

func (m *Matrix) dense() *mat.Dense {
	return mat.NewDense(len(m.Values)/m.Columns, m.Columns, m.Values)
}

func (m *Matrix) write(to io.Writer) error {
	return writeNPY(to, m.Values, len(m.Values)/m.Columns, m.Columns)
}

func (m *Matrix) load(from *npyFile) error {
	shape, err := shapeOf[float64](from, 2)
	if err != nil {
		return err
	}
	m.Columns, m.Values = shape[1], make([]float64, shape[0]*shape[1])
	return from.read(&m.Values)
}

// A Series is a vector with a number for each row. Together they are most of a large fit,
// so a series is written from where it lies, and is read only once it has a place to go.
type Series struct {
	name
	values []float64 // to write
	length int
	read   func(dst []float64) error
}

// Unread returns a series of the given length, which read will copy.
func Unread(length int, read func(dst []float64) error) *Series {
	return &Series{length: length, read: read}
}

// IsZero reports whether the series is empty.
func (s Series) IsZero() bool { return s.length == 0 }

func (s *Series) write(to io.Writer) error { return writeNPY(to, s.values, s.length) }

func (s *Series) load(from *npyFile) error {
	shape, err := shapeOf[float64](from, 1)
	if err != nil {
		return err
	}
	s.length, s.read = shape[0], func(dst []float64) error { return from.read(&dst) }
	return nil
}
