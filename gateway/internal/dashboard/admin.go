package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/gateway/internal/authserver"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/fleet"
	"github.com/mcps/mcps/internal/mcp/clients"
	"github.com/mcps/mcps/internal/proxy"
)

type keyView struct {
	Name    string    `json:"name"`
	Rights  string    `json:"rights"`
	State   string    `json:"state"`
	Expires time.Time `json:"expires,omitzero"`
	LastUse time.Time `json:"lastUse,omitzero"`
	// IsLastAdmin says that no other key could run the dashboard.
	IsLastAdmin bool `json:"isLastAdmin"`
}

type clientView struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Key     string    `json:"key"`
	Since   time.Time `json:"since"`
	LastUse time.Time `json:"lastUse,omitzero"`
}

func (d views) showAccess(r *http.Request) (any, error) {
	viewer := d.Access.Keys.Of(r.Context())
	uses, err := d.Access.Requests.LastUses(r.Context())
	if err != nil {
		return nil, err
	}
	keys, clients := []keyView{}, []clientView{}
	for _, k := range d.Access.Keys.File().Keys {
		view := keyView{Name: k.Name, Rights: describe(k), State: "active", Expires: k.Expires, LastUse: uses[k.Name]}
		if d.Access.Keys.IsRevoked(k) {
			view.State = "revoked"
		} else if k.IsExpired() {
			view.State = "expired"
		}
		isOtherAdmin := func(other *config.Key) bool {
			return other != k && other.Admin && other.HasToken() && !other.IsExpired() && !d.Access.Keys.IsRevoked(other)
		}
		view.IsLastAdmin = k.Admin && d.Access.Keys.File().FindKey(isOtherAdmin) == nil
		if viewer.Sees(k.Name) {
			keys = append(keys, view)
		}
	}
	grants, err := d.Access.Door.Clients(r.Context(), d.Access.Keys.Of(r.Context()))
	for _, grant := range grants {
		clients = append(clients, clientView{grant.ID, grant.ClientName, grant.Key, grant.Created, uses[grant.ID]})
	}
	slices.SortFunc(clients, func(a, b clientView) int { return b.Since.Compare(a.Since) })
	return map[string]any{"keys": keys, "clients": clients, "oauth": d.Access.Door.IssuesTokens()}, err
}

// describe words a key's rights for a person.
func describe(k *config.Key) string {
	var parts []string
	add := func(holds bool, format string, args ...any) {
		if holds {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(k.Admin, "administrator")
	add(k.ReadOnly, "read-only")
	add(k.Servers != nil, "servers: %s", cmp.Or(strings.Join(k.Servers, ", "), "none"))
	add(k.Include != nil, "only %s", strings.Join(k.Include, ", "))
	add(len(k.Exclude) > 0, "not %s", strings.Join(k.Exclude, ", "))
	add(len(k.Confirm) > 0, "waits for approval: %s", strings.Join(k.Confirm, ", "))
	add(k.MaxCalls > 0, "%d calls at once", k.MaxCalls)
	add(k.CallsPerMinute > 0, "%d calls a minute", k.CallsPerMinute)
	add(!k.IsLimited(), "every tool")
	return strings.Join(parts, "; ")
}

func (d views) revokeClient(r *http.Request) (any, error) {
	grants, err := d.Access.Door.Clients(r.Context(), d.Access.Keys.Of(r.Context()))
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(grants, func(grant authserver.Grant) bool { return grant.ID == r.PathValue("id") }) {
		return nil, refusal{http.StatusNotFound, "that client is not signed in"}
	}
	return struct{}{}, d.Access.Door.RevokeClient(r.Context(), r.PathValue("id"))
}

// revokeKey ends the key's present token. The gateway never writes to its file, so the key works again once it has a new one.
func (d views) revokeKey(r *http.Request) (any, error) {
	k := d.Access.Keys.File().Key(r.PathValue("name"))
	if k == nil {
		return nil, refusal{http.StatusNotFound, "there is no such key in the file"}
	}
	err := d.Access.Keys.Revoke(r.Context(), k)
	d.Access.Enforce(context.WithoutCancel(r.Context()))
	return struct{}{}, err
}

func (d views) namedServer(r *http.Request) (*fleet.Member, error) {
	s := d.Fleet.Find(r.PathValue("name"))
	if s == nil || !d.Access.Rights.Reaches(d.Access.Keys.Of(r.Context()), s.Name) {
		return nil, refusal{http.StatusNotFound, "there is no such server"}
	}
	return s, nil
}

func (d views) showLog(r *http.Request) (any, error) {
	s, err := d.namedServer(r)
	if err != nil {
		return nil, err
	}
	lines := append(append([]proxy.Problem{}, s.Log()...), s.Status().Problems...)
	slices.SortStableFunc(lines, func(a, b proxy.Problem) int { return a.Time.Compare(b.Time) })
	return lines, nil
}

func (d views) restartServer(r *http.Request) (any, error) {
	s, err := d.namedServer(r)
	if err == nil {
		d.Fleet.Restart(s.Name)
	}
	return struct{}{}, err
}

type entryView struct {
	Client string `json:"client"`
	Place  string `json:"place"`
	Text   string `json:"text"`
	Masked string `json:"masked"`
	// Ready says that the text will work as it is.
	Ready bool `json:"ready"`
}

func (d views) showEntries(r *http.Request) (any, error) {
	var asked struct{ URL, Token string } // behind a proxy, only the browser knows the address
	if err := readBody(r, &asked); err != nil {
		return nil, err
	}
	token := strings.TrimSpace(asked.Token)
	if token != "" {
		if _, err := d.Access.Door.SignIn(r, "", token); err != nil {
			return nil, fmt.Errorf("that token would not let a client in: %w", err)
		}
	}
	var entries []entryView
	for _, name := range clients.Names() {
		c, _ := clients.Named(name)
		if !c.TakesURL() {
			continue
		}
		text := c.PrintRemote("gateway", asked.URL, cmp.Or(token, "none"))
		masked := c.PrintRemote("gateway", asked.URL, "••••••••")
		entries = append(entries, entryView{name, c.Place, text, masked, token != "" || d.Site.NoAuth})
	}
	return entries, nil
}
