package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestATitleDoesWhereAnIDDoes(t *testing.T) {
	c := servetest.Start(t, server(), asAdmin, "TODO_FILE_PATH="+t.TempDir()+"/todos.json")
	for id, title := range map[string]string{"a": "Print the posters", "b": "Hang the posters", "c": "Hire a juggler"} {
		c.OK("add_todo", args{"id": id, "title": title})
	}
	servetest.Contains(t, c.OK("update_todo_status", args{"id": "print_posters", "status": "done"}), "a is now done", "was taken as")
	c.Fail("remove_todo", args{"id": "juggler"}, "did you mean", "Hire a juggler")
	c.Fail("update_todo_assignee", args{"id": "venue", "assignee": "x"}, "there are:", "Hang the posters")
	servetest.Contains(t, c.OK("add_todo", args{"id": "d", "title": "hire juggler"}), "It repeats an open item", "id c")
	c.Fail("remove_todo", args{"id": "hiring a juggler"}, "could be any of")
}

func TestTheSimpleSetNeedsNoSettings(t *testing.T) {
	c := servetest.Start(t, server(), "MCP_TOOLSET=simple", "TODO_FILE_PATH="+t.TempDir()+"/todos.json")
	servetest.Equal(t, c.Tools(), []string{"add_task", "list_tasks", "set_task_status"})
	c.OK("add_task", args{"title": "Buy stamps"})
	c.Fail("add_task", args{"title": "buy stamps"}, "on the list already")
	servetest.Contains(t, c.Description("list_tasks"), `Open titles: ["Buy stamps"]`)
	c.OK("set_task_status", args{"task": "stamps", "status": "done"})
	servetest.Contains(t, c.OK("list_tasks", nil), `- "Buy stamps" is done`)
}

func TestAnAssigneeIsSpeltAsOnTheList(t *testing.T) {
	c := servetest.Start(t, server(), asAdmin, "MCP_TOOLSET=simple", "TODO_FILE_PATH="+t.TempDir()+"/todos.json")
	c.OK("add_task", args{"title": "Buy stamps", "assignee": "runner"})
	servetest.Contains(t, c.OK("add_task", args{"title": "Post letters", "assignee": "RUNNER"}), `was taken as "runner"`)
	c.OK("add_task", args{"title": "Wash the van"})
	c.OK("assign_task", args{"task": "Wash the van", "assignee": "Runner"})
	servetest.Lacks(t, c.OK("list_tasks", nil), "Runner", "RUNNER")
}
