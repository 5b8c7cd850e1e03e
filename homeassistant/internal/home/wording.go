package home

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// Word returns a state of an entity as a person means it: a door is open, and a time is the home's.
func (v *View) Word(s ha.State, state string) string { return v.text(wordFor(s, state)) }

func wordFor(s ha.State, state string) string {
	if state != "on" && state != "off" || ha.Domain(s.ID) != "binary_sensor" {
		return state
	}
	on, off := binaryWords(s.Text("device_class"))
	if state == "on" {
		return on
	}
	return off
}

// binaryWords follows what Home Assistant's own pages show for each device class.
func binaryWords(class string) (on, off string) {
	switch class {
	case "door", "garage_door", "opening", "window":
		return "open", "closed"
	case "lock":
		return "unlocked", "locked"
	case "carbon_monoxide", "gas", "motion", "occupancy", "smoke", "sound", "tamper", "vibration":
		return "detected", "clear"
	case "battery":
		return "low", "normal"
	case "battery_charging":
		return "charging", "not charging"
	case "cold":
		return "cold", "normal"
	case "heat":
		return "hot", "normal"
	case "connectivity":
		return "connected", "disconnected"
	case "moisture":
		return "wet", "dry"
	case "moving", "running":
		return class, "not " + class
	case "plug":
		return "plugged in", "unplugged"
	case "presence":
		return "home", "away"
	case "problem":
		return "problem", "ok"
	case "safety":
		return "unsafe", "safe"
	}
	return "on", "off"
}

// possibleStates lists the states of an entity, beside unknown and unavailable, or is nil if they are not a fixed set.
func possibleStates(s ha.State) []string {
	switch ha.Domain(s.ID) {
	case "binary_sensor", "light", "switch", "fan", "input_boolean", "automation", "script", "siren", "humidifier", "calendar", "schedule":
		return []string{"on", "off"}
	case "cover", "valve":
		return []string{"open", "opening", "closed", "closing"}
	case "lock":
		return []string{"locked", "locking", "unlocked", "unlocking", "open", "opening", "jammed"}
	case "sun":
		return []string{"above_horizon", "below_horizon"}
	}
	return nil
}

// text returns a string of Home Assistant's without tokens or, if it is a time, in the home's zone.
func (v *View) text(text string) string {
	if len(text) > len(time.DateOnly) && text[len(time.DateOnly)] == 'T' {
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return t.In(v.Zone).Format(time.RFC3339)
		}
	}
	return WithoutToken(text)
}

// Attributes returns those that may be shown. A light's brightness, of 255, becomes brightness_pct.
func (v *View) Attributes(s ha.State) map[string]any {
	attributes := v.Clean(s.Attributes).(map[string]any)
	if brightness, has := attributes["brightness"]; has && ha.Domain(s.ID) == "light" {
		if level, isNumber := brightness.(float64); isNumber {
			brightness = max(math.Round(level/255*100), min(level, 1)) // a lamp that glows is not at 0%
		}
		delete(attributes, "brightness")
		attributes["brightness_pct"] = brightness
	}
	return attributes
}

// StateFilter reads a comma-separated filter. An entity passes with any of its states, or by meeting all its bounds, such as <20.
func (v *View) StateFilter(text string) (func(ha.State) bool, error) {
	var states []string
	var bounds []func(float64) bool
	for _, part := range tool.SplitCommas(strings.ToLower(text)) {
		bound, err := parseBound(part)
		if err != nil {
			return nil, err
		}
		if bound != nil {
			bounds = append(bounds, bound)
		} else {
			states = append(states, part)
		}
	}
	// What is still moving is not closed.
	if slices.Contains(states, "open") {
		states = append(states, "opening", "closing")
	}
	return func(s ha.State) bool {
		if len(states)+len(bounds) == 0 || slices.Contains(states, strings.ToLower(s.State)) || slices.Contains(states, wordFor(s, s.State)) {
			return true
		}
		number, err := strconv.ParseFloat(s.State, 64)
		return err == nil && len(bounds) > 0 && !slices.ContainsFunc(bounds, func(holds func(float64) bool) bool { return !holds(number) })
	}, nil
}

// parseBound returns nil for a text that is no comparison.
func parseBound(text string) (func(float64) bool, error) {
	signed := strings.NewReplacer("under ", "<", "below ", "<", "over ", ">", "above ", ">", "≤", "<=", "≥", ">=").Replace(text)
	rest := strings.TrimLeft(signed, "<>=")
	sign := signed[:len(signed)-len(rest)]
	if !strings.ContainsAny(sign, "<>") {
		return nil, nil
	}
	limit, err := strconv.ParseFloat(strings.Trim(rest, " %"), 64)
	if err != nil {
		return nil, fmt.Errorf("state %.100q needs a plain number, as in <20", text)
	}
	return func(n float64) bool {
		return n < limit && strings.Contains(sign, "<") || n > limit && strings.Contains(sign, ">") || n == limit && strings.Contains(sign, "=")
	}, nil
}
