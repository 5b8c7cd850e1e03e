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
)

const everyEntity = "all"

// A call is a service call whose targets have been checked. Home Assistant
// answers 200 to a target that does not exist, so that has to come first.
type call struct {
	*view
	service   ha.Service
	data      map[string]any // without the targets that were checked
	entities  []string
	targets   map[string][]string // ids of areas, floors and labels, by their keys
	unchecked string              // a kind of target that could not be checked
	notes     []string
}

func (v *view) prepare(ctx context.Context, service ha.Service, in callArgs) (*call, error) {
	c := &call{view: v, service: service, data: map[string]any{}, targets: map[string][]string{}}
	maps.Copy(c.data, in.Data)
	entities, err := c.take("entity_id", strings.ToLower(in.Entities))
	if err != nil {
		return nil, err
	}
	targets, err := c.takeTargets(in)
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
	if err := c.addTargets(ctx, targets); err != nil {
		return nil, err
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
	targets := map[string][]string{"entity_id": c.entities}
	maps.Copy(targets, c.targets)
	for key, names := range targets {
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

func (c *call) hasTarget() bool { return len(c.entities)+len(c.targets) > 0 || c.unchecked != "" }

func (c *call) addEntities(ctx context.Context, names []string) error {
	if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, everyEntity) }) {
		if len(names) > 1 {
			return errors.New("entity_id is either all or a list of entities, not both")
		}
		return c.addAll(ctx)
	}
	for i, name := range names {
		names[i] = c.withDomain(ctx, name)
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

// withDomain completes an id that lacks its domain, if the service's domain has such an entity.
func (c *call) withDomain(ctx context.Context, name string) string {
	if strings.Contains(name, ".") || c.load(ctx) != nil { // lookUp reports that error
		return name
	}
	s, err := c.entity(ctx, c.service.Domain+"."+name)
	if err != nil {
		return name
	}
	c.notes = append(c.notes, fmt.Sprintf("%s was taken as %s.", name, s.ID))
	return s.ID
}

func (c *call) checkEntity(ctx context.Context, s ha.State) error {
	if !c.mayTouch(s.ID) {
		return fmt.Errorf("%s is a group with members outside what %s permit; name the members that you need", s.ID, c.policy.Settings())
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
