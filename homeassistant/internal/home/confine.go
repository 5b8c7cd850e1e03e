package home

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/access"
	"github.com/mcps/mcps/homeassistant/internal/ha"
)

// Under a policy, Home Assistant is only ever sent entity ids that were checked
// here. Areas, floors, labels, devices and "all" are spelled out, and other ways to name entities are refused.

// permitsService reports whether a service may be called at all. One that takes
// no entities is matched by its own name, which for a script is its entity's id.
func (v *View) permitsService(s ha.Service) bool {
	switch {
	case v.Policy.Denies(s.ID()):
		return false
	case s.ID() == "conversation.process": // a sentence can name any entity
		return !v.Policy.Active() || slices.Contains(v.Policy.Allow, access.Pattern(s.ID())) ||
			slices.Contains(v.Policy.Allow, "conversation.*")
	case s.Targeted:
		return true
	case s.Domain == "script":
		return v.Policy.Permits(s.ID()) && !v.mayBeHiddenScript(s)
	}
	// A field called entity_id need not be all that a service acts on, so its domain must be one that the user named.
	inDomain := func(p access.Pattern) bool { return ha.Domain(string(p)) == s.Domain }
	return v.Policy.PermitsService(s.ID()) || s.TakesEntities() && slices.ContainsFunc(v.Policy.Allow, inDomain)
}

// mayBeHiddenScript covers a script whose entity was renamed. Its service keeps
// the old name, and nothing says which entity that belongs to.
func (v *View) mayBeHiddenScript(s ha.Service) bool {
	if _, named := v.Get(s.ID()); named || s.Name == "reload" {
		return false
	}
	return slices.ContainsFunc(v.All, func(e ha.State) bool { return ha.Domain(e.ID) == "script" && v.Hides(e.ID) })
}

// MayTouch reports whether an entity is permitted, along with all that it passes calls on to.
func (v *View) MayTouch(id string) bool {
	return !slices.ContainsFunc(v.withMembers(id), func(member string) bool { return !v.Policy.Permits(member) })
}

// checkUntargeted refuses a call with no target to a service that may take that for every entity.
func (c *Call) checkUntargeted() error {
	if !c.Policy.Active() || c.hasTarget() || !c.service.Targeted && c.Policy.PermitsService(c.service.ID()) {
		return nil
	}
	return fmt.Errorf("under %s, %s needs entity_id or area", c.Policy.Settings(), c.service.ID())
}

// isIndirectTarget reports whether a key names entities other than by their ids.
func isIndirectTarget(key string) bool {
	return slices.Contains([]string{ha.AreaKey, ha.DeviceKey, ha.FloorKey, ha.LabelKey}, key)
}

// checkData looks at every key and value of the data, however deep.
func (c *Call) checkData() error {
	if !c.Policy.Active() {
		return nil
	}
	for key, value := range c.data {
		switch kind := c.service.Fields[key].Type; {
		case slices.Contains([]string{"area", "device", "floor", "label"}, kind):
			return c.indirect(key)
		case kind == "entity":
			if err := c.checkIDs(key, value); err != nil {
				return err
			}
		}
	}
	return c.checkValue(c.data)
}

func (c *Call) checkValue(value any) (err error) {
	switch value := value.(type) {
	case string:
		return c.checkText(value)
	case []any:
		for i := 0; err == nil && i < len(value); i++ {
			err = c.checkValue(value[i])
		}
	case map[string]any:
		for key, item := range value {
			if err := c.checkEntry(key, item); err != nil {
				return err
			}
		}
	}
	return err
}

func (c *Call) checkEntry(key string, value any) error {
	name := strings.ToLower(strings.TrimSpace(key))
	// The last three are how the recorder's and the core's own services name many entities at once.
	if isIndirectTarget(name) || name == "domains" || name == "entity_globs" || name == "entry_id" {
		return c.indirect(key)
	}
	if strings.HasSuffix(name, "entity_id") || strings.HasSuffix(name, "entity_ids") || strings.HasSuffix(name, "entities") {
		if err := c.checkIDs(key, value); err != nil {
			return err
		}
	}
	return c.checkValue([]any{key, value})
}

// checkIDs holds a value that names entities to plain ids, so not "all" or an id of the registry.
func (c *Call) checkIDs(key string, value any) error {
	for _, text := range ha.Strings(value) {
		for id := range strings.SplitSeq(strings.ToLower(text), ",") {
			id = strings.TrimSpace(id)
			if id != "" && (!strings.Contains(id, ".") || !c.MayTouch(id)) {
				return fmt.Errorf("%q in data must hold ids of entities that %s permit", key, c.Policy.Settings())
			}
		}
	}
	return nil
}

func (c *Call) checkText(text string) error {
	if isTemplate(text) {
		return errors.New("data holds a template, which could read or name entities outside what " + c.Policy.Settings() + " permit")
	}
	for _, id := range access.Mentions(text) {
		if _, exists := c.Get(id); exists && !c.MayTouch(id) {
			return fmt.Errorf("data names %s, which is outside what %s permit", id, c.Policy.Settings())
		}
	}
	return nil
}

func (c *Call) indirect(key string) error {
	return fmt.Errorf("%q in data cannot be checked against %s; use entity_id or area", key, c.Policy.Settings())
}
