package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/internal/mcp/simple"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/lookup"
	"github.com/mcps/mcps/internal/text/clip"
)

type deviceArgs struct {
	Name string `json:"name" alias:"entity_id,device" help:"Device"`
}

type controlArgs struct {
	deviceArgs
	Action string `json:"action" help:"Action" enum:"turn_on,turn_off,open,close,lock,unlock,start,stop,pause,resume,next_track,previous_track,mute,unmute,return_to_base"`
}

type percentArgs struct {
	deviceArgs
	Percent float64 `json:"percent" alias:"value,brightness,volume,position,percentage" help:"0-100"`
}

type temperatureArgs struct {
	deviceArgs
	Temperature float64 `json:"temperature" alias:"value" help:"Degrees"`
}

func (h *handlers) simpleTools(full []tool.Tool) []tool.Tool {
	set := &simple.Set{Full: full}
	changes := func(name, description string, preview func(context.Context) string) simple.Spec {
		return simple.Spec{Name: name, Full: "call_service", Description: description, Preview: preview}
	}
	simple.AddText(set, changes("control_device", "Operate a device.", h.preview("Devices:", 1500, isOperated)), h.control)
	if len(set.Tools) > 0 {
		set.Tools[0].Input.Property("action").Synonyms = map[string]string{
			"on": "turn_on", "off": "turn_off", "play": "resume", "unpause": "resume", "next": "next_track", "skip": "next_track",
			"previous": "previous_track", "dock": "return_to_base",
		}
	}
	simple.AddText(set, changes("set_percent", "Set brightness, volume, position or speed.", nil), h.setPercent)
	simple.AddText(set, changes("set_temperature", "Set a thermostat.", nil), h.setTemperature)
	simple.AddText(set, changes("add_to_list", "Add to a to-do list.", h.preview("Lists:", 200, isList)), h.addToList)
	simple.AddText(set, changes("complete_item", "Tick off an item.", nil), h.completeItem)
	simple.AddText(set, simple.Spec{
		Name: "get_state", Full: "get_state", Description: "Read a device or list.", Preview: h.preview("Sensors:", 500, isSensor),
	}, h.tellState)
	return set.Tools
}

func isList(s ha.State) bool { return ha.Domain(s.ID) == "todo" }

func isSensor(s ha.State) bool {
	return slices.Contains([]string{"sensor", "binary_sensor", "weather", "person"}, ha.Domain(s.ID))
}

func isOperated(s ha.State) bool {
	return ha.Domain(s.ID) == "lock" || operations("turn_on")[ha.Domain(s.ID)].service != ""
}

// preview lists the visible entities of some kinds, those exposed to Assist first.
func (h *handlers) preview(heading string, room int, wanted func(ha.State) bool) func(context.Context) string {
	return func(ctx context.Context) string {
		v, err := h.loadView(ctx)
		if err != nil {
			return "" // a call will say why
		}
		registry, _ := h.HA.Registry(ctx, false) // names are worth having without their rooms
		var exposed, others []string
		for _, s := range v.Visible() {
			switch entry := registry.Entries[s.ID]; {
			case !wanted(s) || entry.Hidden || entry.Secondary:
			case entry.Exposed:
				exposed = append(exposed, v.Label(s, entry))
			default:
				others = append(others, v.Label(s, entry))
			}
		}
		return simple.Quoted(heading, append(exposed, others...), room)
	}
}

// An operation is the service that does an action in one domain.
type operation struct {
	service string
	data    map[string]any
	// isStretch marks a domain for which people would seldom use that word.
	isStretch bool
}

// operations returns how an action is done, by domain.
func operations(action string) map[string]operation {
	all := map[string]operation{}
	add := func(isStretch bool, services string) {
		for id := range strings.FieldsSeq(services) {
			domain, service, _ := strings.Cut(id, ".")
			all[domain] = operation{service: service, isStretch: isStretch}
		}
	}
	switches := func(service string) string {
		return strings.ReplaceAll("light. switch. fan. climate. humidifier. water_heater. input_boolean. siren. media_player.", ".", "."+service)
	}
	switch action {
	case "turn_on":
		add(false, switches("turn_on"))
		add(true, "cover.open_cover valve.open_valve vacuum.start lawn_mower.start_mowing scene.turn_on script.turn_on")
	case "turn_off":
		add(false, switches("turn_off"))
		add(true, "cover.close_cover valve.close_valve vacuum.stop lawn_mower.dock")
	case "open":
		add(false, "cover.open_cover valve.open_valve")
		add(true, "lock.unlock")
	case "close":
		add(false, "cover.close_cover valve.close_valve")
		add(true, "lock.lock")
	case "lock", "unlock":
		add(false, "lock."+action)
	case "start":
		add(true, switches("turn_on")+" valve.open_valve scene.turn_on script.turn_on")
		add(false, "vacuum.start lawn_mower.start_mowing media_player.media_play")
	case "stop":
		add(true, switches("turn_off")+" valve.close_valve")
		add(false, "vacuum.stop lawn_mower.pause media_player.media_stop cover.stop_cover")
	case "pause":
		add(false, "media_player.media_pause vacuum.pause lawn_mower.pause")
	case "resume":
		add(false, "media_player.media_play vacuum.start lawn_mower.start_mowing")
	case "next_track", "previous_track":
		add(false, "media_player.media_"+action)
	case "mute", "unmute":
		all["media_player"] = operation{service: "volume_mute", data: map[string]any{"is_volume_muted": action == "mute"}}
	case "return_to_base":
		add(false, "vacuum.return_to_base lawn_mower.dock")
	}
	return all
}

func (h *handlers) control(ctx context.Context, in controlArgs) (string, error) {
	return h.operate(ctx, in.Name, operations(in.Action))
}

