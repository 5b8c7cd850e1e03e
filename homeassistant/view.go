package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/access"
	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/match"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/near"
)

const (
	// fewEntities is how many entities are fetched one by one before fetching all is cheaper.
	fewEntities = 10
	suggestions = 3
)

// A view is the home as one call may see it. Every entity that reaches a model passes through it.
type view struct {
	*home
	policy access.Policy // the home's, with what is exposed just now
	all    []ha.State
	byID   map[string]ha.State // nil until load
}

// newView returns a view that fetches entities as they are needed. A policy needs
// all of them, to tell an entity's id from other text with a dot in it.
func (h *home) newView(ctx context.Context) (*view, error) {
	if h.policy.Active() {
		return h.loadView(ctx)
	}
	return &view{home: h, policy: h.policy}, nil
}

// loadView returns a view with every entity fetched.
func (h *home) loadView(ctx context.Context) (*view, error) {
	v := &view{home: h, policy: h.policy}
	return v, v.load(ctx)
}

func (v *view) load(ctx context.Context) (err error) {
	if v.byID != nil {
		return nil
	}
	v.all, err = v.ha.States(ctx)
	if err != nil {
		return err
	}
	if v.policy.ExposedOnly {
		v.policy.Exposed, err = v.ha.Exposed(ctx)
		if err != nil {
			return fmt.Errorf("HA_EXPOSED_ONLY needs to know what is exposed: %w", err)
		}
	}
	v.byID = make(map[string]ha.State, len(v.all))
	for _, s := range v.all {
		v.byID[s.ID] = s
	}
	return nil
}

func (v *view) visible() []ha.State {
	return slices.DeleteFunc(slices.Clone(v.all), func(s ha.State) bool { return !v.policy.Permits(s.ID) })
}

// hides reports whether id is an entity that the policy keeps from the model.
func (v *view) hides(id string) bool {
	_, exists := v.byID[id]
	return exists && !v.policy.Permits(id)
}

// entity returns the named entity, or an error with near names.
func (v *view) entity(ctx context.Context, id string) (ha.State, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	wellFormed := slices.Equal(access.Mentions(id), []string{id}) && strings.Trim(id, ".") == id
	if wellFormed && !v.policy.Permits(id) {
		return ha.State{}, fmt.Errorf("%s is outside what %s permit%s", id, v.policy.Settings(), v.nearNames(id))
	}
	if wellFormed && v.byID == nil {
		if s, err := v.ha.State(ctx, id); !httpclient.Is(err, httpclient.NotFound) {
			return s, err
		}
	}
	if err := v.load(ctx); err != nil {
		return ha.State{}, err
	}
	if s, ok := v.byID[id]; ok && v.policy.Permits(id) {
		return s, nil
	}
	return ha.State{}, fmt.Errorf("there is no entity %q%s", clip.Abbreviate(id, 100), v.nearNames(id))
}

// entityOf is entity for a tool that takes only some domains.
func (v *view) entityOf(ctx context.Context, id string, domains ...string) (ha.State, error) {
	s, err := v.entity(ctx, id)
	if err == nil && !slices.Contains(domains, ha.Domain(s.ID)) {
		err = fmt.Errorf("%s is no %s; search_entities with domain=%[2]s finds one", s.ID, domains[0])
	}
	return s, err
}

// lookUp is entity for each of names.
func (v *view) lookUp(ctx context.Context, names []string) (states []ha.State, err error) {
	if len(names) > fewEntities {
		err = v.load(ctx)
	}
	states = make([]ha.State, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		states[i], err = v.entity(ctx, names[i])
	}
	return states, err
}

// nearNames ends an error with the available entities that id may have meant.
func (v *view) nearNames(id string) string {
	others := slices.DeleteFunc(v.visible(), func(s ha.State) bool { return s.ID == id || !s.Available() })
	names := near.Names(id, ids(others), suggestions)
	if len(names) == 0 {
		found := match.Search(id, others, func(s ha.State) match.Item { return searchItem(s, ha.Entry{}) }).Found
		names = ids(found[:min(len(found), suggestions)])
	}
	return didYouMean(names, "search_entities")
}

func didYouMean(names []string, finder string) string {
	if len(names) == 0 {
		return "; use " + finder
	}
	return "; did you mean " + strings.Join(names, " or ") + "?"
}

func ids(states []ha.State) []string {
	names := make([]string, len(states))
	for i, s := range states {
		names[i] = s.ID
	}
	return names
}

// clean copies a JSON value without camera tokens, and without whatever names a hidden entity.
func (v *view) clean(value any) any {
	switch value := value.(type) {
	case map[string]any:
		cleaned := make(map[string]any, len(value))
		for key, item := range value {
			if !holdsToken(key, item) && !v.withholds(key) && !v.withholds(item) {
				cleaned[key] = v.clean(item)
			}
		}
		return cleaned
	case []any:
		cleaned := make([]any, 0, len(value))
		for _, item := range value {
			if !v.withholds(item) {
				cleaned = append(cleaned, v.clean(item))
			}
		}
		return cleaned
	case string:
		return withoutToken(value)
	}
	return value
}

func holdsToken(key string, value any) bool {
	text, _ := value.(string)
	return key == "access_token" || strings.HasPrefix(key, "entity_picture") && strings.Contains(text, "token=")
}

// withoutToken takes the tokens out of any addresses in text, and keeps the rest, which may be a person's own words.
func withoutToken(text string) string {
	if !strings.Contains(text, "token=") {
		return text
	}
	return regexp.MustCompile(`([?&;]token=)[^\s&"')]+`).ReplaceAllString(text, "${1}REMOVED")
}

func (v *view) withholds(value any) bool {
	if record, ok := value.(map[string]any); ok {
		id, _ := record["entity_id"].(string)
		return v.hides(id)
	}
	text, _ := value.(string)
	return v.policy.Active() && slices.ContainsFunc(access.Mentions(text), v.hides)
}

func (v *view) attributes(s ha.State) map[string]any { return v.clean(s.Attributes).(map[string]any) }
