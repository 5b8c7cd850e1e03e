package tool

import (
	"fmt"
	"slices"
	"strings"
)

// Select returns the named tools; no names, or "all", selects every one.
// setting is where the names came from, for the error about an unknown one.
func Select(tools []Tool, setting string, names []string) ([]Tool, error) {
	for _, name := range names {
		if !isAll(name) && !slices.ContainsFunc(tools, func(t Tool) bool { return t.AnswersTo(name) }) {
			return nil, fmt.Errorf("%s names the unknown tool %q; the tools are: %s", setting, name, strings.Join(Names(tools), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool { return !t.IsSelected(names) }), nil
}

// IsSelected reports whether Select would keep the tool.
func (t Tool) IsSelected(names []string) bool {
	return len(names) == 0 || slices.ContainsFunc(names, isAll) || slices.ContainsFunc(names, t.AnswersTo)
}

func isAll(name string) bool { return strings.EqualFold(name, "all") }

// AnswersTo reports whether name is the tool's name or one of its aliases, in any letter case.
func (t Tool) AnswersTo(name string) bool {
	same := func(other string) bool { return strings.EqualFold(name, other) }
	return same(t.Name) || slices.ContainsFunc(t.Aliases, same)
}

// Names lists the names of the tools.
func Names(tools []Tool) []string {
	names := make([]string, len(tools))
	for i, t := range tools {
		names[i] = t.Name
	}
	return names
}

// CheckName reports a name that some client would refuse.
func CheckName(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
	if name == "" || len(name) > 64 || strings.Trim(name, allowed) != "" {
		return fmt.Errorf("the tool name %q must be 1 to 64 letters, digits, _, - or dots", name)
	}
	return nil
}
