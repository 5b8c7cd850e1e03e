package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/storetest"
	"github.com/mcps/mcps/todo/internal/plan"
)

type args = servetest.Args

const asAdmin = "TODO_ADMIN_MODE=true"

func TestMain(m *testing.M)      { servetest.Main(m, server()) }
func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server(), asAdmin) }
func TestScenarios(t *testing.T) { servetest.Scenarios(t, asAdmin, "TODO_FILE_PATH=todos.json") }

func TestStores(t *testing.T) {
	pgtest.OnBothStores(t, "TODO", map[string]func(*testing.T, string){
		"dependencies": testDependencies, "roles": testRoles, "a plan is added whole": testWholePlan,
		"claims": testClaims, "leases": testLeases, "one winner": testOneWinner, "racing cycles": testRacingCycles,
		"lists": testLists, "kills": testKills, "model": testAgainstAModel, "import": testImport,
		"failure": testFailure, "discovery": testDiscovery, "history": testHistory, "what a claim brings": testWhatAClaimBrings,
		"giving up": testGivingUp,
	})
}

func TestAsTextAnAddSaysThatItWasDone(t *testing.T) {
	c := servetest.Start(t, server(), asAdmin, "TODO_FILE_PATH="+t.TempDir()+"/todos.json", "MCP_RESULT_FORMAT=text")
	servetest.Equal(t, c.OK("add_todo", args{"id": "a", "title": "A"}), "Added to the list.\nid: a")
	servetest.Contains(t, c.OK("add_discovered_todo", args{"title": "B", "agent_name": "me"}), "Added to the list.\nid: found-")
}

// chain starts an admin on design <- build <- ship.
func chain(t *testing.T, store string) *servetest.Client {
	admin := servetest.Start(t, server(), store, asAdmin)
	admin.OK("add_todos", args{"items": []args{
		{"id": "ship", "title": "Ship", "depends_on": []string{"build"}},
		{"id": "build", "title": "Build", "assignee": "coder", "depends_on": []string{"design"}},
		{"id": "design", "title": "Design"},
	}})
	return admin
}

func ids(c *servetest.Client, name string, a args) string {
	var all []string
	for _, item := range servetest.Get[listResult[plan.Item]](c, name, a).Items {
		all = append(all, item.ID)
	}
	return strings.Join(all, " ")
}

func claim(c *servetest.Client, a args) string {
	if item := servetest.Get[claimResult](c, "claim_next_todo", a).Item; item != nil {
		return item.ID
	}
	return ""
}

func numbered(from, to int) (items []args) {
	for i := from; i < to; i++ {
		items = append(items, args{"id": fmt.Sprint("t", i), "title": "Some work"})
	}
	return items
}

func testDependencies(t *testing.T, store string) {
	c := chain(t, store)
	c.Fail("add_todo_dependency", args{"id": "design", "depends_on": "ship"}, "design -> ship -> build -> design")
	c.Fail("add_todo_dependency", args{"id": "design", "depends_on": "design"}, "design -> design")
	c.Fail("add_todo_dependency", args{"id": "design", "depends_on": "nope"}, "nope")
	c.Fail("update_todo_status", args{"id": "build", "status": "done"}, "design (pending)")
	c.Fail("remove_todo", args{"id": "design"}, "build")
	c.Fail("remove_todo_dependency", args{"id": "ship", "depends_on": "design"}, "does not depend")
	c.OK("update_todo_status", args{"id": "design", "status": "done", "result": "Two tables"})
	servetest.Contains(t, c.OK("get_blocked_todos", nil), `"blocked_by":[{"id":"build","title":"Build","status":"pending"}]`)
	deps := servetest.Get[dependenciesResult](c, "get_todo_dependencies", args{"id": "ship", "transitive": true})
	servetest.Equal(t, deps.DirectCount, 1)
	servetest.Equal(t, deps.Transitive[1], plan.Ref{ID: "design", Title: "Design", Status: "done", Result: "Two tables"})
	servetest.Equal(t, c.OK("get_todo_status", nil),
		`{"total":3,"pending":2,"in_progress":0,"done":1,"failed":0,"blocked":1,"ready":1,"by_assignee":{"coder":1}}`)
}

