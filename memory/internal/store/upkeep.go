package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/memory/internal/journal"
	"github.com/mcps/mcps/memory/internal/search"
)

// The two parts of an older index, which kept the entries in bleve itself.
const (
	olderStore = "store"
	olderMeta  = "index_meta.json"
)

func hasOlder(folder string) bool {
	_, noStore := os.Lstat(filepath.Join(folder, olderStore, "root.bolt"))
	_, noMeta := os.Lstat(filepath.Join(folder, olderMeta))
	return noStore == nil || noMeta == nil
}

func readOlder(folder string) ([]journal.Record, error) {
	records, err := search.ReadOlder(filepath.Join(folder, olderStore))
	switch {
	case errors.Is(err, search.ErrInUse):
		return nil, fmt.Errorf("an older memory server has %s open; stop it, and try again", folder)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("this user cannot read the index %s: %w", folder, err)
	case err != nil:
		const advice = "restore a backup, or move it away to start afresh"
		return nil, fmt.Errorf("the index %s is damaged and was left as it is: %w; %s", folder, err, advice)
	}
	return records, nil
}

// upgrade turns an older index into a journal. The journal appears whole, in one
// rename: before that a crash has changed nothing, and after it only the move to
// the backup folder is left, which the next process finishes.
func (s *Store) upgrade(ctx context.Context) error {
	if s.upgraded.Load() || !hasOlder(s.folder) {
		return nil
	}
	perm := fs.FileMode(0o600)
	if info, err := os.Stat(filepath.Join(s.folder, olderStore, "root.bolt")); err == nil {
		perm |= info.Mode().Perm()
	}
	backup := filepath.Join(s.folder, "backup")
	var err error
	if s.file.Exists() {
		err = s.merge(ctx, backup)
	} else {
		err = s.file.Seed(ctx, perm, func() ([]journal.Record, error) { return readOlder(s.folder) })
	}
	if err != nil {
		return err
	}
	// The lock keeps the index from moving while another process reads it.
	return s.journal.Update(ctx, func(*journal.Catalogue) ([]journal.Record, error) {
		if err := safefile.MakeFolder(backup, 0o700); err != nil {
			return nil, err
		}
		for _, name := range []string{olderMeta, olderStore} {
			// What cannot be moved is as good a backup where it is.
			_ = os.Rename(filepath.Join(s.folder, name), filepath.Join(backup, name))
		}
		s.upgraded.Store(true)
		return nil, nil
	})
}

// merge takes in an older index that was copied into a store already in use. The backup folder marks that as done.
func (s *Store) merge(ctx context.Context, backup string) error {
	return s.journal.Update(ctx, func(c *journal.Catalogue) ([]journal.Record, error) {
		if _, err := os.Stat(backup); err == nil {
			return nil, nil
		}
		records, err := readOlder(s.folder)
		return slices.DeleteFunc(records, func(r journal.Record) bool { return c.Find(r.Key()) != nil }), err
	})
}

// Describe checks the store without changing its memories, for doctor.
func (s *Store) Describe(ctx context.Context) (string, error) {
	if s.file != nil && hasOlder(s.folder) && !s.file.Exists() {
		records, err := readOlder(s.folder)
		found := fmt.Sprintf("%s, memories: %d, in an older index that the first call upgrades", s.folder, len(records))
		return found, cmp.Or(err, datadir.CheckWritable(s.folder))
	}
	if s.database != nil {
		if err := s.checkImported(ctx); err != nil {
			return "", err
		}
	}
	var count int
	err := s.journal.View(ctx, func(c *journal.Catalogue) error {
		count = c.Totals(s.namespace).Entries
		return nil
	})
	if err != nil {
		return "", err
	}
	if s.database != nil {
		database, err := s.database.Describe(ctx)
		return fmt.Sprintf("%s, memories: %d, indexed in %s", database, count, s.folder), err
	}
	return fmt.Sprintf("%s, memories: %d", s.folder, count), datadir.CheckWritable(s.folder)
}

// Compact erases what was removed or overwritten from the journal and all that is derived from it.
func (s *Store) Compact(ctx context.Context) error {
	if err := s.prepare(ctx); err != nil {
		return err
	}
	if err := s.journal.Compact(ctx); err != nil {
		return err
	}
	vectors, err := fs.Glob(os.DirFS(s.folder), embed.Files)
	for _, name := range vectors {
		err = errors.Join(err, os.Remove(filepath.Join(s.folder, name)))
	}
	return errors.Join(err, s.index.Rebuild(ctx))
}
