package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/memory/internal/journal"
)

// checkImported refuses a database that would hide the notes which the folder has from before it was set.
func (s *Store) checkImported(ctx context.Context) error {
	if s.imported.Load() {
		return nil
	}
	// The mark spares the check once it has passed, as the imported notes may all be removed later.
	folder, mark := filepath.Dir(s.folder), filepath.Join(s.folder, fmt.Sprintf("imported-%x", s.namespace))
	if _, err := os.Stat(mark); err == nil {
		s.imported.Store(true)
		return nil
	}
	local, err := s.keysIn(ctx, folder)
	if err != nil {
		return err
	}
	if len(local) > 0 {
		err = s.journal.View(ctx, func(c *journal.Catalogue) error {
			if slices.ContainsFunc(local, func(key journal.Key) bool { return c.Find(key) != nil }) {
				_ = safefile.Write(mark, nil, 0o600) // without it, the next process looks again
				return nil
			}
			return fmt.Errorf("%s has %d notes that the database of MEMORY_DATABASE_URL lacks; "+
				"run `memory import %[1]s` to bring them over, or set MEMORY_INDEX_PATH to another folder", folder, len(local))
		})
	}
	s.imported.Store(err == nil)
	return err
}

// keysIn lists this namespace's notes in a folder's own store.
func (s *Store) keysIn(ctx context.Context, folder string) (keys []journal.Key, err error) {
	file := journal.InFile(filepath.Join(folder, journalName))
	if !file.Exists() && hasOlder(folder) && s.namespace == "" {
		records, err := readOlder(folder)
		for _, record := range records {
			keys = append(keys, record.Key())
		}
		return keys, err
	}
	err = file.View(ctx, func(c *journal.Catalogue) error {
		for _, slot := range c.Slots {
			if !slot.Removed && slot.Namespace == s.namespace {
				keys = append(keys, slot.Key)
			}
		}
		return nil
	})
	return keys, err
}
