package hnfa

import (
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func TestOutline(t *testing.T) {
	m := Model{Layers: []Layer{{Units: 30, NoVarianceNeurons: true}, {Name: "top", Units: 5, Activation: Linear}}}
	want := Structure{
		Layers: []LayerInfo{{1, "data", Gauss, 0, 0, true}, {2, "layer 2", Gauss, 30, 30, false}, {3, "top", Linear, 5, 5, true}},
		Links:  []Link{{A, 2, 1}, {B, 2, 1}, {A, 3, 2}},
	}
	if got, err := m.Outline(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestPresetWiring(t *testing.T) {
	for name, want := range map[string]string{
		"fa":      "{[{1 data gauss 0 0 false} {2 sources linear 11 11 false}] <nil> [{A 2 1}]}",
		"ifa":     "{[{1 data gauss 0 0 true} {2 sources linear 11 11 true}] <nil> [{A 2 1}]}",
		"hvs":     "{[{1 data gauss 0 0 true} {2 sources linear 11 11 true} {3 volatility linear 4 4 false}] <nil> [{A 2 1} {B 3 1} {B 3 2}]}",
		"hnfa":    "{[{1 data gauss 0 0 false} {2 features gauss 24 24 false} {3 sources linear 11 11 false}] <nil> [{A 2 1} {A 3 1} {A 3 2}]}",
		"hnfa-vm": "{[{1 data gauss 0 0 true} {2 layer 2 gauss 12 12 true} {3 layer 3 gauss 5 5 true}] <nil> [{A 2 1} {B 2 1} {A 3 2} {B 3 2}]}",
	} {
		m, err := Preset(name, 12)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := m.Outline(); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

// go doc shows no fields for an alias, so its comment has to.
func TestAliasesDocumentEveryField(t *testing.T) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "model.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	docs, err := doc.NewFromFiles(files, []*ast.File{file}, "hnfa")
	if err != nil {
		t.Fatal(err)
	}
	comments := map[string]string{}
	for _, declared := range docs.Types {
		comments[declared.Name] = declared.Doc
	}
	for _, alias := range []any{Layer{}, Data{}, Priors{}, PresetInfo{}} {
		of := reflect.TypeOf(alias)
		for field := range of.Fields() {
			if !regexp.MustCompile(`(?m)^\t` + field.Name + ` +` + regexp.QuoteMeta(strings.TrimPrefix(field.Type.String(), "model."))).MatchString(comments[of.Name()]) {
				t.Errorf("the comment on %s does not list %s %v", of.Name(), field.Name, field.Type)
			}
		}
	}
}
