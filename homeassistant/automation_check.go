package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/configfile"
	"github.com/mcps/mcps/internal/text/fold"
)

const maxAutomation = 256 << 10

// parseAutomation takes text rather than an object, so that the keys keep their order: a variable may use the one before it.
func parseAutomation(text string) (*jsontree.Node, error) {
	if len(text) > maxAutomation {
		return nil, fmt.Errorf("config has %d bytes, and the limit is %d", len(text), maxAutomation)
	}
	top, err := configfile.Parse("config", []byte(text))
	if err != nil {
		return nil, err
	}
	if top != nil && top.Kind == yaml.SequenceNode && len(top.Content) == 1 { // as automations.yaml has it
		top = top.Content[0]
	}
	if top == nil || top.Kind != yaml.MappingNode {
		return nil, errors.New("config must be one automation, with alias, triggers and actions")
	}
	return fromYAML(top)
}

func fromYAML(n *yaml.Node) (*jsontree.Node, error) {
	switch n.ShortTag() {
	case "!!str", "!!timestamp":
		if n.Kind == yaml.ScalarNode {
			return jsontree.NewString(n.Value), nil
		}
	case "!!int", "!!float", "!!bool", "!!null":
		var value any
		if err := n.Decode(&value); err != nil {
			return nil, err
		}
		data, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("config, line %d: %w", n.Line, err)
		}
		return jsontree.Parse(data)
	case "!!map", "!!seq":
		if n.Kind != yaml.AliasNode {
			return fromYAMLContainer(n)
		}
	}
	return nil, fmt.Errorf("config, line %d: YAML tags and aliases cannot be saved; write the value out", n.Line)
}

func fromYAMLContainer(n *yaml.Node) (*jsontree.Node, error) {
	container := &jsontree.Node{Kind: jsontree.Array}
	for _, item := range n.Content {
		child, err := fromYAML(item)
		if err != nil {
			return nil, err
		}
		container.Children = append(container.Children, child)
	}
	if n.Kind != yaml.MappingNode {
		return container, nil
	}
	object := jsontree.NewObject()
	seen := map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if key.Kind != yaml.ScalarNode || seen[key.Value] {
			return nil, fmt.Errorf("config, line %d: a key is repeated or is not text; a template needs quotes", key.Line)
		}
		seen[key.Value] = true
		object.Children = append(object.Children, container.Children[i+1].Named(key.Value))
	}
	return object, nil
}

func (v *view) checkNewAutomation(config *jsontree.Node) error {
	alias := config.Text("alias")
	if alias == "" {
		return errors.New("config needs an alias, which is the automation's name")
	}
	for _, s := range v.visible() {
		if ha.Domain(s.ID) == "automation" && strings.EqualFold(s.Name(), alias) {
			return fmt.Errorf("%s already has that alias; give it as entity_id to replace it, or choose another alias", s.ID)
		}
	}
	if id := "automation." + strings.ReplaceAll(fold.Text(alias), " ", "_"); !v.policy.Permits(id) {
		return fmt.Errorf("the new %s would be outside what %s permit", clip.Abbreviate(id, 100), v.policy.Settings())
	}
	return nil
}

// checkAutomation finds what Home Assistant's validation lets through: entities and
// services that do not exist. It also holds every action to the policy, as a call would be.
func (v *view) checkAutomation(ctx context.Context, config *jsontree.Node) error {
	var plain map[string]any
	if err := json.Unmarshal(config.JSON(), &plain); err != nil {
		return err
	}
	if v.policy.Active() {
		if _, blueprint := plain["use_blueprint"]; blueprint {
			return fmt.Errorf("a blueprint cannot be checked against %s", v.policy.Settings())
		}
		if err := (&call{view: v}).checkValue(plain); err != nil {
			return fmt.Errorf("in config, %w", err)
		}
	}
	return v.checkPart(ctx, plain)
}

// checkPart walks the triggers, conditions and actions.
func (v *view) checkPart(ctx context.Context, part any) error {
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

func (v *view) checkKey(ctx context.Context, part map[string]any, key string) error {
	text, isText := part[key].(string)
	switch {
	case key == "entity_id":
		names := slices.DeleteFunc(
			ha.Strings(part[key]),
			func(name string) bool { return isTemplate(name) || !strings.Contains(name, ".") },
		)
		_, err := v.lookUp(ctx, tool.SplitCommas(strings.Join(names, ",")))
		return err
	case isText && !isTemplate(text) && slices.Contains([]string{"action", "service", "service_template"}, key):
		return v.checkAction(ctx, strings.ToLower(text), part)
	}
	return nil
}

func isTemplate(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%")
}

func (v *view) checkAction(ctx context.Context, id string, action map[string]any) error {
	service, err := v.service(ctx, id)
	if err != nil {
		return err
	}
	c := &call{view: v, service: service, data: map[string]any{}, entities: ha.Strings(action["entity_id"])}
	for _, key := range []string{"data", "data_template", "target"} {
		values, _ := action[key].(map[string]any)
		c.entities = append(c.entities, ha.Strings(values["entity_id"])...)
		c.data = values
		if err := c.checkData(); err != nil {
			return err
		}
	}
	return c.checkUntargeted()
}
