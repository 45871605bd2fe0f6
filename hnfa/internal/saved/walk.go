package saved

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// walk visits every array below v with its path, the JSON names and indices that lead to it.
// It refuses text that JSON would change.
func walk(v reflect.Value, path []string, visit func(path []string, a array) error) error {
	if v = reflect.Indirect(v); v.CanAddr() {
		if a, ok := reflect.TypeAssert[array](v.Addr()); ok {
			return visit(path, a)
		}
	}
	if v.Kind() == reflect.String && !utf8.ValidString(v.String()) {
		return fmt.Errorf("the text %.80q is not UTF-8; change it in the table", v.String())
	}
	for step, child := range children(v) {
		if err := walk(child, append(path, step), visit); err != nil {
			return err
		}
	}
	return nil
}

// children yields the parts of a struct, a list or a map, in a fixed order.
func children(v reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		switch v.Kind() {
		case reflect.Struct:
			for field, value := range v.Fields() {
				if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); !yield(key, value) {
					return
				}
			}
		case reflect.Slice:
			for i := range v.Len() {
				if !yield(strconv.Itoa(i), v.Index(i)) {
					return
				}
			}
		case reflect.Map:
			keys := v.MapKeys()
			slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
			for _, key := range keys {
				if !yield(key.String(), v.MapIndex(key)) {
					return
				}
			}
		}
	}
}
