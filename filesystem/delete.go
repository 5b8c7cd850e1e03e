package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcps/mcps/filesystem/internal/change"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/note"
)

type deleteArgs struct {
	Path      string `json:"path" alias:"file_path,filePath,target_file" help:"File, link or folder"`
	Recursive bool   `json:"recursive,omitempty" help:"Delete a folder with all that it holds"`
	Permanent bool   `json:"permanent,omitempty" help:"Even if it cannot be undone"`
}

// noted is the result of a tool that has nothing to show.
type noted struct {
	Note string `json:"note,omitempty"`
	tool.Status
}

func (f *files) deleteTool() tool.Tool {
	return tool.New(tool.Spec{Name: "delete", Description: "Delete a file or folder.", Idempotent: true}, f.delete)
}

func (f *files) delete(ctx context.Context, args deleteArgs) (noted, error) {
	var said note.List
	args.Path = f.mend(args.Path, &said)
	place, err := f.removable(args.Path)
	if err != nil {
		return noted{}, err
	}
	unlock, err := f.changer.Lock(ctx, place)
	if err != nil {
		return noted{}, err
	}
	defer unlock()
	warning, err := f.changer.Permanent(args.Permanent).Delete(ctx, place, args.Recursive)
	if errors.Is(err, change.ErrNotEmpty) {
		return noted{}, fmt.Errorf(`%s is not empty; set "recursive" to delete all that it holds`, args.Path)
	}
	said.Add(warning)
	return noted{Note: said.String()}, f.explain("delete", args.Path, err)
}

// removable resolves a path that is about to go, or to be replaced. A link means the link, not its target.
func (f *files) removable(path string) (roots.Place, error) {
	place, err := f.roots.ResolveLink(path)
	switch {
	case err != nil:
		return place, err
	case f.roots.HoldsRoot(place):
		return place, fmt.Errorf("%s is or holds one of FILESYSTEM_ROOTS, so it stays", path)
	case f.roots.HoldsPrivate(place):
		return place, fmt.Errorf("%s holds a folder that is private to this server, so it stays", path)
	}
	return place, f.checkWrite(path, place)
}
