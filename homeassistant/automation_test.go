package main

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const (
	writing     = "HA_WRITE_AUTOMATIONS=true"
	washerLight = `
alias: Washer light
variables:
  start: 20
  level: "{{ start + 10 }}"
triggers:
  - trigger: state
    entity_id: switch.washer
    to: on
conditions:
  - condition: state
    entity_id: lock.safe
    state: locked
actions:
  - action: light.turn_on
    target: {entity_id: light.ceiling}
    data: {brightness_pct: "{{ level }}"}
`
)

func testAutomations(t *testing.T, home instance) {
	c := home.asAdmin(t, writing)
	id := object{"entity_id": "automation.washer_light"}
	servetest.Contains(t, c.OK("set_automation", object{"config": washerLight}), `"entity_id":"automation.washer_light"`)
	c.Fail("set_automation", object{"config": washerLight}, "already has that alias")
	servetest.Contains(t, c.OK("get_automation", id), `"variables":{"start":20,"level"`, "No run")

	c.OK("call_service", run(t, "homeassistant.turn_off", `"entity_id":"switch.washer,light.ceiling"`))
	c.OK("call_service", run(t, "switch.turn_on", `"entity_id":"switch.washer"`))
	why := object{"entity_id": "light.ceiling", "limit": 1}
	user := home.asUser(t)
	servetest.Eventually(t, "the logbook", func() bool { return strings.Contains(user.OK("get_logbook", why), "automation.") })
	servetest.Contains(
		t,
		user.OK("get_logbook", why),
		`"state":"on"`,
		`"cause":"automation.washer_light triggered by state of switch.washer`,
	)
	servetest.Contains(t, user.OK("get_logbook", object{"entity_id": "switch.washer"}), "the service switch.turn_on by a user")
	servetest.Contains(t, c.OK("get_automation", id),
		`"trigger":"state of switch.washer","outcome":"finished"`, `"path":"condition/0","result":{"result":true}`, `"brightness_pct":30`)
	c.Fail("get_automation", object{"entity_id": "automation.washer_light", "run_id": "1"}, "not among the runs")
	user.Fail("get_automation", id, "administrator")

	changed := object{"entity_id": "automation.washer_light", "config": strings.Replace(washerLight, "start: 20", "start: 50", 1)}
	replaced := servetest.Decode[struct{ Former json.RawMessage }](t, c.OK("set_automation", changed))
	servetest.Contains(t, c.OK("get_automation", id), `"start":50`)
	c.OK("set_automation", object{"entity_id": "automation.washer_light", "config": string(replaced.Former)})
	servetest.Contains(t, c.OK("get_automation", id), `"config":`+string(replaced.Former))
	c.OK("call_service", run(t, "automation.turn_off", `"entity_id":"automation.washer_light"`))
}

// It reads what testAutomations left.
func testAutomationsUnderAPolicy(t *testing.T, home instance) {
	c := home.asAdmin(t, writing, "HA_DENY=lock.*,switch.washer,homeassistant.restart")
	automation := c.OK("get_automation", object{"entity_id": "automation.washer_light"})
	servetest.Contains(t, automation, "Parts withheld", "light.ceiling", `"outcome":"finished"`)
	logbook := c.OK("get_logbook", object{"limit": 500})
	servetest.Contains(t, logbook, "light.ceiling", "filtered_out")
	servetest.Lacks(t, automation+logbook, "lock.", "switch.washer", `"steps"`)
	c.Fail("get_logbook", object{"entity_id": "lock.safe"}, "HA_DENY")

	config := func(action string) string {
		return "{alias: Sunset, triggers: [{trigger: sun, event: sunset}], actions: [" + action + "]}"
	}
	for action, want := range map[string]string{
		`{action: lock.unlock, target: {entity_id: lock.safe}}`:                     "HA_DENY",
		`{action: lock.unlock, target: {entity_id: all}}`:                           "HA_DENY",
		`{action: lock.unlock, target: {area_id: vault}}`:                           "cannot be checked",
		`{action: light.turn_off}`:                                                  "needs entity_id",
		`{action: homeassistant.turn_off, entity_id: group.doors}`:                  "HA_DENY",
		`{action: "{{ 'lock.unlock' }}"}`:                                           "template",
		`{repeat: {count: 1, sequence: [{service: homeassistant.restart}]}}`:        "HA_DENY",
		`{action: conversation.process, data: {text: open the safe}}`:               "HA_DENY",
		`{device_id: abc, domain: lock, type: unlock, entity_id: 0123456789abcdef}`: "HA_DENY",
	} {
		c.Fail("set_automation", object{"config": config(action)}, "nothing was saved", want)
	}
	allowed := config(`{action: light.turn_on, target: {entity_id: light.desk}}`)
	c.Fail("set_automation", object{"entity_id": "automation.washer_light", "config": allowed}, "would lose")
	c.OK("set_automation", object{"config": allowed})

	hidden := home.asAdmin(t, writing, "HA_ALLOW=light.*")
	hidden.Fail("get_automation", object{"entity_id": "automation.sunset"}, "HA_ALLOW")
	hidden.Fail("set_automation", object{"config": allowed}, "HA_ALLOW")
	servetest.Lacks(t, hidden.OK("get_logbook", object{"entity_id": "light.ceiling"}), "asher")
}

