package main

import (
	"bytes"
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/dashboard"
	"github.com/mcps/mcps/gateway/internal/fleet"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/text/configfile"
)

// fileGap is how often the file is looked at. Change events would miss links and many container mounts.
const fileGap = 500 * time.Millisecond

// A reloader puts the file's changes into effect.
type reloader struct {
	path   string
	env    serve.Env
	access *access.Access
	fleet  *fleet.Fleet
	last   atomic.Pointer[dashboard.Reload]
}

// watch returns the work of reloading on SIGHUP, and when the file has changed and then stayed the same,
// so that half of a save is not read.
func (r *reloader) watch(ctx context.Context) func() {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	return func() {
		defer signal.Stop(hangups)
		loaded := r.access.Keys.File().Content
		seen := loaded
		for tick := time.Tick(fileGap); ; {
			asked := false
			select {
			case <-ctx.Done():
				return
			case <-hangups:
				asked = true
			case <-tick:
			}
			content, err := configfile.Content(r.path)
			if asked || bytes.Equal(content, seen) && !bytes.Equal(content, loaded) {
				loaded = content
				if err == nil {
					err = r.reload(ctx, content)
				}
				r.report(content, err)
			}
			seen = content
		}
	}
}

func (r *reloader) reload(ctx context.Context, content []byte) (err error) {
	defer background.Recover(r.env.Log, &err)
	file, err := config.Parse(r.path, content, r.env.Environ, r.env.Secrets)
	if err != nil {
		return err
	}
	if err := r.access.SetFile(file); err != nil {
		return err
	}
	r.fleet.Update(file.Servers)
	if r.env.Site.Addr != "" {
		r.access.Enforce(ctx)
	}
	return nil
}

// report tells how a reload went. After a mistake the old file stays in effect, less what the edit may have been meant to stop.
func (r *reloader) report(content []byte, mistake error) {
	file := r.access.Keys.File()
	if mistake == nil {
		r.last.Store(&dashboard.Reload{Time: time.Now()})
		r.env.Log.Info("reloaded the file", "servers", len(file.Servers), "keys", len(file.Keys))
		return
	}
	doubt := file.DoubtOver(content)
	r.access.Rights.SetDoubt(doubt)
	outcome := "nothing has changed"
	if doubt.All {
		outcome = "every call is refused until it is mended, as the edit may hold a limit"
	} else if !doubt.IsNone() {
		edited := strings.Join(slices.Concat(doubt.Servers, doubt.Keys), ", ")
		outcome = "the calls of " + edited + " are refused until it is mended, as the edit may hold a limit"
	}
	r.last.Store(&dashboard.Reload{Time: time.Now(), Error: r.env.Secrets.Text(mistake.Error() + "; " + outcome)})
	r.env.Log.Error("the file was not reloaded, and "+outcome, "error", mistake)
}
