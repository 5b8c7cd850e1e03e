package serve_test

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/mcps/mcps/internal/mcp/stdio"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const (
	token  = "MCP_HTTP_TOKEN=the-token"
	signed = "Bearer the-token"
)

// post returns the status line and the body. headers are names and values in turn.
func post(ctx context.Context, client *http.Client, url, body string, headers ...string) (string, http.Header) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	headers = append([]string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, headers...)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		return err.Error(), nil
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body) // a cut shows in what is missing
	return response.Status + " " + string(content), response.Header
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func TestWhoIsLetIn(t *testing.T) {
	hash, err := bcrypt.GenerateFromPassword([]byte("pässword"), bcrypt.MinCost)
	servetest.Must(t, err)
	dir := servetest.Folder(t, servetest.Files{"token": "\ufefffrom-a-file\r\n"})
	l := servetest.Listen(t, sample(nil), token, "MCP_HTTP_USERS=me:"+string(hash), "MCP_HTTP_TOKEN_FILE="+dir+"/token",
		"MCP_HTTP_HOSTS=tools.example", "MCP_HTTP_ORIGINS=https://app.example/", "MCP_AUDIT_LOG="+dir+"/audit")
	for _, c := range []struct {
		want    string
		headers []string
	}{
		{"401", nil},
		{"401", []string{"Authorization", "Bearer the-toke"}},
		{"401", []string{"Authorization", basic("me", "password")}},
		{"200", []string{"Authorization", "bearer the-token"}},
		{"200", []string{"X-API-Key", "from-a-file"}},
		{"200", []string{"Authorization", basic("me", "pässword")}},
		{"200", []string{"Authorization", basic("anyone", "the-token")}},
		{"403", []string{"Authorization", signed, "Origin", "https://evil.example"}},
		{"403", []string{"Authorization", signed, "Origin", "null"}},
		{"403", []string{"Authorization", signed, "Origin", "http://127.0.0.1:1"}},
		{"403", []string{"Authorization", signed, "Origin", "http://evil.example", "Host", "evil.example"}},
		{"200", []string{"Authorization", signed, "Origin", l.URL}},
		{"200", []string{"Authorization", signed, "Origin", "https://app.example", "Host", "Tools.Example:8080"}},
	} {
		for _, path := range []string{"/mcp", "/api/mcp"}[:1+strings.Count(c.want, "2")] {
			reply, _ := post(t.Context(), http.DefaultClient, l.URL+path, call(1, "echo", `{"text":"hello"}`), c.headers...)
			if !strings.HasPrefix(reply, c.want) || strings.Contains(reply, "hello") != (c.want == "200") {
				t.Errorf("%s %q: %s", path, c.headers, reply)
			}
		}
	}
	servetest.Contains(t, servetest.Read(t, dir, "audit"), `"key":"user:me"`, `"key":"MCP_HTTP_TOKEN_FILE"`)
	reply, _ := post(
		t.Context(),
		http.DefaultClient,
		l.URL+"/mcp",
		strings.Repeat(" ", stdio.MaxMessage+1),
		"Authorization",
		signed,
		"Expect",
		"100-continue",
	)
	servetest.Contains(t, reply, "413", "32 MiB")
}

func TestWithoutATokenOneIsMade(t *testing.T) {
	l := servetest.Listen(t, sample(nil))
	servetest.Contains(t, l.URL, "http://127.0.0.1:")
	reply, _ := post(t.Context(), http.DefaultClient, l.URL+"/mcp", initialize)
	servetest.Contains(t, reply, "401")
	c := servetest.Connect(t, l.URL, regexp.MustCompile(`token is (\w{26})`).FindStringSubmatch(l.Stderr())[1])
	servetest.Equal(t, c.Session.InitializeResult().ProtocolVersion, "2026-07-28")
	c.OK("echo", servetest.Args{"text": "a"})
	health, err := http.Get(l.URL + "/healthz")
	servetest.Must(t, err)
	defer health.Body.Close()
	servetest.Equal(t, health.StatusCode, http.StatusOK)
}

func TestUnsafeSettingsEndTheStart(t *testing.T) {
	empty := servetest.Folder(t, servetest.Files{"token": "\n"}) + "/token"
	for env, want := range map[string]string{
		"MCP_HTTP_ADDR=0.0.0.0:0 MCP_HTTP_NO_AUTH=1":   "only on loopback",
		"MCP_HTTP_ADDR=0 MCP_HTTP_NO_AUTH=1 " + token:  "remove one",
		"MCP_HTTP_ADDR=0 MCP_HTTP_USERS=me:plain":      "bcrypt",
		"MCP_HTTP_ADDR=0 MCP_HTTP_TLS_CERT=c":          "set both",
		"MCP_HTTP_ADDR=0 MCP_HTTP_TOKEN_FILE=" + empty: "one line",
		"MCP_HTTP_ADDR=localhost":                      "HOST:PORT",
	} {
		out, status := servetest.Run(t, sample(nil), strings.Fields(env))
		servetest.Equal(t, status, 1)
		servetest.Contains(t, out, want)
	}
}

