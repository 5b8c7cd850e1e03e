package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// cutLineWidth is how many characters are shown of a line that no page could hold, when other lines are wanted too.
const cutLineWidth = 2000

type readArgs struct {
	Path     string   `json:"path,omitempty" alias:"file_path,filePath,absolute_path,target_file" help:"The file"`
	Offset   int      `json:"offset,omitempty" help:"Lines to skip; -20 reads the last 20"`
	Limit    int      `json:"limit,omitempty" alias:"head" help:"Most lines to return"`
	Column   int      `json:"column,omitempty" min:"0" help:"Bytes to skip in the first line, to go on with a cut one"`
	Paths    []string `json:"paths,omitempty" alias:"file_paths" max:"50" help:"Several files instead"`
	Pages    string   `json:"pages,omitempty" alias:"slides,page" help:"Of a PDF or slides, such as 3-5"`
	Encoding string   `json:"encoding,omitempty" help:"Of text not in UTF-8"`
	tableArgs

	StartLine int  `json:"start_line,omitempty" alias:"startLine,start_line_one_indexed" min:"0" is:"unlisted" help:"The first line, from 1"`
	EndLine   int  `json:"end_line,omitempty" alias:"endLine,end_line_one_indexed_inclusive" is:"unlisted" help:"The last line"`
	Tail      int  `json:"tail,omitempty" min:"0" is:"unlisted" help:"Read only so many lines at the end"`
	Raw       bool `json:"raw,omitempty" is:"unlisted" help:"Show a notebook or a mail as it is stored"`
}

// withOffset turns the other ways to choose lines into offset and limit.
func (args readArgs) withOffset() (readArgs, error) {
	starts := slices.DeleteFunc([]int{args.Offset, args.StartLine, args.Tail}, func(n int) bool { return n == 0 })
	if len(starts) > 1 || args.EndLine > 0 && (args.Limit != 0 || args.Tail > 0 || args.Offset < 0) {
		return args, errors.New(`choose lines in one way: by "offset" and "limit", by "start_line" and "end_line", or by "tail"`)
	}
	args.Offset += max(args.StartLine-1, 0) - args.Tail
	if args.EndLine > 0 {
		args.Limit = args.EndLine - args.Offset
		if args.Limit < 1 {
			return args, errors.New(`"end_line" must not come before the first line`)
		}
	}
	return args, nil
}

type readResult struct {
	Tables     []string   `json:"tables,omitempty"`
	Header     string     `json:"header,omitempty"`
	Content    string     `json:"content"`
	TotalLines int        `json:"total_lines"`
	Truncated  bool       `json:"truncated"`
	NextOffset int        `json:"next_offset,omitempty"`
	Files      []fileRead `json:"files,omitempty"`
	Note       string     `json:"note,omitempty"`
	tool.Status
}

func (f *files) readTool() tool.Tool {
	const description = "Read text, PDF, Office, EPUB, mail or a notebook, with line numbers. Can filter and sum a sheet or CSV."
	return tool.New(tool.Spec{Name: "read", Description: description, Effect: tool.Reads}, f.read)
}

func (f *files) read(ctx context.Context, args readArgs) (readResult, error) {
	args, err := args.withOffset()
	if err != nil {
		return readResult{}, err
	}
	// A model that must fill in every argument gives an empty path, or the same one twice.
	var paths []string
	for _, path := range append([]string{args.Path}, args.Paths...) {
		if path != "" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	switch {
	case len(paths) == 0:
		return readResult{}, errors.New(`"path" is required: the file to read`)
	case len(paths) == 1 && args.Path != "":
		return f.readOne(ctx, args, f.room)
	}
	args.Paths = paths
	return f.readSeveral(ctx, args)
}

func (f *files) readOne(ctx context.Context, args readArgs, room int) (readResult, error) {
	var said note.List
	args.Path = f.mend(args.Path, &said)
	opened, info, err := f.open(args.Path)
	if err != nil {
		return readResult{}, err
	}
	defer opened.Close()
	file := inMemory(opened, info.Size())
	shown, err := f.view(ctx, file, info, args, room, &said)
	if err != nil {
		return readResult{}, f.explain("read", args.Path, err)
	}
	room = shown.fitTables(room, &said)
	args.Limit = cmp.Or(args.Limit, shown.limit)
	result, err := readPage(ctx, shown.lines, args, min(room, cmp.Or(shown.room, room)))
	if errors.Is(err, text.ErrBinary) {
		err = nameBinary(file, info.Size())
	}
	result.Tables = shown.tables
	result.Header = shown.header
	said.Add(result.Note)
	result.Note = said.String()
	return result, f.explain("read", args.Path, err)
}

// inMemory reads a small file once, since its start is looked at several times. One that is longer than it claims is left as it is.
func inMemory(file io.ReaderAt, size int64) io.ReaderAt {
	const small = 32 << 10
	if size > small {
		return file
	}
	content := make([]byte, size+1)
	if n, err := file.ReadAt(content, 0); errors.Is(err, io.EOF) {
		return bytes.NewReader(content[:n])
	}
	return file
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
	if len(line)+clip.Size(part) <= p.wholeRoom {
		line += part
	} else {
		const mark = "… [cut: %d bytes more; read offset=%d column=%d]"
		width := p.wholeRoom - len(line) - len(fmt.Sprintf(mark, length, number, length))
		if !p.single || len(p.lines) > 0 {
			width = min(width, cutLineWidth)
		}
		part = clip.Head(part, width)
		line += part + fmt.Sprintf(mark, length-column-len(part), number-1, column+len(part))
		p.cut = true
	}
	p.room -= clip.Size(line) + clip.Size("\n")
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
		r.Note = "Bytes that are not UTF-8 are shown as \uFFFD; edit keeps them. If you know the file's \"encoding\", give it."
	}
	r.Content = text.Printable(r.Content)
	return r
}
