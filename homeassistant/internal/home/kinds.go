package home

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/text/fold"
)

// kindOf is the one word for what an entity is, such as light or blind.
func kindOf(s ha.State) string {
	return strings.ReplaceAll(cmp.Or(s.Text("device_class"), ha.Domain(s.ID)), "_", " ")
}

// kindWords are Home Assistant's words for an entity's kind.
func kindWords(s ha.State) string {
	text := strings.ReplaceAll(ha.Domain(s.ID)+" "+s.Text("device_class"), "_", " ")
	if s.Text("device_class") == "garage" {
		text += " door"
	}
	return text
}

// otherKindWords are what people also call an entity's kind, or what it controls.
func otherKindWords(s ha.State) string {
	switch ha.Domain(s.ID) {
	case "light":
		return "lamp bulb brightness"
	case "switch":
		return "plug socket outlet"
	case "climate":
		return "thermostat heating heater temperature"
	case "media_player":
		return "music sound volume speaker"
	case "fan":
		return "speed"
	case "vacuum":
		return "robot cleaner"
	case "todo":
		return "list task do"
	case "cover":
		if coverSort(s) == shading {
			return "blind curtain shade shutter position"
		}
		return "position"
	}
	return ""
}

const shading = "shading"

// coverSort tells the covers that keep out light from each kind that lets something in.
func coverSort(s ha.State) string {
	class := s.Text("device_class")
	if slices.Contains([]string{"blind", "curtain", "shade", "shutter"}, class) {
		return shading
	}
	return class
}

func isIndirect(s ha.State) bool {
	return slices.Contains([]string{"automation", "script", "scene", "button", "input_button"}, ha.Domain(s.ID))
}

// IsOfClass reports whether an entity has a device class, or else that domain. Every entity has the empty one.
func IsOfClass(s ha.State, class string) bool {
	if class == "" {
		return true
	}
	class = strings.ReplaceAll(normalID(class), " ", "_")
	is := func(own string) bool { return own != "" && (class == own || class == own+"s") }
	return is(s.Text("device_class")) || is(ha.Domain(s.ID))
}

// ClassesMeant returns the device classes that a question about one is about: a garage door is a door too.
func ClassesMeant(class string) []string {
	switch strings.TrimSuffix(normalID(class), "s") {
	case "door":
		return []string{"door", "garage", "garage_door"}
	case "garage", "garage_door":
		return []string{"garage", "garage_door"}
	}
	return []string{class}
}

// Opens reports whether a service, by its name, could open a lock, an alarm, a valve or a way in.
func Opens(service string, s ha.State) bool {
	switch ha.Domain(s.ID) {
	case "lock":
		return service == "unlock" || service == "open"
	case "alarm_control_panel":
		return service == "alarm_disarm"
	case "group": // its members may be any of these
		return service == "unlock" || service == "alarm_disarm" || service == "toggle" || strings.HasPrefix(service, "open")
	case "cover":
		// Of a cover that has no class, only the name tells.
		if !slices.ContainsFunc(strings.Fields(fold.Text(cmp.Or(s.Text("device_class"), s.ID+" "+s.Name()))), isWayIn) {
			return false
		}
	case "valve":
	default:
		return false
	}
	return strings.HasPrefix(service, "open") || strings.HasPrefix(service, "set_") || service == "toggle"
}

func isWayIn(word string) bool { return word == "garage" || word == "gate" || word == "door" }

// The features that Home Assistant does not insist on when a call asks for them.
const (
	lightEffect = 4
	lightFlash  = 8
	fanSpeed    = 1
)

// lack says what the call asks of an entity that it cannot do, and that Home Assistant would ignore.
func (c *Call) lack(s ha.State) string {
	if c.service.Name != "turn_on" && c.service.Name != "toggle" {
		return ""
	}
	asks := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return c.data[key] != nil && c.data[key] != 0.0 })
	}
	if ha.Domain(s.ID) == "fan" && asks("percentage") && !s.Has(fanSpeed) {
		return "has only one speed"
	}
	modes := ha.Strings(s.Attributes["supported_color_modes"])
	if ha.Domain(s.ID) != "light" || len(modes) == 0 {
		return ""
	}
	hasColor := slices.ContainsFunc(modes, func(mode string) bool { return mode == "hs" || mode == "xy" || strings.HasPrefix(mode, "rgb") })
	hasWarmth := slices.Contains(modes, "color_temp")
	switch {
	case asks("brightness", "brightness_pct", "brightness_step", "brightness_step_pct") && slices.Equal(modes, []string{"onoff"}):
		return "cannot be dimmed; it only switches on and off"
	case asks("color_name", "rgb_color", "rgbw_color", "rgbww_color", "hs_color", "xy_color") && !hasColor:
		if hasWarmth {
			return "has no colours; color_temp_kelvin makes its white warmer or cooler"
		}
		return "has no colours"
	case asks("color_temp_kelvin") && !hasColor && !hasWarmth:
		return "has only one shade of white"
	case asks("effect") && !s.Has(lightEffect):
		return "has no effects"
	case asks("flash") && !s.Has(lightFlash):
		return "cannot flash"
	}
	return ""
}
