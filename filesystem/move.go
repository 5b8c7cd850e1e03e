package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
)

type moveArgs struct {
	Source      string `json:"source" alias:"from,path,source_path" help:"File or folder to move"`
	Destination string `json:"destination" alias:"to,destination_path" help:"Its new path, name included"`
	Overwrite   bool   `json:"overwrite,omitempty" help:"Replace a file that is there"`
}

func (f *files) moveTool() tool.Tool {
	return tool.New(tool.Spec{Name: "move", Description: "Move or rename a file or folder."}, f.move)
}

func (f *files) move(ctx context.Context, args moveArgs) (status tool.Status, err error) {
	from, err := f.removable(args.Source)
	if err != nil {
		return status, err
	}
	to, err := f.roots.ResolveLink(args.Destination)
	if err != nil {
		return status, err
	}
	unlock, err := f.locks.Lock(ctx, from, to)
	if err != nil {
		return status, err
	}
	defer unlock()
	info, err := from.Stat()
	if err != nil {
		return status, f.explain("move", args.Source, err)
	}
	if err := f.checkDestination(args, from, to, info); err != nil {
		return status, err
	}
	if err := makeFolderFor(to); err != nil {
		return status, f.explain("move to", args.Destination, err)
	}
	if from.FS == to.FS {
		err = from.FS.Rename(from.Name, to.Name)
	}
	if from.FS != to.FS || errors.Is(err, syscall.EXDEV) {
		err = moveByCopy(ctx, from, to)
	}
	safefile.SyncFolder(to.Parent())
	return status, f.explain("move", args.Source, err)
}

func (f *files) checkDestination(args moveArgs, from, to roots.Place, source fs.FileInfo) error {
	if roots.Within(from.Path, to.Path) {
		return fmt.Errorf("cannot move %s onto or into itself", args.Source)
	}
	inTheWay, err := to.Stat()
	namesFolder := os.IsPathSeparator(args.Destination[len(args.Destination)-1]) && !source.IsDir()
	switch {
	case err == nil && os.SameFile(source, inTheWay) && strings.EqualFold(from.Path, to.Path):
		return nil // a change of letter case, where the system makes no difference
	case namesFolder, err == nil && inTheWay.IsDir():
		return fmt.Errorf(`%s is a folder; to move into it, add the name to "destination"`, args.Destination)
	case err != nil:
		return nil //nolint:nilerr // Nothing is there, or the move will say what is wrong.
	case os.SameFile(source, inTheWay) || f.leadsTo(args.Source, to):
		return fmt.Errorf("%s and %s are the same file", args.Source, args.Destination)
	case !args.Overwrite:
		return fmt.Errorf(`%s exists; set "overwrite" to replace it`, args.Destination)
	case source.IsDir():
		return fmt.Errorf("%s is a file, which a folder cannot replace", args.Destination)
	}
	return nil
}

// leadsTo catches a link that would replace its own target.
func (f *files) leadsTo(path string, place roots.Place) bool {
	target, err := f.roots.Resolve(path)
	return err == nil && target.Path == place.Path
}
