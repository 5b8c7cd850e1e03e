package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcps/mcps/homeassistant/internal/access"
	"github.com/mcps/mcps/homeassistant/internal/ha"
	"github.com/mcps/mcps/internal/mcp/serve"
)

func (h *handlers) checks(c config) []serve.Check {
	return []serve.Check{{Name: "Home Assistant", Run: func(ctx context.Context) (string, error) {
		if c.Token == "" {
			return "", errors.New("not asked without HA_TOKEN, since that counts as a failed login")
		}
		return h.check(ctx)
	}}}
}

func (h *handlers) check(ctx context.Context) (string, error) {
	config, err := h.HA.Config(ctx)
	if err != nil {
		return "", err
	}
	v, err := h.loadView(ctx)
	if err != nil {
		return "", err
	}
	services, err := h.HA.Services(ctx, false)
	if err != nil {
		return "", err
	}
	found := fmt.Sprintf("version %s; %d of %d entities are visible", config.Version, len(v.Visible()), len(v.All))
	var idle []access.Pattern
	for _, p := range slices.Concat(h.Policy.Allow, h.Policy.Deny) {
		if !slices.ContainsFunc(v.All, func(s ha.State) bool { return p.Matches(s.ID) }) &&
			!slices.ContainsFunc(services, func(s ha.Service) bool { return p.Matches(s.ID()) }) {
			idle = append(idle, p)
		}
	}
	if len(idle) > 0 {
		found += fmt.Sprintf("; check the spelling of %q, which matches no entity and no service", idle)
	}
	registry, unreadable := h.HA.Registry(ctx, false)
	if unreadable != nil {
		return fmt.Sprintf("%s; no areas (%v)", found, unreadable), nil
	}
	return fmt.Sprintf("%s; %d areas, %d floors, %d labels", found, len(registry.Areas), len(registry.Floors), len(registry.Labels)), nil
}
