package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// splitRules divides a list as the CLI does: at commas and spaces outside parentheses, which do not nest.
func splitRules(list string) (rules []string) {
	inside := false
	start := 0
	for i, r := range list {
		switch {
		case r == '(' || r == ')':
			inside = r == '('
		case !inside && (r == ',' || unicode.IsSpace(r)):
			rules = append(rules, list[start:i])
			start = i + len(string(r))
		}
	}
	return slices.DeleteFunc(append(rules, list[start:]), func(rule string) bool { return rule == "" })
}

// approve returns the rules that a run gets. Those that a call asks for must lie within the settings.
func (c config) approve(asked string) (string, error) {
	rules := splitRules(asked)
	allowed := splitRules(c.AllowedTools)
	tools := splitRules(c.Tools)
	if len(rules) == 0 {
		return strings.Join(allowed, ","), nil
	}
	wellFormed := regexp.MustCompile(`^[\w*.-]+(\([^()]+\))?$`)
	for _, rule := range rules {
		name, _, _ := strings.Cut(rule, "(")
		switch {
		case slices.Contains(allowed, rule):
		case !wellFormed.MatchString(rule):
			return "", fmt.Errorf("allowed_tools: %q is not a tool such as Read or Bash(git *)", rule)
		case slices.Contains(allowed, name):
		case len(allowed) > 0:
			return "", fmt.Errorf("allowed_tools: %s goes beyond CLAUDE_ALLOWED_TOOLS; choose among %s", rule, c.AllowedTools)
		case len(tools) > 0 && c.Tools != "default" && !slices.Contains(tools, name):
			return "", fmt.Errorf("allowed_tools: %s goes beyond CLAUDE_TOOLS; choose among %s", rule, c.Tools)
		}
	}
	return strings.Join(rules, ","), nil
}
