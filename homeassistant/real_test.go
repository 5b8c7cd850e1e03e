package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// An instance is a Home Assistant, real or fake, that has the home of testdata/home.json.
type instance struct {
	URL         string
	Admin, User string // tokens
	Fridge      string // the id of a device
}

func (i instance) asAdmin(tb testing.TB, more ...string) *servetest.Client {
	return servetest.Start(tb, server(), append([]string{"HA_HOST=" + i.URL, "HA_TOKEN=" + i.Admin}, more...)...)
}

func (i instance) asUser(tb testing.TB, more ...string) *servetest.Client {
	return i.asAdmin(tb, append(more, "HA_TOKEN="+i.User)...)
}

// startReal runs the real Home Assistant until the test ends.
func startReal(t *testing.T) (running instance) {
	python := servetest.Installed(t, "homeassistant", "bin/python")
	folder := t.TempDir()
	log, err := os.Create(filepath.Join(folder, "log"))
	servetest.Must(t, err)
	defer log.Close()
	cmd := exec.CommandContext(t.Context(), python, "testdata/start.py", folder, "testdata/home.json", "testdata/annex.json")
	cmd.Env = servetest.Environ(t)
	cmd.Stderr = log
	_, err = cmd.StdinPipe() // it ends when this closes, also if the test is killed
	servetest.Must(t, err)
	out, err := cmd.StdoutPipe()
	servetest.Must(t, err)
	servetest.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	if err := json.NewDecoder(out).Decode(&running); err != nil {
		t.Fatalf("Home Assistant did not start: %v\n%s", err, servetest.Read(t, log.Name()))
	}
	return running
}

// The tests share one Home Assistant, since it takes several seconds to start.
func TestRealHomeAssistant(t *testing.T) {
	home := startReal(t)
	runSuite(t, home)
	t.Run("by name", func(t *testing.T) { testByName(t, home) })
	t.Run("what is opened", func(t *testing.T) { testWhatIsOpened(t, home) })
	t.Run("simple set", func(t *testing.T) { testSimpleSet(t, home) })
	t.Run("states in words", func(t *testing.T) { testStatesInWords(t, home) })
	t.Run("never stale", func(t *testing.T) { testNeverStale(t, home) })
	t.Run("abilities", func(t *testing.T) { testAbilities(t, home) })
	t.Run("exclude", func(t *testing.T) { testExclude(t, home) })
	t.Run("lists", func(t *testing.T) { testLists(t, home) })
	t.Run("events", func(t *testing.T) { testEvents(t, home) })
	t.Run("scripts and scenes", func(t *testing.T) { testScriptsAndScenes(t, home) })
	t.Run("services", func(t *testing.T) { testRealServices(t, home) })
	t.Run("camera", func(t *testing.T) { testCamera(t, home) })
	t.Run("statistics", func(t *testing.T) { testStatistics(t, home) })
	t.Run("automations", func(t *testing.T) { testAutomations(t, home) })
	t.Run("automations under a policy", func(t *testing.T) { testAutomationsUnderAPolicy(t, home) })
	t.Run("bad automations", func(t *testing.T) { testBadAutomations(t, home) })
	t.Run("automations in other forms", func(t *testing.T) { testOtherForms(t, home) })
	t.Run("a run that fails", func(t *testing.T) { testARunThatFails(t, home) })
}

func testRealServices(t *testing.T, home instance) {
	c := home.asUser(t)
	servetest.Contains(t, c.OK("get_services", object{"domain": "cover"}), "set_cover_position")
	servetest.Contains(t, c.OK("search_services", object{"keyword": "turn on a light", "limit": 1}), `"name":"turn_on"`, "brightness_pct",
		`"description":"Turns on`)
	forecast := run(t, "weather.get_forecasts", `"entity_id":"weather.demo_weather_south","data":{"type":"daily"}`)
	servetest.Contains(t, c.OK("call_service", forecast), `"response":{"weather.demo_weather_south":{"forecast":[`)
	c.Fail("call_service", run(t, "light.turn_on", `"entity_id":"light.desk","data":{"brightnes":1}`), "did you mean brightness")
	c.Fail("call_service", run(t, "light.turn_on", `"entity_id":"light.desk","data":{"rgb_color":[1,2,3],"color_name":"red"}`), "exclusion")
	out, status := servetest.Run(t, server(), []string{"HA_HOST=" + home.URL, "HA_TOKEN=" + home.User}, "doctor")
	servetest.Contains(t, out, "2 floors, 1 labels")
	servetest.Equal(t, status, 0)
}

func testCamera(t *testing.T, home instance) {
	c := home.asUser(t)
	for id, format := range map[string]string{"camera.demo_camera": "jpeg", "camera.demo_camera_png": "png"} {
		reply := c.Call(t.Context(), "get_camera_image", object{"entity_id": id})
		servetest.Contains(t, reply.Text, id+": "+format)
	}
	c.OK("call_service", run(t, "camera.turn_off", `"entity_id":"camera.demo_camera_png"`))
	c.Fail("get_camera_image", object{"entity_id": "camera.demo_camera_png"}, "turned off")
	c.OK("call_service", run(t, "camera.turn_on", `"entity_id":"camera.demo_camera_png"`))
	c.Fail("get_camera_image", object{"entity_id": "light.desk"}, "is no camera")
	servetest.Lacks(t, c.OK("get_state", object{"entity_id": "camera.demo_camera"}), "token=", "access_token")
	home.asUser(t, "HA_DENY=camera.*").Fail("get_camera_image", object{"entity_id": "camera.demo_camera"}, "HA_DENY")
}

// start.py gives two sensors 40 days of statistics, and the recorder has only the last few seconds.
func testStatistics(t *testing.T, home instance) {
	c := home.asUser(t)
	get := func(args object) series { return servetest.Get[historyResult](c, "get_history", args).History[0] }
	outdoor := get(object{"entity_id": "sensor.outdoor", "hours": 90 * 24})
	servetest.Equal(t, outdoor.Min.Value, -12)
	servetest.Equal(t, time.Since(outdoor.Min.Time).Round(24*time.Hour), 30*24*time.Hour)
	servetest.Contains(t, outdoor.Note, "hourly statistics", "Nothing is kept from before")

	end := time.Now().Truncate(time.Hour).Add(-20 * 24 * time.Hour)
	week := get(object{"entity_id": "sensor.meter", "hours": 7 * 24, "end": end.Format(time.RFC3339), "points": 7})
	servetest.Equal(t, *week.Increase, 84)
	yesterday := c.OK("get_history", object{"entity_id": "the meter", "start": "yesterday", "end": "yesterday"})
	servetest.Contains(t, yesterday, `{"entity_id":"sensor.meter","increase":12,"unit":"kWh"`, "T00:00:00+09:00")
	servetest.Lacks(t, yesterday, `"total"`)
	servetest.Lacks(t, yesterday, `"total"`)
	servetest.Equal(t, len(week.Spans), 7)
	for _, day := range week.Spans {
		servetest.Equal(t, *day.Increase, 12)
	}
	servetest.Lacks(t, week.Note, "Nothing is kept")

	servetest.Contains(t, get(object{"entity_id": "light.desk", "hours": 90 * 24}).Note, "Nothing is kept from before")
	home.asUser(t, "HA_DENY=*meter").Fail("get_history", object{"entity_id": "sensor.meter"}, "HA_DENY")
}
