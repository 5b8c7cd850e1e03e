package main

import (
	"context"
	"io/fs"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/system/walk"
	"github.com/mcps/mcps/internal/text/note"
)

type listArgs struct {
	Path  string `json:"path,omitempty" alias:"dir_path,target_directory,relative_workspace_path" default:"." help:"The folder"`
	Depth int    `json:"depth,omitempty" default:"1" min:"1" max:"100" help:"Levels to show"`
	Limit int    `json:"limit,omitempty" default:"200" min:"1" help:"Most results"`
	treeArgs
}

type listResult struct {
	Entries []listEntry `json:"entries"`
	tool.Page
	Note string `json:"note,omitempty"`
	tool.Status

	prefix string // of every path
}

type listEntry struct {
	Path   string `json:"path"`
	Type   string `json:"type,omitempty"` // of anything but a file
	Size   *int64 `json:"size,omitempty"`
	Target string `json:"target,omitempty"`
}

func (f *files) listTool() tool.Tool {
	return tool.New(tool.Spec{Name: "list", Description: "List a folder as a tree, with file sizes in bytes.", Effect: tool.Reads}, f.list)
}

func (f *files) list(ctx context.Context, args listArgs) (listResult, error) {
	var said note.List
	t := &tree{from: f.mend(args.Path, &said), Walker: walk.Walker{IncludeIgnored: args.IncludeIgnored, Depth: args.Depth}}
	entries, err := f.walk(ctx, t, ".")
	if err != nil {
		return listResult{}, err
	}
	var shown []listEntry
	total := 0
	room := f.room
	for entry := range entries {
		total++
		if total > args.Offset && len(shown) < args.Limit && room > 0 {
			shown = append(shown, describe(entry, t.name(entry.Path)))
			room -= tool.Size(shown[len(shown)-1])
		}
	}
	shown = tool.Fit(shown, f.room)
	said = append(said, t.leftOut()...)
	page := tool.NewPage(args.Offset, len(shown), total)
	return listResult{Entries: shown, Page: page, Note: said.String(), prefix: t.prefix()}, ctx.Err()
}

func describe(entry walk.Entry, name string) listEntry {
	if entry.Type().IsRegular() {
		if info, err := entry.Info(); err == nil {
			return listEntry{Path: name, Size: new(info.Size())}
		}
	}
	described := listEntry{Path: name, Type: roots.Kind(entry.Type())}
	if place := entry.Place(); entry.Type()&fs.ModeSymlink != 0 {
		described.Target, _ = place.FS.Readlink(place.Name) // one that has gone has none
	}
	return described
}
