//go:build images

package imagetest

import (
	"crypto/ed25519"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// A call is one that needs nothing mounted. URL in its settings stands for a service, which it must then reach.
type call struct {
	settings, tool string
	args           args
	want           string
}

const calledServers = "think wait scripts claude opencode cua " +
	"duckduckgo github homeassistant jellyfin localrecall openweathermap sub-agent twitter weather"

func calls() map[string]call {
	const script = `SCRIPTS=[{"name":"hello","description":"Greets","command":"uname"}]`
	city := args{"city": "Oslo"}
	return map[string]call{
		"think":          {"", "think", args{"message": "hello"}, "hello"},
		"wait":           {"", "wait", args{"duration": 0.01}, "Waited"},
		"scripts":        {script, "hello", nil, "Linux"},
		"claude":         {"CLAUDE_MAX_SESSIONS=5", "list_sessions", nil, "sessions"},
		"opencode":       {"OPENCODE_MAX_SESSIONS=5", "list_sessions", nil, "sessions"},
		"cua":            {"", "computer_use", args{"action": "list_apps"}, ""},
		"duckduckgo":     {"SEARXNG_URL=URL", "search", args{"query": "kettle"}, "Kettles"},
		"github":         {"GITHUB_API_URL=URL GITHUB_TOKEN=the-token", "search_issues", args{"query": "kettle"}, "Kettles"},
		"homeassistant":  {"HA_HOST=URL HA_TOKEN=the-token", "list_entities", nil, "401"},
		"jellyfin":       {"JELLYFIN_URL=URL JELLYFIN_API_KEY=the-token", "list_libraries", nil, "401"},
		"localrecall":    {"LOCALRECALL_URL=URL", "list_collections", nil, "401"},
		"openweathermap": {"OWM_API_URL=URL OWM_API_KEY=the-token", "get_weather", city, "401"},
		"sub-agent": {
			"OPENAI_BASE_URL=URL OPENAI_API_KEY=the-token OPENAI_MODEL=m", "sub_agent_send", args{"message": "hello"}, "Kettles",
		},
		"twitter": {"TWITTER_API_URL=URL TWITTER_BEARER_TOKEN=the-token", "search_tweets", args{"query": "kettle"}, "401"},
		"weather": {"WEATHER_API_URL=URL WEATHER_GEOCODING_URL=URL", "get_weather", city, "401"},
	}
}

// startService answers searches and chats, and refuses the rest. Each server's own tests have its service's whole fake.
func startService(t *testing.T) string {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, ok := map[string]string{
			"search":      `{"results":[{"title":"Kettles","url":"https://example.com/","content":"On kettles"}]}`,
			"issues":      `{"total_count":1,"items":[{"number":1,"title":"Kettles"}]}`,
			"completions": `{"choices":[{"message":{"role":"assistant","content":"Kettles"},"finish_reason":"stop"}]}`,
		}[filepath.Base(r.URL.Path)]
		if !ok || strings.HasPrefix(r.URL.Path, "/v1/search") {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(reply))
	}))
	t.Cleanup(service.Close)
	return service.URL
}

func (k call) settingsFor(url string) []string {
	return strings.Fields(strings.ReplaceAll(k.settings, "=URL", "="+url))
}

func (k call) check(t *testing.T, c *servetest.Client) {
	t.Helper()
	reply := c.Call(t.Context(), k.tool, k.args)
	servetest.Contains(t, reply.Text, k.want)
	servetest.Equal(t, []any{reply.Text, reply.Result.IsError}, []any{reply.Text, k.want == "401"})
}

