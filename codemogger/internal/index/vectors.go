package index

import (
	"context"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/codemogger/internal/terms"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/bleveindex"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/system/roots"
)

// embedTime is how long indexing waits for vectors. Clients give up on a call after a minute.
const embedTime = 45 * time.Second

// Embed has a vector made for each chunk below root that lacks one, and adds what it did to a report.
// What is not made by embedTime after start goes on in the background.
func (x *Index) Embed(ctx context.Context, root string, start time.Time, report *Report) error {
	if x.Vectors == nil {
		return nil
	}
	all, err := x.items(ctx, func(f *file) bool { return roots.Within(root, f.Path) })
	if err != nil {
		return err
	}
	missing := x.Vectors.Missing(all)
	left := missing
	done := x.Vectors.Fill(missing)
	stopped := false
	for len(left) > 0 && !stopped && time.Since(start) < embedTime {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-done:
			stopped = true
		case <-time.After(time.Second):
		}
		before := len(left)
		left = x.Vectors.Missing(left)
		if len(left) < before {
			// Progress must only rise, so it goes on from the number of files.
			files := report.Changed + report.Unchanged
			tool.Progress(ctx, float64(files+len(missing)-len(left)), float64(files+len(missing)), "embedding chunks")
		}
	}
	report.Embedded = len(missing) - len(left)
	if failure := x.Vectors.Failure(); stopped && failure != nil && len(left) > 0 {
		report.Errors.First = append(report.Errors.First, fmt.Sprintf("%d chunks have no embedding and are found by their words only: %v",
			len(left), failure))
		report.Errors.Count++
	} else if !stopped {
		report.Waiting = len(left)
	}
	return nil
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
			texts = append(texts, terms.AsProse(embedded(f, chunks[f][item.Key.ordinal])))
		}
	}
	return ids, texts, nil
}

// analysisVersion rises whenever the same file would get other terms, or another text to embed.
const analysisVersion = 1

// hashOf includes analysisVersion, so that an older index takes its files for changed, and keeps its roots.
func hashOf(content []byte) uint64 { return xxhash.Sum64(content) + analysisVersion }

// read returns the file's text, if it is still what was indexed.
func (f *file) read() (text string, ok bool) {
	content, err := source.ReadFile(f.Path)
	if err != nil || hashOf(content) != f.Hash {
		return "", false
	}
	return source.Text(content), true
}
