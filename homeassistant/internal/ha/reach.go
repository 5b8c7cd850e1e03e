package ha

import (
	"context"
	"slices"
)

// Reach returns, as of now, the entities that Home Assistant would consider for a call on the target.
// Those are fewer than the target holds: it leaves out hidden entities, and as a rule secondary ones.
func (c *Client) Reach(ctx context.Context, t *Target) ([]string, error) {
	var reply struct {
		Entities []string `json:"referenced_entities"`
	}
	err := c.ask(ctx, "extract_from_target", fields{"target": fields{t.Key: []string{t.ID}}}, &reply)
	if !HasCode(err, UnknownCommand) {
		return reply.Entities, err
	}
	// A version that cannot be asked follows the rule below.
	registry, err := c.Registry(ctx, true)
	var ids []string
	for id, e := range registry.Entries {
		if e.reachedBy(t) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (e Entry) reachedBy(t *Target) bool {
	same := func(other *Target) bool { return other.Key == t.Key && other.ID == t.ID }
	switch {
	case e.Hidden:
		return false
	case e.Secondary:
		return slices.ContainsFunc(e.Labels, same)
	case t.Key == DeviceKey:
		return e.Device == t.ID
	}
	return slices.ContainsFunc(e.Targets(), same)
}

// Exposed returns, as of now, the entities that the owner has exposed to Assist.
func (c *Client) Exposed(ctx context.Context) (map[string]bool, error) {
	exposed := map[string]bool{}
	if !c.cannotListExposed.Load() {
		var reply struct {
			Entities map[string]struct{ Conversation bool } `json:"exposed_entities"`
		}
		err := c.ask(ctx, "homeassistant/expose_entity/list", nil, &reply)
		if !HasCode(err, Unauthorized) {
			for id, to := range reply.Entities {
				exposed[id] = to.Conversation
			}
			return exposed, err
		}
		c.cannotListExposed.Store(true) // each refusal is an error in Home Assistant's log
	}
	// An ordinary user can read the same marks, but only of entities that are in the registry.
	registry, err := c.Registry(ctx, true)
	for id, e := range registry.Entries {
		exposed[id] = e.Exposed
	}
	return exposed, err
}
