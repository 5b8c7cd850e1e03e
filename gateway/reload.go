package main

import (
	"bytes"
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// fileGap is how often the file is looked at. Change events would miss links and many container mounts.
const fileGap = 500 * time.Millisecond

// A reload is the outcome of the last reading of the file.
type reload struct {
	Time  time.Time `json:"time"`
	Error string    `json:"error,omitempty"`
}

// watchFile reloads on SIGHUP, and when the file has changed and then stayed the same, so that half of a save is not read.
func (g *gateway) watchFile(ctx context.Context) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	loaded, _ := os.ReadFile(string(g.File)) // a file that cannot be read counts as empty, which reload reports
	g.background.Go(func() {
		defer signal.Stop(hangups)
		seen := loaded
		for tick := time.Tick(fileGap); ; {
			select {
			case <-ctx.Done():
				return
			case <-hangups:
				loaded, _ = os.ReadFile(string(g.File))
				g.reload(ctx)
			case <-tick:
				content, _ := os.ReadFile(string(g.File))
				if bytes.Equal(content, seen) && !bytes.Equal(content, loaded) {
					loaded = content
					g.reload(ctx)
				}
				seen = content
			}
		}
	})
}

// reload puts the file into effect. A file with a mistake changes nothing.
func (g *gateway) reload(ctx context.Context) {
	p, err := g.readPlan()
	if err != nil {
		g.env.Log.Error("the file was not reloaded, and nothing has changed", "error", err)
		g.lastReload.Store(&reload{time.Now(), g.env.Secrets.Text(err.Error())})
		return
	}
	if old := g.plan().provider; old != nil && p.provider != nil && old.ProviderConfig == p.provider.ProviderConfig {
		p.provider = old // with the signing keys that it has fetched
	}
	g.current.Store(p)
	g.endInvalidRequests(ctx)
	g.pool.Update(p.servers)
	g.offerDiscovery()
	g.lastReload.Store(&reload{Time: time.Now()})
	g.env.Log.Info("reloaded the file", "servers", len(p.servers), "keys", len(p.keys))
}
