package main

import (
	"context"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/todo/internal/plan"
)

func (h handlers) readTools() []tool.Tool {
	reads := func(name, description string) tool.Spec {
		return tool.Spec{Name: name, Description: description, Effect: tool.Reads}
	}
	return []tool.Tool{
		tool.New(reads("list_todos", "List the items of the shared todo list."), h.list),
		tool.New(reads("get_todo_status", "Count the items by status and by assignee."), h.summary),
		tool.New(reads("get_ready_todos", "List pending items whose dependencies are all done, most urgent first."), h.ready),
		tool.New(reads("get_blocked_todos", "List pending items that wait for others, and what they wait for."), h.blocked),
		tool.New(reads("get_todo_dependencies", "Show the items that one item depends on, with their results."), h.dependencies),
	}
}

type filterArgs struct {
	Assignee   string `json:"assignee,omitempty" help:"Only this agent's items"`
	Unassigned bool   `json:"unassigned,omitempty" help:"Only items with no assignee"`
	tool.PageArgs
}

type listArgs struct {
	ID     string `json:"id,omitempty" help:"Only this item"`
	Status string `json:"status,omitempty" enum:"all,pending,in_progress,done,failed" default:"all" help:"Only items with this status"`
	filterArgs
}

type listResult[T any] struct {
	Items []T `json:"items"`
	tool.Page
	FilteredOut int `json:"filtered_out,omitempty"`
}

// smallestItem is the fewest characters that an item takes in a result.
const smallestItem = len(`{"id":"a","title":"a","status":"done","assignee":""}`)

func (h handlers) find(ctx context.Context, status string, args filterArgs) (plan.Listing, error) {
	q := plan.Query{Status: status, Offset: args.Offset, Limit: h.limit.Room() / smallestItem}
	if args.Limit > 0 {
		q.Limit = min(q.Limit, args.Limit)
	}
	if args.Assignee != "" || args.Unassigned {
		q.Assignee = &args.Assignee
	}
	return h.plan.List(ctx, q)
}

// page describes items at offset among total, which filters chose from a list of unfiltered.
func page[T any](items []T, offset, total, unfiltered int, limit clip.Limit) listResult[T] {
	items = tool.Fit(items, limit.Room())
	return listResult[T]{items, tool.NewPage(offset, len(items), total), unfiltered - total}
}

func (h handlers) list(ctx context.Context, args listArgs) (listResult[plan.Item], error) {
	if args.ID != "" {
		item, err := h.plan.Get(ctx, args.ID)
		if err != nil {
			return listResult[plan.Item]{}, err
		}
		return page([]plan.Item{item}, 0, 1, 1, h.limit), nil
	}
	if args.Status == "all" {
		args.Status = ""
	}
	l, err := h.find(ctx, args.Status, args.filterArgs)
	return page(l.Items, args.Offset, l.Total, l.All, h.limit), err
}

func (h handlers) ready(ctx context.Context, args filterArgs) (listResult[plan.Item], error) {
	l, err := h.find(ctx, plan.Ready, args)
	return page(l.Items, args.Offset, l.Total, l.InStatus, h.limit), err
}

// shownReason is the most characters of a failure's reason that each item behind it repeats.
const shownReason = 200

type blockedItem struct {
	plan.Item
	BlockedBy []plan.Ref `json:"blocked_by"`
	// Stuck says which failed item it waits for, at any distance, and why that failed.
	Stuck string `json:"stuck,omitempty"`
}

func (h handlers) blocked(ctx context.Context, args filterArgs) (listResult[blockedItem], error) {
	l, err := h.find(ctx, plan.Blocked, args)
	items := make([]blockedItem, len(l.Items))
	for i, item := range l.Items {
		items[i] = blockedItem{Item: item, BlockedBy: l.Blockers[item.ID]}
		if cause, stuck := l.Failures[item.ID]; stuck {
			items[i].Stuck = cause.ID + " failed: " + clip.Abbreviate(cause.Result, shownReason)
		}
	}
	return page(items, args.Offset, l.Total, l.InStatus, h.limit), err
}

func (h handlers) summary(ctx context.Context, _ struct{}) (plan.Summary, error) {
	return h.plan.Summarise(ctx)
}

type dependenciesArgs struct {
	ID         string `json:"id" help:"The item's id or title"`
	Transitive bool   `json:"transitive,omitempty" help:"Also list everything that it depends on at any distance"`
	Offset     int    `json:"offset,omitempty" min:"0" help:"Dependencies to skip"`
}

type dependenciesResult struct {
	Direct          []plan.Ref `json:"direct"`
	DirectCount     int        `json:"direct_count"`
	Transitive      []plan.Ref `json:"transitive,omitempty"`
	TransitiveCount int        `json:"transitive_count,omitempty"`
	Truncated       bool       `json:"truncated"`
	NextOffset      int        `json:"next_offset,omitempty"`
}

func (h handlers) dependencies(ctx context.Context, args dependenciesArgs) (dependenciesResult, error) {
	direct, all, err := h.plan.Dependencies(ctx, args.ID, args.Transitive)
	result := dependenciesResult{DirectCount: len(direct), TransitiveCount: len(all)}
	at := tool.PageArgs{Offset: args.Offset}
	var page tool.Page
	if args.Transitive {
		// The longer list begins with the shorter, so one offset serves both.
		result.Transitive, page = tool.Paginate(all, at, clip.Half.Of(h.limit.Room()))
		at.Limit = page.Count
		result.Direct, _ = tool.Paginate(direct, at, clip.Half.Of(h.limit.Room()))
	} else {
		result.Direct, page = tool.Paginate(direct, at, h.limit.Room())
	}
	result.Truncated = page.Truncated
	result.NextOffset = page.NextOffset
	return result, err
}
