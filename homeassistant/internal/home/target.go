package home

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const everyEntity = "all"

// A Request is a call's targets and data, as a model gave them. The texts are comma-separated.
type Request struct {
	Entities, Area, Label string
	Class                 string // only entities of this device class
	Data                  map[string]any
	// Found, if set, stands in place of Entities.
	Found Found
}

// A Call is a service call whose targets have been checked. Home Assistant
// answers 200 to a target that does not exist, so that has to come first.
type Call struct {
	*View
	service   ha.Service
	data      map[string]any      // without the targets that were checked
	entities  []string            // those that were named
	members   []string            // those that the other targets hold
	targets   map[string][]string // ids of areas, floors and labels, or "all", by their keys
	unchecked string              // a kind of target that could not be checked
	class     string
	excluded  map[string]bool
	// spelledOut says that the members are sent in place of the targets, since Home Assistant would act on more.
	spelledOut bool
}

// Prepare checks a call, and finds what it would act on.
func (v *View) Prepare(ctx context.Context, service ha.Service, in Request) (*Call, error) {
	c := &Call{View: v, service: service, data: map[string]any{}, targets: map[string][]string{}, class: in.Class}
	maps.Copy(c.data, in.Data)
	names, err := c.take("entity_id", in.Entities)
	if err != nil {
		return nil, err
	}
	if err := c.takeExclusion(ctx); err != nil {
		return nil, err
	}
	c.spelledOut = v.Policy.Active() || c.class != "" || len(c.excluded) > 0
	places, err := c.takeTargets(in, len(names) > 0)
	if err != nil {
		return nil, err
	}
	if err := c.addAny(ctx, names, places, in.Found); err != nil {
		return nil, err
	}
	if err := c.checkData(); err != nil {
		return nil, err
	}
	if err := c.checkEntityFields(ctx); err != nil {
		return nil, err
	}
	for key := range c.data {
		if service.Targeted && isIndirectTarget(key) {
			c.unchecked = key
		}
	}
	if err := c.exclude(); err != nil {
		return nil, err
	}
	return c, c.checkUntargeted()
}

// addAny adds the targets in whichever way they were given. Beside entities, a place narrows and does not add.
func (c *Call) addAny(ctx context.Context, names []string, places []NamedTarget, found Found) error {
	isAll := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, everyEntity) })
	switch {
	case len(found.States) > 0:
		return c.addFound(ctx, found)
	case isAll && len(names) > 1:
		return errors.New("entity_id is either all or a list of entities, not both")
	case isAll && len(places) == 0:
		return c.addAll(ctx)
	case !c.service.Targeted:
		if err := c.addNamed(ctx, names, nil); err != nil {
			return err
		}
		return c.addTargets(ctx, places)
	case isAll:
		return c.addTargets(ctx, places)
	case len(names) > 0:
		return c.addNamed(ctx, names, places)
	case len(places) == 0 && c.class != "":
		return errors.New("device_class only narrows; give area or entity_id too, which may be all")
	}
	if err := c.addTargets(ctx, places); err != nil {
		return err
	}
	return c.checkOneSort(places)
}

// Service returns the service that the call is for, which is another than was asked for if the device is of another domain.
func (c *Call) Service() ha.Service { return c.service }

// Entities returns those that the call is known to act on.
func (c *Call) Entities() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.entities, c.members))))
}

