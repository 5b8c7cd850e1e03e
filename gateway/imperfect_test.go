package main

import (
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

const soundTool = `{"name":"sound","inputSchema":{"type":"object"}}`

func TestACursorThatNeverMovesEndsTheList(t *testing.T) {
	t.Parallel()
	file, _ := scripted(t, "", servetest.Files{"tools/list": `"result":{"tools":[` + soundTool + `],"nextCursor":"same"}`})
	out, status := servetest.Run(t, server(), configured(t, file), "doctor")
	servetest.Equal(t, status, 0)
	servetest.Contains(t, out, "1 tools", "cursor repeats")
}

func TestWhatAClientCouldNotUseIsWithheldAndNamed(t *testing.T) {
	t.Parallel()
	script := servetest.Files{"tools/list": listing(soundTool,
		`{"name":"crooked","inputSchema":{"type":"object","properties":{"n":{"type":"int"}}}}`,
		`{"name":"promising","inputSchema":{"type":"object"},"outputSchema":{"type":"object","required":true}}`,
		`{"name":"chart","inputSchema":{"type":"object"},"_meta":{"ui":{"resourceUri":"ui://chart"},"other":"kept"}}`)}
	for keys, offersCrooked := range map[string]bool{"verbatim: true": false, "": true} {
		file, _ := scripted(t, keys, script)
		s := newSite(t, file+"keys: {me: {token: my-token}}", "GATEWAY_START_WAIT=60")
		list := s.ask("my-token", "/mcp", listTools)
		servetest.Contains(t, list, "s_sound", "s_promising", "s_chart", `"other":"kept"`)
		servetest.Lacks(t, list, `"type":"int"`, `"required":true`, "ui://")
		servetest.Equal(t, strings.Contains(list, "s_crooked"), offersCrooked)
		servetest.Contains(t, s.state("my-token").Servers[0].Problems[0].Text, `"crooked"`, "#/properties/n/type", "without its app")
	}
}

func TestAServerWithoutARequiredSettingIsNotHealthy(t *testing.T) {
	t.Parallel()
	const file = "servers: {jellyfin: }\nkeys: {me: {token: my-token, admin: true}}"
	programs := installed(t, "jellyfin")
	out, status := servetest.Run(t, server(), configured(t, file, programs), "doctor")
	servetest.Equal(t, status, 1)
	servetest.Contains(t, out, "JELLYFIN_URL")
	s := newSite(t, file, programs)
	servetest.Eventually(t, "the dashboard says so", func() bool {
		return strings.Contains(s.ask("my-token", "/api/state", ""), `"isMisconfigured":true`)
	})
	servetest.Contains(t, s.ask("my-token", "/metrics", ""), `{server="jellyfin"} 0`)
}

func TestAMistakeIsNamedAtTheLineOfItsKey(t *testing.T) {
	t.Parallel()
	out, _ := servetest.Run(t, server(), configured(t, "servers:\n  a:\n    command: x\n    url: http://127.0.0.1:1\n"), "doctor")
	servetest.Contains(t, out, "line 2: a must have only one")
}
