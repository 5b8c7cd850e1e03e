package main

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

const calls = "POST /core/api/services"

// run returns the arguments of call_service, from a service's id and the rest as JSON.
func run(t *testing.T, id, rest string) object {
	domain, service, _ := strings.Cut(id, ".")
	args := object{"domain": domain, "service": service}
	maps.Copy(args, servetest.Decode[object](t, "{"+rest+"}"))
	return args
}

func TestTargets(t *testing.T) {
	c, fake := start(t, 100)
	for _, row := range [][3]string{
		{"light.turn_on", `"entity_id":["light.desk","Light.Ceiling"]`, `{"entity_id":["light.ceiling","light.desk"]}`},
		{
			"Light.light.turn_on", `"entity_id":"light.desk","data":{"entity_id":"light.desk","brightness_pct":0}`,
			`{"brightness_pct":0,"entity_id":"light.desk"}`,
		},
		{"light.turn_on", `"entity_id":"desk"`, `{"entity_id":"light.desk"}`},
		{"switch.turn_on", `"entity_id":"Lámpara","toolCallId":"7"`, `{"entity_id":"light.desk"}`},
		{"light.turn_off", `"area":"buro, Kitchen"`, `{"area_id":["buro","kitchen"]}`},
		{"light.turn_off", `"entity_id":"ALL"`, `{"entity_id":"all"}`},
		{"lock.unlock", `"entity_id":"group.doors"`, `{"entity_id":"group.doors"}`},
		{"script.open_up", `"entity_id":"light.desk"`, `{"entity_id":"light.desk"}`},
		{"notify.phone", `"entity_id":"","data":{"message":"hi"}`, `{"message":"hi"}`},
	} {
		c.OK("call_service", run(t, row[0], row[1]))
		sent := fake.Requests(calls)
		servetest.Equal(t, sent[len(sent)-1].Body, row[2])
	}
	servetest.Contains(t, c.OK("call_service", run(t, "light.turn_on",
		`"entity_id":"all"`)), `"changed_total":28,"truncated":true`, "1 unavailable")
}

func TestWhatWouldDoNothingIsNotSent(t *testing.T) {
	c, fake := start(t, 0)
	for _, row := range [][3]string{
		{"light.turn_on", `"entity_id":"light.desk,light.celing"`, "did you mean light.ceiling"},
		{"lock.unlock", `"entity_id":"desk"`, "there is no entity"},
		{"light.turn_on", `"entity_id":"kitchen light"`, "could be any of"},
		{"light.turn_on", `"entity_id":"study ceiling"`, "there is no entity"},
		{"light.turn_on", `"entity_id":"light.desk","brightnes_pct":1`, "did you mean brightness_pct"},
		{"light.turn_on", `"data":{"entity_id":["light.pantry"]}`, "unavailable"},
		{"light.turn_on", `"entity_id":"lock.safe"`, "acts on light entities"},
		{"light.turn_off", `"entity_id":"lock.safe"`, "acts on light entities"},
		{"light.turn_on", `"area":"Vault"`, "Vault has no entity"},
		{"light.turn_on", `"area":"kitchn"`, "did you mean Kitchen"},
		{"scene.apply", `"data":{"entities":{"light.dsek":"on"}}`, "did you mean light.desk"},
		{"script.open_up", `"data":{"what":"light.dsek"}`, "did you mean light.desk"},
		{"light.turnon", `"entity_id":"light.desk"`, "did you mean light.turn_on"},
		{"light.../../states", ``, "no service"},
	} {
		c.Fail("call_service", run(t, row[0], row[1]), row[2], `"success":false`)
	}
	servetest.Equal(t, len(fake.Requests(calls)), 0)
}

func TestFailuresAreExplainedAndNotRepeated(t *testing.T) {
	c, fake := start(t, 0, "HA_TIMEOUT=2")
	desk := `"entity_id":"light.desk"`
	c.Fail("call_service", run(t, "light.turn_on", desk+`,"data":{"brightness_pct":300,"flsh":1}`), "from 0 to 100", "did you mean flash")
	c.Fail("call_service", run(t, "light.turn_on", `"data":{"target":{`+desk+`}}`), "data is flat", "Give entity_id or area")
	c.Fail("call_service", run(t, "notify.phone", desk), "is required in data", "takes no entity_id")
	c.Fail("call_service", run(t, "light.turn_on", `"data":{"device_id":"nope"}`), "changed nothing")
	for want, handler := range map[string]http.HandlerFunc{
		"log has the cause": webtest.Reply(http.StatusInternalServerError, "500 Internal Server Error"),
		"does not support":  webtest.Reply(http.StatusBadRequest, `{"message":"Entity does not support this"}`),
		"may still have":    webtest.HangUp,
		"timed out":         webtest.Stall,
		"what changed":      webtest.Reply(http.StatusOK, "{}"),
		"HTTP 503":          webtest.Reply(http.StatusServiceUnavailable, ""),
	} {
		before := len(fake.Requests(calls))
		fake.Override(calls, handler)
		c.Fail("call_service", run(t, "light.turn_on", desk), want)
		servetest.Equal(t, len(fake.Requests(calls)), before+1)
	}
}

