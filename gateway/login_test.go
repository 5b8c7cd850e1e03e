package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

const loginLink = `browser:\s+(http\S+)\s`

// browse follows a link that signs in without asking, as a browser would.
func browse(t *testing.T, link string) (page string) {
	t.Helper()
	for next, _ := url.Parse(link); next != nil; {
		page, next = visit(t, next.String(), nil)
	}
	return page
}

func TestSigningInToTheTypeScriptSDKsExample(t *testing.T) {
	t.Parallel()
	example := servetest.NodeModule(t, "client", "@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js")
	port := servetest.FreePort(t)
	upstream := servetest.Launch(t, command(t, []string{"MCP_PORT=" + port, "MCP_AUTH_PORT=" + servetest.FreePort(t)},
		"node", "--import", "./testdata/loopback.mjs", example, "--oauth", "--oauth-strict"))
	upstream.Await(`(?s)listening on port.*listening on port`)
	file := "servers: {demo: {url: 'http://localhost:" + port + "/mcp'}}\nkeys: {me: {token: my-token, admin: true}}"

	t.Run("by command", func(t *testing.T) {
		env := configured(t, file, "GATEWAY_STATE_DIR="+t.TempDir())
		out, _ := servetest.Run(t, server(), env, "doctor")
		servetest.Contains(t, out, "gateway login demo")
		login := servetest.Launch(t, command(t, env, "mcp-gateway", "login", "demo"))
		servetest.Contains(t, browse(t, login.Await(loginLink)), "The gateway is signed in")
		login.Finish()
		servetest.Contains(t, servetest.Start(t, server(), env...).OK("demo_greet", args{"name": "you"}), "Hello, you")
	})
	t.Run("on the dashboard", func(t *testing.T) {
		s := newSite(t, file)
		servetest.Eventually(t, "it needs a sign-in", func() bool { return s.state("my-token").Servers[0].NeedsSignIn })
		_, reply, _ := strings.Cut(s.ask("my-token", "/api/servers/demo/login", `{"base":"`+s.URL+`/"}`), "\n")
		servetest.Contains(t, browse(t, servetest.Decode[map[string]string](t, reply)["url"]), "The gateway is signed in")
		c := s.connect("my-token")
		servetest.Eventually(t, "its tools are there", func() bool { return slices.Contains(c.Tools(), "demo_greet") })
		servetest.Contains(t, c.OK("demo_greet", args{"name": "you"}), "Hello, you")
	})
}

// Another gateway is a server with refresh tokens that work once, and sign-ins that can be revoked.
func TestAnUpstreamTokenIsRefreshedAndStaysWithTheGateway(t *testing.T) {
	t.Parallel()
	upstream, folder := newPublicSite(t, withKeys), t.TempDir()
	env := configured(t, "servers: {up: {url: "+upstream.URL+"/mcp}}\nkeys: {me: {token: owner-token}}", "GATEWAY_STATE_DIR="+folder)
	login, keyboard := interactive(t, command(t, env, "mcp-gateway", "login", "up"))
	fmt.Fprintln(keyboard, consent(t, login.Await(loginLink), "guest-token"))
	login.Finish()

	logins := filepath.Join(folder, "logins.json")
	stale := regexp.MustCompile(`"expiry": ?"\d{4}`).ReplaceAllString(servetest.Read(t, logins), `"expiry": "2001`)
	servetest.Must(t, os.WriteFile(logins, []byte(stale), 0o600))
	// The client's token is the owner's upstream too, so the vault would show if it were passed on.
	c := servetest.Connect(t, servetest.Listen(t, server(), env...).URL, "owner-token")
	servetest.Equal(t, c.Tools(), []string{"up_open_grow", "up_open_repeat"})
	servetest.Lacks(t, servetest.Read(t, logins), `"2001`)
	token := regexp.MustCompile(`"access_token": ?"([^"]+)`).FindStringSubmatch(servetest.Read(t, logins))[1]
	servetest.Lacks(t, c.OK("up_open_repeat", args{"text": token}), token)

	grant := regexp.MustCompile(`"id":"(\w+)"`).FindStringSubmatch(upstream.ask("guest-token", "/api/access", ""))[1]
	servetest.Contains(t, upstream.ask("guest-token", "/api/clients/"+grant+"/revoke", "{}"), "200")
	c.Fail("up_open_repeat", nil, "gateway login up")
}

func TestConformanceOfSigningIn(t *testing.T) {
	t.Parallel()
	suite := servetest.NodeModule(t, "gateway", "@modelcontextprotocol/conformance/dist/index.js")
	testdata, err := filepath.Abs("testdata")
	servetest.Must(t, err)
	cmd := command(t, nil, "node", "--import", testdata+"/node20.mjs", "--import", testdata+"/loopback.mjs", suite,
		"client", "--suite", "auth", "--command", "mcp-person", "--timeout", "150000")
	cmd.Dir = t.TempDir()
	servetest.Contains(t, servetest.Launch(t, cmd).Finish(), "✓ auth/scope-step-up", "✓ auth/basic-cimd", " 0 failed, 0 warnings")
}

// runPerson is the conformance suite's client: somebody who calls a server's tool through the gateway, and signs in when told to.
func runPerson() {
	var given args
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given)
	oauth := args{
		"client_id": cmp.Or(given["client_id"], any("")), "client_secret": cmp.Or(given["client_secret"], any("")),
		"client_metadata_url": "https://conformance-test.local/client-metadata.json", // which nobody fetches
	}
	folder, _ := os.MkdirTemp(".", "")
	file, _ := json.Marshal(args{"servers": args{"s": args{"url": os.Args[1], "oauth": oauth}}})
	_ = os.WriteFile(folder+"/g.json", file, 0o600)
	gateway := func(line ...string) *exec.Cmd {
		cmd := exec.Command("mcp-gateway", line...)
		cmd.Env = append(os.Environ(), "GATEWAY_CONFIG="+folder+"/g.json", "GATEWAY_STATE_DIR="+folder, "GATEWAY_START_WAIT=100")
		cmd.Stderr = os.Stderr
		return cmd
	}
	for range 3 {
		login := gateway("login", "s")
		login.Stdout = browser{}
		if login.Run() != nil || gateway("call", "s_test-tool").Run() == nil {
			return
		}
	}
}

// A browser opens the link that is written to it.
type browser struct{}

func (browser) Write(text []byte) (int, error) {
	if link := regexp.MustCompile(loginLink).FindSubmatch(text); link != nil {
		if response, err := http.Get(string(link[1])); err == nil {
			response.Body.Close()
		}
	}
	return len(text), nil
}
