package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
)

type deleteArgs struct {
	Path      string `json:"path" alias:"file_path,filePath,target_file" help:"File, link or folder"`
	Recursive bool   `json:"recursive,omitempty" help:"Delete a folder with all that it holds"`
}

func (f *files) deleteTool() tool.Tool {
	return tool.New(tool.Spec{Name: "delete", Description: "Delete a file or folder for good.", Idempotent: true}, f.delete)
}

func (f *files) delete(ctx context.Context, args deleteArgs) (status tool.Status, err error) {
	place, err := f.removable(args.Path)
	if err != nil {
		return status, err
	}
	unlock, err := f.locks.Lock(ctx, place)
	if err != nil {
		return status, err
	}
	defer unlock()
	err = place.FS.Remove(place.Name)
	if errors.Is(err, fs.ErrExist) { // which is how a folder that is not empty refuses
		if !args.Recursive {
			return status, fmt.Errorf(`%s is not empty; set "recursive" to delete all that it holds`, args.Path)
		}
		err = place.FS.RemoveAll(place.Name)
	}
	return status, f.explain("delete", args.Path, err)
}

// removable resolves a path that is about to go. A link means the link, not its target.
func (f *files) removable(path string) (roots.Place, error) {
	place, err := f.roots.ResolveLink(path)
	if err == nil && f.roots.HoldsRoot(place) {
		err = fmt.Errorf("%s is or holds one of FILESYSTEM_ROOTS, so it stays", path)
	}
	return place, err
}
