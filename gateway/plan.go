package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/proxy"
)

// A plan is what the file asks for.
type plan struct {
	servers   []proxy.Spec
	keys      map[string]key
	discovery bool
	dashboard bool
}

// A key is a token and its rights. The zero value may do everything.
type key struct {
	token    string
	servers  []string // nil for all
	readOnly bool
}

func readPlan(path string, environ settings.Environ) (plan, error) {
	p := plan{keys: map[string]key{}, dashboard: true}
	file, err := proxy.ReadFile(path, environ)
	if err != nil {
		return p, err
	}
	var keys []proxy.Value
	readKeys := func(v proxy.Value) (err error) {
		keys, err = v.Members()
		return err
	}
	p.servers, err = file.Servers(proxy.Fields{"discovery": &p.discovery, "dashboard": &p.dashboard, "keys": readKeys})
	if err != nil {
		return p, err
	}
	for _, entry := range keys {
		err = errors.Join(err, p.addKey(entry))
	}
	return p, err
}

func (p plan) addKey(entry proxy.Value) error {
	var k key
	unknown, err := entry.Decode(proxy.Fields{"token": &k.token, "servers": &k.servers, "read_only": &k.readOnly})
	switch name := entry.Name(); {
	case err != nil:
		return err
	case len(unknown) > 0: // it may have been meant to take a right away
		return unknown[0].Errorf("is not known; a key has a token, servers and read_only")
	case strings.TrimSpace(k.token) == "":
		return entry.Errorf("needs a token")
	case name == "" || strings.HasPrefix(name, "MCP_HTTP_") || strings.HasPrefix(name, "user:"):
		return entry.Errorf("is a name that the common settings use; choose another")
	}
	for _, name := range k.servers {
		if !slices.ContainsFunc(p.servers, func(s proxy.Spec) bool { return s.Name == name }) {
			return entry.Errorf("names the server %q, which is not in the file", name)
		}
	}
	p.keys[entry.Name()] = k
	return nil
}

func (p plan) tokens() []httpserver.Key {
	var tokens []httpserver.Key
	for name, k := range p.keys {
		tokens = append(tokens, httpserver.Key{Name: name, Token: k.token})
	}
	return tokens
}

func (k key) reaches(s *proxy.Server) bool {
	return k.servers == nil || slices.Contains(k.servers, s.Name)
}
func (k key) isLimited() bool { return k.servers != nil || k.readOnly }
