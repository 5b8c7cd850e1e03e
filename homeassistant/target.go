package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/fold"
)

const everyEntity = "all"

// A call is a service call whose targets have been checked. Home Assistant
// answers 200 to a target that does not exist, so that has to come first.
type call struct {
	*view
	service           ha.Service
	data              map[string]any // without entity_id and area_id
	entities, areaIDs []string
	unchecked         string // a kind of target that could not be checked
	notes             []string
}

func (v *view) prepare(ctx context.Context, service ha.Service, in callArgs) (*call, error) {
	c := &call{view: v, service: service, data: map[string]any{}}
	maps.Copy(c.data, in.Data)
	entities, err := c.take("entity_id", strings.ToLower(in.Entities))
	if err != nil {
		return nil, err
	}
	areas, err := c.take("area_id", in.Area)
	if err != nil {
		return nil, err
	}
	if err := c.checkData(); err != nil {
		return nil, err
	}
	if err := c.addEntities(ctx, entities); err != nil {
		return nil, err
	}
	if err := c.checkEntityFields(ctx); err != nil {
		return nil, err
	}
	for _, name := range areas {
		if err := c.addArea(ctx, name); err != nil {
			return nil, err
		}
	}
	for key := range c.data {
		if service.Targeted && isIndirectTarget(key) {
			c.unchecked = key
		}
	}
	return c, c.checkUntargeted()
}

// take moves a kind of target out of the data, and joins it to those of an argument.
func (c *call) take(key, argument string) ([]string, error) {
	value := c.data[key]
	delete(c.data, key)
	names := ha.Strings(value)
	if items, isList := value.([]any); isList && len(items) != len(names) || !isList && value != nil && len(names) == 0 {
		return nil, fmt.Errorf("%s in data must be a string or a list of strings", key)
	}
	return tool.SplitCommas(strings.Join(append(names, argument), ",")), nil
}

func (c *call) body() map[string]any {
	body := maps.Clone(c.data)
	for key, names := range map[string][]string{"entity_id": c.entities, "area_id": c.areaIDs} {
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		switch len(names) {
		case 0:
		case 1:
			body[key] = names[0] // a field of this name may take no list
		default:
			body[key] = names
		}
	}
	return body
}

func (c *call) hasTarget() bool { return len(c.entities)+len(c.areaIDs) > 0 || c.unchecked != "" }

func (c *call) addEntities(ctx context.Context, names []string) error {
	if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, everyEntity) }) {
		if len(names) > 1 {
			return errors.New("entity_id is either all or a list of entities, not both")
		}
		return c.addAll(ctx)
	}
	states, err := c.lookUp(ctx, names)
	if err != nil {
		return err
	}
	for _, s := range states {
		if err := c.checkEntity(ctx, s); err != nil {
			return err
		}
		c.entities = append(c.entities, s.ID)
	}
	return nil
}

func (c *call) checkEntity(ctx context.Context, s ha.State) error {
	if !c.mayTouch(s.ID) {
		return fmt.Errorf("%s is a group with members outside what %s permit; name the members that you need", s.ID, policySettings)
	}
	domain := ha.Domain(s.ID)
	// These two services are how an unavailable entity is brought back.
	revives := c.service.ID() == "homeassistant.update_entity" || c.service.ID() == "homeassistant.reload_config_entry"
	fits := domain == c.service.Domain && len(c.service.TargetDomains) == 0 || slices.Contains(c.service.TargetDomains, domain)
	if s.Available() && fits || revives {
		return nil
	}
	if err := c.load(ctx); err != nil {
		return err
	}
	if !s.Available() {
		return fmt.Errorf("%s is unavailable, so its device is off the network or without power%s", s.ID, c.nearNames(s.ID))
	}
	acts := c.reach()
	reached := func(id string) bool { return passes(acts, ha.Domain(id)) }
	if !reached(s.ID) && (domain != "group" || !slices.ContainsFunc(s.Members(), reached)) {
		return fmt.Errorf("%s acts on %s entities, not on %s; use a service of the domain %s",
			c.service.ID(), strings.Join(acts, " or "), s.ID, domain)
	}
	return nil
}

// checkEntityFields looks up the entities in other fields, such as the speaker of tts.speak.
func (c *call) checkEntityFields(ctx context.Context) error {
	var names []string
	for key, value := range c.data {
		if states, ok := value.(map[string]any); ok && c.service.Domain == "scene" && key == "entities" {
			names = slices.AppendSeq(names, maps.Keys(states))
		} else if c.service.Fields[key].Type == "entity" {
			names = append(names, tool.SplitCommas(strings.Join(ha.Strings(value), ","))...)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, ".") })
	_, err := c.lookUp(ctx, names)
	return err
}

func (c *call) reach() []string { return reach(c.service, domainsOf(c.all)) }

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

func (c *call) addArea(ctx context.Context, name string) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	areas, err := c.areas(ctx)
	switch {
	case !c.service.Targeted && c.policy.Active():
		return fmt.Errorf("%s cannot be held to %s when it is given an area; name entities instead", c.service.ID(), policySettings)
	case err != nil && c.policy.Active():
		return fmt.Errorf("%s need to know what is in the area: %w. Name the entities instead", policySettings, err)
	case err != nil:
		// A token that may not list areas may still act on one, whose id is as a rule made from its name.
		c.areaIDs = append(c.areaIDs, strings.ReplaceAll(fold.Text(name), " ", "_"))
		c.unchecked = "area"
		return ctx.Err()
	}
	area, err := c.findArea(ctx, areas, name)
	if err != nil {
		return err
	}
	if !c.service.Targeted {
		c.areaIDs = append(c.areaIDs, area.ID) // a plain field, as of a script
		return nil
	}
	members, err := c.among(area.Entities, area.Name)
	if c.policy.Active() {
		c.entities = append(c.entities, members...)
	} else {
		c.areaIDs = append(c.areaIDs, area.ID)
	}
	return err
}

// among returns the entities of a place that the call can and may act on, and notes the others.
func (c *call) among(candidates []string, place string) (members []string, err error) {
	acts := c.reach()
	var withheld, unavailable int
	for _, id := range candidates {
		switch s, exists := c.byID[id]; {
		case !exists || !passes(acts, ha.Domain(id)):
		case !c.mayTouch(id):
			withheld++
		case !s.Available():
			unavailable++
		default:
			members = append(members, id)
		}
	}
	var skipped []string
	if withheld > 0 {
		skipped = append(skipped, fmt.Sprintf("Left alone in %s: %d outside what %s permit.", place, withheld, policySettings))
	}
	if unavailable > 0 {
		skipped = append(skipped, fmt.Sprintf("Not reached in %s: %d unavailable.", place, unavailable))
	}
	c.notes = append(c.notes, skipped...)
	if len(members) == 0 {
		return nil, errors.New(notes(fmt.Sprintf("%s has no entity for %s to act on.", place, c.service.ID()), notes(skipped...)))
	}
	return members, nil
}
