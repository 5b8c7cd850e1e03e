package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/mcp/redact"
)

const (
	maxServers = 200
	// maxSections ends the search for the servers where an alias leads back to its own mapping.
	maxSections = 10
)

// A Spec says how to reach one server, and what to take from it.
type Spec struct {
	Name string
	// One of these three is set. Own names a server of this project.
	Own, Command, URL string

	Args    []string
	Env     map[string]string
	EnvFile string // where some of Env came from
	Dir     string
	SSE     bool
	Headers map[string]string

	Disabled         bool
	ReadOnly         bool
	Verbatim         bool     // schemas, arguments and results pass unchanged
	Include, Exclude []string // patterns of tool names; a nil Include takes all
	Shapes           []Shape
	Prefix           string
	Timeout          time.Duration // of a call; 0 for none while it makes progress
	MaxRetries       int           // restarts in a row; negative for no limit

	// Ignored lists the entry's keys that mean nothing here.
	Ignored []string
	// Secrets are those in the entry, and in the variables that the file has used so far.
	Secrets       []string
	choseVerbatim bool // the entry says so itself, which overrides the file
}

// Servers reads the servers of a file in any client's layout. more takes the caller's own top-level keys,
// and ofEntry, unless it is nil, gives those of a server's entry.
func (v Value) Servers(more Fields, ofEntry func(entry Value) Fields) ([]Spec, error) {
	var specs []Spec
	var verbatim bool
	fields := Fields{"verbatim": &verbatim}
	readAll := func(v Value) error {
		entries, err := v.Members()
		for _, entry := range entries {
			spec, entryErr := readSpec(entry, ofEntry)
			if slices.ContainsFunc(specs, func(s Spec) bool { return s.Name == spec.Name }) {
				entryErr = entry.Errorf("is given twice")
			}
			specs = append(specs, spec)
			err = errors.Join(err, entryErr)
			if len(specs) > maxServers {
				return entry.Errorf("is beyond the limit of %d servers", maxServers)
			}
		}
		return err
	}
	sections := 0
	descend := func(v Value) (err error) {
		// LocalAI keeps the JSON in a string. The empty lines make its errors count from the top of the file.
		if v.node.Kind == yaml.ScalarNode && strings.TrimSpace(v.node.Value) != "" {
			v, err = parse([]byte(strings.Repeat("\n", v.node.Line)+v.node.Value), v.file)
		}
		sections++
		if err == nil && sections < maxSections && v.node.Kind == yaml.MappingNode {
			err = v.DecodeSection(fields)
		}
		return err
	}
	for _, key := range []string{"mcpServers", "servers"} {
		fields[key] = readAll
	}
	for _, key := range []string{"settings", "mcp", "stdio", "remote"} {
		fields[key] = descend
	}
	maps.Copy(fields, more)
	if err := v.DecodeSection(fields); err != nil {
		return nil, err
	}
	if len(specs) == 0 {
		return nil, v.Errorf("lists no server under mcpServers or servers")
	}
	for i, spec := range specs {
		if !spec.choseVerbatim {
			specs[i].Verbatim = verbatim
		}
	}
	return specs, nil
}

