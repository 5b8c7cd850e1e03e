package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/codemogger/internal/survey"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/lookup"
	"github.com/mcps/mcps/internal/text/clip"
)

type outlineArgs struct {
	Path   string `json:"path" alias:"file,file_path" help:"A file or folder, indexed or not"`
	Offset int    `json:"offset,omitempty" help:"Lines to skip" min:"0"`
}

func (h handlers) outline(ctx context.Context, args outlineArgs) (tool.Content, error) {
	path, err := h.locate(ctx, args.Path)
	var sentence string
	if errors.Is(err, fs.ErrNotExist) {
		path, sentence, err = h.fileByName(ctx, args.Path)
	}
	if err != nil {
		return tool.Content{}, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return h.outlineFolder(ctx, path, args.Offset)
	}
	if err := h.index.Protected.CheckPath(path); err != nil {
		return tool.Content{}, err
	}
	content, err := source.ReadFile(path)
	if err != nil {
		return tool.Content{}, fmt.Errorf("path %s cannot be outlined: %w; give a source file or a folder", path, source.Cause(err))
	}
	language := h.index.Languages.Of(path)
	if language == nil {
		return tool.Content{}, fmt.Errorf("path %s is in none of the known languages: %s", path, h.index.Languages)
	}
	if source.Judge(path, content, language.Prose) == source.Binary {
		return tool.Content{}, fmt.Errorf("path %s is binary, or UTF-16 without a byte order mark; save it as UTF-8", path)
	}
	chunks, reading := language.Read(source.Text(content))
	lines, count := outlineLines(chunks)
	heading := strings.TrimSpace(fmt.Sprintf("%s\n%s: %d definitions", sentence, path, count))
	switch reading {
	case chunk.NotParsed:
		heading += "\nPart of it did not parse, so there may be others."
	case chunk.NoParser:
		heading += "\nIt was read without a parser, so there may be others."
	case chunk.Parsed:
	}
	return page(heading, lines, args.Offset, h.limit.Room()), nil
}

// membersInLine keeps a line of the outline short enough for any page.
const membersInLine = 12

// outlineLines also counts the definitions.
func outlineLines(chunks []chunk.Chunk) (lines []string, count int) {
	for _, c := range chunks {
		indent := strings.Repeat("  ", c.Depth)
		names := slices.Clone(c.Also)
		if c.Kind != chunk.Loose {
			lines = append(lines, fmt.Sprintf("%s%d-%d %s", indent, c.Start, c.End, c.Heading(c.Depth == 0)))
			indent += "  "
			count++
		}
		for _, member := range c.Members {
			names = append(names, member.Name)
		}
		count += len(names)
		for some := range slices.Chunk(names, membersInLine) {
			lines = append(lines, indent+"has "+strings.Join(some, ", "))
		}
	}
	return lines, count
}

// shownFolders is how many of a folder's own folders are named, the largest first.
const shownFolders = 30

func (h handlers) outlineFolder(ctx context.Context, folder string, offset int) (tool.Content, error) {
	overview, err := survey.MakeOverview(ctx, h.index.Languages, h.index.Protected, folder)
	if err != nil {
		return tool.Content{}, err
	}
	room := min(h.limit.Room(), pageSize)
	heading := []string{fmt.Sprintf("%s: %d source files, %d definitions, the most used first (counted by name)",
		folder, overview.Files, len(overview.Definitions))}
	if offset == 0 && len(overview.Folders) > 0 {
		heading = append(heading, listFolders(overview.Folders, room/4))
	}
	var lines []string
	for _, d := range overview.Definitions {
		lines = append(lines, fmt.Sprintf("%s:%d-%d %s", d.Path, d.Start, d.End, clip.Abbreviate(d.Signature, maxSignature)))
	}
	if overview.Unparsed > 0 {
		heading = append(heading, fmt.Sprintf("Files that were not parsed whole, and may define more: %d", overview.Unparsed))
	}
	return page(strings.Join(append(heading, leftOutNote(overview.LeftOut)...), "\n"), lines, offset, room), nil
}

func listFolders(files map[string]int, room int) string {
	names := slices.Sorted(maps.Keys(files))
	slices.SortStableFunc(names, func(a, b string) int { return files[b] - files[a] })
	var parts []string
	for _, name := range names[:min(len(names), shownFolders)] {
		parts = append(parts, fmt.Sprintf("%s/ %d", name, files[name]))
	}
	parts = tool.Fit(parts, room)
	if more := len(names) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more folders", more))
	}
	return "Files by folder: " + strings.Join(parts, ", ")
}

func page(heading string, lines []string, offset, room int) tool.Content {
	shown, page := tool.Paginate(lines, tool.PageArgs{Offset: offset}, room-clip.Size(heading)-clip.NoteRoom)
	text := strings.Join(append([]string{heading}, shown...), "\n")
	if page.Truncated {
		text += fmt.Sprintf("\nFor the rest, call again with offset=%d.", page.NextOffset)
	}
	return tool.Content{Text: text}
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
	return path, err
}

// findTime bounds the search for a file's name, since the working directory may be a whole disk.
const findTime = 2 * time.Second

var filesByName = lookup.Kind[string]{
	Noun:  "source file",
	Names: func(path string) []string { return []string{filepath.Base(path)} },
	Label: func(path string) string { return path },
}

// fileByName finds a file of the working directory by its bare name, or by a path whose start is made up.
func (h handlers) fileByName(ctx context.Context, given string) (path, sentence string, err error) {
	ctx, cancel := context.WithTimeout(ctx, findTime)
	defer cancel()
	all, err := survey.Paths(ctx, h.index.Languages, ".")
	if err != nil {
		return "", "", fmt.Errorf("path %s does not exist; give it as a search shows it", given)
	}
	found, _, err := filesByName.One(filepath.Base(given), all, lookup.Same)
	if err != nil {
		return "", "", fmt.Errorf("path %s does not exist, and %w", given, err)
	}
	path, err = h.realPath(found)
	return path, fmt.Sprintf("%s was taken as %s.", given, found), err
}
