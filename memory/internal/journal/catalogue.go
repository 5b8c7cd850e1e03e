package journal

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// An Entry is one memory.
type Entry struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Content   string   `json:"content"`
	Tags      []string `json:"tags,omitempty"`
	CreatedAt string   `json:"created_at"`
	UpdatedAt string   `json:"updated_at,omitempty"`
}

// A Record is one line of the journal: the whole of an entry, or its removal.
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

// A Slot is what is kept in memory of an entry's latest record.
type Slot struct {
	Key
	Number  int // its place in Catalogue.Slots
	Rev     int64
	Removed bool
	Name    string
	Tags    []string
	Length  int // of the content, in bytes

	offset int64
	size   int
}

// A Scope selects the entries of a namespace that have all the given tags, in any letter case.
type Scope struct {
	Namespace string
	Tags      []string
}

// Holds reports whether the scope selects the slot.
func (s Scope) Holds(slot *Slot) bool {
	if slot.Removed || slot.Namespace != s.Namespace {
		return false
	}
	for _, tag := range s.Tags {
		if !slices.ContainsFunc(slot.Tags, func(has string) bool { return strings.EqualFold(has, tag) }) {
			return false
		}
	}
	return true
}

// Totals describe a namespace.
type Totals struct{ Entries, Length int }

// A Catalogue says where each entry is. It may be used only inside View or Update. The
// same one is given again, brought up to date, until the journal is replaced.
type Catalogue struct {
	// Slots are in the order of creation, and include removed entries.
	Slots []*Slot
	// Rev is that of the latest change.
	Rev int64

	header  header
	revs    []int64 // those after the header's
	byKey   map[Key]*Slot
	totals  map[string]Totals
	live    int64 // bytes in records that still count
	path    string
	file    *os.File
	first   string // the header's line
	end     int64  // of what has been read
	lines   int
	unended bool // the last line read has no line end
}

func newCatalogue() *Catalogue {
	return &Catalogue{byKey: map[Key]*Slot{}, totals: map[string]Totals{}}
}

// Find returns the slot of an entry, or nil if there is none or it was removed.
func (c *Catalogue) Find(key Key) *Slot {
	if slot := c.byKey[key]; slot != nil && !slot.Removed {
		return slot
	}
	return nil
}

// Totals describes a namespace.
func (c *Catalogue) Totals(namespace string) Totals { return c.totals[namespace] }

// Identity is the same for the whole life of a journal.
func (c *Catalogue) Identity() string { return c.header.ID }

// Passed reports whether rev is part of this journal's history.
func (c *Catalogue) Passed(rev int64) bool {
	_, found := slices.BinarySearch(c.revs, rev)
	return found || rev <= c.header.Rev
}

// Read returns a slot's entry.
func (c *Catalogue) Read(slot *Slot) (Entry, error) {
	var r Record
	line, err := c.line(slot)
	if err != nil {
		return Entry{}, err
	}
	if json.Unmarshal(line, &r) != nil || r.Rev != slot.Rev {
		c.first = "" // the next use reads the file from its start
		return Entry{}, fmt.Errorf("%s was changed by another program while in use; try again", c.path)
	}
	return r.Entry, nil
}

func (c *Catalogue) line(slot *Slot) ([]byte, error) {
	line := make([]byte, slot.size)
	_, err := c.file.ReadAt(line, slot.offset)
	return line, err
}

// apply takes note of the record whose line of so many bytes comes next.
func (c *Catalogue) apply(r Record, size int) {
	slot := c.byKey[r.Key()]
	if slot == nil {
		slot = &Slot{Number: len(c.Slots), Removed: true}
		c.Slots = append(c.Slots, slot)
		c.byKey[r.Key()] = slot
	}
	c.count(slot, -1)
	*slot = Slot{
		Key: r.Key(), Number: slot.Number, Rev: r.Rev, Removed: r.Removed,
		Name: r.Name, Tags: r.Tags, Length: len(r.Content),
		offset: c.end, size: size,
	}
	c.count(slot, +1)
	if r.Rev > c.Rev {
		c.Rev = r.Rev
		c.revs = append(c.revs, r.Rev)
	}
}

// count adds a slot to the totals or, with a sign of -1, takes it out of them.
func (c *Catalogue) count(slot *Slot, sign int) {
	if !slot.Removed {
		t := c.totals[slot.Namespace]
		c.totals[slot.Namespace] = Totals{t.Entries + sign, t.Length + sign*slot.Length}
		c.live += int64(sign * slot.size)
	}
}

func (c *Catalogue) nextRev() int64 { return max(c.Rev+1, time.Now().UnixMicro()) }
