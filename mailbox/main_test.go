package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/storetest"
	"github.com/mcps/mcps/mailbox/internal/mail"
)

type args = servetest.Args

func TestMain(m *testing.M)      { servetest.Main(m, server()) }
func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server(), "MAILBOX_AGENT_NAME=a") }
func TestScenarios(t *testing.T) { servetest.Scenarios(t, "MAILBOX_FILE_PATH=mailbox.json") }

func TestStores(t *testing.T) {
	pgtest.OnBothStores(t, "MAILBOX", map[string]func(*testing.T, string){
		"ownership": testOwnership, "filters": testFilters, "replies": testReplies, "agents": testAgents,
		"long messages": testLongMessages, "waiting": testWaiting, "kills": testKills, "import": testImport,
		"everyone": testEveryone, "many large copies": testManyLargeCopies,
	})
}

func as(t *testing.T, name string, env ...string) *servetest.Client {
	return servetest.Start(t, server(), append(env, "MAILBOX_AGENT_NAME="+name)...)
}

func send(c *servetest.Client, to, content string) sendResult {
	return servetest.Get[sendResult](c, "send_message", args{"recipient": to, "content": content})
}

func contents(c *servetest.Client, a args) (all []string) {
	for _, m := range servetest.Get[inboxResult](c, "read_messages", a).Messages {
		all = append(all, m.Content)
	}
	return all
}

func testOwnership(t *testing.T, store string) {
	a, b, observer := as(t, "a", store), as(t, "b", store), as(t, "", store, "MAILBOX_READ_ALL=true")
	as(t, "", store).Fail("read_messages", nil, "MAILBOX_READ_ALL")
	id := args{"id": send(a, "b", "hello").ID}
	servetest.Contains(t, a.OK("read_messages", nil), `"messages":[]`)
	as(t, "c", store).Fail("get_message", id, "not addressed to you")
	for _, name := range []string{"mark_message_read", "mark_message_unread", "delete_message"} {
		a.Fail(name, id, "not addressed to you", `"success":false`)
		observer.Fail(name, id, "MAILBOX_AGENT_NAME")
	}
	servetest.Equal(t, contents(observer, nil), []string{"hello"})
	servetest.Equal(t, contents(as(t, "b", store, "MCP_READ_ONLY=true"), nil), []string{"hello"})
	b.OK("mark_message_read", id)
	servetest.Contains(t, b.OK("read_messages", nil), `"read":true`, `"unread":0`)
	b.OK("mark_message_unread", id)
	servetest.Contains(t, b.OK("read_messages", nil), `"read":false`, `"unread":1`)
	b.OK("delete_message", id)
	b.Fail("delete_message", id, "no message")
	a.Fail("send_message", args{"content": "x"}, "recipient")
	a.Fail("send_message", args{"recipient": "b", "content": "\x00"}, "NUL")
}

func testFilters(t *testing.T, store string) {
	a, b, me := as(t, "a", store), as(t, "b", store), as(t, "me", store)
	for i := range 3 {
		send(a, "me", fmt.Sprint("a", i))
		send(b, "me", fmt.Sprint("b", i))
	}
	servetest.Equal(t, contents(me, args{"sender": "b", "offset": 1, "limit": 1}), []string{"b1"})
	take := args{"unread_only": true, "mark_read": true, "limit": 4}
	servetest.Contains(t, me.OK("read_messages", take), `"count":4,"total":6,"truncated":true,"unread":2`, "Repeat")
	servetest.Equal(t, contents(me, take), []string{"a2", "b2"})
	servetest.Contains(t, me.OK("read_messages", take), `"count":0`, `"filtered_out":6`)
}

func testReplies(t *testing.T, store string) {
	a, b := as(t, "a", store), as(t, "b", store)
	sent := servetest.Get[sendResult](a, "send_message", args{"recipient": "c", "recipients": []string{"b", "c"}, "content": "all"})
	servetest.Equal(t, sent.Recipients, []string{"c", "b"})
	b.Fail("send_message", args{"reply_to": sent.IDs[0], "content": "x"}, "reply_to")
	b.OK("send_message", args{"reply_to": sent.IDs[1], "content": "answer"})
	servetest.Contains(t, a.OK("read_messages", nil), "answer", `"reply_to":"`+sent.IDs[1])
}

func testAgents(t *testing.T, store string) {
	a := as(t, "a", store)
	as(t, "coder", store).OK("read_messages", nil)
	servetest.Contains(t, send(a, "codr", "x").Note, `did you mean "coder"`)
	servetest.Equal(t, send(a, "coder", "x").Note, "")
	agents := servetest.Get[agentsResult](a, "list_agents", nil).Agents
	servetest.Equal(t, [3]any{agents[0].Sent, agents[1].LastSeen != "", agents[2]},
		[3]any{2, true, mail.Agent{Name: "codr", Received: 1, Unread: 1}})
}

