package main

import (
	"context"
	"errors"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/plaintext"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
	"github.com/mcps/mcps/memory/internal/store"
)

type addArgs struct {
	Name    string   `json:"name" alias:"title" help:"A short title"`
	Content string   `json:"content" alias:"text" help:"What to remember"`
	Tags    []string `json:"tags,omitempty" help:"Labels to filter by"`
	supersedesArgs
}

type supersedesArgs struct {
	Supersedes []string `json:"supersedes,omitempty" alias:"replaces" help:"Ids of older notes that it replaces"`
}

type savedResult struct {
	store.Memory
	Similar []similar `json:"similar,omitempty"`
	Note    string    `json:"note,omitempty"`
}

// PlainText implements tool.PlainTexter. Given only an id and a date, small models do not see that the note was saved.
func (r savedResult) PlainText() string {
	shown := struct {
		ID         string    `json:"id"`
		Supersedes []string  `json:"supersedes,omitempty"`
		Similar    []similar `json:"similar,omitempty"`
	}{r.ID, r.Supersedes, r.Similar}
	return "Saved.\n" + plaintext.Render(jsontree.From(shown))
}

// A similar note comes with enough of its text to judge whether the new one replaces it.
type similar struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Start     string `json:"start,omitempty"`
	CreatedAt string `json:"created_at"`
	Identical bool   `json:"identical,omitempty"`
}

// similarText is the most characters of a similar note's name, and of its content.
const similarText = 160

func (h handlers) saved(saved store.Saved, err error) (savedResult, error) {
	result := savedResult{Memory: saved.Memory}
	for _, other := range saved.Similar {
		s := similar{ID: other.ID, Name: clip.Abbreviate(other.Name, similarText), CreatedAt: other.CreatedAt, Identical: other.Identical}
		if !other.Identical {
			s.Start = clip.Abbreviate(other.Content, similarText)
		}
		result.Similar = append(result.Similar, s)
	}
	if page := cut(&result.Memory, 0, clip.Half.Of(h.limit.Room())); page.Truncated {
		saved.Notes = append(saved.Notes, "The whole content was saved; only its start is repeated here.")
	}
	result.Note = strings.Join(saved.Notes, " ")
	return result, err
}

// cut leaves in e the part of its content from offset on that keeps it within room.
func cut(e *store.Memory, offset, room int) (page tool.TextPage) {
	content := e.Content
	e.Content = ""
	e.Content, page = tool.PaginateText(content, offset, max(room-tool.Size(e), 100))
	return page
}

func (h handlers) add(ctx context.Context, args addArgs) (savedResult, error) {
	return h.saved(h.store.Add(ctx, store.Entry{Name: args.Name, Content: args.Content, Tags: args.Tags, Supersedes: args.Supersedes}))
}

type idArgs struct {
	ID string `json:"id" help:"The note's id, or its name"`
}

type updateArgs struct {
	idArgs
	Name      string   `json:"name,omitempty" help:"A new title"`
	Content   string   `json:"content,omitempty" help:"New text, in place of all the old"`
	Tags      []string `json:"tags,omitempty" help:"New tags, in place of the old"`
	ClearTags bool     `json:"clear_tags,omitempty" help:"Remove its tags"`
	supersedesArgs
}

func (h handlers) update(ctx context.Context, args updateArgs) (savedResult, error) {
	if args.Name == "" && args.Content == "" && len(args.Tags) == 0 && !args.ClearTags && len(args.Supersedes) == 0 {
		return savedResult{}, errors.New(`give a new "name", "content" or "tags", or "clear_tags" or "supersedes"`)
	}
	change := store.Entry{ID: args.ID, Name: args.Name, Content: args.Content, Tags: args.Tags, Supersedes: args.Supersedes}
	return h.saved(h.store.Update(ctx, change, args.ClearTags))
}

type getArgs struct {
	idArgs
	Offset int `json:"offset,omitempty" min:"0" help:"Characters of the content to skip"`
}

type getResult struct {
	store.Memory
	tool.TextPage
	Note string `json:"note,omitempty"`
}

func (h handlers) get(ctx context.Context, args getArgs) (getResult, error) {
	m, note, err := h.store.Get(ctx, args.ID)
	page := cut(&m, args.Offset, h.limit.Room()-clip.Size(note))
	return getResult{m, page, note}, err
}

// removeArgs takes no name, since a guess must not delete a note.
type removeArgs struct {
	ID string `json:"id" help:"The note's id"`
}

type removeResult struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	Note    string `json:"note,omitempty"`
}

func (h handlers) remove(ctx context.Context, args removeArgs) (removeResult, error) {
	notes, err := h.store.Remove(ctx, args.ID)
	if err != nil {
		return removeResult{}, err
	}
	return removeResult{true, "Removed " + args.ID, note.Join(notes...)}, nil
}
