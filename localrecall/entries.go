package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/localrecall/internal/recall"
)

// A listing is a collection with its files.
type listing struct {
	collection string
	entries    []recall.Entry
}

func (k *knowledge) list(ctx context.Context, in collectionArg) (listing, error) {
	collection, err := k.collection(in.Collection)
	if err != nil {
		return listing{}, err
	}
	entries, err := k.recall.Entries(ctx, collection)
	return listing{collection, entries}, k.explain(ctx, collection, err)
}

func (l listing) named(name string) []recall.Entry {
	return slices.DeleteFunc(slices.Clone(l.entries), func(e recall.Entry) bool { return e.Name() != name })
}

// find takes a key, or a name that only one file has. The service itself would guess.
func (l listing) find(entry string) (recall.Entry, error) {
	if slices.Contains(l.entries, recall.Entry(entry)) {
		return recall.Entry(entry), nil
	}
	switch same := l.named(entry); len(same) {
	case 0:
		return "", fmt.Errorf("%q has no entry %q; %ssee list_files",
			l.collection, clip.Abbreviate(entry, 300), didYouMean(entry, names(l.entries)))
	case 1:
		return same[0], nil
	default:
		return "", fmt.Errorf("%d files are called %q; give one of their keys as entry: %q", len(same), entry, same[:min(len(same), 10)])
	}
}

func names(entries []recall.Entry) []string {
	all := make([]string, len(entries))
	for i, e := range entries {
		all[i] = e.Name()
	}
	return all
}

type filesArgs struct {
	collectionArg
	tool.PageArgs
}

type fileList struct {
	Collection string         `json:"collection"`
	Entries    []string       `json:"entries"`
	Keys       []recall.Entry `json:"keys,omitempty"` // only where names repeat
	tool.Page
}

func (k *knowledge) listFiles(ctx context.Context, in filesArgs) (fileList, error) {
	l, err := k.list(ctx, in.collectionArg)
	if err != nil {
		return fileList{}, err
	}
	all := names(l.entries)
	if len(slices.Compact(slices.Sorted(slices.Values(all)))) == len(all) {
		shown, page := tool.Paginate(all, in.PageArgs, k.room)
		return fileList{l.collection, shown, nil, page}, nil
	}
	// Each entry is listed twice, by its name and by its key.
	keys, page := tool.Paginate(l.entries, in.PageArgs, clip.Half.Of(k.room))
	return fileList{l.collection, names(keys), keys, page}, nil
}

type entryArgs struct {
	collectionArg
	Entry string `json:"entry" alias:"filename,key" help:"A file's name, or its key if names repeat"`
}

type readArgs struct {
	entryArgs
	Offset int `json:"offset,omitempty" min:"0" help:"Characters to skip"`
}

type readResult struct {
	Collection string `json:"collection"`
	Entry      string `json:"entry"`
	Content    string `json:"content"`
	ChunkCount int    `json:"chunk_count"`
	tool.TextPage
}

func (k *knowledge) getEntry(ctx context.Context, in readArgs) (readResult, error) {
	l, err := k.list(ctx, in.collectionArg)
	if err != nil {
		return readResult{}, err
	}
	entry, err := l.find(in.Entry)
	if err != nil {
		return readResult{}, err
	}
	// Some proxies refuse the escaped slash of a key, so a name is used where it will do.
	ask := entry.Name()
	if len(l.named(ask)) > 1 {
		ask = string(entry)
	}
	text, chunks, err := k.recall.Content(ctx, l.collection, ask)
	switch {
	case httpclient.Status(err) == http.StatusNotImplemented:
		return readResult{}, fmt.Errorf("%s is stored, but LocalRecall reads only .md, .txt and .pdf files", entry.Name())
	case httpclient.Is(err, httpclient.NotFound) && !entry.HasKey():
		return readResult{}, errors.New("the file is stored, but reading it needs LocalRecall v0.5.3 or later; use search")
	case err != nil:
		return readResult{}, err
	}
	content, page := tool.PaginateText(text, in.Offset, k.room)
	return readResult{l.collection, entry.Name(), content, chunks, page}, nil
}

type deleteResult struct {
	Deleted   string   `json:"deleted_entry"`
	Remaining []string `json:"remaining_entries"`
	Count     int      `json:"entry_count"`
	Truncated bool     `json:"truncated,omitempty"`
	Note      string   `json:"note,omitempty"`
}

func (k *knowledge) deleteEntry(ctx context.Context, in entryArgs) (deleteResult, error) {
	l, err := k.list(ctx, in.collectionArg)
	if err != nil {
		return deleteResult{}, err
	}
	entry, err := l.find(in.Entry)
	if err != nil {
		return deleteResult{}, err
	}
	remaining, err := k.recall.Delete(ctx, l.collection, entry)
	if err != nil {
		return deleteResult{}, err
	}
	if len((listing{entries: remaining}).named(entry.Name())) >= len(l.named(entry.Name())) {
		return deleteResult{}, fmt.Errorf("the request was accepted, but %q is still there; see list_files", in.Entry)
	}
	result := deleteResult{Deleted: in.Entry, Remaining: tool.Fit(names(remaining), k.room), Count: len(remaining)}
	if len(result.Remaining) < len(remaining) {
		result.Truncated = true
		result.Note = "list_files pages through the rest."
	}
	return result, nil
}
