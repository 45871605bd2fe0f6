package suggest

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// complete lists what may stand for the placeholder and begins as typed, in that case or else in another.
func (p *place) complete(typed string) []string {
	name, ok := p.around(0).(*ast.Ident)
	if !ok || name.Name != placeholder || p.info.Defs[name] != nil {
		return nil // in a string or a comment, or a new name
	}
	for _, candidates := range p.candidates(name) {
		for _, fold := range []func(string) string{strings.Clone, strings.ToLower} {
			var matches []string
			for _, c := range candidates {
				if strings.HasPrefix(fold(c), fold(typed)) && c != placeholder && !slices.Contains(matches, c) {
					matches = append(matches, c)
				}
			}
			if matches != nil {
				return matches
			}
		}
	}
	return nil
}

// candidates returns lists of names, each of use only if none in those before it fits.
func (p *place) candidates(name *ast.Ident) [][]string {
	switch parent := p.around(1).(type) {
	case *ast.SelectorExpr:
		if x, ok := parent.X.(*ast.Ident); ok {
			if imported, ok := p.info.Uses[x].(*types.PkgName); ok {
				return [][]string{exported(imported.Imported().Scope())}
			}
		}
		return [][]string{p.members(p.info.TypeOf(parent.X))}
	case *ast.CompositeLit:
		if parent.Type != ast.Expr(name) {
			return [][]string{p.keysLeft(parent), p.inScope()}
		}
	}
	return [][]string{p.inScope()}
}

func exported(scope *types.Scope) []string {
	return slices.DeleteFunc(scope.Names(), func(name string) bool { return !token.IsExported(name) })
}

func (p *place) canUse(o types.Object) bool { return o.Exported() || o.Pkg() == p.main.types }

// members lists a type's methods and fields, with those that it embeds.
func (p *place) members(t types.Type) (names []string) {
	seen := map[types.Type]bool{}
	for queue := []types.Type{t}; t != nil && len(queue) > 0; queue = queue[1:] {
		t := pointee(queue[0])
		if named, ok := t.(*types.Named); ok {
			t = named.Origin() // whose instances could embed one another without end
		}
		if seen[t] {
			continue
		}
		seen[t] = true
		for _, receiver := range []types.Type{t, types.NewPointer(t)} {
			for method := range types.NewMethodSet(receiver).Methods() {
				if p.canUse(method.Obj()) {
					names = append(names, method.Obj().Name())
				}
			}
		}
		for _, field := range fieldsOf(t) {
			if p.canUse(field) {
				names = append(names, field.Name())
			}
			if field.Embedded() {
				queue = append(queue, field.Type())
			}
		}
	}
	slices.Sort(names)
	return names
}

func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

func fieldsOf(t types.Type) []*types.Var {
	if t != nil {
		if s, ok := pointee(t).Underlying().(*types.Struct); ok {
			return slices.Collect(s.Fields())
		}
	}
	return nil
}

// keysLeft lists the fields that a struct's literal has yet to give.
func (p *place) keysLeft(literal *ast.CompositeLit) (names []string) {
	for _, field := range fieldsOf(p.info.TypeOf(literal)) {
		given := slices.ContainsFunc(literal.Elts, func(element ast.Expr) bool {
			pair, ok := element.(*ast.KeyValueExpr)
			return ok && types.ExprString(pair.Key) == field.Name()
		})
		if p.canUse(field) && !given {
			names = append(names, field.Name())
		}
	}
	return names
}

// inScope lists the names that can be used here, the nearest first, and then packages and keywords.
func (p *place) inScope() (names []string) {
	var innermost *types.Scope
	for _, node := range p.path {
		switch function := node.(type) {
		case *ast.FuncDecl:
			node = function.Type
		case *ast.FuncLit:
			node = function.Type
		}
		if scope := p.info.Scopes[node]; scope != nil {
			innermost = scope
		}
	}
	for scope := innermost; scope != nil; scope = scope.Parent() {
		for _, name := range scope.Names() {
			if _, o := scope.LookupParent(name, p.pos-1); o != nil && name != "main" {
				names = append(names, name)
			}
		}
	}
	var others []string
	for name, sources := range p.library.named {
		if slices.ContainsFunc(sources, func(s *source) bool { return s.offered }) {
			others = append(others, name)
		}
	}
	for keyword := token.BREAK; keyword.IsKeyword(); keyword++ {
		others = append(others, keyword.String())
	}
	slices.Sort(others)
	return append(names, others...)
}
