// Package home is the home as a caller may see it: what the policy permits, what a name means, and what a call would act on.
package home

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the home's zone must load on a machine that has no zone files

	"github.com/mcps/mcps/homeassistant/internal/access"
	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/match"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/near"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	// FewEntities is how many entities are fetched one by one before fetching all is cheaper.
	FewEntities = 10
	suggestions = 3
)

// A Home is one Home Assistant under the user's policy. It is safe for concurrent use.
type Home struct {
	HA     *ha.Client
	Policy access.Policy

	parsed parsedNames
	search searchIndex
}

// A View is the home as one call may see it. Every entity that reaches a model passes through it.
type View struct {
	*Home
	Policy access.Policy // the home's, with what is exposed just now
	// Zone is the home's time zone, or else UTC. Every time in a result shows which.
	Zone *time.Location
	// All is every entity, hidden or not, in order of id. It is shared, and empty until Load.
	All []ha.State
	// Notes say what a name was taken for, and what a call left alone.
	Notes note.List

	loaded  bool
	entries map[string]ha.Entry // of the registry, once a name has been looked up
}

// NewView returns a view that fetches entities as they are needed. A policy needs
// all of them, to tell an entity's id from other text with a dot in it.
func (h *Home) NewView(ctx context.Context) (*View, error) {
	v := &View{Home: h, Policy: h.Policy, Zone: time.UTC}
	config, err := h.HA.Config(ctx)
	if err != nil && !httpclient.Is(err, httpclient.NotFound) {
		return nil, err
	}
	if zone, err := time.LoadLocation(config.TimeZone); err == nil {
		v.Zone = zone
	}
	if h.Policy.Active() {
		return v, v.Load(ctx)
	}
	return v, nil
}

// Now returns the time in the home.
func (v *View) Now() time.Time { return time.Now().In(v.Zone).Truncate(time.Second) }

// Load fetches every entity, once.
func (v *View) Load(ctx context.Context) (err error) {
	if v.loaded {
		return nil
	}
	v.All, err = v.HA.States(ctx)
	if err != nil {
		return err
	}
	if v.Policy.ExposedOnly {
		v.Policy.Exposed, err = v.HA.Exposed(ctx)
		if err != nil {
			return fmt.Errorf("HA_EXPOSED_ONLY needs to know what is exposed: %w", err)
		}
	}
	v.loaded = true
	return nil
}

// Get returns a loaded entity, hidden or not.
func (v *View) Get(id string) (ha.State, bool) {
	i, found := slices.BinarySearchFunc(v.All, id, func(s ha.State, id string) int { return strings.Compare(s.ID, id) })
	if !found {
		return ha.State{}, false
	}
	return v.All[i], true
}

func (v *View) state(id string) ha.State {
	s, _ := v.Get(id)
	return s
}

// byID returns the entity that has an id. It fails only if there is one that is hidden, or if Home Assistant does.
func (v *View) byID(ctx context.Context, id string) (s ha.State, found bool, err error) {
	id = normalID(id)
	if isID(id) && !v.loaded {
		s, err = v.HA.State(ctx, id)
		if !httpclient.Is(err, httpclient.NotFound) {
			return s, err == nil, err
		}
	}
	if err := v.Load(ctx); err != nil {
		return s, false, err
	}
	if v.Hides(id) {
		return s, false, v.missing(id)
	}
	s, found = v.Get(id)
	return s, found, nil
}

func normalID(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func isID(text string) bool {
	return slices.Equal(access.Mentions(text), []string{text}) && strings.Trim(text, ".") == text
}

// ErrMissing is behind the error for a name that no visible entity has.
var ErrMissing = errors.New("there is no entity")

// missing is the same for a hidden entity as for none.
func (v *View) missing(name string) error {
	if id := normalID(name); isID(id) && !v.Policy.Permits(id) {
		return fmt.Errorf("%s is outside what %s permit%s", id, v.Policy.Settings(), v.nearNames(id))
	}
	return fmt.Errorf("%w %q%s", ErrMissing, clip.Abbreviate(name, 100), v.nearNames(normalID(name)))
}

// requireIDs is for ids that Home Assistant gets as they are, so that no name will do.
func (v *View) requireIDs(ctx context.Context, ids []string) error {
	if len(ids) > FewEntities {
		if err := v.Load(ctx); err != nil {
			return err
		}
	}
	for _, id := range ids {
		_, found, err := v.byID(ctx, id)
		if err != nil {
			return err
		}
		if !found {
			return v.missing(id)
		}
	}
	return nil
}

// Visible returns the entities that the policy permits.
func (v *View) Visible() []ha.State {
	return slices.DeleteFunc(slices.Clone(v.All), func(s ha.State) bool { return !v.Policy.Permits(s.ID) })
}

// Hides reports whether id is an entity that the policy keeps from the model.
func (v *View) Hides(id string) bool {
	_, exists := v.Get(id)
	return exists && !v.Policy.Permits(id)
}

// nearNames ends an error with the available entities that id may have meant.
func (v *View) nearNames(id string) string {
	others := slices.DeleteFunc(v.Visible(), func(s ha.State) bool { return s.ID == id || !s.Available() })
	names := near.Names(id, IDs(others), suggestions)
	if len(names) == 0 {
		found := match.Search(id, others, func(s ha.State) match.Item { return searchItem(s, ha.Entry{}) }).Found
		names = IDs(found[:min(len(found), suggestions)])
	}
	return DidYouMean(names, "search_entities")
}

// DidYouMean ends an error with names, or else with the tool that finds some.
func DidYouMean(names []string, finder string) string {
	if len(names) == 0 {
		return "; use " + finder
	}
	return "; did you mean " + strings.Join(names, " or ") + "?"
}

// IDs returns the ids of states.
func IDs(states []ha.State) []string {
	names := make([]string, len(states))
	for i, s := range states {
		names[i] = s.ID
	}
	return names
}

// Passes reports whether a filter, which may be empty, lets value through.
func Passes(filter []string, value string) bool {
	return len(filter) == 0 || slices.Contains(filter, value)
}

// DomainsOf lists the domains of states that are in order of id.
func DomainsOf(states []ha.State) (domains []string) {
	for _, s := range states {
		domains = append(domains, ha.Domain(s.ID))
	}
	return slices.Compact(domains)
}
