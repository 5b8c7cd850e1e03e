// Package store is the memories of one namespace: the journal that holds
// them, and a folder with the indexes that are derived from it.
package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/search/model"
	"github.com/mcps/mcps/memory/internal/alike"
	"github.com/mcps/mcps/memory/internal/journal"
	"github.com/mcps/mcps/memory/internal/meaning"
	"github.com/mcps/mcps/memory/internal/search"
)

const journalName = "memories.jsonl"

// An Entry is one memory, as it is stored.
type Entry = journal.Entry

// A Memory is an entry, and what other entries say of it.
type Memory struct {
	Entry
	SupersededBy string `json:"superseded_by,omitempty"`
}

// Options say where a store is, and who uses it.
type Options struct {
	Folder           string
	Database         settings.Secret // if set, the folder holds only what is derived
	Namespace, Agent string
	Embedder         embed.Model     // may be nil
	Reranker         *model.Reranker // may be nil
	Log              *slog.Logger
}

// A Store is safe for concurrent use, by any number of processes.
type Store struct {
	folder, namespace, agent string

	journal journal.Journal
	// One of these is the journal, and the other is nil.
	file     *journal.File
	database *journal.Database

	log                *slog.Logger
	index              *search.Index
	alike              alike.Index
	meaning            *meaning.Index  // nil without a model
	reranker           *model.Reranker // may be nil
	upgraded, imported atomic.Bool
	// mustErase means that a removed note is still on the disk, and hasNotes that a search has seen one.
	mustErase, hasNotes atomic.Bool
}

// New returns a store. It touches nothing.
func New(o Options) *Store {
	s := &Store{folder: o.Folder, namespace: o.Namespace, agent: o.Agent, reranker: o.Reranker, log: o.Log}
	if o.Database == "" {
		s.file = journal.InFile(filepath.Join(s.folder, journalName))
		s.journal = s.file
	} else {
		s.database = journal.InPostgres("MEMORY_DATABASE_URL", o.Database)
		s.journal = s.database
		// Each database has its own indexes, apart from those of a file in the same folder.
		name := sha256.Sum256([]byte(o.Database))
		s.folder = filepath.Join(s.folder, fmt.Sprintf("database-%x", name[:4]))
	}
	s.index = search.New(filepath.Join(s.folder, "search"), s.journal, o.Log)
	if o.Embedder != nil {
		s.meaning = meaning.New(s.folder, s.journal, o.Embedder)
	}
	return s
}

// Close erases removed notes, and lets other processes have the search index.
func (s *Store) Close() error {
	if s.meaning != nil {
		s.meaning.Close()
	}
	s.erase()
	return errors.Join(s.index.Close(), s.journal.Close())
}

// prepare readies the folder for a call.
func (s *Store) prepare(ctx context.Context) error {
	if s.database != nil {
		_ = os.MkdirAll(s.folder, 0o700) // without it, the indexes are kept in memory
		return s.checkImported(ctx)
	}
	if info, err := os.Stat(s.folder); err == nil && !info.IsDir() {
		return fmt.Errorf("MEMORY_INDEX_PATH must be a folder, and %s is a file; give or mount the folder that holds %s", s.folder, journalName)
	}
	return s.upgrade(ctx)
}

func (s *Store) view(ctx context.Context, read func(*journal.Catalogue) error) error {
	if err := s.prepare(ctx); err != nil {
		return err
	}
	return s.journal.View(ctx, read)
}

func (s *Store) update(ctx context.Context, change func(*journal.Catalogue) ([]journal.Record, error)) error {
	if err := s.prepare(ctx); err != nil {
		return err
	}
	return s.journal.Update(ctx, func(c *journal.Catalogue) ([]journal.Record, error) {
		if c.HoldsRemoved() {
			s.mustErase.Store(true) // the server that removed it may have been killed
		}
		return change(c)
	})
}

func (s *Store) key(id string) journal.Key { return journal.Key{Namespace: s.namespace, ID: id} }

func (s *Store) record(e Entry) journal.Record {
	return journal.Record{Namespace: s.namespace, Entry: e}
}

// one returns the slot and the entry that an id names.
func (s *Store) one(c *journal.Catalogue, id string) (*journal.Slot, Memory, error) {
	slot := c.Find(s.key(id))
	if slot == nil {
		return nil, Memory{}, s.unknownID(c, id)
	}
	m, err := read(c, slot)
	return slot, m, err
}

func read(c *journal.Catalogue, slot *journal.Slot) (Memory, error) {
	entry, err := c.Read(slot)
	m := Memory{Entry: entry}
	if slot.Successor != nil {
		m.SupersededBy = slot.Successor.ID
	}
	return m, err
}

// Get returns a memory by its id or its name. If it is superseded, note leads to the current one.
func (s *Store) Get(ctx context.Context, id string) (m Memory, note string, err error) {
	err = s.view(ctx, func(c *journal.Catalogue) (err error) {
		var slot *journal.Slot
		id, note = s.idFor(c, id)
		slot, m, err = s.one(c, id)
		if m.SupersededBy != "" {
			note = outdated(c, slot)
		}
		return err
	})
	return m, note, err
}