func TestNoWayOfNamingReachesAHiddenEntity(t *testing.T) {
	for _, policy := range []string{"HA_DENY=Lock.*", "HA_ALLOW=light, group.*, scene.*, script.*, notify.*"} {
		c, fake := start(t, 0, policy)
		for _, row := range [][2]string{
			{"lock.unlock", `"entity_id":"lock.safe"`},
			{"lock.unlock", `"entity_id":"all"`},
			{"lock.unlock", `"area":"Kitchen"`},
			{"lock.unlock", ``},
			{"homeassistant.turn_off", `"entity_id":"light.desk, LOCK.safe "`},
			{"homeassistant.turn_off", `"entity_id":"group.outer"`},
			{"homeassistant.turn_off", `"entity_id":"all"`},
			{"homeassistant.turn_off", `"entity_id":"0123456789abcdef0123456789abcdef"`},
			{"homeassistant.turn_off", `"area":"Vault"`},
			{"homeassistant.turn_off", `"entity_id":"light.desk","data":{"entity_id":["loc\u212a.safe"]}`},
			{"homeassistant.turn_off", `"data":{"entity_id":[["lock.safe"]]}`},
			{"homeassistant.turn_off", `"data":{"area_id":"vault"}`},
			{"homeassistant.turn_off", `"entity_id":"light.desk","data":{"device_id":"d"}`},
			{"homeassistant.turn_off", `"entity_id":"light.desk","data":{"label_id":["l"]}`},
			{"homeassistant.turn_off", `"entity_id":"light.desk","data":{"floor_id":"f"}`},
			{"homeassistant.turn_off", `"entity_id":"light.desk","data":{"entity_globs":["l*"]}`},
			{"homeassistant.turn_off", `"entity_id":"light.desk","data":{"domains":["lock"]}`},
			{"scene.apply", `"data":{"entities":{"Lock.Safe":"unlocked"}}`},
			{"scene.apply", `"data":{"entities":{"group.doors":"off"}}`},
			{"script.open_up", `"data":{"room":"vault"}`},
			{"script.open_up", `"area":"Kitchen"`},
			{"script.open_up", `"data":{"what":"all"}`},
			{"notify.phone", `"data":{"message":"{{ states('lock.' ~ 'safe') }}"}`},
			{"notify.phone", `"data":{"message":"x","data":[{"entity_id":"all"}]}`},
			{"notify.phone", `"data":{"message":"x","data":{"target":{"area_id":"vault"}}}`},
			{"conversation.process", `"data":{"text":"open the safe"}`},
		} {
			c.Fail("call_service", run(t, row[0], row[1]))
		}
		servetest.Equal(t, len(fake.Requests(calls)), 0)
		seen := c.OK("call_service", run(t, "homeassistant.turn_off", `"area":"Kitchen"`))
		servetest.Contains(t, seen, "1 outside")
		fake.Do(func() { servetest.Equal(t, fake.touched, []string{"light.ceiling", "light.counter"}) })
		c.OK("call_service", run(t, "notify.phone", `"data":{"message":"3.5 kg, see example.com"}`))

		fake.Override(
			calls,
			webtest.Reply(http.StatusOK, `{"changed_states":[{"entity_id":"lock.safe"}],"service_response":{"lock.safe":1}}`),
		)
		seen += c.OK("call_service", run(t, "script.open_up", "")) +
			c.OK("list_entities", nil) + c.OK("list_areas", nil) + c.OK("get_services", nil) +
			c.OK("search_entities", object{"keyword": "safe door"}) + c.OK("get_state", object{"entity_id": "group.doors"}) +
			c.Fail("get_state", object{"entity_id": "light.back_door"})
		servetest.Lacks(t, seen, "lock", "Vault")
		c.Fail("get_state", object{"entity_id": "lock.safe"}, "HA_DENY")
		c.Fail("get_history", object{"entity_id": "light.desk,lock.safe"}, "HA_DENY")
	}
}

func TestAllIsSpelledOutAndServicesAreMatchedByName(t *testing.T) {
	c, fake := start(t, 0, "HA_ALLOW=light.*", "HA_DENY=*.desk")
	c.OK("call_service", run(t, "light.turn_off", `"entity_id":"all"`))
	fake.Do(func() {
		servetest.Equal(t, slices.Sorted(slices.Values(fake.touched)), []string{"light.ceiling", "light.counter"})
	})
	for _, id := range []string{"homeassistant.restart", "script.open_up", "python_script.run"} {
		c.Fail("call_service", run(t, id, `"entity_id":"light.ceiling"`), "HA_ALLOW")
	}
	c, fake = start(t, 0, "HA_DENY=light.desk,script.open_up")
	for _, id := range []string{"script.open_up", "script.1700000000"} {
		c.Fail("call_service", run(t, id, ""), "HA_DENY")
	}
	fake.Override(socketRoute, http.NotFound)
	c.Fail("call_service", run(t, "light.turn_off", `"area":"buro"`), "Name the entities")
	servetest.Equal(t, len(fake.Requests(calls)), 0)
}
