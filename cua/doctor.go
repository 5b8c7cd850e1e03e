package main

import (
	"context"
	"time"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/cua/internal/desktop"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/store/datadir"
)

// doctorTime is how long doctor waits for a display.
const doctorTime = 5 * time.Second

func (c *cua) checks(screen desktop.Options, chrome browser.Options) []serve.Check {
	var checks []serve.Check
	screen.ReadyTimeout = min(screen.ReadyTimeout, doctorTime)
	onDesktop := func(name string, check func(context.Context, *desktop.Session) (string, error)) serve.Check {
		return serve.Check{Name: name, Run: func(ctx context.Context) (string, error) {
			d := desktop.New(screen)
			defer d.Close()
			return desktop.Use(ctx, d, check)
		}}
	}
	if c.Computer {
		checks = append(
			checks,
			onDesktop("display", func(_ context.Context, s *desktop.Session) (string, error) { return s.Describe(), nil }),
		)
	}
	if c.Computer && screen.Display != "" {
		checks = append(checks, onDesktop("accessibility", func(ctx context.Context, s *desktop.Session) (string, error) {
			return "the bus answers", s.Accessibility(ctx)
		}))
	}
	if !c.Browser {
		return checks
	}
	writable := func(name, folder string) serve.Check {
		return serve.Check{Name: name, Run: func(context.Context) (string, error) { return folder, datadir.CheckWritable(folder) }}
	}
	if chrome.Remote == nil {
		checks = append(checks, writable("profile", chrome.Profile), writable("downloads", chrome.Downloads))
	}
	chrome.Profile = ""
	chrome.Display = nil
	return append(checks, serve.Check{Name: "browser", Run: func(ctx context.Context) (string, error) {
		b := browser.New(chrome)
		defer b.Close()
		return b.Version(ctx)
	}})
}
