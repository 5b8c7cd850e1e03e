package access_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/gateway/internal/access"
	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/gateway/internal/state"
	"github.com/mcps/mcps/internal/mcp/httpserver"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	proxyconfig "github.com/mcps/mcps/internal/proxy/config"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// A house is Access over servers that never connect. Each offers read, write and delete.
type house struct {
	*access.Access
	stateDir string
	ended    []string
}

func newHouse(t *testing.T) *house {
	h := &house{stateDir: t.TempDir()}
	h.Access = access.New(access.Options{
		Site:  &httpserver.Site{Config: httpserver.Config{Addr: "127.0.0.1:0", MaxCalls: 8}},
		Store: state.InFolder(h.stateDir), Log: slog.New(slog.DiscardHandler), Secrets: redact.New(),
		Ended: func(key string) { h.ended = append(h.ended, key) },
	})
	return h
}

// load does what the gateway does with a file, at its start or on a reload.
func (h *house) load(content string) error {
	file, err := config.Parse("f", []byte(content+"\ndashboard: false"), nil, redact.New())
	if err == nil {
		err = h.SetFile(file)
	}
	if err != nil {
		if inEffect := h.Keys.File(); inEffect != nil {
			h.Rights.SetDoubt(inEffect.DoubtOver([]byte(content + "\ndashboard: false")))
		}
		return err
	}
	var specs []proxyconfig.Spec
	for _, s := range file.Servers {
		specs = append(specs, s.Spec)
	}
	pool := proxy.NewPool(specs, proxy.Options{Secrets: redact.New()})
	var servers []access.Server
	for _, s := range pool.Servers() {
		s.Adopt(&proxy.Listing{Tools: []json.RawMessage{
			[]byte(`{"name":"read","annotations":{"readOnlyHint":true}}`), []byte(`{"name":"write"}`), []byte(`{"name":"delete"}`),
		}})
		servers = append(servers, access.Server{Name: s.Name, Prefix: s.Prefix, Listed: true, Known: s.Status().Catalogue.Known})
	}
	tools, _ := pool.Offers()
	h.Rights.SetOffers(servers, tools)
	return nil
}

// runs reports whether a key's call would reach its server with nobody being asked.
func (h *house) runs(key, name string) (ran bool) {
	t, ok := h.Rights.Named(name)
	last := func(_ context.Context, call tool.Call) tool.Result {
		ran = ok && call.Tool.Refusal == nil && !call.Tool.NeedsYes
		return tool.Result{}
	}
	call := tool.Call{Tool: t.Tool, Caller: key, Client: tool.Client{Forms: true}}
	tool.Chain(last, h.Steps()...)(tool.WithCaller(context.Background(), key), call)
	return ran
}

func TestAShortNameStaysWithItsServer(t *testing.T) {
	const keys = "\nkeys: {child: {token: t, include: [read]}}"
	h := newHouse(t)
	servetest.Must(t, h.load("servers: {notes: }"+keys))
	servetest.Must(t, h.load("servers: {vault: , notes: }"+keys))
	servetest.Equal(t, []bool{h.runs("child", "notes_read"), h.runs("child", "vault_read")}, []bool{true, false})
	servetest.Equal(t, h.Rights.Reaches(h.Keys.File().Key("child"), "vault"), false)

	restarted := newHouse(t)
	servetest.Must(t, restarted.load("servers: {vault: , notes: }"+keys))
	servetest.Equal(t, restarted.runs("child", "vault_read"), false)
	servetest.Contains(t, restarted.Rights.Problems()[0], "fits tools of vault and notes")
}

func TestNoKeyIsLetInWhileRevocationsCannotBeRead(t *testing.T) {
	h := newHouse(t)
	servetest.Must(t, h.load("servers: {notes: }\nkeys: {lost: {token: a}, kept: {token: b}}"))
	lost, kept := h.Keys.Owner("lost"), h.Keys.Owner("kept")
	servetest.Equal(t, h.Keys.Admit(kept), access.ErrUnavailable)
	h.Enforce(t.Context())
	servetest.Must(t, h.Keys.Revoke(t.Context(), h.Keys.File().Key("lost")))
	h.Enforce(t.Context())
	servetest.Must(t, h.Keys.Admit(kept))
	servetest.Contains(t, fmt.Sprint(h.Keys.Admit(lost)), "revoked")
	for _, size := range []int64{40, 0} {
		servetest.Must(t, os.Truncate(filepath.Join(h.stateDir, "revocations.json"), size))
		h.Enforce(t.Context())
		servetest.Equal(t, h.Keys.Admit(kept), access.ErrUnavailable)
	}
	servetest.Equal(t, h.ended, []string{"lost"})
}
