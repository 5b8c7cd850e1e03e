package home

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
)

// ExcludeKey is the part of a target that says what to leave alone.
const ExcludeKey = "exclude"

// takeExclusion moves the exclusion out of the data, and finds its entities. Home Assistant would ignore all but exact ids.
func (c *Call) takeExclusion(ctx context.Context) error {
	value, given := c.data[ExcludeKey]
	if _, isField := c.service.Fields[ExcludeKey]; !given || isField || !c.service.Targeted {
		return nil
	}
	delete(c.data, ExcludeKey)
	if err := c.Load(ctx); err != nil {
		return err
	}
	if text, isText := value.(string); isText && strings.ContainsAny(text, "{[") {
		_ = json.Unmarshal([]byte(text), &value) // what is not JSON stays a name
	}
	parts, isBlock := value.(map[string]any)
	if !isBlock {
		parts = map[string]any{"": value}
	}
	c.excluded = map[string]bool{}
	for key, part := range parts {
		names, err := namesIn(ExcludeKey, part)
		if err != nil {
			return err
		}
		for _, name := range names {
			ids, err := c.excludedBy(ctx, strings.TrimSuffix(key, "_id"), name)
			if err != nil {
				return fmt.Errorf("in exclude, %w", err)
			}
			for _, id := range c.withMembers(ids...) {
				c.excluded[id] = true
			}
		}
	}
	return nil
}

// excludedBy returns the entities of one name. Without a kind, that is an area or a floor, a label, or else a device's name.
func (c *Call) excludedBy(ctx context.Context, kind, name string) ([]string, error) {
	switch kind {
	case "area", "floor", "label", "device":
		inside, err := c.inside(ctx, []NamedTarget{{kind + "_id", name}})
		return slices.Collect(maps.Keys(inside)), err
	case "":
		for _, kind := range []string{"area", "label"} {
			if ids, err := c.excludedBy(ctx, kind, name); err == nil {
				return ids, nil
			}
		}
	case "entity":
	default:
		return nil, fmt.Errorf("%.100q is none of entity_id, area_id, floor_id, label_id and device_id", kind)
	}
	found, err := c.Find(ctx, Wanted{Name: name, Suits: OfDomains(c.reach()...)})
	return IDs(found.States), err
}

// withMembers returns entities, and all that they pass calls on to.
func (v *View) withMembers(ids ...string) (all []string) {
	seen := map[string]bool{}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		if id := strings.ToLower(queue[0]); !seen[id] {
			seen[id] = true
			all = append(all, id)
			queue = append(queue, v.state(id).Members()...)
		}
	}
	return all
}

// exclude takes the excluded entities out of the call. A group that holds one gives way to its other members.
func (c *Call) exclude() error {
	if len(c.excluded) == 0 {
		return nil
	}
	holdsExcluded := func(id string) bool {
		return slices.ContainsFunc(c.withMembers(id), func(member string) bool { return c.excluded[member] })
	}
	var kept []string
	spared := map[string]bool{}
	for _, id := range c.Entities() {
		if !holdsExcluded(id) {
			kept = append(kept, id)
			continue
		}
		for _, member := range c.withMembers(id) {
			switch {
			case c.excluded[member]:
				spared[member] = true
			case !holdsExcluded(member) && Passes(c.reach(), ha.Domain(member)):
				kept = append(kept, member)
			}
		}
	}
	if len(kept) == 0 {
		return errors.New("exclude leaves nothing to act on; it takes away from entity_id, which may be all, or from area")
	}
	c.entities, c.members, c.targets = kept, nil, nil
	c.Notes.Addf("Left alone by exclude: %d.", len(spared))
	return nil
}
