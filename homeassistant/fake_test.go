package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

type object = webtest.Object

const (
	token     = "made-up-token-1234"
	catalogue = `[
{"domain":"light","services":{"turn_off":{"fields":{},"target":{}},"turn_on":{"target":{"entity":[{"domain":["light"]}]},"fields":{
 "brightness_pct":{"selector":{"number":{"min":0,"max":100,"unit_of_measurement":"%"}}},
 "advanced":{"collapsed":true,"fields":{"flash":{"selector":{"select":{"options":[{"label":"Long","value":"long"},"short"]}}}}}}}}},
{"domain":"lock","services":{"unlock":{"fields":{},"target":{"entity":{"domain":"lock"}}}}},
{"domain":"homeassistant","services":{"turn_off":{"fields":{},"target":{}},"restart":{"fields":{}}}},
{"domain":"todo","services":{"get_items":{"fields":{},"target":{"entity":[{"domain":["todo"]}]},"response":{"optional":false}}}},
{"domain":"scene","services":{"apply":{"fields":{"entities":{"required":true,"selector":{"object":null}}}}}},
{"domain":"python_script","services":{"run":{"fields":{"entity_id":{}}}}},
{"domain":"script","services":{"1700000000":{"fields":{}},
"open_up":{"fields":{"entity_id":{},"room":{"selector":{"area":{}}},"what":{"selector":{"entity":{}}}}}}},
{"domain":"conversation","services":{"process":{"description":7,"fields":{"text":{}}}}},
{"domain":"notify","services":{"phone":{"fields":{"message":{"required":true,"example":"Hi","selector":{"text":null}},"data":{}}}}}]`
)

// A fakeHome is a Home Assistant under the path /core.
type fakeHome struct {
	*webtest.Fake
	states   map[string]*ha.State
	areas    map[string][]string // by name
	admin    bool
	touched  []string
	services map[string]fakeService
}

type fakeService struct {
	Fields           map[string]struct{ Required bool }
	Target, Response any
}