func testEveryone(t *testing.T, store string) {
	lead, coder := as(t, "lead", store), as(t, "coder", store)
	lead.Fail("send_message", args{"recipient": "*", "content": "early"}, "nothing was sent", "by name")
	coder.OK("read_messages", nil)
	for range 2 { // a name that nobody reads is pointed out every time
		servetest.Contains(t, send(lead, "late", "direct").Note, "has been seen yet", `"*" is everyone`)
	}
	got := waiting(t, coder, args{"timeout": 600})
	sent := servetest.Get[sendResult](lead, "send_message", args{"recipients": []string{"new", "*", "coder"}, "content": "stop"})
	servetest.Equal(t, sent.Recipients, []string{"new", "coder", "late"})
	servetest.Contains(t, <-got, `"content":"stop"`, `"recipients":["*"]`)
	servetest.Equal(t, contents(as(t, "late", store), nil), []string{"direct", "direct", "stop"})
	servetest.Equal(t, contents(lead, nil), nil)

	coder.OK("send_message", args{"reply_to": sent.IDs[1], "content": "stopped"})
	servetest.Equal(t, contents(lead, nil), []string{"stopped"})
	servetest.Lacks(t, lead.OK("list_agents", nil), "*")
}

func testManyLargeCopies(t *testing.T, store string) {
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprint("a", i))
	}
	// Each of these characters takes six bytes in JSON.
	large := args{"recipients": names, "content": "x" + strings.Repeat("\x01", 100_000)}
	as(t, "lead", store).Fail("send_message", large, "nothing was sent", "32 MiB", "at most 55 agents")
	servetest.Equal(t, contents(as(t, "", store, "MAILBOX_READ_ALL=true"), nil), nil)
}

func testLongMessages(t *testing.T, store string) {
	c, long := as(t, "me", store, "MCP_MAX_OUTPUT=2000"), strings.Repeat("é\"\n", 2000)
	id := send(c, "me", long).ID
	send(c, "me", "next")
	first := servetest.Get[inboxResult](c, "read_messages", args{"mark_read": true})
	servetest.Equal(t, [2]int{first.NextOffset, first.Unread}, [2]int{1, 1})
	servetest.Contains(t, first.Note, "get_message")
	whole := first.Messages[0].Content
	for more := true; more; {
		part := servetest.Get[getResult](c, "get_message", args{"id": id, "offset": len([]rune(whole))})
		whole, more = whole+part.Content, part.Truncated
	}
	servetest.Equal(t, whole, long)
}

func waiting(t *testing.T, c *servetest.Client, a args) <-chan string {
	got := make(chan string, 1)
	go func() { got <- c.Call(t.Context(), "wait_for_messages", a).Text }()
	servetest.Eventually(t, "the call waits", func() bool { return len(c.Progress("wait_for_messages")) > 0 })
	return got
}

func testWaiting(t *testing.T, store string) {
	me := as(t, "me", store)
	servetest.Contains(t, me.OK("wait_for_messages", args{"timeout": 0.05}), "No message came")
	send(me, "me", "noise")
	got := waiting(t, me, args{"timeout": 600, "sender": "a", "mark_read": true})
	send(as(t, "a", store), "me", "signal")
	servetest.Contains(t, <-got, "signal", `"count":1`)
	servetest.Equal(t, contents(me, args{"unread_only": true}), []string{"noise"})
}

func TestAWaitOutlastsACrashOfTheDatabase(t *testing.T) {
	cluster := pgtest.Start(t)
	url := cluster.URL(t)
	a, me := as(t, "a", "MAILBOX_DATABASE_URL="+url), as(t, "me", "MAILBOX_DATABASE_URL="+url)
	send(a, "a", "before")
	got := waiting(t, me, args{"timeout": 600})
	cluster.Crash()
	servetest.Lacks(t, a.Fail("read_messages", nil, "MAILBOX_DATABASE_URL", "unavailable"), pgtest.Password)
	cluster.Resume()
	pgtest.AwaitListener(t, url)
	send(a, "me", "after")
	servetest.Contains(t, <-got, "after")
	servetest.Equal(t, contents(a, nil), []string{"before"})
}

func testKills(t *testing.T, store string) {
	env := []string{store, "MAILBOX_AGENT_NAME=a"}
	keys := storetest.WithKills(t, "mcp-mailbox", env, func(c *servetest.Client, key string) servetest.Reply {
		return c.Call(t.Context(), "send_message", args{"recipients": []string{"b", "c"}, "content": key})
	})
	stored := contents(as(t, "b", store, "MCP_MAX_OUTPUT=10000000"), nil)
	servetest.Equal(t, contents(as(t, "c", store, "MCP_MAX_OUTPUT=10000000"), nil), stored)
	for _, key := range keys {
		servetest.Equal(t, slices.Contains(stored, key), true)
	}
}

func testImport(t *testing.T, store string) {
	source := filepath.Join(t.TempDir(), "mailbox.json")
	const message = `{"id":"7","sender":"a","recipient":"b","content":"Grüße\n✓",` +
		`"timestamp":"2025-01-02T03:04:05.123456789+02:00","read":true}`
	servetest.Must(t, os.WriteFile(source, []byte(`{"messages": [`+message+`,`+message+`]}`), 0o600))
	for _, want := range []string{"imported: 2", "id: 2"} {
		out, _ := servetest.Run(t, server(), []string{store}, "import", source)
		servetest.Contains(t, out, want)
	}
	servetest.Contains(t, as(t, "b", store).OK("read_messages", nil), message, `"id":"7-2"`)
}
