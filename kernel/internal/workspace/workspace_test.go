package workspace

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestProcessesShareNames(t *testing.T) {
	dir := t.TempDir()
	kernel, cell := must(Open(dir)), must(Open(dir))
	table, _ := dataset.Bars(3, 1)
	model := &hnfa.Model{Layers: []hnfa.Layer{{Units: 2}}}
	if err := errors.Join(kernel.Put("a", table), kernel.Put("A", table)); err != nil {
		t.Fatal(err)
	}
	if must(kernel.Get("a", Table)) != table {
		t.Error("a value in memory was read again")
	}
	if got := must(cell.Get("a", Table)); !reflect.DeepEqual(got, table) {
		t.Errorf("the other process got %v", got)
	}
	if err := cell.Put("a", model); err != nil {
		t.Fatal(err)
	}
	if got := must(kernel.Get("a", Model)); !reflect.DeepEqual(got, model) {
		t.Errorf("after a replacement, got %v", got)
	}
	if got := kernel.List(); !slices.Equal(got, []Entry{{"A", Table, "3 rows × 36 columns"}, {"a", Model, "2 units"}}) {
		t.Errorf("listed %v", got)
	}
	if err := errors.Join(kernel.Delete("a"), cell.Delete("A")); err != nil || len(must(os.ReadDir(dir))) != 0 || kernel.List() != nil {
		t.Errorf("deleting left %v (error %v)", must(os.ReadDir(dir)), err)
	}
}

func TestRefusedValuesChangeNothing(t *testing.T) {
	w := must(Open(t.TempDir()))
	table, _ := dataset.Bars(3, 1)
	for name, value := range map[string]any{
		"../a": table, "": table, "a.b": table, "-a": table, "b": (*hnfa.Fit)(nil), "c": &dataset.Table{}, "d": &hnfa.Model{Layers: []hnfa.Layer{{}}},
	} {
		if w.Put(name, value) == nil || w.List() != nil {
			t.Errorf("%q was given to %v", name, value)
		}
	}
}

func TestAValueOutlivesAFailedWrite(t *testing.T) {
	dir := t.TempDir()
	w := must(Open(dir))
	table, _ := dataset.Bars(3, 1)
	if err := errors.Join(os.Remove(dir), w.Put("a", table)); !errors.Is(err, ErrNotShared) {
		t.Errorf("got %v", err)
	}
	if must(w.Get("a", Table)) != table || !slices.Equal(w.Names(), []string{"a"}) {
		t.Error("the value was lost")
	}
}
