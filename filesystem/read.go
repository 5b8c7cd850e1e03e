package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// cutLineWidth is how many characters are shown of a line that no page could hold, when other lines are wanted too.
const cutLineWidth = 2000

type readArgs struct {
	Path   string `json:"path" alias:"file_path,filePath,absolute_path,target_file" help:"The file"`
	Offset int    `json:"offset,omitempty" help:"Lines to skip; -20 reads the last 20"`
	Limit  int    `json:"limit,omitempty" alias:"head" help:"Most lines to return"`
	Column int    `json:"column,omitempty" min:"0" help:"Bytes to skip in the first line, to go on with a cut one"`
}

type readResult struct {
	Content    string `json:"content"`
	TotalLines int    `json:"total_lines"`
	Truncated  bool   `json:"truncated"`
	NextOffset int    `json:"next_offset,omitempty"`
	Note       string `json:"note,omitempty"`
	tool.Status
}

func (f *files) readTool() tool.Tool {
	return tool.New(tool.Spec{Name: "read", Description: "Read a text file, with line numbers.", Effect: tool.Reads}, f.read)
}

func (f *files) read(ctx context.Context, args readArgs) (readResult, error) {
	file, _, err := f.open(args.Path)
	if err != nil {
		return readResult{}, err
	}
	defer file.Close()
	result, err := readPage(ctx, file, args, f.room)
	return result, f.explain("read", args.Path, err)
}

func readPage(ctx context.Context, file io.ReaderAt, args readArgs, room int) (readResult, error) {
	if args.Offset < 0 {
		all, err := linesFrom(ctx, file, math.MaxInt)
		if err != nil {
			return readResult{}, err
		}
		args.Offset = max(0, all.Passed+args.Offset)
	}
	lines, err := linesFrom(ctx, file, args.Offset)
	if err != nil {
		return readResult{}, err
	}
	p := page{room: room, wholeRoom: room, single: args.Limit == 1 || args.Column > 0}
	for column := args.Column; args.Limit <= 0 || len(p.lines) < args.Limit; column = 0 {
		part, length, err := lines.Next(ctx, column, utf8.UTFMax*room)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return readResult{}, err
		}
		if !p.add(lines.Passed, string(part), column, length) {
			break
		}
	}
	if err := lines.SkipTo(ctx, math.MaxInt); err != nil {
		return readResult{}, err
	}
	return p.result(args.Offset, lines.Passed), nil
}

func linesFrom(ctx context.Context, file io.ReaderAt, offset int) (*text.Lines, error) {
	lines, err := text.NewLines(file)
	if err != nil {
		return nil, err
	}
	return lines, lines.SkipTo(ctx, offset)
}

// A page gathers numbered lines until its room is used.
type page struct {
	lines           []string
	room, wholeRoom int
	single          bool // the first line is what the caller is after
	cut             bool
}

// add takes the part of a line that starts at column, and reports whether there was room.
func (p *page) add(number int, part string, column, length int) bool {
	line := fmt.Sprintf("%4d| ", number)
	if tool.TextSize(line+part) <= p.wholeRoom {
		line += part
	} else {
		const mark = "… [cut: %d bytes more; read offset=%d column=%d]"
		width := p.wholeRoom - len(line) - len(fmt.Sprintf(mark, length, number, length))
		if !p.single || len(p.lines) > 0 {
			width = min(width, cutLineWidth)
		}
		part = tool.Head(part, width)
		line += part + fmt.Sprintf(mark, length-column-len(part), number-1, column+len(part))
		p.cut = true
	}
	p.room -= tool.TextSize(line + "\n")
	if p.room < 0 && len(p.lines) > 0 {
		return false
	}
	p.lines = append(p.lines, line)
	return true
}

func (p *page) result(offset, total int) readResult {
	r := readResult{Content: strings.Join(p.lines, "\n"), TotalLines: total, Truncated: p.cut}
	if next := offset + len(p.lines); next < total {
		r.Truncated = true
		r.NextOffset = next
	}
	switch {
	case total == 0:
		r.Note = "The file is empty."
	case offset >= total:
		r.Note = fmt.Sprintf("Nothing is at offset %d: the last line is at offset %d.", offset, total-1)
	case total == 1 && strings.Contains(r.Content, "\r"):
		r.Note = `The file's lines end in \r alone, so it counts as one line.`
	case !utf8.ValidString(r.Content):
		r.Note = "Bytes that are not UTF-8 are shown as \uFFFD; edit keeps them."
	}
	r.Content = text.Printable(r.Content)
	return r
}
