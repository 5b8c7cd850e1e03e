// Package journal is the truth of a memory store: a list of changes, in a file or in
// PostgreSQL, that any number of processes append to under a brief lock. A process
// keeps a catalogue of it, and before each use reads only what others have added.
package journal

import (
	"bytes"
	"context"
	"encoding/json"
)

// A Journal is a File or a Database.
type Journal interface {
	// View calls read with the entries as they are now. Other processes may write meanwhile.
	View(ctx context.Context, read func(*Catalogue) error) error
	// Update durably appends the records that change returns. change may be run more than once.
	Update(ctx context.Context, change func(*Catalogue) ([]Record, error)) error
	// Compact erases removed entries and earlier versions.
	Compact(ctx context.Context) error
	Close() error
}

// An Entry is one memory.
type Entry struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Content   string   `json:"content"`
	Tags      []string `json:"tags,omitempty"`
	CreatedAt string   `json:"created_at"`
	UpdatedAt string   `json:"updated_at,omitempty"`

	// A file holds these from version 2 on.
	Author    string `json:"author,omitempty"`
	UpdatedBy string `json:"updated_by,omitempty"`
	// Supersedes has the ids of the entries that this one replaces. They are not changed, so one record does it all.
	Supersedes []string `json:"supersedes,omitempty"`
}

// A Record is one change: the whole of an entry, or its removal.
type Record struct {
	// Rev is unique and grows with each change. It is near the time in microseconds, so
	// that it is not repeated even after an older journal is restored.
	Rev       int64  `json:"rev,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Removed   bool   `json:"removed,omitempty"`
	Entry
}

// A Key identifies an entry.
type Key struct{ Namespace, ID string }

// Key returns the key of the record's entry.
func (r Record) Key() Key { return Key{r.Namespace, r.ID} }

func writeLine(out *bytes.Buffer, v any) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // strings and numbers always encode
}

// A turn holds a value while a call has the catalogue.
type turn chan struct{}

// take waits until no other call has the catalogue.
func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t turn) putBack() { <-t }
