package ha

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

const editingAutomations = "the files of automations and scenes"

// Definition returns an automation, a script or a scene. It stays JSON text, because the order of variables matters.
func (c *Client) Definition(ctx context.Context, s State) (json.RawMessage, error) {
	var reply struct{ Config json.RawMessage }
	if Domain(s.ID) != "scene" {
		err := c.ask(ctx, Domain(s.ID)+"/config", fields{"entity_id": s.ID}, &reply)
		return reply.Config, err
	}
	if id := s.Text("id"); id != "" {
		path := httpclient.At("/api/config/scene/config/{}", id)
		err := c.guarded(editingAutomations, func() error { return c.web.Get(ctx, path, nil, &reply.Config) })
		if !httpclient.Is(err, httpclient.NotFound) {
			return reply.Config, err
		}
	}
	return json.Marshal(fields{
		"name": s.Name(), "entities": s.Attributes["entity_id"], "note": "It is not in scenes.yaml, so what it sets cannot be read.",
	})
}

// Users returns the automations, scripts, scenes and groups that name an entity.
func (c *Client) Users(ctx context.Context, entity string) ([]string, error) {
	var related map[string][]string
	err := c.ask(ctx, "search/related", fields{"item_type": "entity", "item_id": entity}, &related)
	users := slices.Concat(related["automation"], related["script"], related["scene"], related["group"])
	slices.Sort(users)
	return users, err
}

// A Run is the outline of a trace.
type Run struct {
	ID           string `json:"run_id"`
	State        string `json:"state"`
	Execution    string `json:"script_execution"`
	Trigger      string `json:"trigger"`
	Error        string `json:"error"`
	NotTriggered bool   `json:"not_triggered"` // a trigger looked at a change, and did not fire
	Timestamp    struct{ Start time.Time }
}

// Runs returns the runs that are kept of the automation or script with a configuration id, newest first.
func (c *Client) Runs(ctx context.Context, domain, id string) ([]Run, error) {
	var runs []Run
	err := c.ask(ctx, "trace/list", fields{"domain": domain, "item_id": id}, &runs)
	runs = slices.DeleteFunc(runs, func(r Run) bool { return r.NotTriggered })
	slices.SortFunc(runs, func(a, b Run) int { return b.Timestamp.Start.Compare(a.Timestamp.Start) })
	return runs, err
}

// RunIn returns the run of an automation that a call started, given the call's context, or none.
func (c *Client) RunIn(ctx context.Context, id, callContext string) (Run, error) {
	runs, err := c.Runs(ctx, "automation", id)
	for _, run := range runs {
		var trace struct {
			Context struct {
				ID     string
				Parent string `json:"parent_id"`
			}
		}
		if err := c.ask(ctx, "trace/get", fields{"domain": "automation", "item_id": id, "run_id": run.ID}, &trace); err != nil {
			return Run{}, err
		}
		if callContext != "" && (trace.Context.Parent == callContext || trace.Context.ID == callContext) {
			return run, nil
		}
	}
	return Run{}, err
}

// A Step is a trigger, a condition or an action that a run came to.
type Step struct {
	Path      string
	Timestamp time.Time
	Result    map[string]any
	Error     string
}

// Steps returns those of one run, in order, and the automation as it was then.
func (c *Client) Steps(ctx context.Context, domain, id, run string) (steps []Step, config json.RawMessage, err error) {
	var reply struct {
		Trace  map[string][]Step
		Config json.RawMessage
	}
	err = c.ask(ctx, "trace/get", fields{"domain": domain, "item_id": id, "run_id": run}, &reply)
	for _, repeats := range reply.Trace {
		steps = append(steps, repeats...)
	}
	slices.SortFunc(steps, func(a, b Step) int { return a.Timestamp.Compare(b.Timestamp) })
	return steps, reply.Config, err
}

func storedAutomation(id string) httpclient.Path {
	return httpclient.At("/api/config/automation/config/{}", id)
}

// StoredAutomation returns an automation as automations.yaml has it.
func (c *Client) StoredAutomation(ctx context.Context, id string) (json.RawMessage, error) {
	var config json.RawMessage
	err := c.guarded(editingAutomations, func() error { return c.web.Get(ctx, storedAutomation(id), nil, &config) })
	return config, err
}

// StoreAutomation has Home Assistant validate an automation, then write it to automations.yaml, and later load it.
func (c *Client) StoreAutomation(ctx context.Context, id string, config json.RawMessage) error {
	request := httpclient.Request{Method: http.MethodPost, Path: storedAutomation(id), Body: httpclient.JSONBody(config)}
	var reply struct{ Result string }
	err := c.guarded(editingAutomations, func() error { return c.web.JSON(ctx, request, &reply) })
	if err == nil && reply.Result != "ok" {
		e := c.web.Unexpected("does not say that the automation was saved")
		e.Uncertain = true
		return e
	}
	return err
}