func testRoles(t *testing.T, store string) {
	admin, agent, pinned := chain(t, store), servetest.Start(t, server(), store), servetest.Start(t, server(), store, "TODO_AGENT_NAME=coder")
	servetest.Equal(t, slices.Contains(agent.Tools(), "add_todo"), false)
	agent.Fail("update_todo_status", args{"id": "design", "status": "done"}, "agent_name")
	agent.Fail("update_todo_status", args{"id": "design", "status": "done", "agent_name": "x"}, "not assigned")
	admin.OK("update_todo_assignee", args{"id": "design", "assignee": "x"})
	pinned.Fail("update_todo_status", args{"id": "design", "status": "done"}, "only its assignee")
	pinned.Fail("update_todo_status", args{"id": "design", "status": "done", "agent_name": "x"}, "TODO_AGENT_NAME")
	agent.OK("update_todo_status", args{"id": "design", "status": "done", "agent_name": "x"})
	admin.OK("update_todo_assignee", args{"id": "design", "assignee": ""})
	servetest.Equal(t, ids(admin, "list_todos", args{"unassigned": true}), "ship design")
	servetest.Equal(t, claim(pinned, nil), "build")
}

func testWholePlan(t *testing.T, store string) {
	c := chain(t, store)
	for want, bad := range map[string]args{
		"already exists": {"id": "ship", "title": "Again"},
		"given twice":    {"id": "a", "title": "Again"},
		"does not exist": {"id": "b", "title": "B", "depends_on": []string{"nope"}},
		"b -> a -> b":    {"id": "b", "title": "B", "depends_on": []string{"a"}},
		"NUL":            {"id": "b", "title": "B\x00"},
		"limit is 4000":  {"id": "b", "title": strings.Repeat("é", 4001)},
	} {
		c.Fail("add_todos", args{"items": []args{bad, {"id": "a", "title": "A", "depends_on": []any{bad["id"]}}}}, want)
	}
	servetest.Equal(t, ids(c, "list_todos", nil), "ship build design")
}

func testClaims(t *testing.T, store string) {
	c := chain(t, store)
	c.OK("add_todo", args{"id": "fire", "title": "Fire"})
	c.OK("update_todo", args{"id": "fire", "priority": 5})
	servetest.Equal(t, ids(c, "get_ready_todos", nil), "fire design")
	servetest.Equal(t, claim(c, args{"agent_name": "a"}), "fire")
	c.OK("update_todo_status", args{"id": "fire", "status": "pending"})
	servetest.Equal(t, claim(c, args{"agent_name": "b"}), "fire")
	servetest.Equal(t, claim(c, args{"agent_name": "a"}), "design")
	servetest.Equal(t, claim(c, args{"agent_name": "coder", "timeout": 0.05}), "")

	waiter, got := servetest.Start(t, server(), store), make(chan string)
	go func() {
		got <- waiter.Call(t.Context(), "claim_next_todo", args{"agent_name": "coder", "timeout": 600}).Text
	}()
	servetest.Eventually(t, "the claim waits", func() bool { return len(waiter.Progress("claim_next_todo")) > 0 })
	c.OK("update_todo_status", args{"id": "design", "status": "done"})
	servetest.Contains(t, <-got, `"id":"build"`)
}

