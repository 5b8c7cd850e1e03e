package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/internal/mcp/simple"
	"github.com/mcps/mcps/internal/text/clip"
)

// maxLines is how many devices or items a simple tool tells of.
const maxLines = 40

// tellState answers for all that a name could mean, since the model will not ask twice.
func (h *handlers) tellState(ctx context.Context, in deviceArgs) (string, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return "", err
	}
	registry, _ := h.HA.Registry(ctx, false) // names are worth having without their rooms
	states := v.Described(ctx, in.Name)
	if len(states) == 0 {
		similar, _ := v.Search(in.Name, registry, v.Visible())
		states = similar.Found
		v.Notes.Addf("Nothing is called just %.100q; these are the nearest.", in.Name)
	}
	if len(states) == 0 {
		return "", fmt.Errorf("no device, sensor or list is called %.100q; it is now %s", in.Name, v.Now().Format(spokenTime))
	}
	// If some must be left out, "is any door open?" still has to see the open ones.
	if len(states) > maxLines {
		isAtRest := func(s ha.State) bool { return slices.Contains([]string{"off", "closed", "locked"}, s.State) }
		atRest := slices.DeleteFunc(slices.Clone(states), func(s ha.State) bool { return !isAtRest(s) })
		states = append(slices.DeleteFunc(states, isAtRest), atRest...)
	}
	var lines []string
	for i, s := range states {
		label := v.Label(s, registry.Entries[s.ID])
		if isList(s) && s.Available() && i < home.FewEntities {
			lines = append(lines, v.tellList(ctx, s.ID, label))
		} else {
			lines = append(lines, v.tell(s, label))
		}
	}
	return v.answer(ctx, lines) + "\nIt is now " + v.Now().Format(spokenTime) + ".", nil
}

const spokenTime = "Monday 2006-01-02 15:04"

// tell gives a state as a sentence, since a small model misreads a table.
func (v *view) tell(s ha.State, label string) string {
	parts := []string{strings.TrimSpace(fmt.Sprintf("%q is %s %s", label, v.Word(s, s.State), s.Unit()))}
	attributes := v.Attributes(s)
	if volume, has := attributes["volume_level"].(float64); has {
		attributes["volume_level"] = math.Round(volume * 100)
	}
	temperature := "set to %v°"
	if ha.Domain(s.ID) == "weather" {
		temperature = "temperature %v°"
	}
	for _, detail := range [][2]string{
		{"brightness_pct", "brightness %v%%"}, {"current_position", "%v%% open"}, {"percentage", "speed %v%%"},
		{"current_temperature", "measures %v°"}, {"temperature", temperature}, {"current_humidity", "measures %v%% humidity"},
		{"volume_level", "volume %v%%"}, {"media_title", "title %.100q"}, {"battery_level", "battery %v%%"},
	} {
		if value := attributes[detail[0]]; value != nil {
			parts = append(parts, fmt.Sprintf(detail[1], value))
		}
	}
	if attributes["is_volume_muted"] == true {
		parts = append(parts, "muted")
	}
	return strings.Join(parts, ", ") + "."
}

func (v *view) tellList(ctx context.Context, id, label string) string {
	items, err := v.Items(ctx, id)
	if err != nil {
		return fmt.Sprintf("%q could not be read: %v.", label, err)
	}
	var open []string
	for _, item := range slices.DeleteFunc(items, home.Item.IsDone) {
		open = append(open, item.Summary)
	}
	return cmp.Or(simple.Quoted(fmt.Sprintf("%q has:", label), open, clip.Half.Of(v.room)), fmt.Sprintf("%q has no open items.", label))
}
