package suggest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A library holds the packages that code can import. Each is read when it is first needed.
type library struct {
	Config
	life      context.Context
	packages  map[string]*source   // by import path; nil until the library is open
	named     map[string][]*source // by name, those that goimports could add
	preloaded []*source
}

// A source is a package.
type source struct {
	// As `go list` gives them.
	ImportPath, Name, Dir, Doc string
	GoFiles, Imports           []string
	ImportMap                  map[string]string
	Standard                   bool

	offered bool // its name is a completion
	foreign bool // only the question's module has it

	types *types.Package // nil until it is read
	docs  docs
}

// open lists the packages. After a failure, the next call tries again.
func (l *library) open() {
	if l.packages != nil {
		return
	}
	listed, err := l.list(l.Module, "std", l.Preload)
	if err != nil {
		if l.life.Err() == nil {
			log.Printf("Go completion: %v", err)
		}
		return
	}
	l.packages, l.named = map[string]*source{}, map[string][]*source{}
	for _, s := range listed {
		l.packages[s.ImportPath] = s
		if parts := strings.Split(s.ImportPath, "/"); !slices.Contains(parts, "internal") && parts[0] != "vendor" {
			s.offered, l.named[s.Name] = s.Standard, append(l.named[s.Name], s)
		}
	}
	if preload := l.packages[l.Preload]; preload != nil {
		for _, path := range preload.Imports {
			if s := l.packages[path]; s != nil {
				s.offered, l.preloaded = true, append(l.preloaded, s)
			}
		}
	}
}

// list returns the packages that match the patterns, with all that they import. It downloads nothing.
func (l *library) list(module string, patterns ...string) ([]*source, error) {
	const fields = "ImportPath,Name,Dir,Doc,GoFiles,Imports,ImportMap,Standard"
	cmd := exec.CommandContext(l.life, l.Go, append([]string{"list", "-e", "-deps", "-buildvcs=false", "-json=" + fields, "--"}, patterns...)...)
	cmd.Dir, cmd.Env = module, slices.Concat(l.Env, []string{"CGO_ENABLED=0", "GOPROXY=off", "GONOPROXY=none"})
	if module == l.Module {
		cmd.Env = append(cmd.Env, "GOWORK=off") // the installation may lie inside a user's workspace
	}
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("listing packages: %w", err)
	}
	var listed []*source
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		s := new(source)
		if err := decoder.Decode(s); err != nil {
			return nil, fmt.Errorf("listing packages: %w", err)
		}
		if s.Name != "" {
			listed = append(listed, s)
		}
	}
	return listed, nil
}

// addForeign looks in a module for a package that the library lacks.
func (l *library) addForeign(module, path string) {
	if l.packages == nil || l.packages[path] != nil || module == "" || !strings.Contains(path, ".") || strings.Contains(path, "...") {
		return
	}
	listed, _ := l.list(module, path) // a go.mod that is broken will be reported when the cell runs
	for _, s := range listed {
		if l.packages[s.ImportPath] == nil {
			s.foreign, l.packages[s.ImportPath] = true, s
		}
	}
}

func (l *library) forgetForeign() {
	maps.DeleteFunc(l.packages, func(_ string, s *source) bool { return s.foreign })
}

// read type-checks a package's declarations.
func (l *library) read(s *source) *types.Package {
	if s.types != nil {
		return s.types
	}
	s.types, s.docs = types.NewPackage(s.ImportPath, s.Name), docs{}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range s.GoFiles {
		file, _ := parser.ParseFile(positions, filepath.Join(s.Dir, name), nil, parseMode) // what does parse is still of use
		if file == nil {
			continue
		}
		l.prune(file)
		s.docs.add(file)
		files = append(files, file)
	}
	l.check(s, positions, files, nil)
	return s.types
}

// prune cuts a file down to what its importers see: without the bodies of
// functions and tables of data, most imports need no reading.
func (l *library) prune(file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt:
			node.List = nil
		case *ast.CompositeLit:
			if array, ok := node.Type.(*ast.ArrayType); !ok || array.Len == nil { // an array's type may count them
				node.Elts = nil
			}
		}
		return true
	})
	used := selections(file)
	setImports(file, slices.DeleteFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		name := l.localName(spec)
		return name != "." && used[name] == nil
	}))
}

const parseMode = parser.ParseComments | parser.SkipObjectResolution | parser.AllErrors

// check makes what sense it can of the files. Without info, it skips the bodies of functions.
func (l *library) check(s *source, positions *token.FileSet, files []*ast.File, info *types.Info) {
	config := types.Config{IgnoreFuncBodies: info == nil, Error: func(error) {}, Importer: importer{l, s}}
	_ = types.NewChecker(&config, positions, s.types, info).Files(files)
}

// An importer serves the imports of one package.
type importer struct {
	library *library
	of      *source
}

func (i importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if vendored, ok := i.of.ImportMap[path]; ok {
		path = vendored
	}
	if s := i.library.packages[path]; s != nil {
		return i.library.read(s), nil
	}
	return nil, fmt.Errorf("there is no package %s", path)
}

// localName returns what a file calls a package that it imports.
func (l *library) localName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	if s := l.packages[importPath(spec)]; s != nil {
		return s.Name
	}
	return filepath.Base(importPath(spec))
}

// setImports replaces a file's imports.
func setImports(file *ast.File, imports []*ast.ImportSpec) {
	file.Imports, file.Decls = imports, slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
		group, ok := decl.(*ast.GenDecl)
		return ok && group.Tok == token.IMPORT
	})
	for _, spec := range imports {
		file.Decls = slices.Insert(file.Decls, 0, ast.Decl(&ast.GenDecl{Tok: token.IMPORT, Specs: []ast.Spec{spec}}))
	}
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // an unfinished one names no package
	return path
}

// selections maps each x of a selector x.y to its y's.
func selections(file *ast.File) map[string][]string {
	found := map[string][]string{}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if x, ok := selector.X.(*ast.Ident); ok {
				found[x.Name] = append(found[x.Name], selector.Sel.Name)
			}
		}
	}
	return found
}
