package webtest

import (
	"encoding/pem"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// CheckPrivateCA serves a fake over TLS. A call to the tool, with no arguments,
// must fail and name caSetting, and work once that is set.
func CheckPrivateCA[Config any](t *testing.T, s serve.Server[Config], f *Fake, env func(url string) []string, caSetting, tool string) {
	secure := httptest.NewUnstartedServer(http.HandlerFunc(f.serve))
	secure.Config.ErrorLog = quiet()
	secure.StartTLS()
	t.Cleanup(secure.Close)
	servetest.Start(t, s, env(secure.URL)...).Fail(tool, nil, "not trusted", caSetting)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	path := filepath.Join(servetest.Folder(t, servetest.Files{"ca.pem": string(ca)}), "ca.pem")
	servetest.Start(t, s, append(env(secure.URL), caSetting+"="+path)...).OK(tool, nil)
}

func quiet() *log.Logger { return slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) }
