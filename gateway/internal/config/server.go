package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	proxyconfig "github.com/mcps/mcps/internal/proxy/config"
)

// defaultKey is ${key:name} where nobody signs in.
const defaultKey = "default"

var keyVariable = regexp.MustCompile(`\$\{key:(\w+)(:-[^}]*)?\}`)

// A Server is a server's entry, with the keys that only the gateway has.
type Server struct {
	proxyconfig.Spec
	// Confirm holds the patterns of tools that wait for a person.
	Confirm []string
	// PerKey gives each key an instance of its own, which is stopped after IdleTimeout.
	PerKey      bool
	IdleTimeout time.Duration
	OAuth       OAuth
}

// OAuth is what signing in to a remote server may need. Most servers need none of it.
type OAuth struct {
	ClientID, ClientSecret string // of a client that was registered by hand
	Issuer                 string // the only authorization server that is given those; "" for the one of the first sign-in
	MetadataURL            string // of a client metadata document
	Scopes                 []string
	CallbackPort           int
}

func (o *OAuth) read(v proxyconfig.Value) error {
	return v.DecodeSection(proxyconfig.Fields{
		"client_id": &o.ClientID, "client_secret": &o.ClientSecret, "client_metadata_url": &o.MetadataURL,
		"issuer": &o.Issuer, "scopes": &o.Scopes, "callback_port": &o.CallbackPort,
	})
}

func readServers(top proxyconfig.Value, more proxyconfig.Fields) ([]Server, error) {
	byName := map[string]*Server{}
	entries := map[string]proxyconfig.Value{}
	specs, err := top.Servers(more, func(entry proxyconfig.Value) proxyconfig.Fields {
		s := &Server{}
		byName[entry.Name()] = s
		entries[entry.Name()] = entry
		return proxyconfig.Fields{
			"confirm": proxyconfig.Patterns(&s.Confirm), "per_key": &s.PerKey, "idle_timeout": &s.IdleTimeout, "oauth": s.OAuth.read,
		}
	})
	var servers []Server
	for _, spec := range specs {
		s := cmp.Or(byName[spec.Name], &Server{}) // a disabled entry is not read
		s.Spec = spec
		s.Secrets = slices.DeleteFunc(s.Secrets, keyVariable.MatchString)
		if s.usesKeyVariables() && !s.PerKey {
			return nil, entries[s.Name].Errorf("uses ${key:…}, which needs per_key: true")
		}
		servers = append(servers, *s)
	}
	return servers, err
}

func (s Server) usesKeyVariables() bool {
	texts := slices.Concat(s.Args, slices.Collect(maps.Values(s.Env)), slices.Collect(maps.Values(s.Headers)))
	return slices.ContainsFunc(texts, keyVariable.MatchString)
}

// ForKey puts a key's name and variables into the entry. A blank variable counts as missing, since it may be a limit.
func (s Server) ForKey(key string, variables map[string]string) (_ Server, err error) {
	name := cmp.Or(key, defaultKey)
	expand := func(text string) string {
		return keyVariable.ReplaceAllStringFunc(text, func(reference string) string {
			parts := keyVariable.FindStringSubmatch(reference)
			switch value := variables[parts[1]]; {
			case parts[1] == "name":
				return name
			case strings.TrimSpace(value) != "":
				return value
			case parts[2] == "":
				err = errors.Join(err, fmt.Errorf("the server %s needs %s in the env of the key %s", s.Name, parts[1], name))
			}
			return strings.TrimPrefix(parts[2], ":-")
		})
	}
	s.PerKey = false
	s.Args = slices.Clone(s.Args)
	for i, arg := range s.Args {
		s.Args[i] = expand(arg)
	}
	s.Env = maps.Collect(maps.All(s.Env))
	s.Headers = maps.Clone(s.Headers)
	for _, pairs := range []map[string]string{s.Env, s.Headers} {
		for name, value := range pairs {
			pairs[name] = expand(value)
		}
	}
	s.Secrets = s.OwnSecrets()
	return s, err
}

// SameConnection reports whether a server that was started for one entry can serve the other.
func (s Server) SameConnection(other Server) bool {
	// An entry's secrets include those of the entries before it, and Confirm is checked before a call reaches the server.
	s.Secrets, other.Secrets = nil, nil
	s.Confirm, other.Confirm = nil, nil
	return reflect.DeepEqual(s, other)
}
