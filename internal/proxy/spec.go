package proxy

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/mcp/redact"
)

const maxServers = 200

// A Spec says how to reach one server, and what to take from it.
type Spec struct {
	Name string
	// One of these three is set. Own names a server of this project.
	Own, Command, URL string

	Args    []string
	Env     map[string]string
	Dir     string
	SSE     bool
	Headers map[string]string

	Disabled         bool
	ReadOnly         bool
	Include, Exclude []string // patterns of tool names; a nil Include takes all
	Prefix           string
	Timeout          time.Duration // of a call; 0 for none while it makes progress
	MaxRetries       int           // restarts in a row; negative for no limit

	// Ignored lists the entry's keys that mean nothing here.
	Ignored []string
	secrets []string
}

// Servers reads the servers of a file in any client's layout. more takes the caller's own top-level keys.
func (v Value) Servers(more Fields) ([]Spec, error) {
	var specs []Spec
	fields := Fields{}
	readAll := func(v Value) error {
		entries, err := v.Members()
		for _, entry := range entries {
			spec, entryErr := readSpec(entry)
			if slices.ContainsFunc(specs, func(s Spec) bool { return s.Name == spec.Name }) {
				entryErr = entry.Errorf("is given twice")
			}
			if specs, err = append(specs, spec), errors.Join(err, entryErr); len(specs) > maxServers {
				return entry.Errorf("is beyond the limit of %d servers", maxServers)
			}
		}
		return err
	}
	depth := 0
	descend := func(v Value) (err error) {
		if v.node.Kind == yaml.ScalarNode && strings.TrimSpace(v.node.Value) != "" { // LocalAI keeps the JSON in a string
			v, err = parse([]byte(strings.Repeat("\n", v.node.Line)+v.node.Value), v.file)
		}
		if depth++; err == nil && depth < 10 && // an alias can lead back to its own mapping
			v.node.Kind == yaml.MappingNode {
			_, err = v.Decode(fields)
		}
		return err
	}
	fields["mcpServers"], fields["servers"] = readAll, readAll
	fields["settings"], fields["mcp"], fields["stdio"], fields["remote"] = descend, descend, descend, descend
	maps.Copy(fields, more)
	if _, err := v.Decode(fields); err != nil {
		return nil, err
	}
	if len(specs) == 0 {
		return nil, v.Errorf("lists no server under mcpServers or servers")
	}
	return specs, nil
}

func readSpec(v Value) (Spec, error) {
	s := Spec{Name: v.name, Prefix: fmt.Sprintf("%.30s_", portable(strings.ReplaceAll(v.name, "-", "_"))), MaxRetries: -1}
	enabled := true
	// First, so that a server which is switched off does not need its variables.
	if _, err := v.Decode(Fields{"disabled": &s.Disabled, "enabled": &enabled}); err != nil || s.Disabled || !enabled {
		s.Disabled = true
		return s, err
	}
	var kind, token string
	var disabledTools []string
	unknown, err := v.Decode(Fields{
		"server": &s.Own, "command": &s.Command, "args": &s.Args, "env": &s.Env, "cwd": &s.Dir,
		"url": &s.URL, "type": &kind, "transport": &kind, "headers": &s.Headers, "token": &token,
		"read_only": &s.ReadOnly, "include": &s.Include, "exclude": &s.Exclude, "prefix": &s.Prefix,
		"includeTools": &s.Include, "excludeTools": &s.Exclude, "disabledTools": &disabledTools,
		"timeout": duration(&s.Timeout, "s"), "timeoutInMillis": duration(&s.Timeout, "ms"), "maxRetries": count(&s.MaxRetries),
		"disabled": &s.Disabled, "enabled": &enabled,
	})
	if err != nil {
		return s, err
	}
	for _, key := range unknown {
		s.Ignored = append(s.Ignored, key.name)
	}
	s.Exclude = append(s.Exclude, disabledTools...)
	if token != "" {
		s.Headers = maps.Collect(maps.All(s.Headers))
		s.Headers["Authorization"] = "Bearer " + token
	}
	if s.Dir = v.file.environ.ExpandHome(s.Dir); s.Dir != "" && !filepath.IsAbs(s.Dir) {
		s.Dir = filepath.Join(filepath.Dir(v.file.path), s.Dir)
	}
	s.Command = v.file.environ.ExpandHome(s.Command)
	if problem := s.settle(strings.ToLower(plain(kind))); problem != "" {
		return s, v.Errorf("%s", problem)
	}
	s.secrets = slices.Concat(v.file.secrets, s.ownSecrets())
	return s, nil
}

// settle decides on the transport, and returns what is wrong with the entry, if anything.
func (s *Spec) settle(kind string) string {
	address, err := url.Parse(s.URL)
	given := slices.DeleteFunc([]string{s.Own, s.Command, s.URL}, func(way string) bool { return way == "" })
	remote := kind == "http" || kind == "streamablehttp" || kind == "sse"
	switch {
	case len(given) > 1:
		return "must have only one of server, command and url"
	case kind != "" && kind != "stdio" && !remote:
		return "has a type that is none of stdio, http, streamable-http and sse"
	case kind != "" && remote != (s.URL != ""):
		return "has the type " + kind + ", which takes " + map[bool]string{true: "a url", false: "no url"}[remote]
	case s.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return "has a url that does not start with http:// or https://"
	case portable(s.Prefix) != s.Prefix || len(s.Prefix) > 40:
		return "needs a prefix of at most 40 letters, digits and _"
	case len(given) == 0:
		s.Own = s.Name
	}
	s.SSE = kind == "sse" || kind == "" && s.URL != "" && strings.HasSuffix(strings.TrimSuffix(address.Path, "/"), "/sse")
	for _, pattern := range slices.Concat(s.Include, s.Exclude) {
		if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, ",") {
			return "has the malformed tool name " + strconv.Quote(pattern) + "; write a list as [a, b]"
		}
	}
	return ""
}

func (s Spec) ownSecrets() []string {
	var secrets []string
	for _, pairs := range []map[string]string{s.Env, s.Headers} {
		for name, value := range pairs {
			if redact.NamesSecret(name) {
				secrets = append(secrets, value, strings.TrimPrefix(value, "Bearer "))
			}
		}
	}
	if address, err := url.Parse(s.URL); err == nil {
		if password, ok := address.User.Password(); ok {
			secrets = append(secrets, password)
		}
		for name, values := range address.Query() {
			if name == "key" || redact.NamesSecret(name) {
				secrets = append(secrets, values...)
			}
		}
	}
	return secrets
}

func duration(into *time.Duration, unit string) func(Value) error {
	return func(v Value) error {
		text, err := v.Text()
		if _, notNumber := strconv.ParseFloat(text, 64); notNumber == nil {
			text += unit
		}
		if err == nil && text != "" {
			if *into, err = time.ParseDuration(text); err != nil || *into < 0 {
				return v.Errorf("must be a number or a duration such as 90s or 5m")
			}
		}
		return err
	}
}

func count(into *int) func(Value) error {
	return func(v Value) error {
		text, err := v.Text()
		if err == nil && text != "" {
			if *into, err = strconv.Atoi(text); err != nil {
				return v.Errorf("must be a whole number")
			}
		}
		return err
	}
}
