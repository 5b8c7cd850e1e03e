package index

import (
	"context"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/bleveindex"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/system/roots"
)

// Embed gives a vector to each chunk below root that lacks one, and adds what it did to a report.
func (x *Index) Embed(ctx context.Context, root string, report *Report) error {
	if x.Vectors == nil {
		return nil
	}
	all, err := x.items(ctx, func(f *file) bool { return roots.Within(root, f.Path) })
	if err != nil {
		return err
	}
	// Progress must only rise, so it goes on from the number of files.
	missing := x.Vectors.Missing(all)
	files := report.Changed + report.Unchanged
	failure := x.Vectors.Fill(ctx, missing, func(left int) bool {
		tool.Progress(ctx, float64(files+len(missing)-left+1), float64(files+len(missing)), "embedding chunks")
		return true
	})
	left := len(x.Vectors.Missing(missing))
	report.Embedded = len(missing) - left
	if failure != nil {
		report.Errors.First = append(report.Errors.First, fmt.Sprintf("%d chunks have no embedding and are found by their words only: %v",
			left, failure))
		report.Errors.Count++
	}
	return context.Cause(ctx)
}

// items lists the chunks of the files that keep accepts.
func (x *Index) items(ctx context.Context, keep func(*file) bool) (all []embed.Item[ref], err error) {
	err = x.use(ctx, func(_ *bleveindex.Session, c *catalogue) error {
		for _, f := range c.files {
			if keep(f) {
				for ordinal, p := range f.pieces {
					all = append(all, embed.Item[ref]{Key: ref{f, ordinal}, ID: p.Text})
				}
			}
		}
		return nil
	})
	return all, err
}

// texts is the source of the vectors. It passes over a file that has changed.
func (x *Index) texts(_ context.Context, items []embed.Item[ref]) (ids []int64, texts []string, _ error) {
	chunks := map[*file][]chunk.Chunk{}
	for _, item := range items {
		f := item.Key.file
		if _, ok := chunks[f]; !ok {
			if text, ok := f.read(); ok {
				chunks[f] = x.Languages.Of(f.Path).Split(text)
			}
		}
		if item.Key.ordinal < len(chunks[f]) {
			ids = append(ids, item.ID)
			texts = append(texts, embedded(f, chunks[f][item.Key.ordinal]))
		}
	}
	return ids, texts, nil
}

// read returns the file's text, if it is still what was indexed.
func (f *file) read() (text string, ok bool) {
	content, err := source.ReadFile(f.Path)
	if err != nil || xxhash.Sum64(content) != f.Hash {
		return "", false
	}
	return source.Text(content), true
}
