// Package meaning ranks entries by how near their vectors are to a query's.
package meaning

import (
	"context"
	"slices"

	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/memory/internal/journal"
)

// depth is how many entries can match by their meaning. On LoCoMo, 200 found 0.01 more of the evidence than 50.
const depth = 200

// An item's ID is the hash of its entry's text, so an edit of any kind gets a new vector.
type item = embed.Item[journal.Key]

// An Index holds one model's vectors for the entries of a journal.
type Index struct {
	*embed.Store[journal.Key]
	journal journal.Journal
}

// New returns the index whose file is in folder. It touches nothing.
func New(folder string, j journal.Journal, model embed.Model) *Index {
	x := &Index{journal: j}
	x.Store = embed.NewStore(folder, model, x.texts)
	return x
}

func (x *Index) texts(ctx context.Context, items []item) (ids []int64, texts []string, err error) {
	err = x.journal.View(ctx, func(c *journal.Catalogue) error {
		for _, one := range items {
			if slot := c.Find(one.Key); slot != nil {
				entry, err := c.Read(slot)
				if err != nil {
					return err
				}
				ids = append(ids, int64(slot.Text))
				texts = append(texts, entry.Name+"\n"+entry.Content)
			}
		}
		return nil
	})
	return ids, texts, err
}

// Learn stores the vector of an entry.
func (x *Index) Learn(ctx context.Context, key journal.Key) error {
	return x.Put(ctx, item{Key: key})
}

// Nearest returns the entries that are nearest to the query, of those whose stand-in is in scope.
func (x *Index) Nearest(ctx context.Context, query string, scope journal.Scope) (embed.Near[journal.Key], error) {
	var all []item
	err := x.journal.View(ctx, func(c *journal.Catalogue) error {
		standIns := c.StandIns(scope)
		for _, slot := range slices.Backward(c.Slots) {
			// A superseded entry has a meaning of its own, which leads to its successor. A twin has not.
			if standIn := standIns.For(slot); standIn == slot || standIn != nil && standIn.Text != slot.Text {
				all = append(all, item{Key: slot.Key, ID: int64(slot.Text)})
			}
		}
		return nil
	})
	if err != nil {
		return embed.Near[journal.Key]{}, err
	}
	return x.Store.Nearest(ctx, query, all, depth)
}