func readSpec(v Value, ofEntry func(Value) Fields) (Spec, error) {
	s := Spec{Name: v.name, Prefix: fmt.Sprintf("%.30s_", Portable(strings.ReplaceAll(v.name, "-", "_"))), MaxRetries: -1}
	enabled := true
	// First, so that a server which is switched off does not need its variables.
	if _, err := v.Decode(Fields{"disabled": &s.Disabled, "enabled": &enabled}); err != nil || s.Disabled || !enabled {
		s.Disabled = true
		return s, err
	}
	var kind, token, envFile string
	readVerbatim := func(v Value) error {
		s.choseVerbatim = true
		return v.store(&s.Verbatim)
	}
	include, exclude := allowList(&s.Include), Patterns(&s.Exclude)
	fields := Fields{
		"server": &s.Own, "command": onlyOnce(&s.Command), "args": &s.Args, "env": &s.Env, "cwd": &s.Dir,
		"url": onlyOnce(&s.URL), "httpUrl": onlyOnce(&s.URL), "serverUrl": onlyOnce(&s.URL),
		"type": &kind, "transport": &kind, "headers": &s.Headers, "token": &token,
		"read_only": &s.ReadOnly, "include": include, "exclude": exclude, "prefix": &s.Prefix,
		"includeTools": include, "tools": include, "excludeTools": exclude, "disabledTools": exclude,
		"timeout": &s.Timeout, "timeoutInMillis": duration(&s.Timeout, "ms"), "maxRetries": &s.MaxRetries,
		"disabled": &s.Disabled, "enabled": &enabled, "verbatim": readVerbatim, "envFile": &envFile, "reshape": readShapes(&s.Shapes),
	}
	if ofEntry != nil {
		maps.Copy(fields, ofEntry(v))
	}
	unknown, err := v.Decode(fields)
	if err != nil {
		return s, err
	}
	for _, key := range unknown {
		if err := key.checkHarmless(); err != nil {
			return s, err
		}
		s.Ignored = append(s.Ignored, key.name)
	}
	if token != "" {
		s.Headers = maps.Collect(maps.All(s.Headers))
		s.Headers["Authorization"] = "Bearer " + token
	}
	if envFile != "" {
		s.EnvFile = v.file.resolve(envFile)
		fromFile, err := readEnvFile(s.EnvFile)
		if err != nil {
			return s, v.Errorf("has an envFile that cannot be read: %v", err)
		}
		maps.Copy(fromFile, s.Env)
		s.Env = fromFile
	}
	s.Dir = v.file.resolve(s.Dir)
	s.Command = v.file.environ.ExpandHome(s.Command)
	if problem := s.chooseTransport(strings.ToLower(plain(kind))); problem != "" {
		return s, v.Errorf("%s", problem)
	}
	s.Secrets = slices.Concat(v.file.secrets, s.OwnSecrets())
	return s, nil
}

// chooseTransport decides on the transport, and returns what is wrong with the entry, if anything.
func (s *Spec) chooseTransport(kind string) string {
	address, err := url.Parse(s.URL)
	given := slices.DeleteFunc([]string{s.Own, s.Command, s.URL}, func(way string) bool { return way == "" })
	remote := kind == "http" || kind == "streamablehttp" || kind == "sse"
	switch {
	case len(given) > 1:
		return "must have only one of server, command and url"
	case kind != "" && kind != "stdio" && !remote:
		return "has a type that is none of stdio, http, streamable-http and sse"
	case remote && s.URL == "":
		return "has the type " + kind + ", which takes a url"
	case kind == "stdio" && s.URL != "":
		return "has the type stdio, which takes no url"
	case s.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return "has a url that does not start with http:// or https://"
	case Portable(s.Prefix) != s.Prefix || len(s.Prefix) > 40:
		return "needs a prefix of at most 40 letters, digits and _"
	case len(given) == 0 && len(s.Ignored) > 0:
		// The key may be another client's word for an address, and then a local server of that name would take its calls.
		return fmt.Sprintf("has no command or url, and the unknown key %s; for this project's own server, add server: %s", s.Ignored[0], s.Name)
	case len(given) == 0:
		s.Own = s.Name
	}
	s.SSE = kind == "sse" || kind == "" && s.URL != "" && strings.HasSuffix(strings.TrimSuffix(address.Path, "/"), "/sse")
	return ""
}

// OwnSecrets returns the secrets in the entry's variables, headers, arguments and address.
func (s Spec) OwnSecrets() []string {
	secrets := slices.Concat(redact.InArguments(s.Args), redact.In("url", s.URL))
	for _, pairs := range []map[string]string{s.Env, s.Headers} {
		for name, value := range pairs {
			secrets = append(secrets, redact.In(name, value)...)
		}
	}
	return secrets
}

// onlyOnce reads a value that has several names.
func onlyOnce(into *string) func(Value) error {
	return func(v Value) error {
		switch {
		case *into != "":
			return v.Errorf("is given twice, under two names")
		case v.IsBlank():
			return v.Errorf("is blank")
		}
		return v.store(into)
	}
}

// Portable replaces the characters that some client refuses in a name.
func Portable(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
}
