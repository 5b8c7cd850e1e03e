package main

import (
	"context"
	"fmt"
	"io"

	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/document/picture"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/note"
)

const maxImageFile = 64 << 20

type imageArgs struct {
	Path string `json:"path" alias:"file_path,filePath,absolute_path,target_file" help:"The file"`
	Page int    `json:"page,omitempty" alias:"pages" min:"0" help:"Of a PDF"`
}

func (f *files) imageTool() tool.Tool {
	spec := tool.Spec{Name: "read_image", Description: "Look at a picture, or a page of a PDF or scan.", Effect: tool.Reads}
	return tool.New(spec, f.readImage)
}

func (f *files) readImage(ctx context.Context, args imageArgs) (tool.Content, error) {
	var said note.List
	args.Path = f.mend(args.Path, &said)
	file, info, err := f.open(args.Path)
	if err != nil {
		return tool.Content{}, err
	}
	defer file.Close()
	if document.IsPDF(startOf(file)) {
		page := max(args.Page, 1)
		drawn, pages, err := f.reader.Picture(ctx, file, info.Size(), page)
		if err != nil {
			return tool.Content{}, f.explain("show", args.Path, err)
		}
		content, err := picture.Fit(drawn)
		content.Text = note.Join(fmt.Sprintf("Page %d of %d.", page, pages), said.String())
		return content, f.explain("show", args.Path, err)
	}
	if args.Page > 1 {
		said.Add(`"page" is only for a PDF, and was ignored.`)
	}
	if info.Size() > maxImageFile {
		return tool.Content{}, fmt.Errorf("%s has %d MiB, and the limit for a picture is %d MiB", args.Path, info.Size()>>20, maxImageFile>>20)
	}
	data, err := io.ReadAll(io.NewSectionReader(file, 0, maxImageFile))
	if err != nil {
		return tool.Content{}, f.explain("read", args.Path, err)
	}
	content, err := picture.Fit(data)
	if err == nil && len(said) > 0 {
		content.Text += ". " + said.String()
	}
	return content, f.explain("show", args.Path, err)
}
