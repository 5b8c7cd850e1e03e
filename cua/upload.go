package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/cua/internal/browser"
	"github.com/mcps/mcps/internal/mcp/tool"
)

func (c *cua) uploadTools() []tool.Tool {
	if !c.uploads.Confined() {
		return nil
	}
	return []tool.Tool{
		tool.New(browserSpec("upload", tool.Changes, "Give the page files from the folders that the user allows."), c.upload),
	}
}

type uploadArgs struct {
	Ref   string   `json:"ref"   help:"A file input, or the control that asks for a file"`
	Paths []string `json:"paths" help:"The files"                                         alias:"path,files,file" min:"1" max:"100"`
}

func (c *cua) upload(ctx context.Context, args uploadArgs) (tool.Content, error) {
	ref, err := browser.ParseRef(args.Ref)
	if err != nil {
		return tool.Content{}, err
	}
	var paths, names []string
	for _, path := range args.Paths {
		place, err := c.uploads.Resolve(path)
		if err == nil {
			err = c.protected.CheckRead(path, place)
		}
		if err != nil {
			return tool.Content{}, err
		}
		// The browser would take a folder or a missing file without a word.
		file, _, err := place.OpenRegular(os.O_RDONLY)
		if err != nil {
			return tool.Content{}, fmt.Errorf("%.200s cannot be uploaded: %w", path, err)
		}
		file.Close()
		paths = append(paths, place.Path)
		names = append(names, filepath.Base(place.Path))
	}
	return c.after(fmt.Sprintf("gave %.300q to %s", strings.Join(names, ", "), ref))(c.browser.Upload(ctx, ref, paths))
}
