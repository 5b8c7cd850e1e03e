package ha

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

// A State is an entity as it is or was.
type State struct {
	ID          string         `json:"entity_id"`
	State       string         `json:"state"`
	Attributes  map[string]any `json:"attributes"`
	LastChanged time.Time      `json:"last_changed"`
	LastUpdated time.Time      `json:"last_updated"`
}

// Domain returns the part of an entity id before the dot.
func Domain(id string) string {
	domain, _, _ := strings.Cut(id, ".")
	return domain
}

// Text returns an attribute that is a string, or "".
func (s State) Text(attribute string) string {
	text, _ := s.Attributes[attribute].(string)
	return text
}

// Name is what people call the entity, or "".
func (s State) Name() string { return s.Text("friendly_name") }

// Unit is the unit of the state, or "".
func (s State) Unit() string { return s.Text("unit_of_measurement") }

// Has reports whether the entity supports a feature, which is one bit.
func (s State) Has(feature int64) bool {
	features, _ := s.Attributes["supported_features"].(float64)
	return int64(features)&feature != 0
}

// Available reports whether a service call would reach the entity.
func (s State) Available() bool { return s.State != "unavailable" }

// Members returns the entities to which a group passes calls on.
func (s State) Members() []string {
	if Domain(s.ID) == "scene" {
		return nil
	}
	return slices.Concat(Strings(s.Attributes["entity_id"]), Strings(s.Attributes["group_entities"]))
}

// Strings returns the strings of a JSON value that is one, or a list of them.
func Strings(v any) (texts []string) {
	for _, item := range list(v) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// list reads a JSON value where one item may stand for a list.
func list(v any) []any {
	if items, ok := v.([]any); ok || v == nil {
		return items
	}
	return []any{v}
}

// States returns every entity, in order of id. The list is shared, so it must not be changed.
func (c *Client) States(ctx context.Context) ([]State, error) {
	if states, ok := c.mirrored(ctx); ok {
		return states, nil
	}
	var states []State
	err := c.get(ctx, httpclient.Request{Path: httpclient.At("/api/states")}, &states)
	slices.SortFunc(states, func(a, b State) int { return strings.Compare(a.ID, b.ID) })
	return states, err
}

// State returns one entity.
func (c *Client) State(ctx context.Context, id string) (State, error) {
	var state State
	err := c.get(ctx, httpclient.Request{Path: httpclient.At("/api/states/{}", id)}, &state)
	if err == nil && state.ID == "" {
		err = c.web.Unexpected("is not an entity")
	}
	return state, err
}

// Picture returns what a camera or an image entity shows now.
func (c *Client) Picture(ctx context.Context, id string) ([]byte, error) {
	request := httpclient.Request{Path: httpclient.At("/api/{}_proxy/{}", Domain(id), id), Header: http.Header{"Accept": {"image/*"}}}
	var reply httpclient.Reply
	err := c.guarded("", func() (err error) {
		reply, err = c.web.Do(ctx, request)
		return err
	})
	return reply.Body, err
}
