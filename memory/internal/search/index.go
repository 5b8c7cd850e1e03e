// Package search ranks entries by their words, with a bleve index derived from the journal.
// The index holds nothing that the journal lacks, so it can always be made again.
package search

import (
	"context"
	"log/slog"

	"github.com/mcps/mcps/internal/search/bleveindex"
	"github.com/mcps/mcps/memory/internal/journal"
)

// maxSegments ends the life of an index in memory.
const maxSegments = 500

// An Index is the search index of one journal.
type Index struct {
	*bleveindex.Shared
	folder  string
	journal journal.Journal
	log     *slog.Logger

	// These are guarded by Use.
	held    *session
	scratch scratch
}

// A session adds what has been learnt about an index since it was opened.
type session struct {
	*bleveindex.Session
	catalogue *journal.Catalogue
	slots     map[uint64][]*journal.Slot // by segment, then document; filled as needed
}

// New returns the index in a folder. It touches nothing.
func New(folder string, j journal.Journal, log *slog.Logger) *Index {
	return &Index{Shared: bleveindex.New(folder), folder: folder, journal: j, log: log}
}

// Update brings the index up to date, so that the next search need not.
func (x *Index) Update(ctx context.Context) error {
	return x.use(ctx, false, func(*session, *journal.Catalogue) error { return nil })
}

// Rebuild makes the index anew, with no trace of what was removed.
func (x *Index) Rebuild(ctx context.Context) error {
	return x.use(ctx, true, func(*session, *journal.Catalogue) error { return nil })
}

// Discard leaves nothing of the index on the disk.
func (x *Index) Discard(ctx context.Context) error {
	return x.Use(ctx, func(open *bleveindex.Session) error {
		open.Empty()
		x.held = nil
		return open.Unstored
	})
}

// use calls work with an index that matches the catalogue.
func (x *Index) use(ctx context.Context, afresh bool, work func(*session, *journal.Catalogue) error) error {
	fragmented := false
	err := x.Use(ctx, func(open *bleveindex.Session) error {
		// bleve merges nothing in memory, so such an index slows down, and the stored one may be free by now.
		defer func() { fragmented = open.Unstored != nil && len(x.held.slots) > maxSegments }()
		if x.held == nil || x.held.Session != open {
			x.adopt(open)
		}
		// The journal is read second, so that it is never behind the index.
		return x.journal.View(ctx, func(c *journal.Catalogue) error {
			if err := x.match(ctx, c, afresh); err != nil {
				return err
			}
			return work(x.held, c)
		})
	})
	if fragmented {
		x.Close()
	}
	return err
}

// match brings the index level with the catalogue, by rebuilding it if it cannot catch up.
func (x *Index) match(ctx context.Context, c *journal.Catalogue, afresh bool) error {
	if !afresh {
		err := x.held.catchUp(ctx, c)
		if err == nil || ctx.Err() != nil {
			return err
		}
		x.log.Warn("rebuilding the search index", "folder", x.folder, "reason", err)
	}
	x.held.Empty()
	x.adopt(x.held.Session)
	return x.held.catchUp(ctx, c)
}

func (x *Index) adopt(open *bleveindex.Session) {
	x.held = &session{Session: open}
	if open.Unstored != nil {
		x.log.Warn("the search index cannot be had, so this process keeps one in memory", "folder", x.folder, "reason", open.Unstored)
	}
}
