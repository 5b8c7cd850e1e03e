package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/todo/internal/plan"
)

func worker(t *testing.T, name string, env ...string) *servetest.Client {
	return servetest.Start(t, server(), append(env, "TODO_AGENT_NAME="+name)...)
}

func itemOf(c *servetest.Client, id string) plan.Item {
	return servetest.Get[listResult[plan.Item]](c, "list_todos", args{"id": id}).Items[0]
}

func testFailure(t *testing.T, store string) {
	admin, ann, bob := chain(t, store), worker(t, "ann", store), worker(t, "bob", store)
	servetest.Equal(t, claim(ann, args{"lease": 0.01}), "design")
	ann.Fail("update_todo_status", args{"id": "design", "status": "failed"}, "why the item failed")
	ann.OK("update_todo_status", args{"id": "design", "status": "failed", "reason": "No access to the wiki"})

	servetest.Contains(t, bob.OK("claim_next_todo", args{"timeout": 0.05}), "Nothing is ready", "reopens them: 1")
	servetest.Equal(t, claim(ann, nil), "")
	servetest.Equal(t, ids(bob, "list_todos", args{"status": "failed"}), "design")
	servetest.Contains(t, bob.OK("get_todo_status", nil), `"failed":1,"blocked":2`)
	blocked := servetest.Get[listResult[blockedItem]](bob, "get_blocked_todos", nil).Items
	const why = "design failed: No access to the wiki"
	servetest.Equal(t, [2]string{blocked[0].Stuck, blocked[1].Stuck}, [2]string{why, why})
	admin.Fail("update_todo_status", args{"id": "ship", "status": "done"}, "build (pending)", "No access to the wiki")
	board, _ := servetest.Run(t, server(), []string{store}, "board")
	servetest.Contains(t, board, "FAILED (1)", "[reason: No access to the wiki]")

	bob.Fail("update_todo_status", args{"id": "design", "status": "pending"}, "only its assignee or an admin")
	admin.OK("update_todo_status", args{"id": "design", "status": "pending"})
	servetest.Lacks(t, bob.OK("get_blocked_todos", nil), "stuck")
	servetest.Contains(t, bob.OK("claim_next_todo", nil), `"last_failure":"No access to the wiki"`)
	bob.OK("update_todo_status", args{"id": "design", "status": "done"})
	servetest.Equal(t, itemOf(bob, "design").Result, "")

	admin.OK("update_todo_status", args{"id": "ship", "status": "failed", "result": "Called off"})
	servetest.Contains(t, admin.OK("update_todo_assignee", args{"id": "ship", "assignee": "bob"}), "stays failed")
}

func testDiscovery(t *testing.T, store string) {
	ann, bob := worker(t, "ann", store), worker(t, "bob", store)
	first := servetest.Get[plan.Item](ann, "add_discovered_todo", args{"title": "Fix the flaky test"})
	second := servetest.Get[plan.Item](ann, "add_discovered_todo", args{"title": "Run it", "depends_on": first.ID})
	servetest.Equal(t, itemOf(bob, second.ID), second)
	servetest.Equal(t, second.CreatedBy, "ann")
	servetest.Equal(t, claim(bob, nil), first.ID)
	ann.Fail("add_discovered_todo", args{"id": first.ID, "title": "Another"}, "already exists")
	ann.Fail("add_discovered_todo", args{"title": "Mine", "agent_name": "bob"}, "TODO_AGENT_NAME")
	servetest.Start(t, server(), store).Fail("add_discovered_todo", args{"title": "Nameless"}, "agent_name")
	servetest.Equal(t, slices.Contains(worker(t, "cy", store, "TODO_WORKERS_CAN_ADD=no").Tools(), "add_discovered_todo"), false)
}

func testHistory(t *testing.T, store string) {
	start := time.Now().Add(-time.Second)
	lead, ann := worker(t, "lead", store, asAdmin), worker(t, "ann", store)
	lead.OK("add_todo", args{"id": "a", "title": "A"})
	claim(ann, nil)
	ann.OK("update_todo_status", args{"id": "a", "status": "done"})
	lead.OK("update_todo_status", args{"id": "a", "status": "done"}) // which changes nothing
	item := itemOf(lead, "a")
	servetest.Equal(t, []string{item.CreatedBy, item.ClaimedBy, item.FinishedBy}, []string{"lead", "ann", "ann"})
	for _, text := range []string{item.CreatedAt, item.ClaimedAt, item.FinishedAt} {
		at, err := time.Parse(time.RFC3339, text)
		servetest.Must(t, err)
		servetest.Equal(t, at.After(start) && !at.After(time.Now()), true)
	}
	lead.OK("update_todo_status", args{"id": "a", "status": "pending"})
	servetest.Lacks(t, lead.OK("list_todos", nil), "finished")
}

func testWhatAClaimBrings(t *testing.T, store string) {
	admin := chain(t, store)
	admin.OK("update_todo_status", args{"id": "design", "status": "done", "result": "Two tables"})
	first := servetest.Get[claimResult](worker(t, "coder", store), "claim_next_todo", nil)
	servetest.Equal(t, first.Dependencies, []plan.Ref{{ID: "design", Title: "Design", Status: "done", Result: "Two tables"}})
	servetest.Equal(t, first.AlreadyHeld, nil)

	restarted := worker(t, "coder", store, "MCP_MAX_OUTPUT=3000")
	held := []plan.Ref{{ID: "build", Title: "Build", Status: "in_progress"}}
	servetest.Equal(t, servetest.Get[claimResult](restarted, "claim_next_todo", nil).AlreadyHeld, held)

	var parts []string
	for i := range 5 {
		parts = append(parts, fmt.Sprint("t", i))
		admin.OK("add_todo", args{"id": parts[i], "title": "A part"})
		admin.OK("update_todo_status", args{"id": parts[i], "status": "done", "result": strings.Repeat("x", 500)})
	}
	admin.OK("add_todo", args{"id": "join", "title": "Join", "depends_on": parts})
	next := servetest.Get[claimResult](restarted, "claim_next_todo", nil)
	servetest.Equal(t, next.AlreadyHeld, held)
	servetest.Contains(t, next.Note, fmt.Sprintf("offset %d has the other %d", len(next.Dependencies), 5-len(next.Dependencies)))
}

func testGivingUp(t *testing.T, store string) {
	admin, ann := worker(t, "lead", store, asAdmin), worker(t, "ann", store)
	admin.OK("add_todos", args{"items": []args{{"id": "hard", "title": "H", "priority": 9}, {"id": "easy", "title": "E"}}})
	servetest.Equal(t, claim(ann, nil), "hard")
	ann.OK("update_todo_status", args{"id": "hard", "status": "pending"})
	servetest.Equal(t, claim(ann, nil), "easy")
	// With nobody else about, the item is not left undone.
	servetest.Contains(t, ann.OK("claim_next_todo", nil), `"item":{"id":"hard"`, "You gave this item up before")
}
