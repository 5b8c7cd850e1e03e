package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/near"
	"github.com/mcps/mcps/internal/text/note"
)

// maxChanged is how many changed entities a result lists.
const maxChanged = 20

type callArgs struct {
	Domain   string         `json:"domain"                 help:"Such as light"`
	Service  string         `json:"service"                help:"Such as turn_on"`
	Entities string         `json:"entity_id,omitempty"    help:"Names or ids, comma-separated, or all" alias:"entity_ids" is:"commas"`
	Area     string         `json:"area,omitempty"         help:"Only in this area or floor"            alias:"area_id"    is:"commas"`
	Label    string         `json:"label,omitempty"        help:"Only with this label"                  alias:"label_id"   is:"commas"`
	Class    string         `json:"device_class,omitempty" help:"Only this kind, such as blind"`
	Data     map[string]any `json:"data,omitempty"         help:"Its fields; exclude names what to spare" alias:"service_data" example:"{\"brightness_pct\":30}"`

	beside map[string]any // the other arguments, which may be fields of the service
}

// UnmarshalJSON also keeps the arguments that are not declared.
func (a *callArgs) UnmarshalJSON(data []byte) error {
	type declared callArgs
	if err := errors.Join(json.Unmarshal(data, (*declared)(a)), json.Unmarshal(data, &a.beside)); err != nil {
		return err
	}
	own := tool.Arguments[declared]().Names()
	maps.DeleteFunc(a.beside, func(key string, value any) bool { return value == nil || value == "" || slices.Contains(own, key) })
	return nil
}

// request moves into the data the service's fields that stand beside it, and refuses any other argument.
func (a callArgs) request(service ha.Service) (home.Request, error) {
	data := map[string]any{}
	maps.Copy(data, a.Data)
	for _, key := range slices.Sorted(maps.Keys(a.beside)) {
		_, isField := service.Fields[key]
		if !isField && (!service.Targeted || !slices.Contains([]string{home.ExcludeKey, ha.FloorKey, ha.DeviceKey}, key)) {
			known := slices.AppendSeq(tool.Arguments[callArgs]().Names(), maps.Keys(service.Fields))
			return home.Request{}, fmt.Errorf("unknown argument %.100q%s The fields of %s are: %s",
				key, home.DidYouMean(near.Names(key, known, 1), "data for a field that is not listed."), service.ID(), service.FieldNames())
		}
		if inData, twice := data[key]; twice && !reflect.DeepEqual(inData, a.beside[key]) {
			return home.Request{}, fmt.Errorf("%q has one value in data and another beside it", key)
		}
		data[key] = a.beside[key]
	}
	if !service.Targeted && a.Class != "" {
		return home.Request{}, fmt.Errorf("%s takes no device_class", service.ID())
	}
	return home.Request{Entities: a.Entities, Area: a.Area, Label: a.Label, Class: a.Class, Data: data}, nil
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

func (h *handlers) callService(ctx context.Context, in callArgs) (callResult, error) {
	v, err := h.newView(ctx)
	if err != nil {
		return callResult{}, err
	}
	domain := strings.ToLower(strings.TrimSpace(in.Domain))
	name := strings.ToLower(strings.TrimSpace(in.Service))
	service, err := v.Service(ctx, domain+"."+strings.TrimPrefix(name, domain+"."))
	if err != nil {
		return callResult{}, err
	}
	request, err := in.request(service)
	if err != nil {
		return callResult{}, fmt.Errorf("nothing was done: %w", err)
	}
	c, err := v.Prepare(ctx, service, request)
	if err != nil {
		return callResult{}, fmt.Errorf("nothing was done: %w", err)
	}
	outcome, err := c.Send(ctx)
	if err != nil {
		return callResult{}, err
	}
	return h.result(c, outcome), nil
}

func (h *handlers) result(c *home.Call, outcome ha.Outcome) callResult {
	r := callResult{Success: true, Message: "Called " + c.Service().ID(), Response: c.Clean(outcome.Response), Note: c.Notes.String()}
	position := map[string]int{}
	for _, s := range outcome.Changed {
		if !c.Policy.Permits(s.ID) {
			continue
		}
		attributes := c.Attributes(s)
		maps.DeleteFunc(attributes, func(key string, _ any) bool { return !c.Sets(key) })
		// An entity that changed twice is listed twice, and the later state holds.
		if _, seen := position[s.ID]; !seen {
			position[s.ID] = len(r.Changed)
			r.Changed = append(r.Changed, change{})
		}
		r.Changed[position[s.ID]] = change{s.ID, c.Word(s, s.State), attributes}
	}
	if len(r.Changed) == 0 && r.Response == nil && c.Service().TakesEntities() {
		r.Message += "; no state has changed yet, so it was already so or the device is slow"
	}
	if shown := tool.Fit(r.Changed[:min(len(r.Changed), maxChanged)], clip.Half.Of(h.room)); len(shown) < len(r.Changed) {
		r.ChangedTotal = len(r.Changed)
		r.Changed = shown
		r.Truncated = true
		r.Note = note.Join(r.Note, "list_entities shows the states of the others.")
	}
	return r
}
