// Package store is the memories of one namespace in a folder: the journal that
// holds them, and the indexes that are derived from it.
package store

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/search/model"
	"github.com/mcps/mcps/internal/store/field"
	"github.com/mcps/mcps/memory/internal/journal"
	"github.com/mcps/mcps/memory/internal/meaning"
	"github.com/mcps/mcps/memory/internal/search"
)

const (
	maxName    = 4000
	maxContent = 1_000_000
	maxTags    = 50
)

// An Entry is one memory.
type Entry = journal.Entry

// A Store is safe for concurrent use, by any number of processes.
type Store struct {
	folder, namespace string
	journal           *journal.Journal
	index             *search.Index
	meaning           *meaning.Index  // nil without a model
	reranker          *model.Reranker // may be nil
	upgraded          atomic.Bool
}

// New returns the store in a folder. embedder and reranker may be nil. It touches nothing.
func New(folder, namespace string, embedder embed.Model, reranker *model.Reranker, log *slog.Logger) *Store {
	j := journal.New(filepath.Join(folder, "memories.jsonl"))
	s := &Store{folder: folder, namespace: namespace, journal: j, index: search.New(filepath.Join(folder, "search"), j, log)}
	s.reranker = reranker
	if embedder != nil {
		s.meaning = meaning.New(folder, j, embedder)
	}
	return s
}

// Close lets other processes have the search index.
func (s *Store) Close() error {
	if s.meaning != nil {
		s.meaning.Close()
	}
	return s.index.Close()
}

func (s *Store) view(ctx context.Context, read func(*journal.Catalogue) error) error {
	if err := s.upgrade(ctx); err != nil {
		return err
	}
	return s.journal.View(ctx, read)
}

func (s *Store) update(ctx context.Context, change func(*journal.Catalogue) ([]journal.Record, error)) error {
	if err := s.upgrade(ctx); err != nil {
		return err
	}
	return s.journal.Update(ctx, change)
}

func (s *Store) key(id string) journal.Key { return journal.Key{Namespace: s.namespace, ID: id} }

func (s *Store) scope(tags []string) journal.Scope {
	return journal.Scope{Namespace: s.namespace, Tags: tidy(tags)}
}

func (s *Store) one(c *journal.Catalogue, id string) (Entry, error) {
	slot := c.Find(s.key(id))
	if slot == nil {
		return Entry{}, fmt.Errorf("no memory has the id %.200q; search or list the memories to get an id", id)
	}
	return c.Read(slot)
}

func tidy(tags []string) []string {
	trimmed := make([]string, len(tags))
	for i, tag := range tags {
		trimmed[i] = strings.TrimSpace(tag)
	}
	return field.Distinct(trimmed)
}

func checkLimits(e Entry) error {
	if len(e.Tags) > maxTags {
		return fmt.Errorf(`"tags" has %d tags, and the limit is %d`, len(e.Tags), maxTags)
	}
	err := cmp.Or(field.Optional("name", e.Name, maxName), field.Optional("content", e.Content, maxContent))
	for _, tag := range e.Tags {
		err = cmp.Or(err, field.Optional("tags", tag, field.MaxName))
	}
	return err
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// Add stores a new entry. note is something that its author should know.
func (s *Store) Add(ctx context.Context, name, content string, tags []string) (e Entry, note string, err error) {
	e = Entry{Name: name, Content: content, Tags: tidy(tags)}
	if err := cmp.Or(field.Required("name", name, maxName), field.Required("content", content, maxContent), checkLimits(e)); err != nil {
		return Entry{}, "", err
	}
	err = s.update(ctx, func(c *journal.Catalogue) ([]journal.Record, error) {
		now := time.Now()
		// The id is the time, or the first free number after it.
		for id := now.UnixNano(); e.ID == "" || c.Find(s.key(e.ID)) != nil; id++ {
			e.ID = strconv.FormatInt(id, 10)
		}
		e.CreatedAt = stamp(now)
		return []journal.Record{{Namespace: s.namespace, Entry: e}}, nil
	})
	return s.saved(ctx, e, err)
}

// Update replaces those of an entry's name, content and tags that change has.
func (s *Store) Update(ctx context.Context, change Entry, clearTags bool) (e Entry, note string, err error) {
	change.Tags = tidy(change.Tags)
	if err := checkLimits(change); err != nil {
		return Entry{}, "", err
	}
	err = s.update(ctx, func(c *journal.Catalogue) (_ []journal.Record, err error) {
		e, err = s.one(c, change.ID)
		if err != nil {
			return nil, err
		}
		e.Name = cmp.Or(change.Name, e.Name)
		e.Content = cmp.Or(change.Content, e.Content)
		e.UpdatedAt = stamp(time.Now())
		if len(change.Tags) > 0 || clearTags {
			e.Tags = change.Tags
		}
		return []journal.Record{{Namespace: s.namespace, Entry: e}}, nil
	})
	return s.saved(ctx, e, err)
}

// saved finishes a change by embedding the entry. If only that fails, the change stands and a note says so.
func (s *Store) saved(ctx context.Context, e Entry, err error) (Entry, string, error) {
	if err != nil {
		return Entry{}, "", err
	}
	if s.meaning != nil {
		if err := s.meaning.Learn(ctx, s.key(e.ID)); err != nil {
			return e, fmt.Sprintf("Saved, and found by its words. Its embedding is left to a later search: %v.", err), nil
		}
	}
	return e, "", nil
}

// Remove deletes an entry.
func (s *Store) Remove(ctx context.Context, id string) error {
	return s.update(ctx, func(c *journal.Catalogue) ([]journal.Record, error) {
		_, err := s.one(c, id)
		return []journal.Record{{Namespace: s.namespace, Removed: true, Entry: Entry{ID: id}}}, err
	})
}

// Get returns an entry.
func (s *Store) Get(ctx context.Context, id string) (e Entry, err error) {
	err = s.view(ctx, func(c *journal.Catalogue) (err error) {
		e, err = s.one(c, id)
		return err
	})
	return e, err
}
