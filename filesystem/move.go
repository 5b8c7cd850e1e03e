package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcps/mcps/filesystem/internal/change"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/note"
)

type moveArgs struct {
	Source      string `json:"source" alias:"from,path,source_path" help:"File or folder to move"`
	Destination string `json:"destination" alias:"to,destination_path" help:"Its new path, name included"`
	Overwrite   bool   `json:"overwrite,omitempty" help:"Replace a file that is there"`
	permanence
}

func (f *files) moveTool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "move", Description: "Move or rename a file or folder.",
		Overlaps: []tool.Overlap{tool.LikeWhen("delete", func(args moveArgs) bool { return args.Overwrite })},
	}, f.move)
}

func (f *files) move(ctx context.Context, args moveArgs) (noted, error) {
	var said note.List
	args.Source = f.mend(args.Source, &said)
	from, err := f.removable(args.Source)
	if err != nil {
		return noted{}, err
	}
	// A move may be meant to change only how a name's accents are stored.
	if mended := f.mend(args.Destination, &said); mended != args.Source {
		args.Destination = mended
	}
	if f.isFile(args.Source) && f.namesExistingFolder(args.Destination) {
		args.Destination += filepath.Base(args.Source)
		said.Addf(`"destination" is a folder, so it was read as %s.`, args.Destination)
	}
	to, err := f.roots.ResolveLink(args.Destination)
	if err == nil {
		err = cmp.Or(f.checkWrite(args.Destination, to), f.protected.CheckMove(ctx, from.Path, to.Path))
	}
	if err != nil {
		return noted{}, err
	}
	unlock, err := f.changer.Lock(ctx, from, to)
	if err != nil {
		return noted{}, err
	}
	defer unlock()
	info, err := from.Stat()
	if err != nil {
		return noted{}, f.explain("move", args.Source, err)
	}
	if err := f.checkDestination(args, from, to, info); err != nil {
		return noted{}, err
	}
	warning, err := f.changer.Permanent(args.Permanent).Move(ctx, from, to)
	said.Add(warning)
	return noted{Note: said.String()}, f.explain("move", args.Source, err)
}

// namesExistingFolder asks for the closing slash too, which shows that the caller knows it to be a folder.
func (f *files) namesExistingFolder(path string) bool {
	_, info, err := f.existing(path)
	return err == nil && info.IsDir() && os.IsPathSeparator(path[len(path)-1])
}

func (f *files) checkDestination(args moveArgs, from, to roots.Place, source fs.FileInfo) error {
	if roots.Within(from.Path, to.Path) {
		return fmt.Errorf("cannot move %s onto or into itself", args.Source)
	}
	inTheWay, err := to.Stat()
	namesFolder := os.IsPathSeparator(args.Destination[len(args.Destination)-1]) && !source.IsDir()
	switch {
	case change.OnlyCaseDiffers(from, to):
		return nil
	case namesFolder, err == nil && inTheWay.IsDir():
		inside := filepath.Join(args.Destination, filepath.Base(args.Source))
		return fmt.Errorf(`%s is a folder; to move into it, add the name to "destination": %s`, args.Destination, inside)
	case f.roots.HoldsPrivate(to):
		return fmt.Errorf("%s leads to a folder that is private to this server", args.Destination)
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
