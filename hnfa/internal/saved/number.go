package saved

import (
	"encoding/json"
	"math"
)

// A Number is a float64 that JSON can always write: "NaN", "Infinity" and "-Infinity" stand in quotes.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (x Number) MarshalJSON() ([]byte, error) {
	switch v := float64(x); {
	case math.IsNaN(v):
		return []byte(`"NaN"`), nil
	case math.IsInf(v, 1):
		return []byte(`"Infinity"`), nil
	case math.IsInf(v, -1):
		return []byte(`"-Infinity"`), nil
	default:
		return json.Marshal(v)
	}
}

// UnmarshalJSON implements [json.Unmarshaler].
func (x *Number) UnmarshalJSON(text []byte) error {
	switch string(text) {
	case `"NaN"`:
		*x = Number(math.NaN())
	case `"Infinity"`:
		*x = Number(math.Inf(1))
	case `"-Infinity"`:
		*x = Number(math.Inf(-1))
	default:
		return json.Unmarshal(text, (*float64)(x))
	}
	return nil
}

// Cast converts numbers to another type.
func Cast[To, From ~int | ~int64 | ~float64](from []From) []To {
	return Each(from, func(x From) To { return To(x) })
}

// Each converts a list, in which none stays nil.
func Each[From, To any](from []From, convert func(From) To) []To {
	var to []To
	for _, item := range from {
		to = append(to, convert(item))
	}
	return to
}
