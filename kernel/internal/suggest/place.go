package suggest

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// A place is the end of type-checked code.
type place struct {
	library *library
	main    *source
	info    *types.Info
	pos     token.Pos
	path    []ast.Node // the nodes that hold pos, from the file inwards
}

func locate(l *library, q Question, code string) *place {
	positions := token.NewFileSet()
	cut, pos := parseCut(positions, code)
	// The checker keeps the first of two declarations, so the whole code adds only what follows the cursor.
	files := []*ast.File{cut}
	for _, text := range append([]string{clause + q.Code}, q.Earlier...) {
		if file, _ := parser.ParseFile(positions, "", text, parseMode); file.Name.Name == "main" {
			files = append(files, file)
		}
	}
	p := &place{
		library: l, pos: pos, main: &source{types: types.NewPackage("main", "main"), docs: docs{}},
		info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Scopes: map[ast.Node]*types.Scope{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		},
	}
	ast.PreorderStack(cut, nil, func(node ast.Node, above []ast.Node) bool {
		if node.Pos() < pos && pos <= node.End() && len(above) >= len(p.path) {
			p.path = append(slices.Clone(above), node)
		}
		return true // even if the node ends earlier, as one with a mistake may seem to
	})
	imports := l.importsOf(files, q.Module)
	for _, file := range files {
		p.main.docs.add(file)
		setImports(file, imports)
	}
	l.check(p.main, positions, files, p.info)
	for _, node := range p.path {
		// The checker passes over what it cannot place, such as a map's key that has no value yet.
		if selector, ok := node.(*ast.SelectorExpr); ok && p.info.TypeOf(selector.X) == nil {
			_ = types.CheckExpr(positions, p.main.types, pos-1, selector, p.info)
		}
	}
	return p
}

// around returns the node so many steps out from the innermost, or nil.
func (p *place) around(steps int) ast.Node {
	if steps >= len(p.path) {
		return nil
	}
	return p.path[len(p.path)-1-steps]
}

// importsOf returns the imports that the files share: their own, and those that goimports would add.
func (l *library) importsOf(files []*ast.File, module string) (imports []*ast.ImportSpec) {
	taken, used, seen := map[string]bool{}, map[string][]string{}, map[string]bool{}
	for _, file := range files {
		for _, spec := range file.Imports {
			if path := importPath(spec); !seen[path] {
				seen[path] = true
				l.addForeign(module, path)
			}
			if name := l.localName(spec); name == "." || !taken[name] {
				imports, taken[name] = append(imports, spec), true
			}
		}
		for x, selected := range selections(file) {
			used[x] = append(used[x], selected...)
		}
	}
	for _, file := range files {
		for _, name := range declaredIn(file) {
			taken[name] = true
		}
	}
	for name, selected := range used {
		if s := l.likeliest(name, selected); s != nil && !taken[name] {
			imports = append(imports, &ast.ImportSpec{Path: &ast.BasicLit{Kind: token.STRING, Value: strconv.Quote(s.ImportPath)}})
		}
	}
	return imports
}

// likeliest returns the package of a name that has most of the selected members or, failing that, most members.
func (l *library) likeliest(name string, selected []string) *source {
	if len(l.named[name]) == 0 {
		return nil
	}
	merit := func(s *source) []int {
		scope, has, offered := l.read(s).Scope(), 0, 0
		for _, member := range selected {
			if scope.Lookup(member) != nil {
				has++
			}
		}
		if s.offered {
			offered = 1
		}
		return []int{has, offered, len(exported(scope))}
	}
	return slices.MaxFunc(l.named[name], func(a, b *source) int {
		return cmp.Or(slices.Compare(merit(a), merit(b)), cmp.Compare(a.ImportPath, b.ImportPath))
	})
}

// declaredIn lists the variables, constants and types of a file's top level.
func declaredIn(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.TypeSpec:
			names = append(names, node.Name.Name)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, name.Name)
			}
		}
		return false
	})
	return names
}