func (c *Call) body() map[string]any {
	body := maps.Clone(c.data)
	targets := map[string][]string{"entity_id": c.entities}
	if c.spelledOut && len(c.members) > 0 {
		targets["entity_id"] = c.Entities()
	} else {
		maps.Copy(targets, c.targets)
	}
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

func (c *Call) hasTarget() bool {
	return len(c.entities)+len(c.members)+len(c.targets) > 0 || c.unchecked != ""
}

func (c *Call) addNamed(ctx context.Context, names []string, places []NamedTarget) error {
	if len(names) > FewEntities || c.class != "" {
		if err := c.Load(ctx); err != nil {
			return err
		}
	}
	inside, err := c.inside(ctx, places)
	if err != nil {
		return err
	}
	within := func(s ha.State) bool { return (len(places) == 0 || inside[s.ID]) && IsOfClass(s, c.class) }
	for _, name := range names {
		found, err := c.findFor(ctx, name, within, len(places) > 0, len(names) == 1)
		if err != nil && (len(places) > 0 || c.class != "") {
			return fmt.Errorf("within that area, label or device_class, %w", err)
		}
		if err != nil {
			return err
		}
		if err := c.addFound(ctx, found); err != nil {
			return err
		}
	}
	return nil
}

// findFor finds what a name means to this call. A name that stands alone may take the call to its device's own domain.
func (c *Call) findFor(ctx context.Context, name string, within func(ha.State) bool, placed, alone bool) (Found, error) {
	movable := func(s ha.State) bool {
		return alone && slices.Contains([]string{"turn_on", "turn_off", "toggle"}, c.service.Name) &&
			isSwitchable(c.service.Domain) && isSwitchable(ha.Domain(s.ID))
	}
	reach := sync.OnceValue(c.reach) // the entities are loaded by the time that it is needed
	found, err := c.Find(ctx, Wanted{
		Name: name, Placed: placed, Changes: true,
		Opens: func(s ha.State) bool { return Opens(c.service.Name, s) },
		Suits: func(s ha.State) int {
			switch {
			case !within(s):
				return 0
			case Passes(reach(), ha.Domain(s.ID)):
				return 2
			case movable(s), ha.Domain(s.ID) == "group":
				return 1
			}
			return 0
		},
	})
	if err != nil {
		return found, err
	}
	first := found.States[0]
	if !within(first) {
		return found, fmt.Errorf("there is no %s", first.ID)
	}
	if domain := ha.Domain(first.ID); !found.Together && domain != c.service.Domain && movable(first) {
		c.service, err = c.View.Service(ctx, domain+"."+c.service.Name)
		c.Notes.Addf("%s is a %s, so the service is %s.", first.ID, domain, c.service.ID())
	}
	return found, err
}

// isSwitchable holds for the domains in which on and off mean the same, and which people mistake for one another.
func isSwitchable(domain string) bool {
	return slices.Contains([]string{"light", "switch", "fan", "input_boolean", "humidifier", "media_player", "climate"}, domain)
}

func (c *Call) addFound(ctx context.Context, found Found) error {
	if found.Together {
		members, err := c.among(IDs(found.States), "what was named")
		c.entities = append(c.entities, members...)
		return err
	}
	s := found.States[0]
	c.entities = append(c.entities, s.ID)
	if lack := c.lack(s); lack != "" {
		return fmt.Errorf("%s %s", s.ID, lack)
	}
	return c.checkEntity(ctx, s)
}

func (c *Call) checkEntity(ctx context.Context, s ha.State) error {
	if !c.MayTouch(s.ID) {
		return fmt.Errorf("%s is a group with members outside what %s permit; name the members that you need", s.ID, c.Policy.Settings())
	}
	domain := ha.Domain(s.ID)
	// These two services are how an unavailable entity is brought back.
	revives := c.service.ID() == "homeassistant.update_entity" || c.service.ID() == "homeassistant.reload_config_entry"
	fits := domain == c.service.Domain && len(c.service.TargetDomains) == 0 || slices.Contains(c.service.TargetDomains, domain)
	if s.Available() && fits || revives {
		return nil
	}
	if err := c.Load(ctx); err != nil {
		return err
	}
	if !s.Available() {
		return fmt.Errorf("%s is unavailable, so its device is off the network or without power%s", s.ID, c.nearNames(s.ID))
	}
	acts := c.reach()
	reached := func(id string) bool { return Passes(acts, ha.Domain(id)) }
	if !reached(s.ID) && (domain != "group" || !slices.ContainsFunc(s.Members(), reached)) {
		return fmt.Errorf("%s acts on %s entities, not on %s; use a service of the domain %s",
			c.service.ID(), strings.Join(acts, " or "), s.ID, domain)
	}
	return nil
}

// checkEntityFields looks up the entities in other fields, such as the speaker of tts.speak.
func (c *Call) checkEntityFields(ctx context.Context) error {
	var names []string
	for key, value := range c.data {
		if states, ok := value.(map[string]any); ok && c.service.Domain == "scene" && key == "entities" {
			names = slices.AppendSeq(names, maps.Keys(states))
		} else if c.service.Fields[key].Type == "entity" {
			names = append(names, tool.SplitCommas(strings.Join(ha.Strings(value), ","))...)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, ".") })
	return c.requireIDs(ctx, names)
}

func (c *Call) reach() []string { return reach(c.service, DomainsOf(c.All)) }

// take moves a kind of target out of the data, and joins it to those of an argument.
func (c *Call) take(key, argument string) ([]string, error) {
	names, err := namesIn(key, c.data[key])
	delete(c.data, key)
	return append(names, splitNames(argument)...), err
}

func namesIn(key string, value any) ([]string, error) {
	names := ha.Strings(value)
	if items, isList := value.([]any); isList && len(items) != len(names) || !isList && value != nil && len(names) == 0 {
		return nil, fmt.Errorf("%s in data must be a string or a list of strings", key)
	}
	return splitNames(strings.Join(names, ",")), nil
}

// splitNames splits at commas, but not inside the brackets of a label such as "Lamp (light, Attic)".
func splitNames(text string) (names []string) {
	isOpen := false
	for _, part := range tool.SplitCommas(text) {
		if isOpen {
			names[len(names)-1] += ", " + part
		} else {
			names = append(names, part)
		}
		isOpen = strings.Contains(part, "(") && !strings.Contains(part, ")") && !isOpen
	}
	return names
}
