package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/document/table"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/bom"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	// previewLines is how much a first read shows of a workbook that would not fit anyway.
	previewLines = 20
	// answerRoom is for the rows that fit a condition, unless more are asked for.
	answerRoom  = 1400
	tableAdvice = `To ask about the table without reading it all, use "where", "sum" and "group_by".`
)

type tableArgs struct {
	Sheet    string `json:"sheet,omitempty" alias:"sheet_name,worksheet" help:"Of a workbook"`
	Range    string `json:"range,omitempty" alias:"cells" help:"Cells, such as A1:D20"`
	Where    string `json:"where,omitempty" alias:"filter" help:"Table rows to keep: Qty > 5 and City = Rome"`
	Sum      string `json:"sum,omitempty" is:"commas" help:"Table columns to add up, by header"`
	GroupBy  string `json:"group_by,omitempty" alias:"groupBy,group" is:"commas" help:"Column to count or sum by"`
	Formulas bool   `json:"formulas,omitempty" help:"Show cells' formulas"`
	Decimal  string `json:"decimal,omitempty" is:"unlisted" help:"The decimal mark of numbers in text: . or ,"`
}

func (args tableArgs) isQuery() bool {
	return args.Sheet+args.Range+args.Where+args.Sum+args.GroupBy != ""
}

func isCSV(path string) bool { return extension(path) == ".csv" || extension(path) == ".tsv" }

// answer shows the part of a table, or the totals, that were asked for.
func answer(sheets []*table.Sheet, args readArgs, said *note.List) (view, error) {
	if args.Decimal != "" && args.Decimal != "." && args.Decimal != "," {
		return view{}, errors.New(`"decimal" must be "." or ","`)
	}
	got, err := table.Ask(sheets, table.Query{
		Sheet: args.Sheet, Range: args.Range, Where: args.Where, Sum: args.Sum, GroupBy: args.GroupBy, Decimal: args.Decimal,
	})
	if err != nil {
		return view{}, err
	}
	said.Add(got.Notes...)
	v := view{lines: strings.NewReader(strings.Join(got.Lines, "\n"))}
	if args.Offset != 0 {
		v.header = got.Header
	} else if args.Limit == 0 && args.Where != "" && args.Sum+args.GroupBy == "" {
		v.room = answerRoom
	}
	return v, nil
}

func workbookView(book *document.Text, args readArgs, room int, said *note.List) view {
	v := view{lines: strings.NewReader(book.Markdown)}
	if args.Offset != 0 {
		line := args.Offset + 1
		if args.Offset < 0 {
			line += strings.Count(book.Markdown, "\n")
		}
		if part := book.PartAt(line); part.Sheet != nil && line > part.Line {
			v.header = strings.TrimSpace("[" + part.Name + "]\n" + part.Sheet.Header())
		}
		return v
	}
	for _, sheet := range book.Sheets {
		v.tables = append(v.tables, sheet.Summary())
	}
	if len(book.Markdown) > room && args.Limit == 0 {
		v.limit = previewLines
		said.Add(tableAdvice)
	}
	return v
}

// csvView shows the file's own lines, which can be quoted in an edit.
func csvView(ctx context.Context, file io.ReaderAt, size int64, args readArgs, room int, said *note.List) view {
	// Counting the rows of more than this would slow down a plain read. For the header, the start is enough.
	const mostCounted, start = 8 << 20, 64 << 10
	v := view{lines: file}
	isWhole := size <= start || size <= mostCounted && args.Offset == 0
	wanted := int64(start)
	if isWhole {
		wanted = 2 * mostCounted // it may have grown in decoding
	}
	content, err := io.ReadAll(bom.NewReader(io.NewSectionReader(file, 0, wanted)))
	if err != nil {
		return v // reading its lines will report it
	}
	head := string(content)
	if !isWhole {
		head = head[:strings.LastIndexByte(head, '\n')+1]
	}
	sheet, err := table.ParseCSV(ctx, head)
	if err != nil || len(sheet.Rows) == 0 {
		return v
	}
	number := sheet.Rows[sheet.HeaderIndex()].Number
	switch {
	case args.Offset < 0 || args.Offset >= number:
		if lines := strings.SplitN(head, "\n", number+1); len(lines) >= number {
			v.header = text.Printable(strings.TrimSuffix(lines[number-1], "\r"))
		}
	case args.Offset > 0:
	case isWhole:
		v.tables = []string{text.Printable(sheet.Summary())}
	default:
		v.tables = []string{"In its first 64 KiB: " + text.Printable(sheet.Summary())}
	}
	if args.Offset == 0 && size > int64(room) {
		said.Add(tableAdvice)
	}
	return v
}

func parseCSV(ctx context.Context, file io.ReaderAt, size int64) ([]*table.Sheet, error) {
	if size > text.MaxSize {
		return nil, fmt.Errorf("%w, the limit for a question about a table", errTooLarge)
	}
	content, err := io.ReadAll(bom.NewReader(io.NewSectionReader(file, 0, 3*text.MaxSize)))
	switch {
	case err != nil:
		return nil, err
	case text.IsBinary(content):
		return nil, text.ErrBinary
	case !utf8.Valid(content):
		return nil, errors.New(`it is not UTF-8, so its names and signs would be misread; give its "encoding", such as windows-1252`)
	}
	sheet, err := table.ParseCSV(ctx, string(content))
	return []*table.Sheet{sheet}, err
}

// fitTables cuts the summaries and the header to a share of the room, and returns what is left for the lines.
func (v *view) fitTables(room int, said *note.List) int {
	share := room / 3
	if tool.Size(v.tables) > share {
		for i, summary := range v.tables {
			v.tables[i] = clip.Abbreviate(summary, max(share/len(v.tables)-len(`"…",`), 60))
		}
		all := len(v.tables)
		v.tables = tool.Fit(v.tables, share)
		if len(v.tables) < all {
			said.Addf("Only %d of the %d sheets are listed.", len(v.tables), all)
		}
	}
	v.header = clip.Abbreviate(v.header, share/2)
	if v.tables != nil {
		room -= tool.Size(v.tables)
	}
	return room - clip.Size(v.header)
}
