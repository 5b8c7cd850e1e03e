package home

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/text/fold"
	"github.com/mcps/mcps/internal/text/note"
)

// takeTargets gathers the areas, floors, labels and devices of a call, from its arguments and its data.
func (c *Call) takeTargets(in Request, narrows bool) (targets []NamedTarget, err error) {
	arguments := []NamedTarget{{ha.AreaKey, in.Area}}
	if c.service.Targeted || in.Label != "" {
		arguments = append(arguments, NamedTarget{ha.LabelKey, in.Label})
	}
	if c.service.Targeted {
		arguments = append(arguments, NamedTarget{Key: ha.FloorKey})
	}
	// Some services act on a device itself, so Home Assistant is left to judge one that stands alone.
	if c.service.Targeted && (c.spelledOut || narrows) {
		arguments = append(arguments, NamedTarget{Key: ha.DeviceKey})
	}
	for _, argument := range arguments {
		names, err := c.take(argument.Key, argument.Name)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			targets = append(targets, NamedTarget{argument.Key, name})
		}
	}
	return targets, nil
}

func (c *Call) addTargets(ctx context.Context, wanted []NamedTarget) error {
	if len(wanted) == 0 {
		return nil
	}
	if !c.service.Targeted && c.Policy.Active() {
		return fmt.Errorf(
			"%s cannot be held to %s when it is given an area or a label; name entities instead",
			c.service.ID(),
			c.Policy.Settings(),
		)
	}
	if err := c.Load(ctx); err != nil {
		return err
	}
	registry, err := c.HA.Registry(ctx, false)
	if err != nil && c.spelledOut {
		return c.cannotExpand(wanted[0].kind(), err)
	}
	for _, w := range wanted {
		if err != nil {
			// Without the registry a call may still work, since an id is as a rule made from the name.
			c.targets[w.Key] = append(c.targets[w.Key], strings.ReplaceAll(fold.Text(w.Name), " ", "_"))
			c.unchecked = w.kind()
		} else if err := c.addTarget(ctx, registry, w); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *Call) cannotExpand(kind string, err error) error {
	return fmt.Errorf("cannot tell what the %s holds: %w. Name the entities instead", kind, err)
}

func (c *Call) addTarget(ctx context.Context, registry ha.Registry, wanted NamedTarget) (err error) {
	target := &ha.Target{Key: ha.DeviceKey, ID: wanted.Name, Name: "the device"}
	if wanted.Key != ha.DeviceKey {
		target, err = c.FindTarget(registry, wanted)
		if err != nil {
			return err
		}
	}
	c.targets[target.Key] = append(c.targets[target.Key], target.ID)
	if !c.service.Targeted {
		return nil // it is a plain field, as of a script
	}
	reached, err := c.HA.Reach(ctx, target)
	if err != nil {
		return c.cannotExpand(wanted.kind(), err)
	}
	members, err := c.among(reached, target.Name)
	c.members = append(c.members, members...)
	return err
}

func (c *Call) addAll(ctx context.Context) error {
	if err := c.Load(ctx); err != nil {
		return err
	}
	if len(c.reach()) == 0 && (c.spelledOut || c.service.Domain == "homeassistant") {
		return errors.New("all needs a service of one kind of entity, such as light.turn_off")
	}
	members, err := c.among(IDs(c.All), "the home")
	c.members = members
	c.targets["entity_id"] = []string{everyEntity}
	return err
}

// among returns the entities of a place that the call can and may act on, and notes the others.
func (c *Call) among(candidates []string, place string) (members []string, err error) {
	acts := c.reach()
	var forbidden, unavailable, unsuited int
	for _, id := range candidates {
		switch s, exists := c.Get(id); {
		case !exists || !Passes(acts, ha.Domain(id)) || !IsOfClass(s, c.class):
		case ha.Domain(id) == "group": // it passes a call on to its members only if it is named
		case !c.MayTouch(id):
			forbidden++
		case !s.Available():
			unavailable++
		case !c.service.Suits(s):
			unsuited++
		case c.lack(s) != "":
			unsuited++
			c.spelledOut = true // Home Assistant would switch it on, and ignore the rest
		default:
			members = append(members, id)
		}
	}
	var skipped []string
	if forbidden > 0 {
		skipped = append(skipped, fmt.Sprintf("Left alone in %s: %d outside what %s permit.", place, forbidden, c.Policy.Settings()))
	}
	if unavailable > 0 {
		skipped = append(skipped, fmt.Sprintf("Not reached in %s: %d unavailable.", place, unavailable))
	}
	if unsuited > 0 {
		skipped = append(skipped, fmt.Sprintf("Skipped in %s: %d without that feature.", place, unsuited))
	}
	c.Notes.Add(skipped...)
	if len(members) == 0 {
		return nil, errors.New(note.Join(fmt.Sprintf("%s has no entity for %s to act on.", place, c.service.ID()), note.Join(skipped...)))
	}
	return members, nil
}

// checkOneSort refuses a call on a room that would move blinds and windows alike, or open one lock or gate among other things.
func (c *Call) checkOneSort(places []NamedTarget) error {
	isRoom := func(place NamedTarget) bool { return place.Key == ha.AreaKey || place.Key == ha.FloorKey }
	if !slices.ContainsFunc(places, isRoom) {
		return nil
	}
	var states []ha.State
	sorts := map[string]bool{}
	for _, id := range c.Entities() {
		if s := c.state(id); !c.excluded[id] {
			states = append(states, s)
			sorts[coverSort(s)] = true
		}
	}
	mixed := c.service.Domain == "cover" && len(sorts) > 1 && !strings.HasPrefix(c.service.Name, "stop")
	opens := len(states) > 1 && slices.ContainsFunc(states, func(s ha.State) bool { return Opens(c.service.Name, s) })
	if mixed || opens {
		return fmt.Errorf("the area has %s; give entity_id or device_class for what is meant, or entity_id=all for them all", c.list(states))
	}
	return nil
}

// inside returns the entities that belong to any of the places, whether or not a call on the place would reach them.
func (c *Call) inside(ctx context.Context, places []NamedTarget) (map[string]bool, error) {
	if len(places) == 0 {
		return nil, nil
	}
	if err := c.Load(ctx); err != nil {
		return nil, err
	}
	registry, err := c.HA.Registry(ctx, true)
	if err != nil {
		return nil, c.cannotExpand(places[0].kind(), err)
	}
	inside := map[string]bool{}
	for _, place := range places {
		holds := func(e ha.Entry) bool { return e.Device == place.Name }
		if place.Key != ha.DeviceKey {
			target, err := c.FindTarget(registry, place)
			if err != nil {
				return nil, err
			}
			holds = func(e ha.Entry) bool { return slices.Contains(e.Targets(), target) }
		}
		isEmpty := true
		for id, entry := range registry.Entries {
			if holds(entry) {
				inside[id] = true
				isEmpty = false
			}
		}
		if isEmpty && place.Key == ha.DeviceKey {
			return nil, fmt.Errorf("no entity has the device_id %.100q", place.Name)
		}
	}
	return inside, nil
}
