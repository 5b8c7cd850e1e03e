package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/mcp/jsontree"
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
	for _, s := range v.Visible() {
		if ha.Domain(s.ID) == "automation" && strings.EqualFold(s.Name(), alias) {
			return fmt.Errorf("%s already has that alias; give it as entity_id to replace it, or choose another alias", s.ID)
		}
	}
	if id := "automation." + strings.ReplaceAll(fold.Text(alias), " ", "_"); !v.Policy.Permits(id) {
		return fmt.Errorf("the new %s would be outside what %s permit", clip.Abbreviate(id, 100), v.Policy.Settings())
	}
	return nil
}
