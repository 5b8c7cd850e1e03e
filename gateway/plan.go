package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/proxy"
)

const defaultApprovalTimeout = 5 * time.Minute

// A plan is what the file asks for. It never changes; a reload makes a new one.
type plan struct {
	servers         []proxy.Spec
	keys            []*key
	provider        *authserver.Provider // or nil
	discovery       bool
	dashboard       bool
	metricsToken    string
	approvalTimeout time.Duration
}

func (g *gateway) plan() *plan { return g.current.Load() }

func (g *gateway) readPlan() (*plan, error) {
	file, err := proxy.ReadFile(string(g.File), g.env.Environ)
	if err != nil {
		return nil, err
	}
	p := &plan{dashboard: true}
	var keys []proxy.Value
	readKeys := func(v proxy.Value) (err error) {
		keys, err = v.Members()
		return err
	}
	p.servers, err = file.Servers(proxy.Fields{
		"discovery": &p.discovery, "dashboard": &p.dashboard, "keys": readKeys,
		"metrics_token": &p.metricsToken, "approval_timeout": &p.approvalTimeout,
		"oidc": func(v proxy.Value) error { return p.readProvider(v, g.base) },
	})
	if err != nil {
		return nil, err
	}
	p.approvalTimeout = cmp.Or(p.approvalTimeout, defaultApprovalTimeout)
	for _, entry := range keys {
		err = errors.Join(err, p.addKey(entry))
	}
	g.env.Secrets.Add(p.secrets()...)
	if err != nil {
		return nil, err
	}
	return p, p.checkAgainst(*g.env.Site)
}

func (p *plan) readProvider(v proxy.Value, base string) error {
	c := authserver.ProviderConfig{Claim: "sub"}
	unknown, err := v.Decode(proxy.Fields{
		"issuer": &c.Issuer, "audience": &c.Audience, "claim": &c.Claim, "client_id": &c.ClientID, "client_secret": &c.ClientSecret,
	})
	switch {
	case err != nil:
		return err
	case len(unknown) > 0:
		return unknown[0].Errorf("is not known; oidc has issuer, audience, claim, client_id and client_secret")
	case c.Issuer == "":
		return v.Errorf("needs an issuer")
	case base == "":
		return v.Errorf("needs GATEWAY_PUBLIC_URL, by which clients find the provider")
	}
	p.provider = authserver.NewProvider(c, base)
	return nil
}

func (p *plan) secrets() []string {
	secrets := []string{p.metricsToken}
	if p.provider != nil {
		secrets = append(secrets, p.provider.ClientSecret)
	}
	for _, k := range p.keys {
		secrets = append(secrets, k.secrets...)
	}
	return secrets
}

// checkAgainst reports keys that do not go with the common settings.
func (p *plan) checkAgainst(site httpserver.Site) error {
	if site.Addr == "" || len(p.keys) == 0 {
		return nil
	}
	site.OwnSignIns = true
	common, err := httpserver.NewAuth(&site)
	if err != nil {
		return err
	}
	for _, name := range []string{"MCP_HTTP_TOKEN", "MCP_HTTP_TOKEN_FILE"} {
		if k := p.withHash(common.Fingerprint(name)); k != nil {
			return fmt.Errorf("%s and %s have the same token", k.name, name)
		}
	}
	return nil
}

func (p *plan) findKey(matches func(*key) bool) *key {
	if i := slices.IndexFunc(p.keys, matches); i >= 0 {
		return p.keys[i]
	}
	return nil
}

func (p *plan) named(name string) *key { return p.findKey(func(k *key) bool { return k.name == name }) }

// withHash finds a key by the hash of its token, so that the time it takes says nothing about the token.
func (p *plan) withHash(hash string) *key {
	return p.findKey(func(k *key) bool { return k.hash == hash && hash != "" })
}

func (p *plan) server(name string) (proxy.Spec, bool) {
	i := slices.IndexFunc(p.servers, func(s proxy.Spec) bool { return s.Name == name })
	if i < 0 {
		return proxy.Spec{}, false
	}
	return p.servers[i], true
}
