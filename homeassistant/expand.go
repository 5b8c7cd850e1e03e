package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/text/fold"
	"github.com/mcps/mcps/internal/text/note"
)

// takeTargets gathers the areas, floors, labels and devices of a call, from its arguments and its data.
func (c *call) takeTargets(in callArgs) (targets []namedTarget, err error) {
	arguments := []namedTarget{{ha.AreaKey, in.Area}}
	if c.service.Targeted || in.Label != "" {
		arguments = append(arguments, namedTarget{ha.LabelKey, in.Label})
	}
	if c.service.Targeted {
		arguments = append(arguments, namedTarget{key: ha.FloorKey})
	}
	// Some services act on a device itself, so without a policy Home Assistant is left to judge one.
	if c.service.Targeted && c.policy.Active() {
		arguments = append(arguments, namedTarget{key: ha.DeviceKey})
	}
	for _, argument := range arguments {
		names, err := c.take(argument.key, argument.name)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			targets = append(targets, namedTarget{argument.key, name})
		}
	}
	return targets, nil
}

func (c *call) addTargets(ctx context.Context, wanted []namedTarget) error {
	if len(wanted) == 0 {
		return nil
	}
	if !c.service.Targeted && c.policy.Active() {
		return fmt.Errorf(
			"%s cannot be held to %s when it is given an area or a label; name entities instead",
			c.service.ID(),
			c.policy.Settings(),
		)
	}
	if err := c.load(ctx); err != nil {
		return err
	}
	registry, err := c.ha.Registry(ctx, false)
	if err != nil && c.policy.Active() {
		return c.cannotExpand(wanted[0].kind(), err)
	}
	for _, w := range wanted {
		if err != nil {
			// Without the registry a call may still work, since an id is as a rule made from the name.
			c.targets[w.key] = append(c.targets[w.key], strings.ReplaceAll(fold.Text(w.name), " ", "_"))
			c.unchecked = w.kind()
		} else if err := c.addTarget(ctx, registry, w); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *call) cannotExpand(kind string, err error) error {
	return fmt.Errorf("cannot tell what the %s holds: %w. Name the entities instead", kind, err)
}

func (c *call) addTarget(ctx context.Context, registry ha.Registry, wanted namedTarget) (err error) {
	target := &ha.Target{Key: ha.DeviceKey, ID: wanted.name, Name: "the device"}
	if wanted.key != ha.DeviceKey {
		target, err = c.findTarget(registry, wanted)
		if err != nil {
			return err
		}
	}
	if !c.policy.Active() {
		c.targets[target.Key] = append(c.targets[target.Key], target.ID)
	}
	if !c.service.Targeted {
		return nil // it is a plain field, as of a script
	}
	reached, err := c.ha.Reach(ctx, target)
	if err != nil {
		return c.cannotExpand(wanted.kind(), err)
	}
	members, err := c.among(reached, target.Name)
	if c.policy.Active() {
		c.entities = append(c.entities, members...)
	}
	return err
}

func (c *call) addAll(ctx context.Context) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	if len(c.reach()) == 0 && (c.policy.Active() || c.service.Domain == "homeassistant") {
		return errors.New("all needs a service of one kind of entity, such as light.turn_off")
	}
	members, err := c.among(ids(c.all), "the home")
	c.entities = members
	if !c.policy.Active() {
		c.entities = []string{everyEntity}
	}
	return err
}

// among returns the entities of a place that the call can and may act on, and notes the others.
func (c *call) among(candidates []string, place string) (members []string, err error) {
	acts := c.reach()
	var forbidden, unavailable, unsuited int
	for _, id := range candidates {
		switch s, exists := c.byID[id]; {
		case !exists || !passes(acts, ha.Domain(id)):
		case ha.Domain(id) == "group": // it passes a call on to its members only if it is named
		case !c.mayTouch(id):
			forbidden++
		case !s.Available():
			unavailable++
		case !c.service.Suits(s):
			unsuited++
		default:
			members = append(members, id)
		}
	}
	var skipped []string
	if forbidden > 0 {
		skipped = append(skipped, fmt.Sprintf("Left alone in %s: %d outside what %s permit.", place, forbidden, c.policy.Settings()))
	}
	if unavailable > 0 {
		skipped = append(skipped, fmt.Sprintf("Not reached in %s: %d unavailable.", place, unavailable))
	}
	if unsuited > 0 {
		skipped = append(skipped, fmt.Sprintf("Skipped in %s: %d without that feature.", place, unsuited))
	}
	c.notes = append(c.notes, skipped...)
	if len(members) == 0 {
		return nil, errors.New(note.Join(fmt.Sprintf("%s has no entity for %s to act on.", place, c.service.ID()), note.Join(skipped...)))
	}
	return members, nil
}
