package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// maxRuns is how many runs are listed. Home Assistant keeps five unless an automation asks for more.
const maxRuns = 20

type automationArgs struct {
	stateArgs
	Run string `json:"run_id,omitempty" help:"Empty for the last run"`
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

// A user is an automation, script, scene or group that names an entity.
type user struct {
	ID   string `json:"entity_id"`
	Name string `json:"friendly_name"`
}

type automationResult struct {
	ID        string    `json:"entity_id"`
	State     string    `json:"state"`
	Config    any       `json:"config,omitempty"`
	Runs      []runRow  `json:"runs"`
	UsedBy    []user    `json:"used_by,omitempty"`
	Steps     []stepRow `json:"steps,omitempty"`
	Truncated bool      `json:"truncated,omitempty"`
	Note      string    `json:"note,omitempty"`
}

func (h *handlers) getAutomation(ctx context.Context, in automationArgs) (automationResult, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return automationResult{}, err
	}
	s, err := v.EntityOf(ctx, in.ID)
	if err != nil {
		return automationResult{}, err
	}
	result := automationResult{ID: s.ID, State: v.Word(s, s.State), Note: v.Notes.String()}
	if !slices.Contains([]string{"automation", "script", "scene"}, ha.Domain(s.ID)) {
		err = v.addUsers(ctx, &result)
		return result, err
	}
	raw, err := h.HA.Definition(ctx, s)
	if err != nil {
		return automationResult{}, err
	}
	config, hidden, err := v.readConfig(ctx, raw)
	if err != nil {
		return automationResult{}, err
	}
	result.Config = config
	if hidden > 0 {
		v.Notes.Addf("Parts withheld for naming what is outside what %s permit: %d.", v.Policy.Settings(), hidden)
		result.Note = v.Notes.String()
	}
	id := config.Text("id")
	if ha.Domain(s.ID) == "script" {
		registry, _ := h.HA.Registry(ctx, false) // unless the script was renamed, its entity's id will do
		id = cmp.Or(registry.Entries[s.ID].UniqueID, strings.TrimPrefix(s.ID, "script."))
	}
	switch {
	case ha.Domain(s.ID) == "scene":
	case id == "":
		result.Note = note.Join(result.Note, "It has no id, so its runs cannot be looked up.")
	default:
		err = v.addRuns(ctx, &result, id, in.Run)
	}
	return result, err
}

func (v *view) addUsers(ctx context.Context, result *automationResult) error {
	ids, err := v.HA.Users(ctx, result.ID)
	if err != nil {
		return err
	}
	var users []user
	for _, id := range ids {
		if s, _ := v.Get(id); v.Policy.Permits(id) {
			users = append(users, user{id, s.Name()})
		}
	}
	result.UsedBy = tool.Fit(users, v.room)
	result.Truncated = len(result.UsedBy) < len(users)
	notes := note.List{fmt.Sprintf("Automations, scripts, scenes and groups that name it: %d.", len(ids))}
	if hidden := len(ids) - len(users); hidden > 0 {
		notes.Addf("Of those, %d are outside what %s permit.", hidden, v.Policy.Settings())
	}
	notes.Add("One that reaches it by a template, an area or a label is not counted.")
	result.Note = note.Join(result.Note, notes.String())
	return nil
}

func (v *view) addRuns(ctx context.Context, result *automationResult, id, chosen string) error {
	runs, err := v.HA.Runs(ctx, ha.Domain(result.ID), id)
	if err != nil {
		return err
	}
	zone := v.Zone
	for _, r := range runs[:min(len(runs), maxRuns)] {
		when := r.Timestamp.Start.In(zone).Truncate(time.Second)
		result.Runs = append(result.Runs, runRow{r.ID, when, v.Sentence(r.Trigger), cmp.Or(r.Execution, r.State), v.Failure(r.Error)})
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
	steps, configThen, err := v.HA.Steps(ctx, ha.Domain(result.ID), id, run)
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
		if v.Policy.Active() { // a template may have put any entity's state into the other values
			maps.DeleteFunc(step.Result, func(key string, _ any) bool { return key != "result" && key != "choice" })
		}
		rows = append(rows, stepRow{step.Path, v.Clean(step.Result).(map[string]any), v.Failure(step.Error)})
	}
	if v.Policy.Active() {
		result.Note = note.Join(result.Note, "Under "+v.Policy.Settings()+", steps show only what was decided.")
	}
	result.Steps = tool.Fit(rows, v.room-tool.Size(result))
	if len(result.Steps) < len(rows) {
		result.Truncated = true
		result.Note = note.Join(result.Note, fmt.Sprintf("These are the first %d of %d steps.", len(result.Steps), len(rows)))
	}
	return nil
}

// readConfig returns an automation with whatever names a hidden entity replaced, and the number of such parts.
func (v *view) readConfig(ctx context.Context, raw json.RawMessage) (config *jsontree.Node, hidden int, err error) {
	config, err = jsontree.Parse(raw)
	if err != nil {
		return nil, 0, fmt.Errorf("the automation that Home Assistant sent is not JSON: %w", err)
	}
	if !v.Policy.Active() {
		return config, 0, nil
	}
	// An automation that was made from a device names entities by their ids in the registry.
	registry, err := v.HA.Registry(ctx, false)
	if err != nil {
		return nil, 0, err
	}
	hiddenIDs := map[string]bool{}
	for id, entry := range registry.Entries {
		hiddenIDs[entry.RegistryID] = entry.RegistryID != "" && !v.Policy.Permits(id)
	}
	config.Each(func(n *jsontree.Node) {
		if v.Withholds(n.Key) {
			*n = jsontree.Node{Kind: jsontree.String, Key: home.Withheld, Value: home.Withheld}
			hidden++
		} else if n.Kind == jsontree.String && (v.Withholds(n.Value) || hiddenIDs[n.Value]) {
			n.Value = home.Withheld
			hidden++
		}
	})
	return config, hidden, nil
}
