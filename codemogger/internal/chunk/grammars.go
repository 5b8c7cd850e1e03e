//go:build cgo

package chunk

import (
	"unsafe"

	kotlin "github.com/tree-sitter-grammars/tree-sitter-kotlin/bindings/go"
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
		"kotlin": kotlin.Language,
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
		"abstract_method_signature", "function_signature", "method", "singleton_method", "secondary_constructor":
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
	case "object_declaration":
		return "object"
	case "impl_item":
		return "impl"
	case "record_declaration":
		return "record"
	case "type_definition", "type_alias_declaration", "alias_declaration", "type_item", "concept_definition",
		"type_alias", "type_alias_statement":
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
		"assignment_expression", "pair", "field_definition", "public_field_definition", "property_declaration":
		return "variable"
	case "field_declaration", "enumerator", "enum_constant", "enum_variant", "enum_case", "enum_entry", "enum_assignment",
		"property_signature", "method_signature", "property_element", "const_element", "associated_type",
		"annotation_type_element_declaration", "class_parameter", "companion_object", "alias":
		return field
	}
	return ""
}
