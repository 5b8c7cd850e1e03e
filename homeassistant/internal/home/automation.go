package home

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/near"
)

// CheckAutomation finds what Home Assistant's validation lets through: entities, areas, states, services and
// fields that do not exist. It also holds every action to the policy, as a call would be.
func (v *View) CheckAutomation(ctx context.Context, config *jsontree.Node) error {
	var plain map[string]any
	if err := json.Unmarshal(config.JSON(), &plain); err != nil {
		return err
	}
	if v.Policy.Active() {
		if _, blueprint := plain["use_blueprint"]; blueprint {
			return fmt.Errorf("a blueprint cannot be checked against %s", v.Policy.Settings())
		}
		if err := (&Call{View: v}).checkValue(plain); err != nil {
			return fmt.Errorf("in config, %w", err)
		}
	}
	return automationCheck{v, createdScenes(config)}.checkPart(ctx, plain)
}

type automationCheck struct {
	*View
	scenes []string // those that exist only once the automation has run
}

func createdScenes(config *jsontree.Node) (ids []string) {
	config.Each(func(n *jsontree.Node) {
		if n.Kind == jsontree.Object && cmp.Or(n.Text("action"), n.Text("service")) == "scene.create" {
			ids = append(ids, "scene."+n.Get("data").Text("scene_id"))
		}
	})
	return ids
}

// checkPart walks the triggers, conditions and actions.
func (v automationCheck) checkPart(ctx context.Context, part any) error {
	var inner []any
	switch part := part.(type) {
	case []any:
		inner = part
	case map[string]any:
		for key, value := range part {
			if err := v.checkKey(ctx, part, key); err != nil {
				return err
			}
			// These hold the user's own values, in which a key called action is no action.
			if !slices.Contains([]string{"data", "data_template", "event_data", "variables", "trigger_variables", "use_blueprint"}, key) {
				inner = append(inner, value)
			}
		}
	}
	for _, item := range inner {
		if err := v.checkPart(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

func (v automationCheck) checkKey(ctx context.Context, part map[string]any, key string) error {
	text, isText := part[key].(string)
	switch {
	case key == "entity_id":
		names := slices.DeleteFunc(
			ha.Strings(part[key]),
			func(name string) bool {
				return isTemplate(name) || !strings.Contains(name, ".") || slices.Contains(v.scenes, name)
			},
		)
		ids := tool.SplitCommas(strings.Join(names, ","))
		if err := v.requireIDs(ctx, ids); err != nil {
			return err
		}
		return v.checkStates(part, ids)
	case key == ha.AreaKey, key == ha.FloorKey, key == ha.LabelKey:
		return v.checkPlaces(ctx, key, ha.Strings(part[key]))
	case isText && !isTemplate(text) && slices.Contains([]string{"action", "service", "service_template"}, key):
		return v.checkAction(ctx, strings.ToLower(text), part)
	}
	return nil
}

func isTemplate(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%")
}

func (v automationCheck) checkAction(ctx context.Context, id string, action map[string]any) error {
	service, err := v.Service(ctx, id)
	if err != nil {
		return err
	}
	c := &Call{View: v.View, service: service, data: map[string]any{}, entities: ha.Strings(action["entity_id"])}
	for _, key := range []string{"data", "data_template", "target"} {
		values, _ := action[key].(map[string]any)
		c.entities = append(c.entities, ha.Strings(values["entity_id"])...)
		c.data = values
		if err := c.checkData(); err != nil {
			return err
		}
		if key == "target" {
			continue
		}
		if err := v.checkFields(ctx, service, values); err != nil {
			return err
		}
	}
	return c.checkUntargeted()
}

// checkPlaces holds areas, floors and labels to their ids. Home Assistant ignores any other text.
func (v automationCheck) checkPlaces(ctx context.Context, key string, ids []string) error {
	registry, err := v.HA.Registry(ctx, true)
	if err != nil {
		return err
	}
	for _, id := range slices.DeleteFunc(ids, func(id string) bool { return isTemplate(id) || id == "none" }) {
		target, err := v.FindTarget(registry, NamedTarget{key, id})
		if err != nil {
			return err
		}
		if target.ID != id || target.Key != key {
			return fmt.Errorf("an automation takes only ids, so %s: %.100q would match nothing; write %s: %s", key, id, target.Key, target.ID)
		}
	}
	return nil
}

// checkStates refuses a state trigger or condition on a state that none of its entities can have.
func (v automationCheck) checkStates(part map[string]any, ids []string) error {
	if part["attribute"] != nil || part["trigger"] != "state" && part["platform"] != "state" && part["condition"] != "state" {
		return nil
	}
	for _, key := range []string{"to", "from", "not_to", "not_from", "state"} {
		for _, state := range ha.Strings(part[key]) {
			canHave := func(id string) bool {
				possible := possibleStates(v.state(normalID(id)))
				return possible == nil || slices.Contains(possible, state) || state == "unknown" || state == "unavailable"
			}
			// A condition may name a helper whose state is the one to compare with.
			if len(ids) > 0 && !isTemplate(state) && !isID(state) && !slices.ContainsFunc(ids, canHave) {
				s := v.state(normalID(ids[0]))
				return fmt.Errorf("%s: %.100q can never hold, since the states of %s are %s", key, state, s.ID, v.explainStates(s))
			}
		}
	}
	return nil
}

func (v automationCheck) explainStates(s ha.State) string {
	states := possibleStates(s)
	for i, state := range states {
		states[i] = strconv.Quote(state)
		if word := v.Word(s, state); word != state {
			states[i] += " (for " + word + ")"
		}
	}
	return strings.Join(states, ", ")
}

// checkFields refuses a field that the service would refuse at each run.
func (v automationCheck) checkFields(ctx context.Context, service ha.Service, data map[string]any) error {
	fields := slices.Sorted(maps.Keys(service.Fields))
	// Services that pass their data on, or that take media in several forms, accept more than they list.
	listsAll := service.Targeted && service.Domain != "homeassistant" && service.Domain != "script" &&
		!slices.ContainsFunc(fields, func(name string) bool { return service.Fields[name].Type == "media" })
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if slices.Contains(fields, key) || isTemplate(key) {
			continue
		}
		if key == "entity_id" || key == ExcludeKey || isIndirectTarget(key) {
			if err := v.checkPart(ctx, map[string]any{key: data[key]}); service.Targeted && err != nil {
				return err
			}
			continue
		}
		meant := near.Names(key, fields, 1)
		if listsAll || len(meant) > 0 && near.Distance(key, meant[0]) <= 2 {
			return fmt.Errorf("%.100q is not a field of %s%s", key, service.ID(), DidYouMean(meant, "one of: "+service.FieldNames()))
		}
	}
	return nil
}
