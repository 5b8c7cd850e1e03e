package index

import (
	"context"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/codemogger/internal/terms"
	"github.com/mcps/mcps/internal/search/bleveindex"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/system/roots"
)

// Embed has a vector made, in the background, for each chunk below root that lacks one. It adds their number to a report.
func (x *Index) Embed(ctx context.Context, root string, report *Report) error {
	if x.Vectors == nil {
		return nil
	}
	all, err := x.items(ctx, func(f *file) bool { return roots.Within(root, f.Path) })
	if err != nil {
		return err
	}
	missing := x.Vectors.Missing(all)
	report.Embedded = len(all) - len(missing)
	report.Waiting = len(missing)
	if len(missing) == 0 {
		return nil
	}
	if failure := x.Vectors.Failure(); failure != nil {
		report.Errors.First = append(report.Errors.First, fmt.Sprintf("the last attempt to embed failed: %v", failure))
		report.Errors.Count++
	}
	x.Vectors.Fill(missing)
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
const analysisVersion = 2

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
