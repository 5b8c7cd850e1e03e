package store

import (
	"context"
	"errors"
	"time"

	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/memory/internal/journal"
)

// eraseTime bounds the wait for other processes and for a database, since the server is ending.
const eraseTime = 3 * time.Second

// erase takes removed notes off the disk. The index is only emptied, since a client
// does not wait long for a server to end; the next search makes it again.
func (s *Store) erase() {
	if !s.mustErase.Swap(false) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), eraseTime)
	defer cancel()
	keep := map[int64]bool{}
	err := s.journal.View(ctx, func(c *journal.Catalogue) error {
		for _, slot := range c.Slots {
			keep[int64(slot.Text)] = true // a removed one has none
		}
		return nil
	})
	// The journal comes last: while it shows the removal, a later server will try again.
	if err == nil {
		err = errors.Join(embed.Erase(ctx, s.folder, keep), s.index.Discard(ctx))
	}
	if err == nil {
		err = s.journal.Compact(ctx)
	}
	if err != nil {
		s.log.Warn("removed notes are still on the disk; `memory compact` erases them", "reason", err)
	}
}
