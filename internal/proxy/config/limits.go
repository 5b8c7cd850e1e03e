package config

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/text/near"
)

// This file keeps a limit on access from being read as nothing.

// limitNames are the keys, of a server or of the gateway's keys, that take a right away.
func limitNames() []string {
	return []string{
		"read_only", "confirm", "include", "exclude", "includeTools", "excludeTools", "disabledTools",
		"per_key", "servers", "expires", "max_calls", "calls_per_minute", "reshape",
	}
}

// ResemblesLimit reports whether a key is the name of a limit, or within two slips of one.
func ResemblesLimit(name string) bool {
	return name != "server" && slices.ContainsFunc(limitNames(), func(limit string) bool {
		return near.Distance(strings.ToLower(plain(name)), strings.ToLower(plain(limit))) <= 2
	})
}

// DecodeSection is Decode for a mapping that may hold other programs' keys, but no limit.
func (v Value) DecodeSection(fields Fields) error {
	unknown, err := v.Decode(fields)
	for _, member := range unknown {
		if ResemblesLimit(member.name) {
			err = errors.Join(err, member.misplaced())
		}
	}
	return err
}

func (v Value) misplaced() error {
	return v.Errorf("would limit nothing here; a limit goes directly in the entry of a server or of a key")
}

// checkNotMisplaced refuses a limit that was indented too far, among variables or headers. Those are not written in lower case.
func (v Value) checkNotMisplaced() error {
	startsLower := v.name != "" && unicode.IsLower(rune(v.name[0]))
	if startsLower && ResemblesLimit(v.name) {
		return v.misplaced()
	}
	return nil
}

// checkHarmless lets an unknown key of a server's entry pass, unless it could be a limit: by its name, or by
// being a switch that is on or a list. Other clients' keys that only spare the person a question are let pass.
func (v Value) checkHarmless() error {
	if slices.Contains([]string{"autoapprove", "alwaysallow", "trust"}, strings.ToLower(plain(v.name))) {
		return nil
	}
	isOn, _ := settings.ParseBool(v.node.Value)
	if ResemblesLimit(v.name) || isOn && v.node.Tag != "!!int" || v.node.Kind == yaml.SequenceNode && len(v.node.Content) > 0 {
		return v.Errorf("is not known here, and could be a limit that would not hold; correct it or remove it")
	}
	if v.node.Kind != yaml.MappingNode {
		return nil
	}
	return v.DecodeSection(nil)
}

// Patterns reads a list of tool names and patterns, and adds it to into, which is then not nil.
func Patterns(into *[]string) func(Value) error {
	return func(v Value) error {
		patterns, err := v.list()
		if err != nil {
			return err
		}
		if v.isNull() || v.node.Tag == "!!bool" {
			return v.Errorf("must be a list of tools, as in [a, b], or [] for none")
		}
		for _, pattern := range patterns {
			if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, ",") || strings.TrimSpace(pattern) == "" {
				return v.Errorf("has the malformed tool name %q; write a list as [a, b]", pattern)
			}
		}
		*into = append(patterns, *into...)
		return nil
	}
}

// allowList is Patterns for a list that a second one, under another name, would widen.
func allowList(into *[]string) func(Value) error {
	return func(v Value) error {
		if *into != nil {
			return v.Errorf("is given twice, under two names")
		}
		return Patterns(into)(v)
	}
}

// Matches reports whether a tool's name fits a pattern such as get_*, in any letter case.
func Matches(pattern, name string) bool {
	// To path.Match a slash is special, and a star would not cross it.
	plain := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, "/", "_")) }
	ok, _ := path.Match(plain(pattern), plain(name))
	return ok
}
