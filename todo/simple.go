package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/mcp/simple"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/todo/internal/plan"
)

// simpleAgent is who a small model acts as, unless TODO_AGENT_NAME says.
const simpleAgent = "assistant"

type taskArgs struct {
	Task string `json:"task" alias:"id,title" help:"Its title"`
}

type newTaskArgs struct {
	Title    string `json:"title" alias:"task" help:"What is to be done"`
	Assignee string `json:"assignee,omitempty" help:"Who does it, if that was said"`
}

type taskStatusArgs struct {
	taskArgs
	Status string `json:"status" enum:"done,in_progress,pending" help:"The new status"`
}

type taskAssigneeArgs struct {
	taskArgs
	Assignee string `json:"assignee" is:"literal" help:"Who does it"`
}

func (h handlers) simpleTools(full []tool.Tool) []tool.Tool {
	set := &simple.Set{Full: full}
	simple.AddText(set, simple.Spec{
		Name: "list_tasks", Full: "list_todos", Description: "Show all tasks, with status, assignee and what they wait for.",
		Preview: h.previewTasks,
	}, h.listTasks)
	adding := "add_discovered_todo"
	if h.admin {
		adding = "add_todo"
	}
	simple.AddText(set, simple.Spec{Name: "add_task", Full: adding, Description: "Add a new task to the list."}, h.addTask)
	simple.Add(set, simple.Spec{Name: "set_task_status", Full: "update_todo_status", Description: "Mark a task as done, started or pending."},
		func(_ context.Context, args taskStatusArgs) (simple.Args, error) {
			return simple.Args{"id": args.Task, "status": args.Status, "agent_name": cmp.Or(h.agent, simpleAgent)}, nil
		})
	simple.Add(set, simple.Spec{Name: "assign_task", Full: "update_todo_assignee", Description: "Give an existing task to someone."},
		func(ctx context.Context, args taskAssigneeArgs) (simple.Args, error) {
			return simple.Args{"id": args.Task, "assignee": h.knownAssignee(ctx, args.Assignee)}, nil
		})
	simple.Add(set, simple.Spec{Name: "delete_task", Full: "remove_todo", Description: "Take a task off the list."},
		func(_ context.Context, args taskArgs) (simple.Args, error) { return simple.Args{"id": args.Task}, nil })
	return set.Tools
}

// knownAssignee spells a name as the list does, since "Runner" would be another agent than "runner".
func (h handlers) knownAssignee(ctx context.Context, given string) string {
	given = strings.TrimSpace(given)
	all, _ := h.plan.List(ctx, plan.Query{Limit: mostCompared}) // the change itself will say why the store fails
	known := given
	for _, item := range all.Items {
		if item.Assignee == given {
			return given
		}
		if strings.EqualFold(item.Assignee, given) {
			known = item.Assignee
		}
	}
	if known != given {
		simple.Notes(ctx).Addf("%.80q was taken as %.80q.", given, known)
	}
	return known
}

func (h handlers) previewTasks(ctx context.Context) string {
	var titles []string
	for _, status := range []string{plan.InProgress, plan.Pending} {
		open, _ := h.plan.List(ctx, plan.Query{Status: status, Limit: mostTwins}) // a call will say why the store fails
		for _, item := range open.Items {
			titles = append(titles, item.Title)
		}
	}
	return simple.Quoted("Open titles:", titles, 250)
}

// listTasks gives each task as a sentence, since a small model misreads the rows of a table.
func (h handlers) listTasks(ctx context.Context, _ struct{}) (string, error) {
	all, err := h.plan.List(ctx, plan.Query{Limit: mostCompared})
	if err != nil {
		return "", err
	}
	byID := map[string]plan.Item{}
	for _, item := range all.Items {
		byID[item.ID] = item
	}
	var open, done []string
	for _, item := range all.Items {
		var line strings.Builder
		fmt.Fprintf(&line, "- %q is %s", item.Title, strings.ReplaceAll(item.Status, "_", " "))
		if item.Assignee != "" {
			fmt.Fprintf(&line, ", assigned to %q", item.Assignee)
		}
		for _, id := range item.DependsOn {
			if needed := byID[id]; !isDone(needed) && !isDone(item) {
				fmt.Fprintf(&line, ", and cannot start until %q is done", cmp.Or(needed.Title, id))
			}
		}
		if isDone(item) {
			done = append(done, line.String())
		} else {
			open = append(open, line.String())
		}
	}
	shown := tool.Fit(append(open, done...), h.limit.Room())
	if len(shown) < all.Total {
		simple.Notes(ctx).Addf("These are %d of %d tasks, the open ones first.", len(shown), all.Total)
	}
	return cmp.Or(strings.Join(shown, "\n"), "The list is empty."), nil
}

// addTask adds no twin: a small model adds a second task where it should change the first.
func (h handlers) addTask(ctx context.Context, args newTaskArgs) (string, error) {
	if twin, found := h.twinOf(ctx, args.Title); found {
		return "", fmt.Errorf("nothing was added: %q is on the list already, and is %s", twin.Title, twin.Status)
	}
	agent := cmp.Or(h.agent, simpleAgent)
	item := plan.Item{ID: "task-" + strings.ToLower(rand.Text()[:6]), Title: args.Title, Assignee: h.knownAssignee(ctx, args.Assignee)}
	if !h.admin {
		// Only an admin gives work to others, and only its assignee can finish a task.
		if item.Assignee != "" && item.Assignee != agent {
			simple.Notes(ctx).Addf("It is not assigned to %.80q: that needs TODO_ADMIN_MODE.", item.Assignee)
		}
		item.Assignee = agent
	}
	if err := h.plan.Add(ctx, agent, []plan.Item{item}); err != nil {
		return "", err
	}
	return fmt.Sprintf("Added %q to the list.", item.Title), nil
}
