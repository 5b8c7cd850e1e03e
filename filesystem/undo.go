package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcps/mcps/filesystem/internal/change"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

type undoArgs struct {
	Path string `json:"path,omitempty" alias:"file_path,filePath" help:"Take back the last change to this path instead"`
	Redo bool   `json:"redo,omitempty" help:"Take back the last undo"`
	permanence
}

type undoResult struct {
	Undone string   `json:"undone"`
	Files  []string `json:"files"`
	Note   string   `json:"note,omitempty"`
	tool.Status
}

func (f *files) undoTool() tool.Tool {
	return tool.New(tool.Spec{Name: "undo", Description: "Take back the last change made by these tools, in all its files."}, f.undo)
}

func (f *files) undo(ctx context.Context, args undoArgs) (undoResult, error) {
	var said note.List
	paths, err := f.undoPaths(f.mend(args.Path, &said))
	if err != nil {
		return undoResult{}, err
	}
	changer := f.changer.Permanent(args.Permanent)
	takeBack, verb := changer.Undo, "undo"
	if args.Redo {
		takeBack, verb = changer.Redo, "redo"
	}
	undone, err := takeBack(ctx, paths...)
	if errors.Is(err, change.ErrNoChange) {
		return undoResult{}, fmt.Errorf("there is nothing to %s: %w %s", verb, err, undoScope(args.Path))
	}
	if err != nil {
		return undoResult{}, err
	}
	said.Add(undone.Warning)
	if args.Redo {
		undone.Action = "undo of " + undone.Action
	}
	if undone.Already {
		said.Add("The files were as before that change already, so nothing changed now.")
	}
	var names []string
	for _, path := range undone.Paths {
		names = append(names, f.shortName(path))
	}
	result := undoResult{Undone: undone.Action, Files: tool.Fit(names, clip.Aside.Of(f.room))}
	if more := len(names) - len(result.Files); more > 0 {
		said.Addf("%d more files were restored.", more)
	}
	result.Note = said.String()
	return result, nil
}

// undoPaths returns the real paths that a path may mean: a link is moved or deleted itself, but its target is what is edited.
func (f *files) undoPaths(path string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	link, err := f.roots.ResolveLink(path)
	if err != nil {
		return nil, err
	}
	if target, err := f.roots.Resolve(path); err == nil {
		return []string{link.Path, target.Path}, nil
	}
	return []string{link.Path}, nil
}

func undoScope(path string) string {
	if path == "" {
		return `of yours in this working folder; give "path" for one made elsewhere or by another agent`
	}
	return "to " + path
}
