package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func testStatesInWords(t *testing.T, home instance) {
	c := home.asUser(t)
	open := object{"device_class": "door", "state": "open", "domain": "binary_sensor"}
	servetest.Equal(t, found(c, "list_entities", open), []string{"binary_sensor.z17"})
	servetest.Contains(t, c.OK("search_entities", object{"keyword": "door", "state": "open"}), `"state":"open","raw_state":"on"`)
	servetest.Contains(t, c.OK("get_history", object{"entity_id": "Contact 1"}), `"last":"open"`)
	for state, want := range map[string]string{"<20": "sensor.z19", "under 20%": "sensor.z19", ">9, <=100": "sensor.z20"} {
		servetest.Equal(t, found(c, "list_entities", object{"device_class": "battery", "area": "Shed", "state": state}), []string{want})
	}
	c.Fail("list_entities", object{"state": "<low"}, "plain number")
	watering := c.OK("get_state", object{"entity_id": "last watering"})
	servetest.Contains(t, watering, `"state":"2026-02-01T05:00:00+09:00"`, `"now":"2`)
	servetest.Lacks(t, watering, `Z"`)
	servetest.Contains(t, c.OK("search_entities", object{"keyword": "compressor", "domain": "light"}), "left out the best match", "switch.z4")
}

func testNeverStale(t *testing.T, home instance) {
	reader := home.asUser(t)
	writer := home.asUser(t)
	for percent := range 10 {
		writer.OK("call_service", run(t, "light.turn_on", fmt.Sprintf(`"entity_id":"light.z3","brightness_pct":%d`, percent%2*(50+percent))))
		seen := servetest.Get[entityList](reader, "search_entities", object{"keyword": "shed sconce", "attributes": true}).Entities[0]
		fresh := servetest.Get[stateResult](writer, "get_state", object{"entity_id": "light.z3"})
		servetest.Equal(t, seen, fresh.entity)
		servetest.Equal(t, seen.State, []string{"off", "on"}[percent%2])
	}
	writer.OK("call_service", run(t, "scene.create", `"data":{"scene_id":"fleeting","snapshot_entities":["light.z3"]}`))
	servetest.Equal(t, found(reader, "search_entities", object{"keyword": "fleeting"}), []string{"scene.fleeting"})
	writer.OK("call_service", run(t, "scene.delete", `"entity_id":"scene.fleeting"`))
	servetest.Lacks(t, reader.OK("list_entities", object{"domain": "scene"}), "fleeting")
}

func testAbilities(t *testing.T, home instance) {
	c := home.asUser(t)
	c.OK("call_service", run(t, "light.turn_off", `"area":"Loft"`))
	c.Fail("call_service", run(t, "light.turn_on", `"entity_id":"light.z1","brightness_pct":30`), "cannot be dimmed")
	c.Fail("call_service", run(t, "light.turn_on", `"entity_id":"light.z2","data":{"color_name":"red"}`), "has no colours")
	c.Fail("call_service", run(t, "light.turn_on", `"area":"Loft","data":{"color_name":"red"}`), "2 without that feature")
	servetest.Equal(t, changedBy(t, c, "light.turn_on", `"area":"Loft","brightness_pct":30`), []string{"light.z2"})
	c.Fail("call_service", run(t, "cover.set_cover_position", `"entity_id":"West","position":30`), "does not support")
}

func testExclude(t *testing.T, home instance) {
	c := home.asUser(t)
	for _, exclude := range []string{
		`"data":{"exclude":{"area_id":"Loft"}}`, `"exclude":"the loft"`, `"data":{"exclude":{"entity_id":["light.z1","Uplighter"]}}`,
	} {
		c.OK("call_service", run(t, "light.turn_on", `"area":"Loft, Shed"`))
		servetest.Contains(t, c.OK("call_service", run(t, "light.turn_off", `"entity_id":"all",`+exclude)), "Left alone by exclude: 2.")
		servetest.Equal(t, found(c, "list_entities", object{"domain": "light", "state": "on"}), []string{"light.z1", "light.z2"})
	}
	c.Fail("call_service", run(t, "light.turn_off", `"entity_id":"all","exclude":{"entity_id":"light.zz1"}`), "in exclude")
	c.Fail("call_service", run(t, "light.turn_off", `"area":"Loft","exclude":"Loft"`), "leaves nothing")
	c.OK("call_service", run(t, "light.turn_on", `"entity_id":"light.desk"`))
	servetest.Equal(t, changedBy(t, c, "light.turn_off", `"area":"Study, Loft","exclude":{"label_id":"Holiday"}`),
		[]string{"light.z1", "light.z2"})
}

func testLists(t *testing.T, home instance) {
	c := home.asUser(t)
	change := func(service, rest string) object { return run(t, service, `"entity_id":"Groceries",`+rest) }
	c.OK("call_service", change("todo.add_item", `"item":["Oat milk","Goat milk","Leeks"]`))
	c.Fail("call_service", change("todo.update_item", `"item":"milk","status":"completed"`), "could be any of")
	c.OK("call_service", change("todo.update_item", `"item":"oat milk","status":"completed"`))
	c.Fail("call_service", change("todo.remove_item", `"item":"goat"`), "nothing was done")
	c.OK("call_service", change("todo.remove_item", `"item":"leeks"`))
	left := c.OK("call_service", change("todo.get_items", `"status":"needs_action"`))
	servetest.Contains(t, left, "Goat milk")
	servetest.Lacks(t, left, "Oat milk", "Leeks")
}

func testEvents(t *testing.T, home instance) {
	c := home.asUser(t)
	day := func(ahead int) string { return time.Now().AddDate(0, 0, ahead).Format(time.DateOnly) }
	for _, ahead := range []int{5, 9} {
		c.OK("call_service", run(t, "calendar.create_event", fmt.Sprintf(`"entity_id":"Family","summary":"Dentist visit","location":"Elm Road",`+
			`"start_date_time":"%[1]s 10:00","end_date_time":"%[1]s 10:45"`, day(ahead))))
	}
	events := func() string {
		return c.OK("call_service", run(t, "calendar.get_events", `"entity_id":"Family","duration":{"days":30}`))
	}
	c.Fail("change_event", object{"entity_id": "Family", "event": "dentist visit", "cancel": true}, "could be any of")
	c.Fail("change_event", object{"entity_id": "Family", "event": "dentist", "day": day(9), "cancel": true}, "nothing was done")
	servetest.Contains(t, c.OK("change_event", object{"entity_id": "Family", "event": "dentist visit", "day": day(9), "cancel": true}),
		`"former":{"summary":"Dentist visit"`)
	servetest.Lacks(t, events(), day(9))
	c.OK("change_event", object{"entity_id": "Family", "event": "dentist", "start": day(6)})
	c.OK("change_event", object{"entity_id": "Family", "event": "dentist", "start": "15:00"})
	servetest.Contains(t, events(), day(6)+"T15:00:00+09:00", day(6)+"T15:45:00+09:00", "Elm Road")
	for _, policy := range []string{"HA_DENY=calendar.z16", "HA_DENY=calendar.create_event"} {
		home.asUser(t, policy).Fail("change_event", object{"entity_id": "calendar.z16", "event": "dentist visit", "cancel": true}, "HA_DENY")
	}
}
