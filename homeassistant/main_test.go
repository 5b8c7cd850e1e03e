package main

import (
	"context"
	"net/http"
	"slices"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func env(url string) []string { return []string{"HA_HOST=" + url + "/core/", "HA_TOKEN=" + token} }

func start(tb testing.TB, filler int, more ...string) (*servetest.Client, *fakeHome) {
	fake := newFake(tb, filler)
	return servetest.Start(tb, server(), append(env(fake.URL), more...)...), fake
}

func found(c *servetest.Client, name string, args object) (ids []string) {
	for _, e := range servetest.Get[entityList](c, name, args).Entities {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server(), "HA_WRITE_AUTOMATIONS=true") }

// Each request is a search, and one call on what the search put first.
func TestEverydayRequestsTakeTwoSmallCallsInAHomeOf10000(t *testing.T) {
	c, _ := start(t, 10000)
	for _, request := range []struct {
		keyword, tool, want string
		args                func(first entity) object
	}{
		{"dim the kitchen lights to 30%", "call_service",
			`{"entity_id":"light.counter","state":"on","attributes":{"brightness_pct":30}}`, func(e entity) object {
				return object{"domain": e.Domain, "service": "turn_on", "area": e.Area, "data": `{"brightness_pct":30}`}
			}},
		{"what is on my shopping list", "call_service", "Milk", func(e entity) object {
			return object{"domain": e.Domain, "service": "get_items", "entity_id": e.ID}
		}},
		{"how cold did it get outside last night", "get_history", `"total":480,"min":{"value":-4.5,`, func(e entity) object {
			return object{"entity_id": e.ID, "start": "22:00", "end": "06:00"}
		}},
	} {
		first := c.OK("search_entities", object{"keyword": request.keyword})
		second := c.OK(request.tool, request.args(servetest.Decode[entityList](t, first).Entities[0]))
		servetest.Contains(t, second, request.want)
		size := utf8.RuneCountInString(first + second)
		t.Logf("%s: %d characters", request.keyword, size)
		if size > 1200 {
			t.Errorf("too long: %s %s", first, second)
		}
	}
}

func TestPagesCoverTheHome(t *testing.T) {
	c, fake := start(t, 300, "MCP_MAX_OUTPUT=5000")
	var all []string
	for page := (entityList{}); len(all) == 0 || page.Truncated; {
		page = servetest.Get[entityList](c, "list_entities", object{"offset": page.NextOffset})
		for _, e := range page.Entities {
			all = append(all, e.ID)
		}
	}
	servetest.Equal(t, len(slices.Compact(all)), len(fake.states))
	servetest.Lacks(t, c.OK("list_entities", nil), `"attributes":`)
	servetest.Contains(t, c.OK("list_entities", object{"attributes": true}), "attributes")
	servetest.Contains(t, c.OK("list_entities", object{"domain": "camera"}),
		`"attributes":{"brand":"Acme?token=REMOVED&x","friendly_name":"Porch"}`, `"filtered_out":320`)
}

func TestServicesShowTheirRealFields(t *testing.T) {
	c, _ := start(t, 0)
	servetest.Contains(t, c.OK("search_services", object{"keyword": "dim light"}),
		`"fields":{"brightness_pct":{"type":"number","min":0,"max":100,"unit":"%"},"flash":{"type":"select","options":["long","short"]}}`,
		"light entities")
	servetest.Contains(t, c.OK("search_services", object{"keyword": "notify"}), `"message":{"required":true,"type":"text","example":"Hi"}`)
	servetest.Contains(t, c.OK("get_services", object{"domain": "light", "limit": 1}),
		`[{"domain":"light","name":"turn_off"}]`, `"next_offset":1`)
}

func TestHistory(t *testing.T) {
	c, fake := start(t, 0, "MCP_MAX_OUTPUT=3000")
	week := servetest.Get[historyResult](c, "get_history", object{"entity_id": "sensor.outdoor, light.desk", "hours": 168, "points": 1000})
	servetest.Equal(t, *week.History[0].Total, 168*60)
	servetest.Equal(t, week.History[0].Min.Time.Sub(week.Start), 5*time.Hour)
	servetest.Equal(t, week.History[1].SecondsIn, map[string]int{"on": 84 * 3600, "off": 84 * 3600})
	servetest.Contains(t, c.OK("get_history", object{"entity_id": "weather.home", "start": "2025-01-01 22:00", "end": "2025-01-02"}),
		`"start":"2025-01-01T22:00:00+09:00"`, `"unit":"°C"`, `"max":{"value":-1.5`)
	c.Fail("get_history", object{"entity_id": "sensor.outdor"}, "did you mean sensor.outdoor")
	c.Fail("get_history", object{"entity_id": "sensor.outdoor", "start": "2999-01-01"}, "in the past")
	c.Fail("get_history", object{"entity_id": "sensor.outdoor", "start": "last night"}, "hours")
	fake.Override("history", http.NotFound)
	c.Fail("get_history", object{"entity_id": "sensor.outdoor"}, "history integration")
}

func TestA401IsNeverRepeated(t *testing.T) {
	for _, first := range []string{"list_entities", "get_services"} {
		c, fake := start(t, 0, "HA_TOKEN=wrong-token")
		c.Fail(first, nil, "HA_TOKEN")
		c.Fail("list_areas", nil, "HA_TOKEN")
		servetest.Equal(t, len(fake.Requests("")), 1)
	}
}

func TestWithoutTheWebSocket(t *testing.T) {
	silent := func(w http.ResponseWriter, r *http.Request) {
		if connection, err := websocket.Accept(w, r, nil); err == nil {
			_, _, _ = connection.Read(context.WithoutCancel(r.Context()))
		}
	}
	c, fake := start(t, 0, "HA_TIMEOUT=2")
	fake.Override(socketRoute, silent)
	c.Fail("list_areas", nil, "timed out")
	fake.Override(socketRoute, webtest.Reply(http.StatusOK, "<html>"))
	c.Fail("list_areas", nil, "proxy")

	c, fake = start(t, 0)
	fake.Override(socketRoute, webtest.Reply(http.StatusBadRequest, "No WebSocket UPGRADE hdr"))
	servetest.Contains(t, c.OK("search_entities", object{"keyword": "ceiling"}), "light.ceiling", "Areas could not be read")
	c.Fail("list_entities", object{"area": "Kitchen"}, "proxy")
	servetest.Contains(t, c.OK("call_service", object{"domain": "light", "service": "turn_on", "area": "Büro"}), "light.desk")
	c.Fail("call_service", object{"domain": "light", "service": "turn_on", "area": "Attic"}, "changed nothing")
	servetest.Start(t, server(), append(env(fake.URL), "HA_EXPOSED_ONLY=true")...).Fail("list_entities", nil, "HA_EXPOSED_ONLY")
}

func TestTheToolListIsSmallAndByDefaultWritesNoAutomations(t *testing.T) {
	c, _ := start(t, 0)
	servetest.Equal(t, slices.Contains(c.Tools(), "set_automation"), false)
	c, _ = start(t, 0, writing)
	list, err := c.Session.ListTools(t.Context(), nil)
	servetest.Must(t, err)
	var tools []object
	for _, listed := range list.Tools {
		tools = append(tools, object{"name": listed.Name, "description": listed.Description, "inputSchema": listed.InputSchema})
	}
	t.Logf("%d characters", tool.Size(tools))
	servetest.Equal(t, tool.Size(tools) < 6000, true)
}

func TestDoctor(t *testing.T) {
	fake := newFake(t, 0)
	for setting, want := range map[string]string{
		"HA_DENY=lock": "19 of 21 entities", "HA_DENY=locks.*": "matches no entity", "HA_DENY=lock.* cover.*": "not a pattern",
		"HA_TOKEN=wrong-token": "Mend HA_TOKEN", "HA_HOST=" + fake.URL: "Check HA_HOST",
	} {
		out, status := servetest.Run(t, server(), append(env(fake.URL), setting), "doctor")
		servetest.Contains(t, out, want)
		servetest.Equal(t, status == 0, setting == "HA_DENY=lock" || setting == "HA_DENY=locks.*")
	}
}

func TestFaults(t *testing.T) {
	webtest.CheckFaults(t, server(), webtest.Faults{Env: env,
		TimeoutSetting: "HA_TIMEOUT",
		Key:            token,
		KeySetting:     "HA_TOKEN",
		Calls: map[string]servetest.Args{
			"list_entities": nil, "get_state": {"entity_id": "a.b"}, "call_service": {"domain": "a", "service": "b"},
		}})
}

func TestPrivateCA(t *testing.T) {
	webtest.CheckPrivateCA(t, server(), newFake(t, 0).Fake, env, "HA_CA_FILE", "list_areas")
}

func TestLive(t *testing.T) {
	c := servetest.Start(t, server(), webtest.Live(t, "HA_ACCEPTANCE", "HA_")...)
	id := found(c, "list_entities", object{"domain": "sensor", "limit": 1})[0]
	servetest.Contains(t, c.OK("search_entities", object{"keyword": id}), id)
	servetest.Contains(t, c.OK("get_history", object{"entity_id": id}), id)
	servetest.Contains(t, c.OK("search_services", object{"keyword": "update entity"}), "update_entity")
	servetest.Contains(t, c.OK("list_areas", nil), "area_id")
}

func BenchmarkSearchIn10000(b *testing.B) {
	c, fake := start(b, 10000)
	c.OK("search_entities", object{"keyword": "porch"}) // the first search downloads and indexes the home
	bare := httpclient.New(httpclient.Service{URL: settings.URL(fake.URL), Header: httpclient.Bearer(token)})
	servetest.Beside(b, func() { c.OK("search_entities", object{"keyword": "kitchn lights"}) }, func() {
		servetest.Must(b, bare.Get(b.Context(), httpclient.At("/core/api/states"), nil, new(any)))
	})
}
