package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

// A fileRead is the part of a result that is about one of several files.
type fileRead struct {
	Path       string   `json:"path"`
	Tables     []string `json:"tables,omitempty"`
	Header     string   `json:"header,omitempty"`
	Content    string   `json:"content,omitempty"`
	TotalLines int      `json:"total_lines,omitempty"`
	Truncated  bool     `json:"truncated,omitempty"`
	NextOffset int      `json:"next_offset,omitempty"`
	Note       string   `json:"note,omitempty"`
	Error      string   `json:"error,omitempty"`
}

// leastShare is the room in which a file's fields and a line of it still fit.
const leastShare = 2 * clip.NoteRoom

// readSeveral reads the smallest files first, so that what they leave of their shares goes to the larger ones.
func (f *files) readSeveral(ctx context.Context, args readArgs) (readResult, error) {
	if most := f.room / leastShare; len(args.Paths) > most {
		return readResult{}, fmt.Errorf(`the output limit has room for only %d "paths" in one call`, most)
	}
	order := make([]int, len(args.Paths))
	sizes := make([]int64, len(args.Paths))
	for i, path := range args.Paths {
		order[i] = i
		if _, info, err := f.existing(path); err == nil {
			sizes[i] = info.Size()
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[a], sizes[b]) })

	result := readResult{Files: make([]fileRead, len(order))}
	room := f.room
	failed := 0
	for done, i := range order {
		args.Path = args.Paths[i]
		share := room/(len(order)-done) - clip.Size(args.Path) - clip.NoteRoom
		one, err := f.readOne(ctx, args, max(share, leastShare/4))
		result.Files[i] = fileRead{
			Path: args.Path, Tables: one.Tables, Header: one.Header, Content: one.Content, TotalLines: one.TotalLines,
			Truncated: one.Truncated, NextOffset: one.NextOffset, Note: one.Note,
		}
		if err != nil {
			result.Files[i].Error = err.Error()
			failed++
		}
		result.Truncated = result.Truncated || one.Truncated
		result.TotalLines += one.TotalLines
		room -= tool.Size(result.Files[i]) + len(",")
	}
	switch {
	case ctx.Err() != nil:
		return readResult{}, ctx.Err()
	case failed == len(order):
		return result, errors.New("none of the files could be read")
	case failed > 0:
		result.Note = fmt.Sprintf("Files that could not be read: %d.", failed)
	}
	return result, nil
}
