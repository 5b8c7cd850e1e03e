package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
)

type writeArgs struct {
	Path    string `json:"path" alias:"file_path,filePath,target_file" help:"The file"`
	Content string `json:"content" alias:"contents,file_text" is:"literal" help:"The text"`
	Append  bool   `json:"append,omitempty" help:"Add to the end instead"`
	Raw     bool   `json:"raw,omitempty" help:"Do not keep an existing file's line ends and encoding"`
}

type writeResult struct {
	Bytes   int    `json:"bytes,omitempty"`
	Created bool   `json:"created,omitempty"`
	Note    string `json:"note,omitempty"`
	tool.Status
}

func (f *files) writeTool() tool.Tool {
	return tool.New(tool.Spec{Name: "write", Description: "Create or overwrite a file, making its folders."}, f.write)
}

func (f *files) write(ctx context.Context, args writeArgs) (writeResult, error) {
	if os.IsPathSeparator(args.Path[len(args.Path)-1]) {
		return writeResult{}, fmt.Errorf("%s names a folder; add the file's name", args.Path)
	}
	place, err := f.roots.Resolve(args.Path)
	if err != nil {
		return writeResult{}, err
	}
	if err := makeFolderFor(place); err != nil {
		return writeResult{}, f.explain("write", args.Path, err)
	}
	unlock, err := f.locks.Lock(ctx, place)
	if err != nil {
		return writeResult{}, err
	}
	defer unlock()

	var result writeResult
	stored := args.Content
	_, err = place.Stat()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		result.Created = true
		err = safefile.Replace(place, strings.NewReader(stored), 0o666)
	case args.Append:
		stored, err = appendTo(place, args)
	default:
		stored, err = overwrite(place, args)
	}
	if err != nil {
		return writeResult{}, f.explain("write", args.Path, err)
	}
	result.Bytes = len(stored)
	if stored != args.Content {
		result.Note = `The file's line ends and encoding were kept; "raw" drops them.`
	}
	return result, nil
}

// overwrite returns the bytes that it stored.
func overwrite(place roots.Place, args writeArgs) (string, error) {
	stored := args.Content
	// What cannot be loaded as text has no form to keep.
	if document, err := load(place); err == nil && !args.Raw {
		if err := document.Rewrite(args.Content); err != nil {
			return "", fmt.Errorf(`%w, or set "raw"`, err)
		}
		stored = document.Content()
	}
	return stored, safefile.Replace(place, strings.NewReader(stored), 0o666)
}

// appendTo returns the bytes that it added. It writes in place, so that a log's other writers carry on.
func appendTo(place roots.Place, args writeArgs) (string, error) {
	file, info, err := place.OpenRegular(os.O_RDWR | os.O_APPEND)
	if err != nil {
		return "", err
	}
	defer file.Close()
	stored := args.Content
	if !args.Raw {
		stored, err = text.Continuation(io.NewSectionReader(file, 0, info.Size()), stored)
		if err != nil {
			return "", err
		}
	}
	written, err := file.WriteString(stored)
	if err != nil {
		// The part that was written is taken back, unless another writer has added to it.
		now, statErr := file.Stat()
		onlyOurs := statErr == nil && now.Size() == info.Size()+int64(written)
		if !onlyOurs || file.Truncate(info.Size()) != nil {
			return "", fmt.Errorf("%w; only the first %d bytes were added", err, written)
		}
		return "", err
	}
	return stored, file.Sync()
}