func TestEveryOtherServerIsCalled(t *testing.T) {
	forEach(t, calledServers, func(t *testing.T, server string) {
		k := calls()[server]
		settings := k.settingsFor(startService(t))
		// mudler/MCPs gives these servers nothing but settings, and one of them --init.
		theirs := written(server, "--init")
		for _, setting := range settings {
			theirs = theirs.with("-e " + setting)
		}
		ours := printed(t, server, settings, "")
		for _, e := range []entry{ours, ours.with(locked), theirs, theirs} {
			if strings.Contains(k.settings, "=URL") {
				e = e.with("--network host")
			}
			e.session(t, func(c *servetest.Client) { k.check(t, c) })
		}
	})
}

func TestTheCodingProgramsRun(t *testing.T) {
	forEach(t, "claude opencode", func(t *testing.T, server string) {
		version := docker(t, "run", "--rm", "--network", "none", "--entrypoint", server, image(server), "--version")
		servetest.Contains(t, version, ".")
	})
}

func TestLocalhostIsExplained(t *testing.T) {
	forEach(t, "homeassistant localrecall ssh", func(t *testing.T, server string) {
		// The service is there, but the container has a loopback of its own.
		url := strings.Replace(startService(t), "127.0.0.1", "localhost", 1)
		k := calls()[server]
		if server == "ssh" {
			k = call{"SSH_HOST=" + strings.TrimPrefix(url, "http://"), "execute_script", args{"script": "true"}, ""}
		}
		written(server, "--network none -e "+strings.Join(k.settingsFor(url), " -e ")).session(t, func(c *servetest.Client) {
			c.Fail(k.tool, k.args, "localhost is the container itself")
		})
	})
}

// A host runs every script with success. The tests of ssh itself use OpenSSH; this one can change its key.
type host struct {
	settings []string
	key      atomic.Value
}

func (h *host) changeKey(t *testing.T) (fingerprint string) {
	_, private, err := ed25519.GenerateKey(nil)
	servetest.Must(t, err)
	signer, err := ssh.NewSignerFromKey(private)
	servetest.Must(t, err)
	h.key.Store(signer)
	return ssh.FingerprintSHA256(signer.PublicKey())
}

func startHost(t *testing.T) *host {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servetest.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	h := &host{settings: []string{"SSH_HOST=" + listener.Addr().String(), "SSH_SHELL_CMD=none"}}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go h.serve(conn)
		}
	}()
	return h
}

func (h *host) serve(conn net.Conn) {
	defer conn.Close()
	config := &ssh.ServerConfig{NoClientAuth: true}
	config.AddHostKey(h.key.Load().(ssh.Signer))
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		channel, requests, err := offered.Accept()
		if err != nil {
			return
		}
		for request := range requests {
			_ = request.Reply(true, nil)
			if request.Type == "exec" {
				_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
				channel.Close()
			}
		}
	}
}

func TestAHostKeyIsRememberedOrNotTrusted(t *testing.T) {
	forEach(t, "ssh", func(t *testing.T, server string) {
		script := args{"script": "true"}
		for _, mount := range []string{"", locked + " -v ssh-locked:/data", locked + " -v " + usersFolder(t, nil) + ":/root/.ssh"} {
			h := startHost(t)
			fingerprint := h.changeKey(t)
			// As mudler/MCPs has it, with no mount.
			theirs := written(server, "--network host -e "+strings.Join(h.settings, " -e "))
			e := theirs.with(mount)
			if mount == "" {
				theirs.with("-e MCP_TEMPORARY=true").session(t, func(c *servetest.Client) {
					c.Fail("execute_script", script, "SSH_HOST_KEY="+fingerprint, "-v mcps-ssh:/data")
				})
				theirs.with("-e SSH_HOST_KEY="+fingerprint).session(t, func(c *servetest.Client) { c.OK("execute_script", script) })
				e = printed(t, server, h.settings, "").with("--network host")
			}
			e.session(t, func(c *servetest.Client) { servetest.Contains(t, c.OK("execute_script", script), "First connection") })
			h.changeKey(t)
			e.session(t, func(c *servetest.Client) { c.Fail("execute_script", script, "the host key has changed") })
		}
	})
}
