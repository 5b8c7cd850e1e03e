package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// maxRuns is how many runs are listed. Home Assistant keeps five unless an automation asks for more.
const maxRuns = 20

type automationArgs struct {
	stateArgs
	Run string `json:"run_id,omitempty" help:"The run to trace; empty for the last"`
}

type runRow struct {
	ID      string    `json:"run_id"`
	Time    time.Time `json:"time"`
	Trigger string    `json:"trigger,omitempty"`
	Outcome string    `json:"outcome"`
	Error   string    `json:"error,omitempty"`
}

type stepRow struct {
	Path   string         `json:"path"`
	Result map[string]any `json:"result,omitempty"`
	Error  string         `json:"error,omitempty"`
}

type automationResult struct {
	ID        string    `json:"entity_id"`
	State     string    `json:"state"`
	Config    any       `json:"config,omitempty"`
	Runs      []runRow  `json:"runs"`
	Steps     []stepRow `json:"steps,omitempty"`
	Truncated bool      `json:"truncated,omitempty"`
	Note      string    `json:"note,omitempty"`
}

func (h *home) getAutomation(ctx context.Context, in automationArgs) (automationResult, error) {
	v, err := h.newView(ctx)
	if err != nil {
		return automationResult{}, err
	}
	s, err := v.entityOf(ctx, in.ID, "automation")
	if err != nil {
		return automationResult{}, err
	}
	raw, err := h.ha.AutomationConfig(ctx, s.ID)
	if err != nil {
		return automationResult{}, err
	}
	config, hidden, err := v.readConfig(ctx, raw)
	if err != nil {
		return automationResult{}, err
	}
	result := automationResult{ID: s.ID, State: s.State, Config: config}
	if hidden > 0 {
		result.Note = fmt.Sprintf("Parts withheld for naming what is outside what %s permit: %d.", v.policy.Settings(), hidden)
	}
	id := config.Text("id")
	if id == "" {
		result.Note = note.Join(result.Note, "It has no id, so its runs cannot be looked up.")
		return result, nil
	}
	return result, v.addRuns(ctx, &result, id, in.Run)
}

func (v *view) addRuns(ctx context.Context, result *automationResult, id, chosen string) error {
	runs, err := v.ha.Runs(ctx, id)
	if err != nil {
		return err
	}
	zone := v.zone(ctx)
	for _, r := range runs[:min(len(runs), maxRuns)] {
		when := r.Timestamp.Start.In(zone).Truncate(time.Second)
		result.Runs = append(result.Runs, runRow{r.ID, when, v.sentence(r.Trigger), cmp.Or(r.Execution, r.State), v.failure(r.Error)})
	}
	if len(runs) > maxRuns {
		result.Truncated = true
		result.Note = note.Join(result.Note, fmt.Sprintf("These are the last %d of %d runs.", maxRuns, len(runs)))
	}
	switch {
	case chosen != "" && !slices.ContainsFunc(runs, func(r ha.Run) bool { return r.ID == chosen }):
		return fmt.Errorf("run_id %q is not among the runs that are kept; leave it out for the last", clip.Abbreviate(chosen, 100))
	case len(runs) == 0:
		result.Note = note.Join(result.Note, "No run of it is kept.")
		return nil
	}
	return v.addSteps(ctx, result, id, cmp.Or(chosen, runs[0].ID))
}

func (v *view) addSteps(ctx context.Context, result *automationResult, id, run string) error {
	steps, configThen, err := v.ha.Steps(ctx, id, run)
	if err != nil {
		return err
	}
	_, hidden, err := v.readConfig(ctx, configThen)
	if err != nil {
		return err
	}
	if hidden > 0 {
		result.Note = note.Join(result.Note, "The steps are left out, since they would show the state of what is withheld.")
		return nil
	}
	var rows []stepRow
	for _, step := range steps {
		if v.policy.Active() { // a template may have put any entity's state into the other values
			maps.DeleteFunc(step.Result, func(key string, _ any) bool { return key != "result" && key != "choice" })
		}
		rows = append(rows, stepRow{step.Path, v.clean(step.Result).(map[string]any), v.failure(step.Error)})
	}
	if v.policy.Active() {
		result.Note = note.Join(result.Note, "Under "+v.policy.Settings()+", steps show only what was decided.")
	}
	result.Steps = tool.Fit(rows, v.room-tool.Size(result))
	if len(result.Steps) < len(rows) {
		result.Truncated = true
		result.Note = note.Join(result.Note, fmt.Sprintf("These are the first %d of %d steps.", len(result.Steps), len(rows)))
	}
	return nil
}

// failure words an error of a run. Under a policy its text is withheld, since it may quote a template's value.
func (v *view) failure(text string) string {
	if text != "" && v.policy.Active() {
		return withheld
	}
	return v.sentence(text)
}

// readConfig returns an automation with whatever names a hidden entity replaced, and the number of such parts.
func (v *view) readConfig(ctx context.Context, raw json.RawMessage) (config *jsontree.Node, hidden int, err error) {
	config, err = jsontree.Parse(raw)
	if err != nil {
		return nil, 0, fmt.Errorf("the automation that Home Assistant sent is not JSON: %w", err)
	}
	if !v.policy.Active() {
		return config, 0, nil
	}
	// An automation that was made from a device names entities by their ids in the registry.
	registry, err := v.ha.Registry(ctx, false)
	if err != nil {
		return nil, 0, err
	}
	hiddenIDs := map[string]bool{}
	for id, entry := range registry.Entries {
		hiddenIDs[entry.RegistryID] = entry.RegistryID != "" && !v.policy.Permits(id)
	}
	config.Each(func(n *jsontree.Node) {
		if v.withholds(n.Key) {
			*n = jsontree.Node{Kind: jsontree.String, Key: withheld, Value: withheld}
			hidden++
		} else if n.Kind == jsontree.String && (v.withholds(n.Value) || hiddenIDs[n.Value]) {
			n.Value = withheld
			hidden++
		}
	})
	return config, hidden, nil
}
