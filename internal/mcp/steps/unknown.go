package steps

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/near"
)

// propertiesByKey maps each name and alias to its property.
func propertiesByKey(s *tool.Schema) map[string]*tool.Schema {
	owners := map[string]*tool.Schema{}
	for _, p := range s.Properties {
		owners[p.Name] = p
		for _, alias := range p.Aliases {
			owners[alias] = p
		}
	}
	return owners
}

// checkKeys refuses or notes each key of an object that its schema does not know.
func (r *repairer) checkKeys(
	object *jsontree.Node, given map[string]*jsontree.Node, owners map[string]*tool.Schema, s *tool.Schema, prefix string,
) error {
	for _, member := range object.Children {
		key := member.Key
		if owners[key] != nil || s.Open || isNull(member) || isBookkeeping(key, given) {
			continue
		}
		if slices.Contains(s.Ignored, key) {
			r.ignored = append(r.ignored, prefix+key)
			continue
		}
		// Beyond the keys that the note can name, looking for hints would only cost time.
		if len(r.ignored) < maxNamed {
			if meant := near.Names(key, unusedKeys(given, owners), 1); len(meant) > 0 {
				return fmt.Errorf("unknown argument %s; did you mean %q?", quote(prefix+key), prefix+owners[meant[0]].Name)
			}
		}
		if r.changes {
			return fmt.Errorf("unknown argument %s, so nothing was done; the known ones are: %s", quote(prefix+key), known(s))
		}
		r.ignored = append(r.ignored, prefix+key)
	}
	return nil
}

// unusedKeys lists the names and aliases of the arguments that were not given. Only those make sense as a hint.
func unusedKeys(given map[string]*jsontree.Node, owners map[string]*tool.Schema) []string {
	used := map[*tool.Schema]bool{}
	for key, p := range owners {
		used[p] = used[p] || isGiven(given[key], p)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(owners)), func(key string) bool { return used[owners[key]] })
}

// isBookkeeping reports whether a client, not the model, put key among the arguments.
func isBookkeeping(key string, given map[string]*jsontree.Node) bool {
	switch key {
	case "toolCallId", "tool_call_id", "_meta":
		return true
	case "sessionId", "chatInput", "action":
		// These could be a model's own words, unless they come with a call id.
		return !isNull(given["toolCallId"])
	}
	return false
}
