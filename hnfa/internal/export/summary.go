package export

import (
	"encoding/json"
	"io"
	"maps"
	"math"
)

// An Object is a JSON object. A float64 in it, at any depth, is written as null where it is not finite.
type Object = map[string]any

// List makes a list of objects, which is never null.
func List[T any](items []T, convert func(k int, item T) Object) []Object {
	list := make([]Object, len(items))
	for k, item := range items {
		list[k] = convert(k, item)
	}
	return list
}

// summary writes the summary, with the digests of the other files.
func (p *Posterior) summary(w io.Writer, digests map[string]string) error {
	summary := maps.Clone(p.Summary)
	summary["sampled"], summary["files"] = p.sampled(), digests
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(writable(summary))
}

func (p *Posterior) sampled() bool { return p.Draws > 0 }

// writable makes a number of every float64.
func writable(value any) any {
	switch v := value.(type) {
	case float64:
		return number(v)
	case []Object:
		list := make([]any, len(v))
		for k, item := range v {
			list[k] = writable(item)
		}
		return list
	case Object:
		object := make(Object, len(v))
		for key, item := range v {
			object[key] = writable(item)
		}
		return object
	}
	return value
}

// A number is null where it is not finite, which JSON cannot write.
type number float64

func (x number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(x))
}
