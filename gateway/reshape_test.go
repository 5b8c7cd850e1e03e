package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

var wipeScript = servetest.Files{"tools/list": listing(soundTool, `{"name":"wipe","description":"Old words.","inputSchema":{"type":"object",
	"required":["what","where"],"properties":{"what":{"type":"string"},"where":{"type":"object"},"force":{"type":"boolean"}}}}`)}

const tidyShape = `reshape: {wipe: {name: get_tidy, description: New words., fixed: {where: {shelf: 1.10, b: [x]}}, hidden: [force]}}`

func TestAReshapedToolIsShownAnewAndRunsAsItself(t *testing.T) {
	t.Parallel()
	for _, keys := range []string{tidyShape, tidyShape + ", verbatim: true"} {
		file, _ := scripted(t, keys, wipeScript)
		audit := filepath.Join(t.TempDir(), "audit")
		s := newSite(t, file+`keys:
  me: {token: my-token, admin: true}
  barred: {token: barred-token, exclude: [wipe]}
  getter: {token: getter-token, include: ["s_get_*", s_sound]}
  child: {token: child-token, confirm: [s_wipe]}`, "MCP_AUDIT_LOG="+audit, "GATEWAY_START_WAIT=60")
		list := s.ask("my-token", "/mcp", listTools)
		servetest.Contains(t, list, `"s_get_tidy"`, "New words.", `"required":["what"]`)
		servetest.Lacks(t, list, "wipe", "Old words.", "where", "force")

		me := s.connect("my-token")
		servetest.Contains(t, me.OK("s_get_tidy", args{"what": "dust"}), `"name":"wipe"`, `{"what":"dust","where":{"shelf":1.10,"b":["x"]}}`)
		servetest.Contains(t, servetest.Read(t, audit), `"tool":"s_wipe"`, `"shelf":1.10`)
		for _, name := range []string{"s_get_tidy", "s_wipe"} {
			for _, key := range []string{"where", "force", "Force"} {
				me.Fail(name, args{"what": "dust", key: true}, "is not an argument")
			}
		}
		for _, token := range []string{"barred-token", "getter-token"} {
			servetest.Equal(t, s.connect(token).Tools(), []string{"s_sound"})
		}

		s.waiting(t.Context(), "child-token", "s_get_tidy", args{"what": "dust"})
		waiting := s.state("my-token").Approvals[0]
		servetest.Equal(t, []any{waiting.Tool, strings.Contains(waiting.Shown, "shelf: 1.10")}, []any{"s_wipe", true})
	}
}

func TestAMistakenShapeLeavesNothingOpen(t *testing.T) {
	t.Parallel()
	for shape, want := range map[string]string{
		"wpie: {hidden: force}":     "names no tool",
		"wipe: {hidden: froce}":     `no argument "froce"`,
		"wipe: {hidden: where}":     "give it a value under fixed",
		"wipe: {name: sound}":       "as another tool is called",
		"wipe: {hiden: force}":      "did you mean hidden",
		"wipe: , hidden: [force]":   "changes nothing",
		"wipe: {fixed: [force]}":    "must be a mapping",
		"wipe: {fixed: &a {b: *a}}": "parts",
	} {
		file, _ := scripted(t, "reshape: {"+shape+"}", wipeScript)
		env := configured(t, file, "GATEWAY_START_WAIT=60")
		out, _ := servetest.Run(t, server(), env, "doctor")
		servetest.Contains(t, out, want)
		out, status := servetest.Run(t, server(), env, "call", "s_wipe", "what=a", "where={}", "force=true")
		servetest.Lacks(t, out, `"arguments"`)
		servetest.Equal(t, status != 0, true)
	}
}
