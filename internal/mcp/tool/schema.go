package tool

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
)

// A Schema describes a value in the part of JSON Schema that every client
// takes: one type per node and no unions, references or patterns. Defaults and
// bounds are enforced here and advertised only in the description, because
// clients drop or refuse those keywords.
type Schema struct {
	Type       string // string, integer, number, boolean, array or object; empty for any value
	Help       string
	Enum       []string
	Default    string // as a person would type it
	Min, Max   *float64
	Literal    bool      // an empty or zero value is meant, not filler
	Commas     bool      // a comma-separated string, for which a list is accepted too
	KeepsJSON  bool      // a string, for which a list or an object is passed on as it is
	FreeForm   bool      // an object with any keys, advertised as a JSON string
	Example    string    // of such an object, as JSON
	Items      *Schema   // of an array, or the values of a free-form object
	Properties []*Schema // of an object, in order

	Synonyms map[string]string // other spellings of Enum's values, accepted but not advertised
	Ignored  []string          // keys that an object accepts, drops and names in a note

	// These are for other servers' schemas. There, FreeForm without a Type is any value.
	Foreign    bool            // set on the whole schema: no field may be added, and an empty value may be meant
	Nullable   bool            // null is among the values
	TakesText  bool            // that value may be a string, so only a list or an object in one is decoded
	Open       bool            // an object that takes keys besides its Properties
	SecretKeys []string        // the names of its secret arguments
	Verbatim   json.RawMessage // the whole schema, to be advertised as it is; arguments are then not repaired

	// These describe the node as a property of its parent.
	Name     string
	Aliases  []string
	Required bool
	Secret   bool
	Unlisted bool // accepted but not advertised
}

// Property returns the named property, or nil. A server changes it to
// advertise a default that comes from its settings.
func (s *Schema) Property(name string) *Schema {
	if s == nil {
		return nil
	}
	for _, p := range s.Properties {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Remove takes a property out, for an argument that the settings have fixed.
func (s *Schema) Remove(name string) {
	s.Properties = slices.DeleteFunc(s.Properties, func(p *Schema) bool { return p.Name == name })
}

// AdvertisedType is the type that clients are told.
func (s *Schema) AdvertisedType() string {
	if s.FreeForm {
		return "string"
	}
	return s.Type
}

// Description is the help text followed by the default and the bounds.
func (s *Schema) Description() string {
	var notes []string
	switch {
	case s.TakesText:
		notes = append(notes, "text or JSON")
	case s.FreeForm:
		notes = append(notes, s.jsonTextNote())
	}
	if s.Default != "" {
		notes = append(notes, "default "+s.Default)
	}
	// That a count cannot be negative is not worth the words.
	if s.Min != nil && *s.Min != 0 {
		notes = append(notes, "at least "+formatNumber(*s.Min))
	}
	if s.Max != nil {
		notes = append(notes, "at most "+formatNumber(*s.Max))
	}
	if len(notes) == 0 {
		return s.Help
	}
	return strings.TrimSpace(s.Help + " (" + strings.Join(notes, ", ") + ")")
}

// jsonTextNote shows the example in quotes, because a model that is shown an object sends one, and Gemini CLI refuses that.
func (s *Schema) jsonTextNote() string {
	example := cmp.Or(s.Example, map[string]string{"object": `{"key":1}`, "array": "[1,2]"}[s.Type])
	if example == "" {
		return "JSON text"
	}
	return "JSON text, as in " + strconv.Quote(example)
}

// MarshalJSON writes the schema as clients see it, with properties in order.
func (s *Schema) MarshalJSON() ([]byte, error) {
	if s.Verbatim != nil {
		return s.Verbatim, nil
	}
	return s.advertised().JSON(), nil
}

func (s *Schema) advertised() *jsontree.Node {
	n := jsontree.NewObject()
	if s.AdvertisedType() != "" {
		n.Set("type", jsontree.NewString(s.AdvertisedType()))
	}
	if description := s.Description(); description != "" {
		n.Set("description", jsontree.NewString(description))
	}
	if len(s.Enum) > 0 {
		n.Set("enum", jsontree.From(s.Enum))
	}
	switch s.AdvertisedType() {
	case "array":
		n.Set("items", s.Items.advertised())
	case "object":
		properties := jsontree.NewObject()
		var required []string
		for _, p := range s.listed() {
			properties.Set(p.Name, p.advertised())
			if p.Required {
				required = append(required, p.Name)
			}
		}
		n.Set("properties", properties)
		if len(required) > 0 {
			n.Set("required", jsontree.From(required))
		}
	}
	return n
}

func (s *Schema) listed() []*Schema {
	return slices.DeleteFunc(slices.Clone(s.Properties), func(p *Schema) bool { return p.Unlisted })
}

// Names lists the names of the properties that are advertised.
func (s *Schema) Names() []string {
	var names []string
	for _, p := range s.listed() {
		names = append(names, p.Name)
	}
	return names
}

// Secrets lists the names and aliases of the secret arguments, at any depth.
func (s *Schema) Secrets() []string {
	if s == nil {
		return nil
	}
	names := slices.Concat(s.SecretKeys, s.Items.Secrets())
	if s.Secret {
		names = slices.Concat(names, []string{s.Name}, s.Aliases)
	}
	for _, p := range s.Properties {
		names = append(names, p.Secrets()...)
	}
	return names
}

// SplitCommas returns the items of a comma-separated argument, trimmed, without empty ones.
func SplitCommas(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			items = append(items, trimmed)
		}
	}
	return items
}

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// Signature tells a person the type of a property, as in "list of string, required".
func (s *Schema) Signature() string {
	signature := cmp.Or(s.Type, "any")
	switch {
	case len(s.Enum) > 0:
		signature = strings.Join(s.Enum, " / ")
	case s.Type == "array":
		signature = "list of " + s.Items.Signature()
	}
	if s.Required {
		signature += ", required"
	}
	if s.Unlisted {
		signature += ", unlisted"
	}
	return signature
}
