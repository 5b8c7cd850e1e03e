package main

import (
	"maps"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// runSuite holds the tests that both the fake and the real Home Assistant must pass, so that the fake cannot drift.
func runSuite(t *testing.T, home instance) {
	t.Run("search and filters", func(t *testing.T) { testSearchAndFilters(t, home) })
	t.Run("areas, floors and labels", func(t *testing.T) { testRegistry(t, home) })
	t.Run("calls", func(t *testing.T) { testCalls(t, home) })
	t.Run("a policy only withholds", func(t *testing.T) { testAPolicyOnlyWithholds(t, home) })
	t.Run("exposed only", func(t *testing.T) { testExposedOnly(t, home) })
}

func TestFakeHomeAssistant(t *testing.T) {
	for name, old := range map[string]bool{"present": false, "without extract_from_target": true} {
		t.Run(name, func(t *testing.T) {
			fake := newFake(t, 0)
			fake.Do(func() { fake.old = old })
			runSuite(t, instance{fake.URL + "/core", token, userToken, "fridge"})
		})
	}
}

func testSearchAndFilters(t *testing.T, home instance) {
	c := home.asUser(t)
	for _, keyword := range []string{"lampara", "buro light", "LIGTH büro", "light.desk", "the study light", "holiday light"} {
		servetest.Equal(t, found(c, "search_entities", object{"keyword": keyword}), []string{"light.desk"})
	}
	servetest.Equal(t, found(c, "search_entities", object{"keyword": "worktop"}), []string{"light.counter"})
	servetest.Contains(t, found(c, "search_entities", object{"keyword": "unavailable lights"})[0], "light.pantry")
	servetest.Contains(t, c.OK("search_entities", object{"keyword": "open the laundry cover"}), "The first 2 fit equally")
	servetest.Lacks(t, c.OK("search_entities", object{"keyword": "open the laundry hatch"}), "equally")
	servetest.Equal(t, found(c, "list_entities", object{"domain": "Light", "area": "kitchen", "state": "ON"}), []string{"light.counter"})
	servetest.Contains(t, c.OK("search_entities", object{"keyword": "zebra porch"}), "camera.porch", "Nothing has all the words")
	servetest.Contains(t, c.OK("list_entities", object{"domain": "lights"}), `"entities":[]`, "did you mean light?")
	servetest.Contains(t, c.OK("get_state", object{"entity_id": "Sensor.Outdoor"}), `"unit":"°C"`)
	servetest.Lacks(t, c.OK("get_state", object{"entity_id": "camera.porch"})+
		c.OK("get_history", object{"entity_id": "camera.porch", "attribute": "access_token"}), "c4m")
	c.Fail("get_state", object{"entity_id": "../config"}, "no entity")
	c.Fail("get_state", object{"entity_id": "light.dsek"}, "did you mean light.desk")
}

func testRegistry(t *testing.T, home instance) {
	c := home.asUser(t)
	servetest.Contains(t, c.OK("list_areas", nil),
		`{"area_id":"buro","name":"Büro","entities":1,"floor":"Ground floor","aliases":["Study"]}`,
		`{"area_id":"laundry","name":"Laundry","entities":7,"floor":"Basement"}`,
		`{"id":"ground_floor","name":"Ground floor","entities":6,"aliases":["Downstairs"]}`,
		`"labels":[{"id":"holiday","name":"Holiday","entities":4}]`)
	servetest.Equal(t, found(c, "list_entities", object{"area": "Study"}), []string{"light.desk"})
	servetest.Equal(t, found(c, "list_entities", object{"area": "downstairs", "label": "Holiday"}), []string{"light.desk"})
	servetest.Contains(
		t,
		c.OK("get_state", object{"entity_id": "switch.relay"}),
		`"area":"Laundry"`,
		`"floor":"Basement","labels":["Holiday"]`,
	)
	c.Fail("list_entities", object{"area": "kitchn"}, "did you mean Kitchen?")
	c.Fail("list_entities", object{"label": "holliday"}, "no label", "did you mean Holiday?")
	servetest.Lacks(t, home.asUser(t, "HA_ALLOW=light.ceiling").OK("list_areas", nil), "Basement", "Holiday", "Vault")
}

func testCalls(t *testing.T, home instance) {
	c := home.asUser(t)
	dim := run(t, "light.turn_on", `"area":"Study","data":{"brightness_pct":20}`)
	servetest.Contains(t, c.OK("call_service", dim), `{"entity_id":"light.desk","state":"on","attributes":{"brightness_pct":20}}`)
	c.Fail("call_service", run(t, "light.turn_on", `"entity_id":"light.pantry"`), "unavailable")
	c.Fail("call_service", run(t, "light.turn_on", `"area":"Vault"`), "Vault has no entity")
	c.Fail("call_service", run(t, "light.turn_on", `"data":{"device_id":"nope"}`), "changed nothing")
	c.Fail("call_service", run(t, "cover.set_cover_position", `"entity_id":"cover.hatch","data":{"position":10}`))
	// Named outright, the hatch would fail the whole call.
	position := run(t, "cover.set_cover_position", `"area":"Laundry","data":{"position":10}`)
	servetest.Contains(t, home.asUser(t, "HA_DENY=lock.*").OK("call_service", position), "1 without that feature")
}

func testAPolicyOnlyWithholds(t *testing.T, home instance) {
	free := home.asUser(t)
	switches := object{"domain": "switch", "area": "Laundry"}
	switchedBy := func(c *servetest.Client, target string) []string {
		free.OK("call_service", object{"domain": "switch", "service": "turn_off", "entity_id": found(free, "list_entities", switches)})
		c.OK("call_service", run(t, "switch.turn_on", target))
		on := maps.Clone(switches)
		on["state"] = "on"
		return found(free, "list_entities", on)
	}
	inLaundry := []string{"switch.dryer", "switch.ice_maker", "switch.washer"}
	for target, want := range map[string][]string{
		`"area":"Laundry"`:               inLaundry,
		`"area":"basement"`:              inLaundry,
		`"data":{"floor_id":"basement"}`: inLaundry,
		`"label":"Holiday"`:              {"switch.dryer", "switch.relay"},
		`"entity_id":"all"`:              {"switch.dryer", "switch.ice_maker", "switch.pump", "switch.relay", "switch.washer"},
	} {
		servetest.Equal(t, switchedBy(free, target), want)
		servetest.Equal(t, switchedBy(home.asUser(t, "HA_DENY=lock.*"), target), want)
		servetest.Equal(t, switchedBy(home.asUser(t, "HA_DENY=switch.dryer"), target), want[1:])
	}
	for _, c := range []*servetest.Client{free, home.asUser(t, "HA_DENY=lock.*")} {
		servetest.Equal(t, switchedBy(c, `"data":{"device_id":"`+home.Fridge+`"}`), []string{"switch.ice_maker"})
	}
}

func testExposedOnly(t *testing.T, home instance) {
	const exposedOnly = "HA_EXPOSED_ONLY=true"
	free := home.asUser(t)
	for _, c := range []*servetest.Client{home.asAdmin(t, exposedOnly), home.asUser(t, exposedOnly)} {
		servetest.Equal(t, found(c, "list_entities", object{"area": "Downstairs"}), []string{"light.ceiling", "light.desk"})
		servetest.Lacks(t, c.OK("list_entities", nil)+c.OK("list_areas", nil)+c.OK("get_services", nil), "lock", "Vault", "restart")
		c.Fail("get_state", object{"entity_id": "light.counter"}, "HA_EXPOSED_ONLY")
		c.Fail("get_history", object{"entity_id": "lock.safe"}, "HA_EXPOSED_ONLY")
		c.Fail("call_service", run(t, "lock.unlock", `"entity_id":"lock.safe"`), "HA_EXPOSED_ONLY")
		free.OK("call_service", run(t, "light.turn_on", `"area":"Kitchen"`))
		servetest.Contains(t, c.OK("call_service", run(t, "light.turn_off", `"area":"Kitchen"`)), "2 outside")
		servetest.Equal(
			t,
			found(free, "list_entities", object{"domain": "light", "area": "Kitchen", "state": "on"}),
			[]string{"light.counter"},
		)
	}
	servetest.Equal(
		t,
		found(home.asUser(t, exposedOnly, "HA_DENY=*.desk"), "list_entities", object{"domain": "light"}),
		[]string{"light.ceiling"},
	)
}
