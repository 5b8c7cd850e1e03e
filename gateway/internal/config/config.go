// Package config is the gateway's file: what it asks for, its keys, and editing it.
package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/settings"
	proxyconfig "github.com/mcps/mcps/internal/proxy/config"
)

const defaultApprovalTimeout = 5 * time.Minute

// A File is what the file asks for. It never changes; a reload makes a new one.
type File struct {
	Servers         []Server
	Keys            []*Key
	Provider        authserver.ProviderConfig // without an Issuer if there is none
	Discovery       bool
	Dashboard       bool
	MetricsToken    string
	ApprovalTimeout time.Duration
	// Variables are the names of those that it took from the environment.
	Variables []string
	// Content is what it was read from.
	Content []byte
}

// Parse reads the content of the file at path. It adds the secrets that it meets to secrets, also if the file has a mistake.
func Parse(path string, content []byte, environ settings.Environ, secrets redact.Redactor) (*File, error) {
	top, err := proxyconfig.Parse(path, content, environ)
	if err != nil {
		return nil, err
	}
	f := &File{Dashboard: true, Content: content}
	var keys []proxyconfig.Value
	readKeys := func(v proxyconfig.Value) (err error) {
		keys, err = v.Members()
		return err
	}
	f.Servers, err = readServers(top, proxyconfig.Fields{
		"discovery": &f.Discovery, "dashboard": &f.Dashboard, "keys": readKeys,
		"metrics_token": &f.MetricsToken, "approval_timeout": &f.ApprovalTimeout, "oidc": f.readProvider,
	})
	if err != nil {
		return nil, err
	}
	f.ApprovalTimeout = cmp.Or(f.ApprovalTimeout, defaultApprovalTimeout)
	for _, entry := range keys {
		err = errors.Join(err, f.addKey(entry))
	}
	secrets.Add(f.secrets()...)
	f.Variables = top.Variables()
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) readProvider(v proxyconfig.Value) error {
	c := &f.Provider
	c.Claim = "sub"
	var scopes []string
	unknown, err := v.Decode(proxyconfig.Fields{
		"scopes": &scopes,
		"issuer": &c.Issuer, "audience": &c.Audience, "claim": &c.Claim, "client_id": &c.ClientID, "client_secret": &c.ClientSecret,
	})
	c.Scopes = strings.Join(scopes, " ")
	switch {
	case err != nil:
		return err
	case len(unknown) > 0:
		return unknown[0].Errorf("is not known; oidc has issuer, audience, claim, scopes, client_id and client_secret")
	case c.Issuer == "":
		return v.Errorf("needs an issuer")
	}
	return nil
}

func (f *File) secrets() []string {
	secrets := []string{f.MetricsToken, f.Provider.ClientSecret}
	for _, s := range f.Servers {
		secrets = append(append(secrets, s.Secrets...), s.OAuth.ClientSecret)
	}
	for _, k := range f.Keys {
		secrets = append(secrets, k.secrets...)
	}
	return secrets
}

// FindKey returns the first key that matches, or nil.
func (f *File) FindKey(matches func(*Key) bool) *Key {
	if i := slices.IndexFunc(f.Keys, matches); i >= 0 {
		return f.Keys[i]
	}
	return nil
}

// Key returns the key of the given name, or nil.
func (f *File) Key(name string) *Key { return f.FindKey(func(k *Key) bool { return k.Name == name }) }

// KeyWithHash finds a key by the hash of its token, so that the time it takes says nothing about the token.
func (f *File) KeyWithHash(hash string) *Key {
	return f.FindKey(func(k *Key) bool { return k.hash == hash && hash != "" })
}

// Server returns the entry of the given name.
func (f *File) Server(name string) (Server, bool) {
	i := slices.IndexFunc(f.Servers, func(s Server) bool { return s.Name == name })
	if i < 0 {
		return Server{}, false
	}
	return f.Servers[i], true
}
