package main

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/mcps/mcps/homeassistant/internal/ha"
)

const socketRoute = "GET /core/api/websocket"

// A homeSpec is a home as testdata/home.json describes it, to both the fake and the real Home Assistant.
type homeSpec struct{ Floors, Labels, Areas, Devices, Entities []spec }

type spec struct {
	ID, Name, State, Floor, Area, Device, Category string
	Aliases, Labels                                []string
	Hidden, Exposed                                bool
	Attributes                                     object
}

func find(all []spec, id string) spec {
	if i := slices.IndexFunc(all, func(s spec) bool { return s.ID == id }); i >= 0 {
		return all[i]
	}
	return spec{}
}

// reach returns the entities that the areas, floors, labels and devices of a target stand for.
func (h homeSpec) reach(target object) []string {
	names := func(key string, ids ...string) bool {
		return slices.ContainsFunc(ha.Strings(target[key]), func(id string) bool { return slices.Contains(ids, id) })
	}
	ids := []string{}
	for _, e := range h.Entities {
		if e.Area == "" {
			e.Area = find(h.Devices, e.Device).Area
		}
		inside := names("area_id", e.Area) || names("floor_id", find(h.Areas, e.Area).Floor) || names("device_id", e.Device)
		if !e.Hidden && (names("label_id", e.Labels...) || inside && e.Category == "") {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func (f *fakeHome) socket(w http.ResponseWriter, r *http.Request) {
	connection, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = connection.CloseNow() }()
	connection.SetReadLimit(4 << 20)
	ctx := context.WithoutCancel(r.Context())
	var auth object
	if wsjson.Write(ctx, connection, object{"type": "auth_required"}) != nil || wsjson.Read(ctx, connection, &auth) != nil {
		return
	}
	given, _ := auth["access_token"].(string)
	if !isToken(given) {
		_ = wsjson.Write(ctx, connection, object{"type": "auth_invalid"})
		return
	}
	told := -1
	for reply := (object{"type": "auth_ok"}); wsjson.Write(ctx, connection, reply) == nil; {
		var command object
		if wsjson.Read(ctx, connection, &command) != nil {
			return
		}
		var event object
		f.Do(func() { event = f.statesSince(command, &told) })
		if event != nil && wsjson.Write(ctx, connection, object{"type": "event", "event": event}) != nil {
			return
		}
		if command["type"] == "ping" {
			reply = object{"id": command["id"], "type": "pong"}
			continue
		}
		f.Do(func() {
			result, code := f.answer(command, given == token)
			reply = object{"id": command["id"], "type": "result", "success": true, "result": result}
			if code != "" {
				reply = object{"id": command["id"], "type": "result", "success": false, "error": object{"code": code}}
			}
		})
	}
}

// statesSince returns the event that a subscriber is owed before a pong. told is how many changes it knows of, or -1 at first.
func (f *fakeHome) statesSince(command object, told *int) object {
	if command["type"] != "ping" || *told == len(f.touched) {
		return nil
	}
	ids := f.touched[max(*told, 0):]
	if *told < 0 {
		ids = slices.Collect(maps.Keys(f.states))
	}
	*told = len(f.touched)
	added := object{}
	for _, id := range ids {
		s := f.states[id]
		added[id] = object{"s": s.State, "a": maps.Clone(s.Attributes), "lc": s.LastChanged.Unix()}
	}
	return object{"a": added}
}

func rows(all []spec, row func(spec) object) []object {
	made := []object{}
	for _, s := range all {
		made = append(made, row(s))
	}
	return made
}

func (f *fakeHome) answer(command object, admin bool) (result any, code string) {
	switch command["type"] {
	case "config/area_registry/list":
		return rows(f.home.Areas, func(s spec) object {
			return object{"area_id": s.ID, "name": s.Name, "aliases": s.Aliases, "floor_id": s.Floor}
		}), ""
	case "config/floor_registry/list":
		return rows(f.home.Floors, func(s spec) object { return object{"floor_id": s.ID, "name": s.Name, "aliases": s.Aliases} }), ""
	case "config/label_registry/list":
		return rows(f.home.Labels, func(s spec) object { return object{"label_id": s.ID, "name": s.Name} }), ""
	case "config/device_registry/list":
		return rows(f.home.Devices, func(s spec) object { return object{"id": s.ID, "area_id": s.Area} }), ""
	case "config/entity_registry/list_for_display":
		return object{"entities": rows(f.home.Entities, func(s spec) object { return object{"ei": s.ID} })}, ""
	case "config/entity_registry/get_entries":
		return f.entries(), ""
	case "subscribe_entities":
		if !f.old {
			return nil, ""
		}
	case "extract_from_target":
		if !f.old {
			return object{"referenced_entities": f.home.reach(command["target"].(object))}, ""
		}
	case "homeassistant/expose_entity/list":
		if !admin {
			return nil, ha.Unauthorized
		}
		exposed := object{}
		for _, e := range f.home.Entities {
			if e.Exposed {
				exposed[e.ID] = object{"conversation": true}
			}
		}
		return object{"exposed_entities": exposed}, ""
	}
	return nil, ha.UnknownCommand
}

func (f *fakeHome) entries() object {
	entries := object{}
	for _, e := range f.home.Entities {
		entry := object{
			"area_id":         e.Area,
			"device_id":       e.Device,
			"aliases":         e.Aliases,
			"labels":          e.Labels,
			"entity_category": e.Category,
			"options":         object{"conversation": object{"should_expose": e.Exposed}},
		}
		if e.Hidden {
			entry["hidden_by"] = "user"
		}
		entries[e.ID] = entry
	}
	return entries
}
