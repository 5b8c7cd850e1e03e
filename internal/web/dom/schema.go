package dom

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// maxTypes is how many different types are kept.
const maxTypes = 100

// Schema is what a page says of itself in JSON-LD, microdata and Open Graph.
type Schema struct {
	// Types are the schema.org types of its top-level JSON-LD items and of its microdata.
	Types     []string
	OpenGraph string // its og:type
	// Summary is the longest text or description of an item, perhaps with markup.
	Summary string
}

// Has reports whether the page has an item of one of the types.
func (s Schema) Has(types ...string) bool {
	return slices.ContainsFunc(types, func(name string) bool { return slices.Contains(s.Types, name) })
}

func (s *Schema) readItemType(address string) {
	if address == "" {
		return
	}
	if name := path.Base(strings.TrimSpace(address)); len(s.Types) < maxTypes && !s.Has(name) {
		s.Types = append(s.Types, name)
	}
}

func (s *Schema) readJSON(text string) {
	var value any
	if json.Unmarshal([]byte(text), &value) == nil {
		s.readItem(value)
	}
}

func (s *Schema) readItem(value any) {
	switch value := value.(type) {
	case string:
		s.readItemType(value)
	case []any:
		for _, item := range value {
			s.readItem(item)
		}
	case map[string]any:
		for _, key := range []string{"@type", "@graph", "mainEntity"} {
			s.readItem(value[key])
		}
		for _, key := range []string{"articleBody", "text", "description"} {
			text, _ := value[key].(string)
			s.readSummary(text)
		}
	}
}

func (s *Schema) readSummary(text string) {
	if len(text) > len(s.Summary) {
		s.Summary = text
	}
}
