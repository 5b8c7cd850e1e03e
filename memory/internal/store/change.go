package store

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/store/field"
	"github.com/mcps/mcps/memory/internal/journal"
)

const (
	maxName    = 4000
	maxContent = 1_000_000
	maxTags    = 50
	// shownSimilar is how many of the memories that are like a new one are returned.
	shownSimilar = 3
)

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

// Saved is the outcome of a change.
type Saved struct {
	Memory
	Similar []Similar // closest first
	Notes   []string  // what its author should know
}

// A Similar memory says much the same as a new one.
type Similar struct {
	Entry
	Identical bool
}

// Add stores a draft's name, content and tags as a new entry, which replaces those in its Supersedes.
func (s *Store) Add(ctx context.Context, draft Entry) (saved Saved, err error) {
	draft.Tags = tidy(draft.Tags)
	err = cmp.Or(field.Required("name", draft.Name, maxName), field.Required("content", draft.Content, maxContent), checkLimits(draft))
	if err != nil {
		return Saved{}, err
	}
	err = s.update(ctx, func(c *journal.Catalogue) (_ []journal.Record, err error) {
		now := time.Now()
		e := Entry{Name: draft.Name, Content: draft.Content, Tags: draft.Tags, CreatedAt: stamp(now), Author: s.agent}
		// The id is the time, or the first free number after it.
		for id := now.UnixNano(); e.ID == "" || c.Find(s.key(e.ID)) != nil; id++ {
			e.ID = strconv.FormatInt(id, 10)
		}
		saved.Notes, err = s.supersede(c, &e, draft.Supersedes)
		saved.Entry = e
		return []journal.Record{s.record(e)}, err
	})
	if err != nil {
		return Saved{}, err
	}
	// This comes after the change, so that other writers do not wait for it.
	if err := s.findSimilar(ctx, &saved); err != nil {
		saved.Notes = append(saved.Notes, fmt.Sprintf("Saved, but not compared with the other notes: %v.", err))
	}
	s.embed(ctx, &saved)
	return saved, nil
}

func (s *Store) findSimilar(ctx context.Context, saved *Saved) error {
	return s.journal.View(ctx, func(c *journal.Catalogue) error {
		slot := c.Find(s.key(saved.ID))
		if slot == nil {
			return nil // somebody has removed it already
		}
		all := s.alike.Find(c, slot)
		for _, other := range window(all, 0, shownSimilar) {
			entry, err := c.Read(other)
			if err != nil {
				return err
			}
			saved.Similar = append(saved.Similar, Similar{entry, other.Text == slot.Text})
		}
		if len(all) > 0 {
			saved.Notes = append(saved.Notes, `Saved. If it replaces a similar note, update this one with that id in "supersedes".`)
		}
		if more := len(all) - shownSimilar; more > 0 {
			saved.Notes = append(saved.Notes, fmt.Sprintf("Similar notes that are not shown: %d.", more))
		}
		return nil
	})
}

// Update replaces those of an entry's name, content and tags that change has, and adds to what it supersedes.
func (s *Store) Update(ctx context.Context, change Entry, clearTags bool) (saved Saved, err error) {
	change.Tags = tidy(change.Tags)
	if err := checkLimits(change); err != nil {
		return Saved{}, err
	}
	err = s.update(ctx, func(c *journal.Catalogue) ([]journal.Record, error) {
		id, byName := s.idFor(c, change.ID)
		slot, m, err := s.one(c, id)
		if err != nil {
			return nil, err
		}
		if byName != "" && m.Name != change.ID {
			return nil, fmt.Errorf("no note has exactly that name, so none was overwritten; if you mean %.100q, give its id, %s", m.Name, id)
		}
		m.Name = cmp.Or(change.Name, m.Name)
		m.Content = cmp.Or(change.Content, m.Content)
		m.UpdatedAt = stamp(time.Now())
		m.UpdatedBy = s.agent
		if len(change.Tags) > 0 || clearTags {
			m.Tags = change.Tags
		}
		saved.Notes, err = s.supersede(c, &m.Entry, change.Supersedes)
		if byName != "" {
			saved.Notes = append(saved.Notes, byName)
		}
		if slot.Successor != nil {
			saved.Notes = append(saved.Notes, outdated(c, slot))
		}
		saved.Memory = m
		return []journal.Record{s.record(m.Entry)}, err
	})
	if err != nil {
		return Saved{}, err
	}
	s.embed(ctx, &saved)
	return saved, nil
}

// embed finishes a change. If only this fails, the change stands and a note says so.
func (s *Store) embed(ctx context.Context, saved *Saved) {
	if s.meaning == nil {
		return
	}
	if err := s.meaning.Learn(ctx, s.key(saved.ID)); err != nil {
		saved.Notes = append(saved.Notes, fmt.Sprintf("Saved, and found by its words. Its embedding is left to a later search: %v.", err))
	}
}

// Remove deletes an entry. The notes say what a search finds in its place.
func (s *Store) Remove(ctx context.Context, id string) (notes []string, err error) {
	err = s.update(ctx, func(c *journal.Catalogue) (records []journal.Record, _ error) {
		slot, m, err := s.one(c, id)
		if err != nil {
			return nil, err
		}
		notes = survivors(c, slot, m.Supersedes)
		if slot.Successor != nil && len(m.Supersedes) > 0 {
			// What the entry replaced must not come back. This record is first, so a crash between the two does no harm.
			heir, err := c.Read(slot.Successor)
			if err != nil {
				return nil, err
			}
			heir.Supersedes = field.Distinct(append(heir.Supersedes, m.Supersedes...))
			records = append(records, s.record(heir))
		}
		return append(records, journal.Record{Namespace: s.namespace, Removed: true, Entry: Entry{ID: id}}), nil
	})
	if err == nil {
		s.mustErase.Store(true)
	}
	return notes, err
}