func TestTLSAndSockets(t *testing.T) {
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	servetest.Must(t, err)
	dir := servetest.Folder(t, servetest.Files{
		"cert": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})),
		"key":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	})
	l := servetest.Listen(t, sample(nil), token, "MCP_HTTP_TLS_CERT="+dir+"/cert", "MCP_HTTP_TLS_KEY="+dir+"/key")
	reply, _ := post(t.Context(), donor.Client(), l.URL+"/mcp", initialize, "Authorization", signed)
	servetest.Contains(t, l.URL+reply, "https://", "serverInfo")

	socket := filepath.Join(dir, "s")
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	servetest.Must(t, err)
	stale.SetUnlinkOnClose(false)
	stale.Close()
	servetest.Listen(t, sample(nil), "MCP_HTTP_ADDR=unix:"+socket, "MCP_HTTP_NO_AUTH=true")
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }
	reply, _ = post(t.Context(), &http.Client{Transport: &http.Transport{DialContext: dial}}, "http://socket/mcp", initialize)
	servetest.Contains(t, reply, "serverInfo")
}

func TestADroppedConnectionCancelsItsCall(t *testing.T) {
	events := make(chan string, 10)
	l := servetest.Listen(t, sample(events), token, "MCP_HTTP_MAX_CALLS=1")
	send := func(ctx context.Context, path, body string, headers ...string) (string, http.Header) {
		return post(ctx, http.DefaultClient, l.URL+path, body, append(headers, "Authorization", signed)...)
	}
	dropped := func(drop func()) {
		servetest.Equal(t, <-events, "sleeping")
		reply, _ := send(t.Context(), "/mcp", call(2, "echo", `{"text":"a"}`))
		servetest.Contains(t, reply, "MCP_HTTP_MAX_CALLS")
		drop()
		servetest.Equal(t, <-events, "cancelled")
		servetest.Eventually(t, "there is room again", func() bool {
			reply, _ := send(t.Context(), "/mcp", call(2, "echo", `{"text":"a"}`))
			return !strings.Contains(reply, "MCP_HTTP_MAX_CALLS")
		})
	}
	_, opened := send(t.Context(), "/mcp", initialize)
	for _, session := range []string{"", opened.Get("Mcp-Session-Id")} {
		ctx, drop := context.WithCancel(t.Context())
		go send(ctx, "/mcp", call(1, "sleep", `{"seconds":99}`), "Mcp-Session-Id", session)
		dropped(drop)
	}

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, l.URL+"/sse", nil)
	servetest.Must(t, err)
	request.Header.Set("Authorization", signed)
	stream, err := http.DefaultClient.Do(request)
	servetest.Must(t, err)
	var endpoint string
	_, err = fmt.Fscanf(bufio.NewReader(stream.Body), "event: endpoint\ndata: %s\n", &endpoint)
	servetest.Must(t, err)
	servetest.Equal(t, strings.HasPrefix(endpoint, "sse?"), true) // relative, so that it is right behind a path prefix
	endpoint = "/" + endpoint
	send(t.Context(), endpoint, initialize)
	send(t.Context(), endpoint, call(1, "sleep", `{"seconds":99}`))
	dropped(func() { stream.Body.Close() })
}

func TestASessionBelongsToItsKey(t *testing.T) {
	l := servetest.Listen(t, sample(nil), token, "MCP_HTTP_TOKEN_FILE="+servetest.Folder(t, servetest.Files{"t": "another"})+"/t")
	_, opened := post(t.Context(), http.DefaultClient, l.URL+"/mcp", initialize, "Authorization", signed)
	reply, _ := post(
		t.Context(),
		http.DefaultClient,
		l.URL+"/mcp",
		call(1, "echo", `{"text":"a"}`),
		"X-API-Key",
		"another",
		"Mcp-Session-Id",
		opened.Get("Mcp-Session-Id"),
	)
	servetest.Contains(t, reply, "404")
}

func TestShutdownLetsACallFinish(t *testing.T) {
	events := make(chan string, 10)
	l := servetest.Listen(t, sample(events), token)
	go func() {
		<-events
		l.Stop()
	}()
	reply, _ := post(t.Context(), http.DefaultClient, l.URL+"/mcp", call(1, "sleep", `{"seconds":1}`), "Authorization", signed)
	servetest.Contains(t, reply, "slept")
}

func TestTheTypeScriptClientWorksOverEachTransport(t *testing.T) {
	sdk := servetest.NodeModule(t, "client", "@modelcontextprotocol/sdk")
	cmd := exec.CommandContext(t.Context(), "node", "testdata/client.cjs", servetest.Listen(t, sample(nil), token).URL, signed)
	cmd.Env = servetest.Environ(t, "NODE_PATH="+filepath.Join(sdk, "..", ".."))
	out, _ := cmd.CombinedOutput() // a failure shows in the output
	servetest.Equal(t, string(out), "/mcp 3\n/api/mcp 3\n/sse 3\n")
}
