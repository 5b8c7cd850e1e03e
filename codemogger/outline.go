package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type outlineArgs struct {
	Path   string `json:"path"             alias:"file,file_path" help:"A source file; it need not be indexed"`
	Offset int    `json:"offset,omitempty"                        help:"Definitions to skip"                   min:"0"`
}

func (h handlers) outline(ctx context.Context, args outlineArgs) (tool.Content, error) {
	path, err := h.locate(ctx, args.Path)
	if err != nil {
		return tool.Content{}, err
	}
	content, err := source.ReadFile(path)
	if err != nil {
		return tool.Content{}, fmt.Errorf("path %s cannot be outlined: %w; give one source file", path, source.Cause(err))
	}
	language := h.index.Languages.Of(path)
	if language == nil {
		return tool.Content{}, fmt.Errorf("path %s is in none of the known languages: %s", path, h.index.Languages)
	}
	if source.Judge(path, content, language.Prose) == source.Binary {
		return tool.Content{}, fmt.Errorf("path %s is binary, or UTF-16 without a byte order mark; save it as UTF-8", path)
	}
	var lines []string
	for _, c := range language.Split(source.Text(content)) {
		if c.Kind != chunk.Loose {
			lines = append(
				lines,
				fmt.Sprintf("%s%d-%d  [%s] %s: %s", strings.Repeat("  ", c.Depth), c.Start, c.End, c.Kind, c.Title(), c.Signature),
			)
		}
	}
	heading := fmt.Sprintf("%s: %d definitions", path, len(lines))
	shown, page := tool.Paginate(lines, tool.PageArgs{Offset: args.Offset}, h.limit.Room()-tool.TextSize(heading)-tool.NoteRoom)
	text := strings.Join(append([]string{heading}, shown...), "\n")
	if page.Truncated {
		text += fmt.Sprintf("\nFor the rest, call again with offset=%d.", page.NextOffset)
	}
	return tool.Content{Text: text}, nil
}

// locate looks for a relative path in the working directory, then in each indexed one.
func (h handlers) locate(ctx context.Context, given string) (string, error) {
	path, err := h.realPath(given)
	if errors.Is(err, fs.ErrNotExist) && filepath.IsLocal(given) {
		roots, _ := h.index.Roots(ctx) // an outline needs no index
		for _, root := range roots {
			if path, err := h.realPath(filepath.Join(root.Path, given)); err == nil {
				return path, nil
			}
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("path %s does not exist; give it whole, as codemogger_search shows it", given)
	}
	return path, err
}