func testBadAutomations(t *testing.T, home instance) {
	c := home.asAdmin(t, writing)
	id := object{"entity_id": "automation.washer_light"}
	before := c.OK("get_automation", id)
	for _, fault := range [][3]string{
		{"trigger: state", "trigger: stat", "malformed"},
		{"light.ceiling", "light.celing", "did you mean light.ceiling"},
		{"light.turn_on", "light.turnon", "did you mean light.turn_on"},
		{"start: 20", "start: !secret level", "tags"},
		{"alias:", "id: other\nalias:", "leave that out"},
		{"to: on", "to: [on", "config"},
		{"{entity_id: light.ceiling}", "{area_id: Kitchen}", "write area_id: kitchen"},
		{"{entity_id: light.ceiling}", "{area_id: kitchen, exclude: {label_id: nope}}", "there is no label"},
		{"switch.washer\n    to: on", "binary_sensor.z17\n    to: open", "(for open)"},
		{"state: locked", "state: closed", "can never hold"},
		{"brightness_pct:", "brightnes_pct:", "did you mean brightness_pct"},
	} {
		config := strings.Replace(washerLight, fault[0], fault[1], 1)
		c.Fail("set_automation", object{"entity_id": "automation.washer_light", "config": config}, "nothing was saved", fault[2])
	}
	servetest.Equal(t, c.OK("get_automation", id), before)
	home.asUser(t, writing).Fail("set_automation", object{"entity_id": "automation.washer_light", "config": washerLight}, "administrator")
}

func testOtherForms(t *testing.T, home instance) {
	c := home.asAdmin(t, writing)
	for _, config := range []string{
		`{alias: Older keys, trigger: {platform: sun, event: sunset}, action: {service: light.turn_on, entity_id: light.z1}}`,
		`{alias: From a blueprint, use_blueprint: {path: test/follow.yaml, input: {leader: light.z1}}}`,
		`{alias: Snapshot, triggers: [{trigger: state, entity_id: binary_sensor.z17, to: "on"}], actions: [
		  {action: scene.create, data: {scene_id: before, snapshot_entities: [light.z1]}},
		  {action: scene.turn_on, target: {entity_id: scene.before}}]}`,
	} {
		servetest.Contains(t, c.OK("set_automation", object{"config": strings.ReplaceAll(config, "\t", "")}), "Saved and loaded; it is on")
	}
}

func testARunThatFails(t *testing.T, home instance) {
	c := home.asAdmin(t, writing)
	c.OK("set_automation", object{"config": `{alias: Too hot, triggers: [], actions: [` +
		`{action: climate.set_temperature, target: {entity_id: climate.z14}, data: {temperature: 500}}]}`})
	trigger := run(t, "automation.trigger", `"entity_id":"Too hot"`)
	c.Fail("call_service", trigger, "ended in an error", "500")
	servetest.Contains(t, home.asUser(t).OK("call_service", trigger), "whether it worked is not known")
	servetest.Lacks(t, c.OK("call_service", run(t, "automation.trigger", `"entity_id":"Older keys"`)), "not known")
}

func testScriptsAndScenes(t *testing.T, home instance) {
	c := home.asAdmin(t)
	c.OK("call_service", run(t, "script.turn_on", `"entity_id":"air the shed"`))
	servetest.Contains(t, c.OK("get_automation", object{"entity_id": "Air the shed"}), `"action":"fan.turn_on"`, `"path":"sequence/0"`)
	servetest.Contains(t, c.OK("get_automation", object{"entity_id": "reading nook"}), `"brightness":77`)
	servetest.Contains(t, c.OK("get_automation", object{"entity_id": "extractor"}), `"used_by":[{"entity_id":"script.air_the_shed"`)

	limited := home.asAdmin(t, "HA_DENY=script.*,light.z3")
	servetest.Lacks(t, limited.OK("get_automation", object{"entity_id": "extractor"}), "air_the_shed")
	servetest.Lacks(t, limited.OK("get_automation", object{"entity_id": "reading nook"}), "z3", "77")
}

func TestAnAutomationKeepsItsValuesAndTheirOrder(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		config := jsontree.NewObject()
		for _, key := range rapid.SliceOf(rapid.StringMatching(`[a-z_]{1,5}`)).Draw(t, "keys") {
			text := rapid.StringMatching(`on|07:00:00|2026-01-01|[ -~é\n]{0,12}`).Draw(t, "text")
			config.Set(key, jsontree.From([]any{text, rapid.Int32().Draw(t, "number"), 0.5, true, nil}))
		}
		parsed, err := parseAutomation(string(config.JSON()))
		if err != nil || string(parsed.JSON()) != string(config.JSON()) {
			t.Fatalf("%s became %v, %v", config.JSON(), parsed, err)
		}
	})
}

func TestAnAutomationIsReadHoweverItWasPasted(t *testing.T) {
	want, err := parseAutomation(washerLight)
	servetest.Must(t, err)
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(washerLight, "\n", "\r\n"),
		"---" + washerLight + "# the end",
		"-" + strings.ReplaceAll(washerLight, "\n", "\n  "),
	} {
		got, err := parseAutomation(text)
		servetest.Must(t, err)
		servetest.Equal(t, string(got.JSON()), string(want.JSON()))
	}
}

func FuzzParseAutomation(f *testing.F) {
	f.Add(washerLight)
	f.Add("a: &x [1]\nb: *x")
	f.Fuzz(func(t *testing.T, text string) {
		if config, err := parseAutomation(text); err == nil && !json.Valid(config.JSON()) {
			t.Errorf("%q became %s", text, config.JSON())
		}
	})
}
