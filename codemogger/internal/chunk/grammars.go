//go:build cgo

package chunk

import (
	"unsafe"

	c "github.com/tree-sitter/tree-sitter-c/bindings/go"
	cpp "github.com/tree-sitter/tree-sitter-cpp/bindings/go"
	java "github.com/tree-sitter/tree-sitter-java/bindings/go"
	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	php "github.com/tree-sitter/tree-sitter-php/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	ruby "github.com/tree-sitter/tree-sitter-ruby/bindings/go"
	rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

func grammar(language string) unsafe.Pointer {
	load := map[string]func() unsafe.Pointer{
		"c": c.Language, "cpp": cpp.Language, "java": java.Language, "javascript": javascript.Language,
		"typescript": typescript.LanguageTypescript, "tsx": typescript.LanguageTSX,
		"php": php.LanguagePHP, "python": python.Language, "ruby": ruby.Language, "rust": rust.Language,
	}[language]
	if load == nil {
		return nil
	}
	return load()
}

// kindOf returns the kind of definition that a node of any of the grammars may be, or "".
func kindOf(node string) string {
	switch node {
	case "function_definition", "function_declaration", "generator_function_declaration", "function_item", "function_signature_item",
		"method_definition", "method_declaration", "constructor_declaration", "compact_constructor_declaration",
		"abstract_method_signature", "function_signature", "method", "singleton_method":
		return "function"
	case "class", "class_definition", "class_declaration", "abstract_class_declaration", "class_specifier":
		return "class"
	case "struct_specifier", "union_specifier", "struct_item", "union_item":
		return "struct"
	case "enum_specifier", "enum_declaration", "enum_item":
		return "enum"
	case "interface_declaration", "annotation_type_declaration":
		return "interface"
	case "trait_item", "trait_declaration":
		return "trait"
	case "impl_item":
		return "impl"
	case "record_declaration":
		return "record"
	case "type_definition", "type_alias_declaration", "alias_declaration", "type_item", "concept_definition":
		return "type"
	case "const_item":
		return "const"
	case "static_item":
		return "static"
	case "macro_definition", "preproc_function_def", "preproc_def":
		return "macro"
	case "namespace_definition", "internal_module", "mod_item":
		return "namespace"
	case "module":
		return "module"
	case "variable_declarator", "init_declarator", "assignment",
		"assignment_expression", "pair", "field_definition", "public_field_definition":
		return "variable"
	}
	return ""
}
