package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

type setAutomationArgs struct {
	ID     string `json:"entity_id,omitempty" help:"The one to replace"`
	Config string `json:"config"              help:"YAML or JSON: alias, triggers, conditions, actions"`
}

type setAutomationResult struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	ID      string `json:"entity_id,omitempty"`
	Former  any    `json:"former,omitempty"`
}

func (h *handlers) setAutomation(ctx context.Context, in setAutomationArgs) (setAutomationResult, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return setAutomationResult{}, err
	}
	draft, err := v.draftAutomation(ctx, in)
	if err != nil {
		return setAutomationResult{}, fmt.Errorf("nothing was saved: %w", err)
	}
	// From here on, a failure also returns the former version, in case it has been overwritten.
	var result setAutomationResult
	if draft.former != nil {
		result.Former = draft.former
	}
	err = h.HA.StoreAutomation(ctx, draft.id, draft.config.JSON())
	if e, ok := errors.AsType[*httpclient.Error](err); ok && e.Kind == httpclient.Rejected {
		e.Advice = "Mend config and try again"
		return setAutomationResult{}, fmt.Errorf("nothing was saved: %w", err)
	}
	if err != nil {
		return result, err
	}
	loaded, err := h.loadAutomation(ctx, draft)
	if err != nil {
		return result, fmt.Errorf("it was saved in automations.yaml with the id %s, but has not been seen to load: %w", draft.id, err)
	}
	result.Success = true
	result.ID = loaded.ID
	result.Message = "Saved and loaded; it is " + loaded.State
	return result, nil
}

// An automationDraft has been checked, but not yet saved.
type automationDraft struct {
	id             string
	config, former *jsontree.Node
}

func (v *view) draftAutomation(ctx context.Context, in setAutomationArgs) (draft automationDraft, err error) {
	draft.config, err = parseAutomation(in.Config)
	if err != nil {
		return draft, err
	}
	if in.ID == "" {
		draft.id = strconv.FormatInt(time.Now().UnixMilli(), 10) // as Home Assistant's editor does
		err = v.checkNewAutomation(draft.config)
	} else {
		draft.id, draft.former, err = v.formerAutomation(ctx, in.ID)
	}
	if err != nil {
		return draft, err
	}
	// Home Assistant would store another id as it is, and so make two automations with one.
	if given := draft.config.Text("id"); given != "" && given != draft.id {
		return draft, fmt.Errorf(
			"config has the id %q; leave that out, and give entity_id to replace an automation",
			clip.Abbreviate(given, 100),
		)
	}
	draft.config.Set("id", jsontree.NewString(draft.id))
	return draft, v.CheckAutomation(ctx, draft.config)
}

func (v *view) formerAutomation(ctx context.Context, entity string) (id string, former *jsontree.Node, err error) {
	s, err := v.ToOverwrite(ctx, entity, "automation")
	if err != nil {
		return "", nil, err
	}
	elsewhere := fmt.Errorf("%s is not in automations.yaml with an id, so only the user can edit it", s.ID)
	id = s.Text("id")
	if id == "" {
		return "", nil, elsewhere
	}
	raw, err := v.HA.StoredAutomation(ctx, id)
	if httpclient.Is(err, httpclient.NotFound) {
		err = elsewhere
	}
	if err != nil {
		return "", nil, err
	}
	former, hidden, err := v.readConfig(ctx, raw)
	switch {
	case err != nil:
	case hidden > 0:
		err = fmt.Errorf("%s names entities outside what %s permit, and replacing it would lose those parts", s.ID, v.Policy.Settings())
	case tool.Size(former) > v.room:
		err = fmt.Errorf("the former version of %s is too long to be returned; the user must raise MCP_MAX_OUTPUT", s.ID)
	}
	return id, former, err
}

// loadAutomation has Home Assistant load the draft, and waits for that. Saving starts the same, but does not wait.
// What is loaded cannot be compared with the draft, since older keys are renamed and a blueprint is filled in.
func (h *handlers) loadAutomation(ctx context.Context, draft automationDraft) (ha.State, error) {
	if _, err := h.HA.Call(ctx, ha.Service{Domain: "automation", Name: "reload"}, map[string]any{"id": draft.id}); err != nil {
		return ha.State{}, err
	}
	states, err := h.HA.States(ctx)
	if err != nil {
		return ha.State{}, err
	}
	for _, s := range states {
		if ha.Domain(s.ID) == "automation" && s.Text("id") == draft.id && s.Available() {
			return s, nil
		}
	}
	return ha.State{}, errors.New("the user should check Home Assistant's log, and that configuration.yaml includes automations.yaml")
}
