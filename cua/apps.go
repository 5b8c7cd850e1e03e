package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/cua/internal/desktop"
	"github.com/mcps/mcps/cua/internal/x11"
)

func (c *cua) listApps(_ context.Context, s *desktop.Session) (string, error) {
	var windows, installed []string
	for _, w := range s.Windows() {
		line := "\n  " + desktop.Name(w)
		if w.Hidden {
			line += " (minimised)"
		}
		windows = append(windows, line)
	}
	for _, entry := range desktop.Installed(s.Environ) {
		if entry.Kind != "" && entry.Kind != entry.Name {
			entry.Name += " (" + entry.Kind + ")"
		}
		installed = append(installed, entry.Name)
	}
	slices.Sort(installed)
	return fmt.Sprintf("Open windows, topmost first:%s\nInstalled: %s",
		cmp.Or(strings.Join(windows, ""), " none"), cmp.Or(strings.Join(slices.Compact(installed), ", "), "none")), nil
}

func (a computerArgs) manageApp(ctx context.Context, s *desktop.Session) (string, error) {
	if a.App == "" {
		return "", fmt.Errorf(`%s needs "app"; list_apps has the names`, a.Action)
	}
	if a.Action == "close_app" {
		if err := s.Quit(ctx, a.App); err != nil {
			return "", err
		}
		return fmt.Sprintf("closed %q", a.App), nil
	}
	var window x11.Window
	var launched bool
	var err error
	if a.Action == "open_app" {
		window, launched, err = s.Open(ctx, a.App)
	} else {
		window, err = s.Focus(ctx, a.App)
	}
	switch {
	case err != nil:
		return "", err
	case launched:
		return fmt.Sprintf("launched %q: %s", a.App, desktop.Name(window)), nil
	}
	return fmt.Sprintf("focused %q: %s", a.App, desktop.Name(window)), nil
}
