package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

const authorizeLink = `(http://\S+/oauth/authorize\S+)\s`

// interactive starts a program that the test types into.
func interactive(t *testing.T, cmd *exec.Cmd) (*servetest.Background, io.Writer) {
	t.Helper()
	keyboard, err := cmd.StdinPipe()
	servetest.Must(t, err)
	return servetest.Launch(t, cmd), keyboard
}

func TestTheTypeScriptSDKSignsIn(t *testing.T) {
	t.Parallel()
	sdk := servetest.NodeModule(t, "client", "@modelcontextprotocol/sdk/dist/esm")
	client, keyboard := interactive(t, command(t, nil, "node", "testdata/signin.mjs", sdk, newPublicSite(t, withKeys).URL+"/mcp"))
	fmt.Fprintln(keyboard, consent(t, client.Await(authorizeLink), "guest-token"))
	servetest.Contains(t, client.Finish(), "inin")
}

func TestThePythonSDKSignsIn(t *testing.T) {
	t.Parallel()
	python := servetest.Installed(t, "sdk", "bin/python")
	s := newPublicSite(t, withKeys)
	client, keyboard := interactive(t, command(t, nil, python, "testdata/signin.py", s.URL+"/mcp"))
	_, link := visit(t, client.Await(`open (\S+)\n`), nil)
	visit(t, consent(t, link.String(), "guest-token").String(), nil)
	client.Await("to expire")
	grants := s.ageGrants(`"hash": ?"\w+",\s*"expires": ?"`)
	fmt.Fprintln(keyboard)
	servetest.Contains(t, client.Finish(), "inin inin inin inin")
	servetest.Lacks(t, servetest.Read(t, grants), `"2001-`)
}

func TestMCPRemoteSignsIn(t *testing.T) {
	t.Parallel()
	proxy := servetest.NodeModule(t, "oauth", "mcp-remote/dist/proxy.js")
	env := []string{"PATH=" + t.TempDir(), "BROWSER=/bin/true"} // so that it opens no browser
	s := newPublicSite(t, withKeys)
	client, keyboard := interactive(t, command(t, env, servetest.Program(t, "node"), proxy, s.URL+"/mcp", servetest.FreePort(t)))
	link := client.Await(authorizeLink)
	client.Await(`(?i)waiting for authorization`)
	visit(t, consent(t, link, "guest-token").String(), nil)
	client.Await("Proxy established")
	fmt.Fprintln(
		keyboard,
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"open_repeat","arguments":{"text":"in","times":2}}}`,
	)
	client.Await("inin")
}

func TestCodexSignsIn(t *testing.T) {
	t.Parallel()
	codex := servetest.NodeModule(t, "oauth", "@openai/codex/bin/codex.js")
	s := newPublicSite(t, withKeys)
	home := t.TempDir()
	config := "mcp_oauth_credentials_store = \"file\"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n" +
		"[mcp_servers.gateway]\nurl = \"" + s.URL + "/mcp\"\n"
	servetest.Must(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o600))
	// Left to choose, Codex names a metadata document on its maker's site, which a test must not fetch.
	client, keyboard := interactive(t, command(t, []string{"CODEX_HOME=" + home},
		"node", codex, "mcp", "login", "--no-browser", "--oauth-client-registration", "dcr", "gateway"))
	fmt.Fprintln(keyboard, consent(t, client.Await(authorizeLink), "guest-token"))
	client.Finish()
	for _, saved := range servetest.Decode[map[string]tokens](t, servetest.Read(t, home, ".credentials.json")) {
		s.connect(saved.Access).OK("open_repeat", nil)
	}
	servetest.Contains(t, s.ask("guest-token", "/api/access", ""), `"name":"Codex"`)
}
