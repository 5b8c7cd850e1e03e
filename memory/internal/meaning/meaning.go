// Package meaning ranks entries by how near their vectors are to a query's.
package meaning

import (
	"context"
	"slices"

	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/memory/internal/journal"
)

// An item's ID is its entry's rev.
type item = embed.Item[journal.Key]

// An Index holds one model's vectors for the entries of a journal.
type Index struct {
	*embed.Store[journal.Key]
	journal *journal.Journal
}

// New returns the index whose file is in folder. It touches nothing.
func New(folder string, j *journal.Journal, client *embed.Client) *Index {
	x := &Index{journal: j}
	x.Store = embed.NewStore(folder, client, x.texts)
	return x
}

func (x *Index) texts(ctx context.Context, items []item) (revs []int64, texts []string, err error) {
	err = x.journal.View(ctx, func(c *journal.Catalogue) error {
		for _, one := range items {
			if slot := c.Find(one.Key); slot != nil {
				entry, err := c.Read(slot)
				if err != nil {
					return err
				}
				revs = append(revs, slot.Rev)
				texts = append(texts, entry.Name+"\n"+entry.Content)
			}
		}
		return nil
	})
	return revs, texts, err
}

// Learn stores the vector of an entry.
func (x *Index) Learn(ctx context.Context, key journal.Key) error {
	return x.Put(ctx, item{Key: key})
}

// Nearest returns the entries in scope that are nearest to the query, and how many have no vector yet.
func (x *Index) Nearest(ctx context.Context, query string, scope journal.Scope) (keys []journal.Key, lacking int, err error) {
	var all []item
	err = x.journal.View(ctx, func(c *journal.Catalogue) error {
		for _, slot := range slices.Backward(c.Slots) {
			if scope.Holds(slot) {
				all = append(all, item{Key: slot.Key, ID: slot.Rev})
			}
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	return x.Store.Nearest(ctx, query, all)
}
