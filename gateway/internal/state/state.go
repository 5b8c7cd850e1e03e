// Package state keeps what a gateway must remember, and what two gateways must
// share: small JSON records by kind and id, in private files or in PostgreSQL.
package state

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// A Store holds records, and forgets each at its expiry.
type Store interface {
	// read returns the record of the given id or, for "", all of that kind.
	read(ctx context.Context, kind, id string) ([]json.RawMessage, error)
	// update replaces a record, while no other process can. nil is no record.
	update(ctx context.Context, kind, id string, expires time.Time, change func(old json.RawMessage) (json.RawMessage, error)) error
	// Describe checks the store, for doctor.
	Describe(ctx context.Context) (string, error)
	Close() error
}

// Forever is the lifetime of a record that stays until it is deleted.
const Forever = 100 * 365 * 24 * time.Hour

// A Table is the records of one kind.
type Table[T any] struct {
	Store Store
	Kind  string
	// Lifetime counts from a record's last change.
	Lifetime time.Duration
	// NeverBlank takes a file with nothing in it for a damaged one, where losing a record would grant a right.
	NeverBlank bool
}

// Get returns a record, or nil.
func (t Table[T]) Get(ctx context.Context, id string) (*T, error) {
	if id == "" {
		return nil, nil
	}
	all, err := t.decode(t.Store.read(ctx, t.Kind, id))
	if len(all) == 0 {
		return nil, err
	}
	return &all[0], err
}

// List returns all records.
func (t Table[T]) List(ctx context.Context) ([]T, error) {
	return t.decode(t.Store.read(ctx, t.Kind, ""))
}

func (t Table[T]) decode(records []json.RawMessage, err error) ([]T, error) {
	if errors.Is(err, errBlank) && !t.NeverBlank {
		return nil, nil
	}
	values := make([]T, len(records))
	for i, record := range records {
		if err := json.Unmarshal(record, &values[i]); err != nil {
			return nil, err
		}
	}
	return values, err
}

// Update stores what change makes of a record, unless it fails. nil is no record. change may be called more than once.
func (t Table[T]) Update(ctx context.Context, id string, change func(old *T) (*T, error)) error {
	return t.Store.update(ctx, t.Kind, id, time.Now().Add(t.Lifetime), func(record json.RawMessage) (json.RawMessage, error) {
		var old *T
		if record != nil {
			if err := json.Unmarshal(record, &old); err != nil {
				return nil, err
			}
		}
		value, err := change(old)
		if value == nil || err != nil {
			return nil, err
		}
		return json.Marshal(value)
	})
}

// Put stores a record.
func (t Table[T]) Put(ctx context.Context, id string, value T) error {
	return t.Update(ctx, id, func(*T) (*T, error) { return &value, nil })
}

// Delete removes a record, if there is one.
func (t Table[T]) Delete(ctx context.Context, id string) error {
	return t.Update(ctx, id, func(*T) (*T, error) { return nil, nil })
}
