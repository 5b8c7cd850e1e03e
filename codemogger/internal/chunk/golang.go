package chunk

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
)

// parseGo leaves a file with an error to the outliner, since the parser's recovery runs functions together.
func parseGo(_ *Language, text string, _ []string) (found []Chunk, _ Reading) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, NotParsed
	}
	add := func(c Chunk, node ast.Node) {
		c.Line = files.PositionFor(node.Pos(), false).Line
		c.End = files.PositionFor(node.End(), false).Line
		found = append(found, c)
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			add(Chunk{Kind: "function", Name: d.Name.Name, Owner: receiver(d)}, d)
		case *ast.GenDecl:
			addGroup(d, add)
		}
	}
	return found, Parsed
}

// addGroup adds each type, each value that has a comment of its own, and the other values as one.
func addGroup(group *ast.GenDecl, add func(Chunk, ast.Node)) {
	kind := "variable"
	if group.Tok == token.CONST {
		kind = "const"
	}
	addValues := func(names []*ast.Ident, node ast.Node) {
		var all []string
		for _, name := range names {
			all = append(all, name.Name)
		}
		all = slices.DeleteFunc(all, func(name string) bool { return name == "_" })
		if len(all) > 0 {
			add(Chunk{Kind: kind, Name: all[0], Also: all[1:]}, node)
		}
	}
	var others []*ast.Ident
	for _, spec := range group.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			add(Chunk{Kind: typeKind(s.Type), Name: s.Name.Name}, s)
			for _, name := range fieldsOf(s.Type) {
				add(Chunk{Kind: field, Name: name.Name}, name)
			}
		case *ast.ValueSpec:
			if s.Doc != nil {
				addValues(s.Names, s)
			} else {
				others = append(others, s.Names...)
			}
		}
	}
	addValues(others, group)
}

// fieldsOf returns the fields of a struct, or the methods of an interface.
func fieldsOf(of ast.Expr) (names []*ast.Ident) {
	var list []*ast.Field
	switch t := of.(type) {
	case *ast.StructType:
		list = t.Fields.List
	case *ast.InterfaceType:
		list = t.Methods.List
	}
	for _, one := range list {
		names = append(names, one.Names...)
		names = append(names, fieldsOf(one.Type)...)
	}
	return names
}

func typeKind(of ast.Expr) string {
	switch of.(type) {
	case *ast.StructType:
		return "struct"
	case *ast.InterfaceType:
		return "interface"
	}
	return "type"
}

func receiver(function *ast.FuncDecl) string {
	if function.Recv.NumFields() > 0 {
		for node := range ast.Preorder(function.Recv.List[0].Type) {
			if name, ok := node.(*ast.Ident); ok {
				return name.Name
			}
		}
	}
	return ""
}
