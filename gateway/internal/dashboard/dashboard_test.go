package dashboard_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/activity"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/dashboard"
	"github.com/mcps/mcps/gateway/internal/fleet"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAKeySeesItsOwnServersAndNoStderr(t *testing.T) {
	servetest.Program(t, "sh")
	log, secrets, store := slog.New(slog.DiscardHandler), redact.New(), state.InFolder(t.TempDir())
	site := &httpserver.Site{Config: httpserver.Config{Addr: "127.0.0.1:0"}, Log: log, OwnSignIns: true}
	file, err := config.Parse("f", []byte(`
servers:
  failing: {command: sh, args: [-c, "echo private words >&2; exit 1"], maxRetries: 0}
  vault: {disabled: true}
keys: {boss: {token: boss-token, admin: true}, guest: {token: guest-token, servers: failing}}`), nil, secrets)
	servetest.Must(t, err)
	rights := access.New(access.Options{Site: site, Store: store, Log: log, Secrets: secrets})
	servetest.Must(t, rights.SetFile(file))
	common, err := httpserver.NewAuth(site)
	servetest.Must(t, err)
	rights.Door.Open(common)
	rights.Enforce(t.Context())
	servers := fleet.New(file.Servers, fleet.Options{
		Options: proxy.Options{Environ: os.Environ(), Log: log, Secrets: secrets}, StartWait: time.Minute, Changed: func() {},
	})
	defer servers.Close()
	servers.Ready(t.Context())
	handler := dashboard.New(dashboard.Options{
		Access: rights, Activity: activity.New(activity.Options{}), Fleet: servers, Store: store, Site: site, Log: log, Secrets: secrets,
		LastReload: func() *dashboard.Reload { return nil },
	})
	get := func(token, path string) string {
		request, reply := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		request.Header.Set("X-API-Key", token)
		handler.ServeHTTP(reply, request)
		return fmt.Sprint(reply.Code, reply.Body)
	}
	servetest.Contains(t, get("boss-token", "/api/state"), "vault", "private words")
	servetest.Contains(t, get("guest-token", "/api/state"), "failing", "exit status 1")
	servetest.Lacks(t, get("guest-token", "/api/state"), "vault", "private words")
	servetest.Contains(t, get("guest-token", "/api/servers/failing/log"), "403")
	servetest.Contains(t, get("wrong", "/api/state"), "401")
}
