package tool

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// inputSchema describes an argument type. A type with no portable schema is a
// mistake in the program, so it panics.
func inputSchema(t reflect.Type) *Schema {
	s := &Schema{Type: jsonType(t)}
	switch {
	case t.Kind() == reflect.Pointer:
		s = inputSchema(t.Elem())
		s.Literal = true
	case s.Type == "":
		panic(fmt.Sprintf("tool: an argument of type %v has no portable schema", t))
	case s.Type == "array":
		s.Items = inputSchema(t.Elem())
	case t.Kind() == reflect.Map:
		s.FreeForm, s.Items = true, &Schema{}
		if t.Elem().Kind() != reflect.Interface {
			s.Items = inputSchema(t.Elem())
		}
	case s.Type == "object":
		for _, f := range jsonFields(t) {
			s.Properties = append(s.Properties, argument(f))
		}
	}
	return s
}

func argument(f reflect.StructField) *Schema {
	s, is := inputSchema(f.Type), tagList(f, "is")
	options := tagList(f, "json")
	s.Name, s.Aliases = jsonName(f), tagList(f, "alias")
	s.Help, s.Default = f.Tag.Get("help"), f.Tag.Get("default")
	s.Example = f.Tag.Get("example")
	s.Min, s.Max = tagNumber(f, "min"), tagNumber(f, "max")
	s.Required = !slices.Contains(options, "omitempty") && !slices.Contains(options, "omitzero")
	s.Literal = s.Literal || slices.Contains(is, "literal")
	s.Commas = slices.Contains(is, "commas")
	s.Secret = slices.Contains(is, "secret")
	s.Unlisted = slices.Contains(is, "unlisted")
	s.KeepsJSON = slices.Contains(is, "json")
	cmp.Or(s.Items, s).Enum = tagList(f, "enum")
	return s
}

// outputSchema describes a result type. It requires no field, so that a
// failure's partial result fits too. outer holds the enclosing structs, to
// stop at a type that contains itself.
func outputSchema(t reflect.Type, outer []reflect.Type) *Schema {
	if t.Kind() == reflect.Pointer {
		return outputSchema(t.Elem(), outer)
	}
	s := &Schema{Type: jsonType(t)}
	switch {
	case s.Type == "array":
		s.Items = outputSchema(t.Elem(), outer)
	case s.Type == "object" && t.Kind() == reflect.Struct && !slices.Contains(outer, t):
		for _, f := range jsonFields(t) {
			p := outputSchema(f.Type, append(outer, t))
			p.Name = jsonName(f)
			s.Properties = append(s.Properties, p)
		}
	}
	return s
}

func jsonType(t reflect.Type) string {
	switch {
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()), t == reflect.TypeFor[[]byte]():
		return "string"
	case t == reflect.TypeFor[json.RawMessage]():
		return ""
	case t == reflect.TypeFor[json.Number]():
		return "number"
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return "string"
	case t.Kind() == reflect.Bool:
		return "boolean"
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return "array"
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return "object"
	}
	return ""
}

// jsonFields lists the fields that encoding/json writes, embedded ones included.
func jsonFields(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		return f.Anonymous || !f.IsExported() || f.Tag.Get("json") == "-"
	})
}

func jsonName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return cmp.Or(name, f.Name)
}

func tagList(f reflect.StructField, key string) []string {
	return strings.FieldsFunc(f.Tag.Get(key), func(r rune) bool { return r == ',' })
}

func tagNumber(f reflect.StructField, key string) *float64 {
	tag, ok := f.Tag.Lookup(key)
	if !ok {
		return nil
	}
	n, err := strconv.ParseFloat(tag, 64)
	if err != nil {
		panic(fmt.Sprintf("tool: the %s tag of %s is not a number", key, f.Name))
	}
	return &n
}