func (h *handlers) setPercent(ctx context.Context, in percentArgs) (string, error) {
	if in.Percent < 0 || in.Percent > 100 {
		return "", errors.New("nothing was done: percent must be from 0 to 100")
	}
	whole := math.Round(in.Percent)
	return h.operate(ctx, in.Name, map[string]operation{
		"light":        {service: "turn_on", data: map[string]any{"brightness_pct": in.Percent}},
		"media_player": {service: "volume_set", data: map[string]any{"volume_level": in.Percent / 100}},
		"cover":        {service: "set_cover_position", data: map[string]any{"position": whole}},
		"valve":        {service: "set_valve_position", data: map[string]any{"position": whole}},
		"fan":          {service: "set_percentage", data: map[string]any{"percentage": whole}},
		"humidifier":   {service: "set_humidity", data: map[string]any{"humidity": whole}},
	})
}

func (h *handlers) setTemperature(ctx context.Context, in temperatureArgs) (string, error) {
	data := map[string]any{"temperature": in.Temperature}
	return h.operate(ctx, in.Name, map[string]operation{
		"climate":      {service: "set_temperature", data: data},
		"water_heater": {service: "set_temperature", data: data, isStretch: true},
	})
}

// suitability prefers, among devices that a name fits equally, the usual kind for the action, and a player that is in use.
func suitability(byDomain map[string]operation) func(ha.State) int {
	return func(s ha.State) int {
		switch op, can := byDomain[ha.Domain(s.ID)]; {
		case !can:
			return 0
		case op.isStretch:
			return 1
		case op.service == "media_play" && s.State == "paused":
			return 3
		case op.service != "media_play" && !strings.HasPrefix(op.service, "turn_") && s.State == "playing":
			return 3
		}
		return 2
	}
}

// operate finds what a name means, runs the service of each domain, and tells the states that follow.
func (h *handlers) operate(ctx context.Context, name string, byDomain map[string]operation) (string, error) {
	v, err := h.loadView(ctx)
	if err != nil {
		return "", err
	}
	found, err := v.Find(ctx, home.Wanted{
		Name: name, Changes: true, Suits: suitability(byDomain),
		Opens: func(s ha.State) bool { return home.Opens(byDomain[ha.Domain(s.ID)].service, s) },
	})
	if err != nil {
		return "", fmt.Errorf("nothing was done: %w", v.inSimpleWords(ctx, name, byDomain, err))
	}
	var calls []*home.Call
	var refusal error
	for _, domain := range home.DomainsOf(found.States) {
		part := found
		part.States = slices.DeleteFunc(slices.Clone(found.States), func(s ha.State) bool { return ha.Domain(s.ID) != domain })
		c, err := v.prepare(ctx, part, byDomain[domain])
		if err != nil {
			refusal = err
			v.Notes.Addf("Left out: %v", err)
			continue
		}
		calls = append(calls, c)
	}
	if len(calls) == 0 {
		return "", fmt.Errorf("nothing was done: %w", refusal)
	}
	var lines []string
	for _, c := range calls {
		outcome, err := c.Send(ctx)
		if err != nil {
			return strings.Join(lines, "\n"), err
		}
		lines = append(lines, v.tellOutcome(c, outcome)...)
	}
	return v.answer(ctx, lines), nil
}

func (v *view) prepare(ctx context.Context, found home.Found, op operation) (*home.Call, error) {
	if op.service == "" {
		return nil, fmt.Errorf("%s cannot do that", found.States[0].ID)
	}
	service, err := v.Service(ctx, ha.Domain(found.States[0].ID)+"."+op.service)
	if err != nil {
		return nil, err
	}
	return v.Prepare(ctx, service, home.Request{Found: found, Data: op.data})
}

// inSimpleWords rewords a miss, whose advice is about tools of the full set.
func (v *view) inSimpleWords(ctx context.Context, name string, byDomain map[string]operation, err error) error {
	if !errors.Is(err, home.ErrMissing) {
		return err
	}
	registry, _ := v.HA.Registry(ctx, false) // names are worth having without their rooms
	kind := lookup.Kind[ha.State]{Label: func(s ha.State) string { return strconv.Quote(v.Label(s, registry.Entries[s.ID])) }}
	able := slices.DeleteFunc(v.Visible(), func(s ha.State) bool { return byDomain[ha.Domain(s.ID)].service == "" })
	if similar, _ := v.Search(name, registry, able); len(similar.Found) > 0 {
		able = similar.Found
	}
	return fmt.Errorf("no device that can do that is called %.100q; ask which is meant. There are: %s", name, cmp.Or(kind.List(able), "none"))
}

func (v *view) tellOutcome(c *home.Call, outcome ha.Outcome) (lines []string) {
	changed := map[string]ha.State{}
	for _, s := range outcome.Changed {
		changed[s.ID] = s
	}
	for _, id := range c.Entities() {
		if s, has := changed[id]; has {
			lines = append(lines, "Done. "+v.tell(s, cmp.Or(s.Name(), id)))
			continue
		}
		s, _ := v.Get(id)
		lines = append(lines, "Sent, and no change is seen yet. "+v.tell(s, cmp.Or(s.Name(), id)))
	}
	return lines
}

// answer joins the lines that fit, and passes the view's notes on.
func (v *view) answer(ctx context.Context, lines []string) string {
	shown := tool.Fit(lines[:min(len(lines), maxLines)], clip.Half.Of(v.room))
	if len(shown) < len(lines) {
		v.Notes.Addf("These are %d of %d.", len(shown), len(lines))
	}
	simple.Notes(ctx).Add(v.Notes...)
	return strings.Join(shown, "\n")
}
