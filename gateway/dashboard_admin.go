package main

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/internal/proxy"
)

type keyView struct {
	Name    string    `json:"name"`
	Rights  string    `json:"rights"`
	State   string    `json:"state"`
	Expires time.Time `json:"expires,omitzero"`
	LastUse time.Time `json:"lastUse,omitzero"`
}

type clientView struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Key     string    `json:"key"`
	Since   time.Time `json:"since"`
	LastUse time.Time `json:"lastUse,omitzero"`
}

func (g *gateway) showAccess(r *http.Request) (any, error) {
	viewer := g.key(r.Context())
	uses, err := g.lastUses(r.Context())
	if err != nil {
		return nil, err
	}
	keys, clients := []keyView{}, []clientView{}
	for _, k := range g.plan().keys {
		view := keyView{Name: k.name, Rights: k.describe(), State: "active", Expires: k.expires, LastUse: uses[k.name]}
		if g.isRevoked(k) {
			view.State = "revoked"
		} else if k.isExpired() {
			view.State = "expired"
		}
		if viewer.sees(k.name) {
			keys = append(keys, view)
		}
	}
	grants, err := g.grantsSeenBy(r)
	for _, grant := range grants {
		clients = append(clients, clientView{grant.ID, grant.ClientName, grant.Key, grant.Created, uses[grant.ID]})
	}
	slices.SortFunc(clients, func(a, b clientView) int { return b.Since.Compare(a.Since) })
	return map[string]any{"keys": keys, "clients": clients, "oauth": g.oauth != nil && g.plan().provider == nil}, err
}

func (g *gateway) grantsSeenBy(r *http.Request) ([]authserver.Grant, error) {
	if g.oauth == nil {
		return nil, nil
	}
	viewer := g.key(r.Context())
	grants, err := g.oauth.Grants(r.Context())
	return slices.DeleteFunc(grants, func(grant authserver.Grant) bool { return !viewer.sees(grant.Key) }), err
}

// describe words a key's rights for a person.
func (k *key) describe() string {
	var parts []string
	add := func(holds bool, format string, args ...any) {
		if holds {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(k.admin, "administrator")
	add(k.readOnly, "read-only")
	add(k.servers != nil, "servers: %s", cmp.Or(strings.Join(k.servers, ", "), "none"))
	add(k.include != nil, "only %s", strings.Join(k.include, ", "))
	add(len(k.exclude) > 0, "not %s", strings.Join(k.exclude, ", "))
	add(len(k.confirm) > 0, "waits for approval: %s", strings.Join(k.confirm, ", "))
	add(k.maxCalls > 0, "%d calls at once", k.maxCalls)
	add(k.callsPerMinute > 0, "%d calls a minute", k.callsPerMinute)
	add(!k.isLimited(), "every tool")
	return strings.Join(parts, "; ")
}

func (g *gateway) revokeClient(r *http.Request) (any, error) {
	grants, err := g.grantsSeenBy(r)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(grants, func(grant authserver.Grant) bool { return grant.ID == r.PathValue("id") }) {
		return nil, refusal{http.StatusNotFound, "that client is not signed in"}
	}
	err = g.oauth.Revoke(r.Context(), r.PathValue("id"))
	g.endInvalidRequests(r.Context())
	return struct{}{}, err
}

// revokeKey ends the key's present token. The gateway never writes to its file, so the key works again once it has a new one.
func (g *gateway) revokeKey(r *http.Request) (any, error) {
	k := g.plan().named(r.PathValue("name"))
	if k == nil {
		return nil, refusal{http.StatusNotFound, "there is no such key in the file"}
	}
	err := g.revocations().Put(r.Context(), k.fingerprint(), k.fingerprint())
	g.readRevocations(r.Context())
	g.endInvalidRequests(r.Context())
	return struct{}{}, err
}

func (g *gateway) namedServer(r *http.Request) (*proxy.Server, error) {
	s := g.pool.Find(r.PathValue("name"))
	if s == nil || !g.key(r.Context()).reaches(s) {
		return nil, refusal{http.StatusNotFound, "there is no such server"}
	}
	return s, nil
}

func (g *gateway) showLog(r *http.Request) (any, error) {
	s, err := g.namedServer(r)
	if err != nil {
		return nil, err
	}
	lines := append(append([]proxy.Problem{}, s.Log()...), s.Status().Problems...)
	slices.SortStableFunc(lines, func(a, b proxy.Problem) int { return a.Time.Compare(b.Time) })
	return lines, nil
}

func (g *gateway) restartServer(r *http.Request) (any, error) {
	s, err := g.namedServer(r)
	if err == nil {
		g.pool.Restart(s.Name)
	}
	return struct{}{}, err
}

// startLogin returns the address at which the person signs the gateway in to a server. The rest happens when they come back.
func (g *gateway) startLogin(r *http.Request) (any, error) {
	s, err := g.namedServer(r)
	if err != nil {
		return nil, err
	}
	var page struct{ Base string } // behind a proxy, only the browser knows it
	if err := readBody(r, &page); err != nil {
		return nil, err
	}
	redirect := cmp.Or(g.base, strings.TrimSuffix(page.Base, "/")) + callbackPath
	addresses, ended := make(chan string, 1), make(chan error, 1)
	g.background.Go(func() {
		err := g.callbacks.Run(g.life, g.logins, s.Spec, redirect, func(address string) { addresses <- address })
		if err == nil {
			g.pool.Restart(s.Name)
		}
		ended <- err
	})
	select {
	case address := <-addresses:
		return map[string]string{"url": address}, nil
	case err := <-ended:
		return nil, err
	}
}
