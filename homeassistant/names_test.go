package main

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// stateOf reads an entity through a server of its own, which has nothing cached.
func stateOf(t *testing.T, home instance, id string) string {
	return servetest.Get[stateResult](home.asUser(t), "get_state", object{"entity_id": id}).State
}

// changedBy makes a call, and returns the entities that it changed.
func changedBy(t *testing.T, c *servetest.Client, service, rest string) (ids []string) {
	for _, changed := range servetest.Get[callResult](c, "call_service", run(t, service, rest)).Changed {
		ids = append(ids, changed.ID)
	}
	slices.Sort(ids)
	return ids
}

func testByName(t *testing.T, home instance) {
	c := home.asUser(t)
	for target, want := range map[string][]string{
		`"entity_id":"uplighter"`:                 {"light.z2"},
		`"entity_id":"uplihgter"`:                 {"light.z2"},
		`"entity_id":"the sconce in the shed"`:    {"light.z3"},
		`"entity_id":"Sconce (light, Loft)"`:      {"light.z1"},
		`"entity_id":"Sconce","area":"the loft"`:  {"light.z1"},
		`"entity_id":"light.shed_light"`:          {"light.z3"},
		`"entity_id":"switch.uplighter"`:          {"light.z2"},
		`"entity_id":"light.compressor"`:          {"switch.z4"},
		`"entity_id":"loft lights"`:               {"light.z1", "light.z2"},
		`"entity_id":"all","area":"Loft"`:         {"light.z1", "light.z2"},
		`"entity_id":"light.z1","area":"Loft"`:    {"light.z1"},
		`"entity_id":"uplighter, the shed light"`: {"light.z2", "light.z3"},
	} {
		c.OK("call_service", run(t, "homeassistant.turn_off", `"entity_id":"light.z1,light.z2,light.z3,switch.z4"`))
		servetest.Equal(t, changedBy(t, c, "light.turn_on", target), want)
	}
	c.Fail("call_service", run(t, "light.turn_on", `"entity_id":"Sconce"`), "could be any of", "light.z1", "light.z3")
	c.Fail("call_service", run(t, "light.turn_on", `"entity_id":"shed uplighter"`), "no entity")
	c.Fail("call_service", run(t, "light.turn_on", `"entity_id":"light.z2","area":"Shed"`), "within that area")
	servetest.Contains(t, c.OK("call_service", run(t, "light.turn_on", `"entity_id":"Uplighter","brightness_pct":35`)),
		`"brightness_pct":35`, "was taken as light.z2")
	servetest.Contains(t, c.OK("get_state", object{"entity_id": "worktop"}), "light.counter")

	// A policy never makes a name mean the next best device.
	limited := home.asUser(t, "HA_DENY=light.z2")
	servetest.Lacks(t, limited.Fail("call_service", run(t, "light.turn_on", `"entity_id":"uplighter"`)), "z2")
	servetest.Contains(t, limited.OK("call_service", run(t, "light.turn_off", `"entity_id":"loft lights"`)), "1 outside")
	servetest.Equal(t, stateOf(t, home, "light.z2"), "on")
}

func testWhatIsOpened(t *testing.T, home instance) {
	c := home.asUser(t)
	c.Fail("call_service", run(t, "cover.open_cover", `"area":"Loft"`), "device_class", "Skylight")
	servetest.Equal(t, changedBy(t, c, "cover.open_cover", `"area":"Loft","device_class":"blind"`), []string{"cover.z5", "cover.z6"})
	servetest.Equal(t, changedBy(t, c, "cover.close_cover", `"entity_id":"the loft blinds"`), []string{"cover.z5", "cover.z6"})
	for _, target := range []string{`"entity_id":"cabinet"`, `"entity_id":"tool cabinnet"`, `"entity_id":"shed locks"`, `"area":"Shed"`} {
		c.Fail("call_service", run(t, "lock.unlock", target), "nothing was done")
	}
	home.asUser(t, "HA_DENY=lock.z9").Fail("call_service", run(t, "lock.unlock", `"entity_id":"cabinet"`), "not enough to be sure")
	c.Fail("call_service", run(t, "valve.open_valve", `"entity_id":"dripp line"`), "not enough to be sure")
	servetest.Equal(t, changedBy(t, c, "lock.unlock", `"entity_id":"the tool cabinet"`), []string{"lock.z8"})
	servetest.Equal(t, changedBy(t, c, "lock.lock", `"entity_id":"shed locks"`), []string{"lock.z8"})
}

