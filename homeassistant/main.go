// Homeassistant is an MCP server that reads and controls a Home Assistant home.
package main

import (
	"context"
	"time"

	"github.com/mcps/mcps/homeassistant/internal/access"
	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/homeassistant/internal/home"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type config struct {
	Token            settings.Secret  `env:"HA_TOKEN"             is:"required" help:"A long-lived access token, from the Security tab of your profile. Automations need an administrator's."`
	URL              settings.URL     `env:"HA_HOST"                            help:"The address of Home Assistant, with its path if it has one."                                            default:"http://localhost:8123"`
	Allow            []access.Pattern `env:"HA_ALLOW"             is:"limit"   help:"Show and touch only these entities, as in light.*,sensor.kitchen_*."`
	Deny             []access.Pattern `env:"HA_DENY"              is:"limit"   help:"Never show or touch these entities or services, as in lock.*. It wins over HA_ALLOW."`
	ExposedOnly      bool             `env:"HA_EXPOSED_ONLY"      is:"limit"   help:"Show and touch only the entities that are exposed to Assist."`
	WriteAutomations bool             `env:"HA_WRITE_AUTOMATIONS" is:"strict"   help:"Offer set_automation, which creates and replaces automations."`
	CAFile           settings.Path    `env:"HA_CA_FILE"                         help:"A PEM file with a private CA to trust."`
	Timeout          time.Duration    `env:"HA_TIMEOUT"                         help:"Seconds to wait for each request."                                                                      default:"30"                    min:"0.1"`
}

type handlers struct {
	*home.Home
	room int
}

// A view is the home as one call may see it, with the room that its result has.
type view struct {
	*home.View
	room int
}

func (h *handlers) newView(ctx context.Context) (*view, error) {
	v, err := h.NewView(ctx)
	return &view{v, h.room}, err
}

// loadView returns a view with every entity fetched.
func (h *handlers) loadView(ctx context.Context) (*view, error) {
	v, err := h.newView(ctx)
	if err != nil {
		return nil, err
	}
	return v, v.Load(ctx)
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name:    "homeassistant",
		Summary: "Finds, reads and controls the devices of a Home Assistant home.",
		Setup:   setup,
		Trial:   []string{"list_entities"},
	}
}

func setup(c config, env serve.Env) (serve.App, error) {
	policy := access.Policy{Allow: c.Allow, Deny: c.Deny, ExposedOnly: c.ExposedOnly}
	client := ha.New(httpclient.Service{
		URL: c.URL, Key: c.Token, CAFile: c.CAFile, Timeout: c.Timeout,
		URLSetting: "HA_HOST", KeySetting: "HA_TOKEN", CASetting: "HA_CA_FILE", TimeoutSetting: "HA_TIMEOUT",
	})
	h := &handlers{Home: &home.Home{HA: client, Policy: policy}, room: env.Limit.Room()}
	reads := func(name, description string) tool.Spec {
		return tool.Spec{Name: name, Description: description, Effect: tool.Reads}
	}
	call := tool.New(tool.Spec{
		Name: "call_service", Description: "Run a service, such as light.turn_on or todo.get_items. Returns what changed and any response.",
	}, h.callService)
	call.Input.Open = true // for the service's fields
	tools := []tool.Tool{
		tool.New(reads("search_entities",
			"Find devices, sensors and lists, with their states."), h.searchEntities),
		tool.New(reads("list_entities", "List entities and their states."), h.listEntities),
		tool.New(reads("get_state", "Read one entity with all its attributes."), h.getState),
		tool.New(
			reads("get_history", "Summarise past states: lowest, highest, mean, changes, energy used."),
			h.getHistory,
		),
		tool.New(reads("get_logbook", "List what happened and what caused it, newest first."), h.getLogbook),
		tool.New(reads("get_camera_image", "See a camera's picture."), h.getCameraImage),
		tool.New(reads("get_automation", "Read an automation, script or scene, or list those that use a device."), h.getAutomation),
		tool.New(reads("list_areas", "List the areas, floors and labels."), h.listAreas),
		tool.New(reads("search_services", "Find services, with the fields that their data takes."), h.searchServices),
		tool.New(reads("get_services", "List the names of services."), h.getServices),
		call,
		tool.New(tool.Spec{
			Name: "change_event", Description: "Move or cancel a calendar event.", Overlaps: []tool.Overlap{tool.Like("call_service")},
		}, h.changeEvent),
	}
	if c.WriteAutomations {
		tools = append(tools, tool.New(tool.Spec{
			Name:        "set_automation",
			Description: "Create an automation, or replace one whole.",
			Overlaps:    []tool.Overlap{tool.Like("call_service")},
		}, h.setAutomation))
	}
	return serve.App{Checks: h.checks(c), Tools: tools, Simple: h.simpleTools, Close: client.Close}, nil
}
