package main

import (
	"context"
	"errors"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/memory/internal/store"
)

type addArgs struct {
	Name    string   `json:"name" alias:"title" help:"A short title"`
	Content string   `json:"content" alias:"text" help:"What to remember"`
	Tags    []string `json:"tags,omitempty" help:"Labels to filter by"`
}

type savedResult struct {
	store.Entry
	Note string `json:"note,omitempty"`
}

func (h handlers) saved(e store.Entry, note string, err error) (savedResult, error) {
	page := cut(&e, 0, tool.Half.Of(h.limit.Room()))
	if page.Truncated {
		note = strings.TrimSpace("The whole content was saved; only its start is repeated here. " + note)
	}
	return savedResult{e, note}, err
}

// cut leaves in e the part of its content from offset on that keeps it within room.
func cut(e *store.Entry, offset, room int) (page tool.TextPage) {
	content := e.Content
	e.Content = ""
	e.Content, page = tool.PaginateText(content, offset, max(room-tool.Size(e), 100))
	return page
}

func (h handlers) add(ctx context.Context, args addArgs) (savedResult, error) {
	return h.saved(h.store.Add(ctx, args.Name, args.Content, args.Tags))
}

type idArgs struct {
	ID string `json:"id" help:"The note's id"`
}

type updateArgs struct {
	idArgs
	Name      string   `json:"name,omitempty" help:"A new title"`
	Content   string   `json:"content,omitempty" help:"New text, in place of all the old"`
	Tags      []string `json:"tags,omitempty" help:"New tags, in place of the old"`
	ClearTags bool     `json:"clear_tags,omitempty" help:"Remove its tags"`
}

func (h handlers) update(ctx context.Context, args updateArgs) (savedResult, error) {
	if args.Name == "" && args.Content == "" && len(args.Tags) == 0 && !args.ClearTags {
		return savedResult{}, errors.New(`give a new "name", "content" or "tags", or "clear_tags"`)
	}
	change := store.Entry{ID: args.ID, Name: args.Name, Content: args.Content, Tags: args.Tags}
	return h.saved(h.store.Update(ctx, change, args.ClearTags))
}

type getArgs struct {
	idArgs
	Offset int `json:"offset,omitempty" min:"0" help:"Characters of the content to skip"`
}

type getResult struct {
	store.Entry
	tool.TextPage
}

func (h handlers) get(ctx context.Context, args getArgs) (getResult, error) {
	e, err := h.store.Get(ctx, args.ID)
	page := cut(&e, args.Offset, h.limit.Room())
	return getResult{e, page}, err
}

type removeResult struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
}

func (h handlers) remove(ctx context.Context, args idArgs) (removeResult, error) {
	return removeResult{true, "Removed " + args.ID}, h.store.Remove(ctx, args.ID)
}
