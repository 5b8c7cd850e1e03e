package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/mcps/mcps/filesystem/internal/change"
	"github.com/mcps/mcps/filesystem/internal/syntax"
	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/note"
)

type writeArgs struct {
	Path    string      `json:"path" alias:"file_path,filePath,target_file" help:"The file"`
	Content sentContent `json:"content" alias:"contents,file_text" is:"literal,json" help:"The text"`
	Append  bool        `json:"append,omitempty" help:"Keep the text that is there"`
	Raw     bool        `json:"raw,omitempty" help:"Do not keep an existing file's line ends and encoding"`
	permanence
}

type writeResult struct {
	Bytes    int    `json:"bytes,omitempty"`
	Created  bool   `json:"created,omitempty"`
	Replaced bool   `json:"replaced,omitempty"`
	OldBytes *int64 `json:"old_bytes,omitempty"`
	Note     string `json:"note,omitempty"`
	tool.Status
}

func (f *files) writeTool() tool.Tool {
	spec := tool.Spec{Name: "write", Description: "Create a file and its folders, or replace all its text. To add to a file, set append."}
	return tool.New(spec, f.write)
}

func (f *files) write(ctx context.Context, args writeArgs) (writeResult, error) {
	var said note.List
	args.Path = f.mend(args.Path, &said)
	if os.IsPathSeparator(args.Path[len(args.Path)-1]) {
		return writeResult{}, fmt.Errorf("%s names a folder; add the file's name", args.Path)
	}
	place, err := f.writable(args.Path)
	if err != nil {
		return writeResult{}, err
	}
	if args.Append {
		// Processes that start a log together take turns on its folder, so that must be there first.
		if err := change.MakeFolderFor(place); err != nil {
			return writeResult{}, f.explain("write", args.Path, err)
		}
	}
	unlock, err := f.changer.Lock(ctx, place)
	if err != nil {
		return writeResult{}, err
	}
	defer unlock()

	var result writeResult
	info, err := place.Stat()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		result.Created = true
		result.Bytes, err = f.writeWhole(ctx, place, args, &said)
	case err != nil:
	case args.Append:
		result.Bytes, err = f.appendTo(ctx, place, args, &said)
	default:
		result.Replaced = true
		result.OldBytes = new(info.Size())
		result.Bytes, err = f.writeWhole(ctx, place, args, &said)
	}
	if err != nil {
		return writeResult{}, f.explain("write", args.Path, err)
	}
	result.Note = said.String()
	return result, nil
}

const formKept = `The file's line ends and encoding were kept; "raw" drops them.`

// writeWhole returns the number of bytes that it stored.
func (f *files) writeWhole(ctx context.Context, place roots.Place, args writeArgs, said *note.List) (int, error) {
	before, err := load(place)
	if _, isDocument := errors.AsType[documentError](err); isDocument && !args.Raw {
		return 0, fmt.Errorf(`%w; write to another path, or set "raw" to replace it`, err)
	}
	if err != nil {
		before = text.New("") // what cannot be loaded as text has no form to keep
	}
	content, err := args.meant(before, f.plainText, said)
	if err != nil {
		return 0, err
	}
	if !args.Raw {
		if err := checkIsWhole(before.Shown(), content, content != args.Content.text && !args.Content.isJSON, f.room); err != nil {
			return 0, err
		}
	}
	after := text.New(content)
	if !args.Raw {
		*after = *before
		if err := after.Rewrite(content); err != nil {
			return 0, fmt.Errorf(`%w, or set "raw"`, err)
		}
	}
	stored := after.Content()
	warning, err := f.changer.Permanent(args.Permanent).Write(ctx, "write", change.File{Place: place, Content: stored})
	if err != nil {
		return 0, err
	}
	if stored != content {
		said.Add(formKept)
	}
	said.Add(warning)
	if warning == "" && isLikelyAnAddition(before.Shown(), content) {
		said.Add("One line has replaced all that the file held. If it was to be added, call undo, and write it again with append.")
	}
	if before.Shown() != "" {
		f.checkSyntax([]revision{{place, before, after}}, said)
	}
	return len(stored), nil
}

// appendTo returns the number of bytes that it added.
func (f *files) appendTo(ctx context.Context, place roots.Place, args writeArgs, said *note.List) (int, error) {
	file, info, err := place.OpenRegular(os.O_RDWR | os.O_APPEND)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	// Only a file that must parse is worth reading whole.
	before := text.New("")
	if syntax.Checks(place.Path) || documentKinds[extension(place.Path)] != "" {
		loaded, err := load(place)
		if _, isDocument := errors.AsType[documentError](err); isDocument && !args.Raw {
			return 0, err
		}
		before = cmp.Or(loaded, before)
	}
	content, err := args.meant(before, f.plainText, said)
	if err != nil {
		return 0, err
	}
	stored := content
	if !args.Raw {
		stored, err = text.Continuation(io.NewSectionReader(file, 0, info.Size()), content)
		if err != nil {
			return 0, err
		}
	}
	warning, err := f.changer.Permanent(args.Permanent).Append(ctx, place, file, stored)
	if err != nil {
		return 0, err
	}
	if stored != content {
		said.Add(formKept)
	}
	said.Add(warning)
	if before.Shown() != "" {
		f.checkSyntax([]revision{{place, before, text.New(before.Shown() + content)}}, said)
	}
	return len(stored), nil
}