func testLeases(t *testing.T, store string) {
	chain(t, store)
	c := servetest.Start(t, server(), store)
	servetest.Equal(t, claim(c, args{"agent_name": "dead", "lease": 0.05}), "design")
	first := servetest.Get[claimResult](c, "claim_next_todo", args{"agent_name": "heir", "lease": 3600, "timeout": 60}).Item
	servetest.Equal(t, claim(c, args{"agent_name": "third", "timeout": 0.01}), "")
	c.Fail("update_todo_status", args{"id": "design", "status": "done", "agent_name": "dead"}, "heir")
	c.OK("update_todo_status", args{"id": "design", "status": "in_progress", "agent_name": "heir"})
	renewed := servetest.Get[listResult[plan.Item]](c, "list_todos", args{"id": "design"}).Items[0]
	servetest.Equal(t, renewed.LeaseEnds.After(*first.LeaseEnds), true)
	c.OK("update_todo_status", args{"id": "design", "status": "done", "agent_name": "heir"})
	servetest.Lacks(t, c.OK("list_todos", nil), "lease")
}

func testOneWinner(t *testing.T, store string) {
	servetest.Start(t, server(), store, asAdmin).OK("add_todos", args{"items": numbered(0, 60)})
	var agents sync.WaitGroup
	won := make([][]string, 6)
	for n := range won {
		c := storetest.Spawn(t, "mcp-todo", store, fmt.Sprint("TODO_AGENT_NAME=a", n))
		agents.Go(func() {
			for id := claim(c, nil); id != ""; id = claim(c, nil) {
				won[n] = append(won[n], id)
			}
		})
	}
	agents.Wait()
	all := slices.Sorted(slices.Values(slices.Concat(won...)))
	servetest.Equal(t, [2]int{len(all), len(slices.Compact(all))}, [2]int{60, 60})
}

func testRacingCycles(t *testing.T, store string) {
	one, other := servetest.Start(t, server(), store, asAdmin), servetest.Start(t, server(), store, asAdmin)
	one.OK("add_todos", args{"items": numbered(0, 20)})
	for i := range 10 {
		a, b, refused := fmt.Sprint("t", i), fmt.Sprint("t", i+10), make(chan bool)
		go func() {
			refused <- one.Call(t.Context(), "add_todo_dependency", args{"id": a, "depends_on": b}).IsError
		}()
		if other.Call(t.Context(), "add_todo_dependency", args{"id": b, "depends_on": a}).IsError == <-refused {
			t.Error("exactly one of two opposite dependencies must be accepted")
		}
	}
}

func testLists(t *testing.T, store string) {
	c := servetest.Start(t, server(), store, asAdmin, "MCP_MAX_OUTPUT=1000")
	servetest.Contains(t, c.OK("list_todos", nil), `"items":[]`)
	c.OK("add_todos", args{"items": numbered(0, 50)})
	var seen []plan.Item
	for more := true; more; {
		page := servetest.Get[listResult[plan.Item]](c, "list_todos", args{"offset": len(seen)})
		seen, more = append(seen, page.Items...), page.Truncated
	}
	servetest.Equal(t, [2]any{len(seen), seen[49].ID}, [2]any{50, "t49"})
	servetest.Equal(t, ids(c, "list_todos", args{"offset": 3, "limit": 2}), "t3 t4")
	claim(c, args{"agent_name": "o'neil"})
	servetest.Contains(t, c.OK("list_todos", args{"status": "in_progress", "assignee": "o'neil"}), `"total":1,`, `"filtered_out":49`)
}

func testKills(t *testing.T, store string) {
	keys := storetest.WithKills(t, "mcp-todo", []string{store, asAdmin}, func(c *servetest.Client, key string) servetest.Reply {
		return c.Call(t.Context(), "add_todos", args{"items": []args{{"id": key + "a", "title": "A"}, {"id": key + "b", "title": "B"}}})
	})
	stored := strings.Fields(ids(servetest.Start(t, server(), store, "MCP_MAX_OUTPUT=10000000"), "list_todos", nil))
	servetest.Equal(t, len(stored)%2, 0)
	for _, key := range keys {
		servetest.Equal(t, slices.Contains(stored, key+"b"), true)
	}
}