func newFake(tb testing.TB, filler int) *fakeHome {
	f := &fakeHome{states: map[string]*ha.State{}, areas: map[string][]string{}, admin: true, services: map[string]fakeService{}}
	for _, d := range servetest.Decode[[]struct {
		Domain   string
		Services map[string]fakeService
	}](tb, catalogue) {
		for name, s := range d.Services {
			f.services[d.Domain+"."+name] = s
		}
	}
	add := func(id, name, state, area string, attributes object) {
		f.states[id] = &ha.State{ID: id, State: state, Attributes: object{"friendly_name": name}, LastChanged: time.Now()}
		maps.Copy(f.states[id].Attributes, attributes)
		if area != "" {
			f.areas[area] = append(f.areas[area], id)
		}
	}
	add("light.ceiling", "Ceiling", "off", "Kitchen", nil)
	add("light.counter", "Counter", "on", "Kitchen", nil)
	add("light.pantry", "Pantry", "unavailable", "Kitchen", nil)
	add("lock.back_door", "Back door", "locked", "Kitchen", nil)
	add("light.desk", "Lámpara", "on", "Büro", nil)
	add("lock.safe", "Safe", "locked", "Vault", nil)
	add("group.doors", "Doors", "on", "", object{"entity_id": []any{"lock.back_door", "light.desk"}})
	add("group.outer", "Outer", "on", "Kitchen", object{"entity_id": []any{"group.outer", "group.doors"}})
	add("script.open_up", "Open up", "off", "", nil)
	add("todo.shopping_list", "Shopping List", "2", "", nil)
	add("sensor.outdoor", "Outdoor", "3", "", object{"unit_of_measurement": "°C", "device_class": "temperature"})
	add("weather.home", "Home", "cloudy", "", object{"temperature_unit": "°C"})
	add("camera.porch", "Porch", "idle", "", object{
		"access_token":   "c4m",
		"entity_picture": "/api/camera_proxy/camera.porch?token=c4m",
		"brand":          "Acme?token=c4m&x",
	})
	for i := range filler {
		kind := [][2]string{{"sensor", "temperature"}, {"light", "lamp"}, {"sensor", "power"}, {"switch", "plug"}}[i%4]
		add(fmt.Sprintf("%s.generated_%s_%d",
			kind[0], kind[1], i), fmt.Sprint("Room ", i/200, " ", kind[1], " ", i), "1", fmt.Sprint("Room ", i/200), nil)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /core/api/config", webtest.Reply(http.StatusOK, `{"version":"2026.7.2","time_zone":"Asia/Tokyo"}`))
	mux.Handle("GET /core/api/services", webtest.Reply(http.StatusOK, catalogue))
	mux.HandleFunc("GET /core/api/states", func(w http.ResponseWriter, _ *http.Request) {
		webtest.JSON(w, http.StatusOK, slices.Collect(maps.Values(f.states)))
	})
	mux.HandleFunc("GET /core/api/states/{id}", func(w http.ResponseWriter, r *http.Request) {
		if s := f.states[r.PathValue("id")]; s != nil {
			webtest.JSON(w, http.StatusOK, s)
		} else {
			webtest.JSON(w, http.StatusNotFound, object{"message": "Entity not found."})
		}
	})
	mux.HandleFunc("POST /core/api/template", f.template)
	mux.HandleFunc("POST /core/api/services/{domain}/{service}", f.call)
	mux.HandleFunc("GET /core/api/history/period/{start}", f.history)
	f.Fake = webtest.Serve(tb, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, route := mux.Handler(r); route != "" && (r.Header.Get("Authorization") != "Bearer "+token ||
			!f.admin && strings.HasSuffix(route, "template")) {
			http.Error(w, "401: Unauthorized", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	return f
}

func slug(area string) string {
	return strings.NewReplacer(" ", "_", "ü", "u").Replace(strings.ToLower(area))
}

func (f *fakeHome) inArea(id string) []string {
	for name, members := range f.areas {
		if slug(name) == id {
			return members
		}
	}
	return []string{}
}

// template knows the templates by the functions that they call; it runs no Jinja.
func (f *fakeHome) template(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Template  string
		Variables struct{ Area string }
	}
	_ = json.NewDecoder(r.Body).Decode(&in)
	var out []byte
	switch {
	case strings.Contains(in.Template, "areas()"):
		var areas []object
		for name, members := range f.areas {
			areas = append(areas, object{"id": slug(name), "name": name})
			if strings.Contains(in.Template, "area_entities") {
				areas[len(areas)-1]["entities"] = members
			}
		}
		out, _ = json.Marshal(areas)
	case strings.Contains(in.Template, "area_entities"):
		out, _ = json.Marshal(f.inArea(in.Variables.Area))
	case in.Variables.Area == "Study":
		out = []byte("buro")
	default:
		out = []byte("None")
	}
	if len(out) > 262144 {
		webtest.JSON(w, http.StatusBadRequest, object{"message": "Template output exceeded maximum size of 262144 characters"})
		return
	}
	_, _ = w.Write(out)
}

func (f *fakeHome) call(w http.ResponseWriter, r *http.Request) {
	var data object
	domain := r.PathValue("domain")
	service, known := f.services[domain+"."+r.PathValue("service")]
	if json.NewDecoder(r.Body).Decode(&data) != nil || !known || !service.accepts(data) {
		http.Error(w, "400: Bad Request", http.StatusBadRequest)
		return
	}
	if r.URL.Query().Has("return_response") != (service.Response != nil) {
		webtest.JSON(w, http.StatusBadRequest, object{"message": "wrong use of return_response"})
		return
	}
	targets := ha.Strings(data["entity_id"])
	if data["entity_id"] == "all" {
		targets = slices.Collect(maps.Keys(f.states))
	}
	for _, area := range ha.Strings(data["area_id"]) {
		targets = append(targets, f.inArea(area)...)
	}
	changed := []*ha.State{}
	if service.Response != nil {
		items := object{"items": []object{{"summary": "Milk", "status": "needs_action"}, {"summary": "Eggs", "status": "needs_action"}}}
		webtest.JSON(w, http.StatusOK, object{"changed_states": changed, "service_response": object{targets[0]: items}})
		return
	}
	for _, id := range targets {
		if s := f.states[id]; s != nil && s.Available() && (domain == "homeassistant" || ha.Domain(id) == domain) {
			s.State, f.touched, changed = strings.TrimPrefix(r.PathValue("service"), "turn_"), append(f.touched, id), append(changed, s)
			if percent, ok := data["brightness_pct"].(float64); ok {
				s.Attributes["brightness"] = int(percent * 2.55)
			}
		}
	}
	webtest.JSON(w, http.StatusOK, changed)
}

func (s fakeService) accepts(data object) bool {
	targeted := false
	for key, value := range data {
		_, field := s.Fields[key]
		target := s.Target != nil && strings.HasSuffix(key, "_id")
		if percent, _ := value.(float64); !field && !target || percent > 100 || value == "" {
			return false
		}
		targeted = targeted || target
	}
	for name, field := range s.Fields {
		if field.Required && data[name] == nil {
			return false
		}
	}
	return targeted == (s.Target != nil)
}

// history has a reading a minute, of which the 300th is the coldest.
func (f *fakeHome) history(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	start, err := time.Parse(time.RFC3339, r.PathValue("start"))
	if err != nil || !query.Has("filter_entity_id") {
		webtest.JSON(w, http.StatusBadRequest, object{"message": "Invalid datetime"})
		return
	}
	end, err := time.Parse(time.RFC3339, query.Get("end_time"))
	if err != nil {
		end = start.Add(24 * time.Hour)
	}
	var lists [][]object
	for id := range strings.SplitSeq(query.Get("filter_entity_id"), ",") {
		var rows []object
		for i := range int(end.Sub(start).Minutes()) {
			value := float64(max(i-300, 300-i)-450) / 100
			row := object{"state": fmt.Sprint(value), "last_changed": start.Add(time.Duration(i) * time.Minute)}
			if ha.Domain(id) != "sensor" {
				row["state"] = []string{"on", "off"}[i%2]
			}
			if i == 0 || !query.Has("minimal_response") {
				row["entity_id"] = id
			}
			if !query.Has("no_attributes") {
				row["attributes"] = object{"temperature": value, "access_token": "c4m"}
			}
			rows = append(rows, row)
		}
		lists = append(lists, rows)
	}
	webtest.JSON(w, http.StatusOK, lists)
}
