package ha

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Field is one key of a service's data.
type Field struct {
	Required    bool     `json:"required,omitempty"`
	Type        string   `json:"type,omitempty"` // the name of its selector
	Description string   `json:"description,omitempty"`
	Min         *float64 `json:"min,omitempty"`
	Max         *float64 `json:"max,omitempty"`
	Unit        any      `json:"unit,omitempty"`
	Options     []string `json:"options,omitempty"`
	Multiple    bool     `json:"multiple,omitempty"`
	Default     any      `json:"default,omitempty"`
	Example     any      `json:"example,omitempty"`

	open bool // it takes values beside its Options
}

type fieldReply struct {
	Required    bool                  `json:"required"`
	Description string                `json:"description"`
	Default     any                   `json:"default"`
	Example     any                   `json:"example"`
	Selector    any                   `json:"selector"`
	Fields      map[string]fieldReply `json:"fields"`
}

// flatten dissolves sections, which only group fields on the screen.
func flatten(replies map[string]fieldReply) map[string]Field {
	fields := map[string]Field{}
	for name, reply := range replies {
		if reply.Fields != nil {
			maps.Copy(fields, flatten(reply.Fields))
		} else {
			fields[name] = reply.field()
		}
	}
	return fields
}

func (r fieldReply) field() Field {
	f := Field{Required: r.Required, Description: r.Description, Default: r.Default, Example: r.Example}
	selector, _ := r.Selector.(map[string]any)
	for kind, value := range selector {
		settings, _ := value.(map[string]any)
		f.Type = kind
		f.Min = number(settings["min"])
		f.Max = number(settings["max"])
		f.Unit = settings["unit"]
		if unit := settings["unit_of_measurement"]; unit != nil {
			f.Unit = unit
		}
		f.Multiple = settings["multiple"] == true
		f.open = settings["custom_value"] == true
		for _, option := range list(settings["options"]) {
			if labelled, ok := option.(map[string]any); ok {
				option = labelled["value"]
			}
			f.Options = append(f.Options, fmt.Sprint(option))
		}
	}
	return f
}

func number(v any) *float64 {
	n, err := strconv.ParseFloat(fmt.Sprint(v), 64)
	if err != nil {
		return nil
	}
	return &n
}

// Fault says what the field wants that value is not, or "" if it seems to fit.
func (f Field) Fault(value any) string {
	switch n := number(value); {
	case n == nil && f.Type == "number":
		return "a number"
	case n != nil && f.Min != nil && f.Max != nil && (*n < *f.Min || *n > *f.Max):
		return fmt.Sprintf("from %g to %g", *f.Min, *f.Max)
	case n != nil && f.Min != nil && *n < *f.Min:
		return fmt.Sprintf("at least %g", *f.Min)
	case n != nil && f.Max != nil && *n > *f.Max:
		return fmt.Sprintf("at most %g", *f.Max)
	}
	unlisted := func(v any) bool { return !slices.Contains(f.Options, fmt.Sprint(v)) }
	if len(f.Options) > 0 && !f.open && slices.ContainsFunc(list(value), unlisted) {
		return "one of " + strings.Join(f.Options, ", ")
	}
	return ""
}

// FieldNames lists the service's fields, or says that it has none.
func (s Service) FieldNames() string {
	return cmp.Or(strings.Join(slices.Sorted(maps.Keys(s.Fields)), ", "), "none")
}
