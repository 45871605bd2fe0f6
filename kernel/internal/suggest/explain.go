package suggest

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/doc/comment"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// An Explanation is a declaration and its doc comment.
type Explanation struct{ declaration, doc string }

// Text returns the explanation as `go doc` would print it.
func (e Explanation) Text() string {
	return e.declaration + "\n\n" + string(new(comment.Printer).Text(new(comment.Parser).Parse(e.doc)))
}

// Markdown returns the explanation for a browser.
func (e Explanation) Markdown() string {
	printer := comment.Printer{DocLinkBaseURL: "https://pkg.go.dev", HeadingID: func(*comment.Heading) string { return "" }}
	return "```go\n" + e.declaration + "\n```\n\n" + string(printer.Markdown(new(comment.Parser).Parse(e.doc)))
}

func (p *place) explain() (Explanation, bool) {
	for _, node := range slices.Backward(p.path) {
		if call, ok := node.(*ast.CallExpr); ok {
			node = callee(call.Fun)
		}
		if name, ok := node.(*ast.Ident); ok {
			if o := p.info.ObjectOf(name); o != nil {
				return p.describe(o), true
			}
			// Cut off before its dot, a package's name is not imported.
			if s := p.library.likeliest(name.Name, nil); s != nil {
				return describePackage(s), true
			}
		}
	}
	return Explanation{}, false
}

// callee strips a function's expression down to its name, if it has one.
func callee(function ast.Expr) ast.Expr {
	switch f := ast.Unparen(function).(type) {
	case *ast.SelectorExpr:
		return f.Sel
	case *ast.IndexExpr:
		return callee(f.X)
	case *ast.IndexListExpr:
		return callee(f.X)
	default:
		return f
	}
}

func describePackage(s *source) Explanation {
	return Explanation{fmt.Sprintf("package %s // import %q", s.Name, s.ImportPath), s.Doc}
}

func (p *place) describe(o types.Object) Explanation {
	if imported, ok := o.(*types.PkgName); ok {
		if s := p.library.packages[imported.Imported().Path()]; s != nil {
			return describePackage(s)
		}
	}
	qualify := func(other *types.Package) string {
		if other == p.main.types {
			return ""
		}
		return other.Name()
	}
	e := Explanation{declaration: types.ObjectString(o, qualify)}
	if o.Pkg() == nil {
		return e
	}
	home := cmp.Or(p.library.packages[o.Pkg().Path()], p.main)
	e.doc = home.docs[o.Pos()]
	switch o := o.(type) {
	case *types.Const:
		e.declaration += " = " + o.Val().String()
	case *types.TypeName:
		if _, ok := o.Type().Underlying().(*types.Struct); ok {
			e.declaration = "type " + types.TypeString(o.Type(), qualify) + " struct {\n"
			for _, field := range slices.DeleteFunc(fieldsOf(o.Type()), func(f *types.Var) bool { return !p.canUse(f) }) {
				e.declaration += "\t" + field.Name() + " " + types.TypeString(field.Type(), qualify)
				if doc := home.docs[field.Pos()]; doc != "" && field.Pkg() == o.Pkg() {
					e.declaration += " // " + strings.Join(strings.Fields(doc), " ")
				}
				e.declaration += "\n"
			}
			e.declaration += "}"
		}
	}
	return e
}

// docs holds a package's doc comments, by the position of the name that each is about.
type docs map[token.Pos]string

func (d docs) add(file *ast.File) {
	var group *ast.CommentGroup // of the declaration being visited
	ast.Inspect(file, func(node ast.Node) bool {
		var names []*ast.Ident
		var doc *ast.CommentGroup
		switch node := node.(type) {
		case *ast.GenDecl:
			group = node.Doc
		case *ast.FuncDecl:
			names, doc = []*ast.Ident{node.Name}, node.Doc
		case *ast.TypeSpec:
			names, doc = []*ast.Ident{node.Name}, cmp.Or(node.Doc, node.Comment, group)
		case *ast.ValueSpec:
			names, doc = node.Names, cmp.Or(node.Doc, node.Comment, group)
		case *ast.Field:
			names, doc = node.Names, cmp.Or(node.Doc, node.Comment)
		}
		for _, name := range names {
			if doc != nil && (name.IsExported() || file.Name.Name == "main") {
				d[name.Pos()] = doc.Text()
			}
		}
		return true
	})
}
