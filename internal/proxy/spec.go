package proxy

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/settings"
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
	Dir     string
	SSE     bool
	Headers map[string]string

	Disabled         bool
	ReadOnly         bool
	Verbatim         bool     // schemas, arguments and results pass unchanged
	Include, Exclude []string // patterns of tool names; a nil Include takes all
	Prefix           string
	Timeout          time.Duration // of a call; 0 for none while it makes progress
	MaxRetries       int           // restarts in a row; negative for no limit

	// Confirm holds the patterns of tools that wait for a person.
	Confirm []string
	// PerKey gives each key an instance of its own, which is stopped after IdleTimeout.
	PerKey      bool
	IdleTimeout time.Duration
	OAuth       OAuth

	// Ignored lists the entry's keys that mean nothing here.
	Ignored       []string
	secrets       []string
	choseVerbatim bool // the entry says so itself, which overrides the file
}

// OAuth is what signing in to a remote server may need. Most servers need none of it.
type OAuth struct {
	ClientID, ClientSecret string // of a client that was registered by hand
	MetadataURL            string // of a client metadata document
	Scopes                 []string
	CallbackPort           int
}

func (o *OAuth) read(v Value) error {
	_, err := v.Decode(Fields{
		"client_id": &o.ClientID, "client_secret": &o.ClientSecret, "client_metadata_url": &o.MetadataURL,
		"scopes": &o.Scopes, "callback_port": &o.CallbackPort,
	})
	return err
}

// Servers reads the servers of a file in any client's layout. more takes the caller's own top-level keys.
func (v Value) Servers(more Fields) ([]Spec, error) {
	var specs []Spec
	var verbatim bool
	fields := Fields{"verbatim": &verbatim}
	readAll := func(v Value) error {
		entries, err := v.Members()
		for _, entry := range entries {
			spec, entryErr := readSpec(entry)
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
			_, err = v.Decode(fields)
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
	if _, err := v.Decode(fields); err != nil {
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

func readSpec(v Value) (Spec, error) {
	s := Spec{Name: v.name, Prefix: fmt.Sprintf("%.30s_", portable(strings.ReplaceAll(v.name, "-", "_"))), MaxRetries: -1}
	enabled := true
	// First, so that a server which is switched off does not need its variables.
	if _, err := v.Decode(Fields{"disabled": &s.Disabled, "enabled": &enabled}); err != nil || s.Disabled || !enabled {
		s.Disabled = true
		return s, err
	}
	var kind, token, envFile string
	var disabledTools []string
	readVerbatim := func(v Value) error {
		s.choseVerbatim = true
		return v.store(&s.Verbatim)
	}
	unknown, err := v.Decode(Fields{
		"server": &s.Own, "command": &s.Command, "args": &s.Args, "env": &s.Env, "cwd": &s.Dir,
		"url": &s.URL, "type": &kind, "transport": &kind, "headers": &s.Headers, "token": &token,
		"read_only": &s.ReadOnly, "include": &s.Include, "exclude": &s.Exclude, "prefix": &s.Prefix,
		"includeTools": &s.Include, "excludeTools": &s.Exclude, "disabledTools": &disabledTools,
		"timeout": &s.Timeout, "timeoutInMillis": duration(&s.Timeout, "ms"), "maxRetries": &s.MaxRetries,
		"disabled": &s.Disabled, "enabled": &enabled, "verbatim": readVerbatim, "envFile": &envFile,
		"confirm": &s.Confirm, "per_key": &s.PerKey, "idle_timeout": &s.IdleTimeout, "oauth": s.OAuth.read,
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
	if envFile != "" {
		fromFile, err := readEnvFile(v.file.resolve(envFile))
		if err != nil {
			return s, v.Errorf("has an envFile that cannot be read: %v", err)
		}
		maps.Copy(fromFile, s.Env)
		s.Env = fromFile
	}
	if s.usesKeyVariables() && !s.PerKey {
		return s, v.Errorf("uses ${key:…}, which needs per_key: true")
	}
	s.Dir = v.file.resolve(s.Dir)
	s.Command = v.file.environ.ExpandHome(s.Command)
	if problem := s.chooseTransport(strings.ToLower(plain(kind))); problem != "" {
		return s, v.Errorf("%s", problem)
	}
	s.secrets = slices.Concat(v.file.secrets, s.ownSecrets())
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
	case portable(s.Prefix) != s.Prefix || len(s.Prefix) > 40:
		return "needs a prefix of at most 40 letters, digits and _"
	case len(given) == 0:
		s.Own = s.Name
	}
	s.SSE = kind == "sse" || kind == "" && s.URL != "" && strings.HasSuffix(strings.TrimSuffix(address.Path, "/"), "/sse")
	return CheckPatterns(slices.Concat(s.Include, s.Exclude, s.Confirm))
}

// CheckPatterns returns what is wrong with a list of tool names and patterns, or "".
func CheckPatterns(patterns []string) string {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, ",") {
			return "has the malformed tool name " + strconv.Quote(pattern) + "; write a list as [a, b]"
		}
	}
	return ""
}

func (s Spec) ownSecrets() []string {
	var secrets []string
	if s.OAuth.ClientSecret != "" {
		secrets = append(secrets, s.OAuth.ClientSecret)
	}
	for _, pairs := range []map[string]string{s.Env, s.Headers} {
		for name, value := range pairs {
			if redact.NamesSecret(name) && !keyVariable.MatchString(value) {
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

// duration reads a length of time, in which a bare number counts the given unit.
func duration(into *time.Duration, unit string) func(Value) error {
	return func(v Value) error {
		text, err := v.Text()
		if err != nil || text == "" {
			return err
		}
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += unit
		}
		*into, err = settings.ParseDuration(text)
		if err != nil {
			return v.Errorf("%v", err)
		}
		return nil
	}
}

func count(into *int) func(Value) error {
	return func(v Value) error {
		text, err := v.Text()
		if err != nil || text == "" {
			return err
		}
		*into, err = strconv.Atoi(text)
		if err != nil {
			return v.Errorf("must be a whole number")
		}
		return nil
	}
}
