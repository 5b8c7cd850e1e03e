package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// runScripted is a server that writes its JSON by hand, so that no SDK tidies it. $SCRIPT is a folder
// with a file for each method, which holds the rest of the reply. Without one for tools/call, it echoes the params.
func runScripted() {
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		var request struct {
			ID, Params json.RawMessage
			Method     string
		}
		if json.Unmarshal(lines.Bytes(), &request) != nil || request.ID == nil {
			continue
		}
		reply, err := os.ReadFile(os.Getenv("SCRIPT") + "/" + request.Method)
		switch {
		case err == nil:
		case request.Method == "initialize":
			reply = []byte(`"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"prompts":{},"completions":{}},` +
				`"serverInfo":{"name":"s"},"instructions":"Prices are in cents."}`)
		default:
			reply = fmt.Appendf(nil, `"result":{"content":[{"type":"text","text":%s}]}`, jsontree.Encode(string(request.Params)))
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, strings.ReplaceAll(string(reply), "\n", ""))
	}
}

// scripted returns the file for one such server, s, with further keys for its entry, and the folder of its script.
func scripted(t *testing.T, keys string, script servetest.Files) (file, folder string) {
	t.Helper()
	folder = servetest.Folder(t, script)
	return fmt.Sprintf("servers: {s: {server: scripted, env: {SCRIPT: %q, API_TOKEN: hunter22}, %s}}\n", folder, keys), folder
}

func listing(tools ...string) string { return `"result":{"tools":[` + strings.Join(tools, ",") + `]}` }
