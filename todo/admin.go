package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/todo/internal/plan"
)

func (h handlers) adminTools() []tool.Tool {
	return []tool.Tool{
		tool.New(tool.Spec{Name: "add_todo", Description: "Add a pending item.", Effect: tool.Adds}, h.add),
		tool.New(tool.Spec{Name: "add_todos", Effect: tool.Adds,
			Description: "Add a whole plan: all the items or none. They may depend on each other, in any order."}, h.addAll),
		tool.New(tool.Spec{Name: "update_todo", Description: "Change an item's title, description or priority.", Idempotent: true}, h.revise),
		tool.New(tool.Spec{Name: "update_todo_assignee", Description: "Give an item to an agent.", Idempotent: true}, h.assign),
		tool.New(tool.Spec{Name: "remove_todo", Description: "Delete an item that no other depends on."}, h.remove),
		tool.New(tool.Spec{Name: "add_todo_dependency", Effect: tool.Adds, Idempotent: true,
			Description: "Make an item wait until another is done."}, h.depend),
		tool.New(tool.Spec{Name: "remove_todo_dependency", Description: "Stop an item waiting for another."}, h.undepend),
	}
}

type addArgs struct {
	ID          string   `json:"id" help:"A short unique id of your choice"`
	Title       string   `json:"title" help:"What is to be done"`
	Assignee    string   `json:"assignee,omitempty" help:"The agent to do it; without one, any may claim it"`
	DependsOn   []string `json:"depends_on,omitempty" help:"Ids of items that must be done first"`
	Description string   `json:"description,omitempty" help:"Details"`
	Priority    int      `json:"priority,omitempty" help:"Higher is claimed first; 0 is normal"`
}

func (a addArgs) item() plan.Item {
	return plan.Item{ID: a.ID, Title: a.Title, Assignee: a.Assignee, DependsOn: a.DependsOn, Description: a.Description, Priority: a.Priority}
}

type addedItem struct{ plan.Item }

// PlainText implements tool.PlainTexter. Given only the item's fields, small models add it again.
func (a addedItem) PlainText() string { return "Added to the list.\nid: " + a.ID }

func (h handlers) add(ctx context.Context, args addArgs) (addedItem, error) {
	items := []plan.Item{args.item()}
	if err := h.plan.Add(ctx, h.adminName(""), items); err != nil {
		return addedItem{}, err
	}
	return addedItem{items[0]}, nil
}

type addAllArgs struct {
	Items []addArgs `json:"items" alias:"todos" min:"1" max:"10000" help:"The items"`
}

func (h handlers) addAll(ctx context.Context, args addAllArgs) (outcome, error) {
	items := make([]plan.Item, len(args.Items))
	for i, a := range args.Items {
		items[i] = a.item()
	}
	return report(h.plan.Add(ctx, h.adminName(""), items), "Items added: %d", len(items))
}

type reviseArgs struct {
	ID          string `json:"id" help:"The item's id or title"`
	Title       string `json:"title,omitempty" help:"A new title"`
	Description string `json:"description,omitempty" help:"A new description"`
	Priority    *int   `json:"priority,omitempty" help:"A new priority; 0 is normal"`
}

func (h handlers) revise(ctx context.Context, args reviseArgs) (outcome, error) {
	if args == (reviseArgs{ID: args.ID}) {
		return outcome{}, errors.New(`give a new "title", "description" or "priority"`)
	}
	return report(h.plan.Revise(ctx, args.ID, args.Title, args.Description, args.Priority), "Updated %s", args.ID)
}

type assignArgs struct {
	ID       string `json:"id" help:"The item's id or title"`
	Assignee string `json:"assignee" is:"literal" help:"The agent's name, or empty for nobody"`
}

func (h handlers) assign(ctx context.Context, args assignArgs) (outcome, error) {
	assignee := strings.TrimSpace(args.Assignee)
	status, err := h.plan.Assign(ctx, args.ID, assignee)
	var warning string
	if status == plan.Failed {
		warning = "; it stays failed until it is set to pending"
	}
	return report(err, "%s is now assigned to %s%s", args.ID, cmp.Or(assignee, "nobody"), warning)
}

type removeArgs struct {
	ID string `json:"id" help:"The item's id or title"`
}

func (h handlers) remove(ctx context.Context, args removeArgs) (outcome, error) {
	return report(h.plan.Remove(ctx, args.ID), "Removed %s", args.ID)
}

type dependencyArgs struct {
	ID        string `json:"id" help:"The id of the item that waits"`
	DependsOn string `json:"depends_on" help:"The id of the item that it waits for"`
}

func (h handlers) depend(ctx context.Context, args dependencyArgs) (outcome, error) {
	return report(h.plan.Depend(ctx, args.ID, args.DependsOn), "%s now depends on %s", args.ID, args.DependsOn)
}

func (h handlers) undepend(ctx context.Context, args dependencyArgs) (outcome, error) {
	return report(h.plan.Undepend(ctx, args.ID, args.DependsOn), "%s no longer depends on %s", args.ID, args.DependsOn)
}