func testSimpleSet(t *testing.T, home instance) {
	const simpleSet = "MCP_TOOLSET=simple"
	c := home.asUser(t, simpleSet)
	for _, row := range [][3]string{
		{"compressor", "turn_off", `"Compressor" is off`},
		{"switch.shed_compressor", "start", `Done. "Compressor" is on`},
		{"shed fan", "turn_on", `Done. "Extractor" is on`},
		{"Skylight (window, Loft)", "open", `Done. "Skylight" is open`},
		{"Paint cabinet", "unlock", "is unlocked"},
		{"Paint cabinet", "close", "is locked"},
		{"veranda valve", "turn_on", `"Drip line" is open`},
		{"loft vacuum", "start", "is cleaning"},
		{"Dusty", "return_to_base", "is returning"},
		{"veranda music", "pause", `"Radio" is paused`},
		{"radio", "play", "is playing"},
		{"radio", "mute", "muted"},
	} {
		servetest.Contains(t, c.OK("control_device", object{"name": row[0], "action": row[1]}), row[2])
	}
	for name, want := range map[string]string{
		"shed light": "brightness 40%", "radio volume": "volume 40%", "East": "40% open", "drip line": "40% open", "extractor": "speed 40%",
	} {
		servetest.Contains(t, c.OK("set_percent", object{"name": name, "percent": 40}), want)
	}
	servetest.Contains(t, c.OK("set_temperature", object{"name": "loft thermostat", "temperature": 19.5}), "set to 19.5°")
	c.Fail("set_percent", object{"name": "loft sconce", "percent": 40}, "cannot be dimmed")
	c.Fail("control_device", object{"name": "cabinet", "action": "unlock"}, "Tool cabinet", "Paint cabinet")
	c.Fail("control_device", object{"name": "sauna", "action": "pause"}, "no device", "Radio")
	servetest.Contains(t, c.OK("get_state", object{"name": "doors"}), `"Contact 1 (door, Shed)" is open`, "It is now")

	c.OK("add_to_list", object{"list": "grocery list", "items": []string{"Rye bread", "Figs, dried"}})
	servetest.Contains(t, c.OK("complete_item", object{"item": "bread", "list": "groceries"}), "Rye bread")
	servetest.Contains(t, c.OK("get_state", object{"name": "groceries"}), `has: ["Figs, dried"]`)

	limited := home.asUser(t, simpleSet, "HA_ALLOW=*.z*", "HA_DENY=lock.*,cover.open_cover")
	list, err := limited.Session.ListTools(t.Context(), nil)
	servetest.Must(t, err)
	var descriptions string
	for _, listed := range list.Tools {
		descriptions += listed.Description
	}
	servetest.Contains(t, descriptions, `"Sconce (light, Shed)"`, `Lists: ["Groceries`)
	servetest.Lacks(t, descriptions+limited.Fail("control_device", object{"name": "paint", "action": "unlock"}), "cabinet", "Washer")
	limited.Fail("control_device", object{"name": "East", "action": "open"}, "HA_DENY")
	servetest.Equal(t, home.asUser(t, simpleSet, "MCP_READ_ONLY=true").Tools(), []string{"get_state"})
}

func TestANameReachesOnlyADeviceThatHasAllItsWords(t *testing.T) {
	c, _ := start(t, 0)
	words := map[string]string{
		"light.ceiling": "ceiling kitchen light", "light.counter": "counter worktop kitchen light", "light.desk": "lámpara study light",
	}
	word := rapid.SampledFrom(strings.Fields("ceiling kitchen light counter worktop lámpara study vault 2"))
	servetest.Property(t, func(r *rapid.T) {
		said := rapid.SliceOfN(word, 1, 4).Draw(r, "words")
		reply := c.Call(t.Context(), "call_service", object{"domain": "light", "service": "turn_on", "entity_id": strings.Join(said, " ")})
		for _, changed := range servetest.Decode[callResult](t, reply.Text).Changed {
			if slices.ContainsFunc(said, func(w string) bool { return !strings.Contains(words[changed.ID], w) }) {
				r.Fatalf("%q reached %s", said, changed.ID)
			}
		}
	})
}
