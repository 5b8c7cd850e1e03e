package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/near"
	"github.com/mcps/mcps/internal/text/note"
)

// maxChanged is how many changed entities a result lists.
const maxChanged = 20

type callArgs struct {
	Domain   string         `json:"domain"              help:"Such as light"`
	Service  string         `json:"service"             help:"Such as turn_on"`
	Entities string         `json:"entity_id,omitempty" help:"Ids from search_entities, comma-separated, or all" alias:"entity_ids"   is:"commas"`
	Area     string         `json:"area,omitempty"      help:"Instead, a whole area or floor, by name"           alias:"area_id"      is:"commas"`
	Label    string         `json:"label,omitempty"     help:"Instead, all that has this label"                  alias:"label_id"     is:"commas"`
	Data     map[string]any `json:"data,omitempty"      help:"The service's fields"                              alias:"service_data"             example:"{\"brightness_pct\":30}"`
}

type change struct {
	ID         string         `json:"entity_id"`
	State      string         `json:"state"`
	Attributes map[string]any `json:"attributes,omitempty"` // those that the call set
}

type callResult struct {
	Success      bool     `json:"success"`
	Message      string   `json:"message"`
	Changed      []change `json:"changed"`
	ChangedTotal int      `json:"changed_total,omitempty"`
	Truncated    bool     `json:"truncated,omitempty"`
	Response     any      `json:"response,omitempty"`
	Note         string   `json:"note,omitempty"`
}

func (h *home) callService(ctx context.Context, in callArgs) (callResult, error) {
	v, err := h.newView(ctx)
	if err != nil {
		return callResult{}, err
	}
	domain := strings.ToLower(strings.TrimSpace(in.Domain))
	name := strings.ToLower(strings.TrimSpace(in.Service))
	service, err := v.service(ctx, domain+"."+strings.TrimPrefix(name, domain+"."))
	if err != nil {
		return callResult{}, err
	}
	c, err := v.prepare(ctx, service, in)
	if err != nil {
		return callResult{}, fmt.Errorf("nothing was done: %w", err)
	}
	outcome, err := h.ha.Call(ctx, service, c.body())
	if err != nil {
		return callResult{}, c.explain(err)
	}
	if service.Targeted && c.unchecked != "" && len(outcome.Changed) == 0 && outcome.Response == nil {
		return callResult{}, fmt.Errorf("the call was accepted but changed nothing, which is also the answer to an unknown %s; "+
			"name entities from search_entities instead", c.unchecked)
	}
	return c.result(outcome), nil
}

func (c *call) result(outcome ha.Outcome) callResult {
	r := callResult{Success: true, Message: "Called " + c.service.ID(), Response: c.clean(outcome.Response), Note: note.Join(c.notes...)}
	position := map[string]int{}
	for _, s := range outcome.Changed {
		if !c.policy.Permits(s.ID) {
			continue
		}
		attributes := c.attributes(s)
		maps.DeleteFunc(attributes, func(key string, _ any) bool { return !c.sets(key) })
		// An entity that changed twice is listed twice, and the later state holds.
		if _, seen := position[s.ID]; !seen {
			position[s.ID] = len(r.Changed)
			r.Changed = append(r.Changed, change{})
		}
		r.Changed[position[s.ID]] = change{s.ID, s.State, attributes}
	}
	if len(r.Changed) == 0 && r.Response == nil && c.service.TakesEntities() {
		r.Message += "; no state has changed yet, so it was already so or the device is slow"
	}
	if shown := tool.Fit(r.Changed[:min(len(r.Changed), maxChanged)], clip.Half.Of(c.room)); len(shown) < len(r.Changed) {
		r.ChangedTotal = len(r.Changed)
		r.Changed = shown
		r.Truncated = true
		r.Note = note.Join(r.Note, "list_entities shows the states of the others.")
	}
	return r
}

// sets reports whether the call's data bears on an attribute, as brightness_pct does on brightness.
func (c *call) sets(attribute string) bool {
	for key := range c.data {
		if strings.HasPrefix(key, attribute) || strings.HasSuffix(attribute, "_"+key) {
			return true
		}
	}
	return false
}

// explain adds what the catalogue knows to a refusal, for which Home Assistant often gives no reason.
func (c *call) explain(err error) error {
	e, ok := errors.AsType[*httpclient.Error](err)
	switch {
	case ok && e.Status == http.StatusBadRequest:
		e.Advice = strings.Join(append(c.faults(), fmt.Sprintf("The fields of %s are: %s", c.service.ID(), c.service.FieldNames())), ". ")
	case ok && e.Status == http.StatusInternalServerError:
		e.Kind = httpclient.Rejected
		e.Advice = "The service failed, perhaps part-way or because the entity lacks that feature. " +
			"Home Assistant's log has the cause; check the state before you repeat the call"
	}
	return err
}

func (c *call) faults() (faults []string) {
	fields := slices.Sorted(maps.Keys(c.service.Fields))
	body := c.body()
	for _, name := range fields {
		if _, given := body[name]; c.service.Fields[name].Required && !given {
			faults = append(faults, fmt.Sprintf("%q is required in data", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.data)) {
		field, known := c.service.Fields[name]
		switch want := field.Fault(c.data[name]); {
		case known && want != "":
			faults = append(faults, fmt.Sprintf("%q must be %s", name, want))
		case known, isIndirectTarget(name):
		case name == "target" || name == "data":
			faults = append(faults, fmt.Sprintf("data is flat, so move what is inside %q up a level", name))
		default:
			fault := fmt.Sprintf("%q is not a field", name)
			if meant := near.Names(name, fields, 1); len(meant) > 0 {
				fault += " (did you mean " + meant[0] + "?)"
			}
			faults = append(faults, fault)
		}
	}
	switch {
	case c.service.Targeted && !c.hasTarget():
		faults = append(faults, "Give entity_id or area")
	case !c.service.TakesEntities() && c.hasTarget():
		faults = append(faults, "This service takes no entity_id or area")
	}
	return faults
}
