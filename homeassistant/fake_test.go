package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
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
	userToken = "made-up-token-of-an-ordinary-user"
	catalogue = `[
{"domain":"light","services":{"turn_off":{"fields":{},"target":{}},"turn_on":{"target":{"entity":[{"domain":["light"]}]},"fields":{
 "brightness_pct":{"selector":{"number":{"min":0,"max":100,"unit_of_measurement":"%"}}},
 "advanced":{"collapsed":true,"fields":{"flash":{"selector":{"select":{"options":[{"label":"Long","value":"long"},"short"]}}}}}}}}},
{"domain":"lock","services":{"unlock":{"fields":{},"target":{"entity":{"domain":"lock"}}}}},
{"domain":"switch","services":{"turn_on":{"fields":{},"target":{"entity":[{"domain":["switch"]}]}},
"turn_off":{"fields":{},"target":{"entity":[{"domain":["switch"]}]}}}},
{"domain":"cover","services":{"set_cover_position":{"fields":{"position":{"required":true}},
"target":{"entity":[{"domain":["cover"],"supported_features":[4]}]}}}},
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
	home     homeSpec
	old      bool // it lacks extract_from_target, and its states must be downloaded
	touched  []string
	services map[string]fakeService
}

type fakeService struct {
	Fields           map[string]struct{ Required bool }
	Target, Response any
}

// newFake has the home of testdata/home.json, and so many more entities.
func newFake(tb testing.TB, filler int) *fakeHome {
	home := servetest.Decode[homeSpec](tb, servetest.Read(tb, "testdata", "home.json"))
	for i := range filler {
		kind := [][2]string{{"sensor", "temperature"}, {"light", "lamp"}, {"sensor", "power"}, {"switch", "plug"}}[i%4]
		room := fmt.Sprint("Room ", i/200)
		if i%200 == 0 {
			home.Areas = append(home.Areas, spec{ID: room, Name: room})
		}
		id := fmt.Sprintf("%s.generated_%s_%d", kind[0], kind[1], i)
		home.Entities = append(home.Entities, spec{ID: id, Name: fmt.Sprint(room, " ", kind[1], " ", i), State: "1", Area: room})
	}
	return serveFake(tb, home)
}

func serveFake(tb testing.TB, home homeSpec) *fakeHome {
	f := &fakeHome{states: map[string]*ha.State{}, home: home, services: map[string]fakeService{}}
	for _, d := range servetest.Decode[[]struct {
		Domain   string
		Services map[string]fakeService
	}](tb, catalogue) {
		for name, s := range d.Services {
			f.services[d.Domain+"."+name] = s
		}
	}
	for _, e := range home.Entities {
		f.states[e.ID] = &ha.State{ID: e.ID, State: e.State, Attributes: object{"friendly_name": e.Name}, LastChanged: time.Now()}
		maps.Copy(f.states[e.ID].Attributes, e.Attributes)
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
	mux.HandleFunc("POST /core/api/services/{domain}/{service}", f.call)
	mux.HandleFunc("GET /core/api/history/period/{start}", f.history)
	f.Fake = webtest.Serve(tb, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, route := mux.Handler(r); route != "" && !isToken(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) {
			http.Error(w, "401: Unauthorized", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	f.Override(socketRoute, f.socket)
	return f
}

func isToken(text string) bool { return text == token || text == userToken }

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
	for _, id := range targets {
		if s := f.states[id]; s != nil && data["entity_id"] != "all" && lacksFeature(s, data) {
			http.Error(w, "500 Internal Server Error", http.StatusInternalServerError)
			return
		}
	}
	targets = append(targets, f.home.reach(data)...)
	changed := []*ha.State{}
	if service.Response != nil {
		items := object{"items": []object{{"summary": "Milk", "status": "needs_action"}, {"summary": "Eggs", "status": "needs_action"}}}
		webtest.JSON(w, http.StatusOK, object{"changed_states": changed, "service_response": object{targets[0]: items}})
		return
	}
	for _, id := range targets {
		if s := f.states[id]; s != nil && s.Available() && !lacksFeature(s, data) &&
			(domain == "homeassistant" || ha.Domain(id) == domain) {
			s.State, f.touched, changed = strings.TrimPrefix(r.PathValue("service"), "turn_"), append(f.touched, id), append(changed, s)
			if percent, ok := data["brightness_pct"].(float64); ok {
				s.Attributes["brightness"] = math.Round(percent * 2.55)
			}
		}
	}
	webtest.JSON(w, http.StatusOK, changed)
}

func lacksFeature(s *ha.State, data object) bool {
	const setPosition = 4
	features, _ := s.Attributes["supported_features"].(float64)
	return data["position"] != nil && int(features)&setPosition == 0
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
