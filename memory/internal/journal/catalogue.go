package journal

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/memory/internal/when"
)

// spare is how many dead bytes are tolerated, however few are live.
const spare = 1 << 20

// A Slot is what is kept in memory of an entry's latest record.
type Slot struct {
	// A search reads these for every match, so they lie together.
	Key
	Number int // its place in Catalogue.Slots
	Length int // of the content, in bytes
	// Successor is the newest entry that supersedes this one, or nil.
	Successor *Slot
	Removed   bool
	twinned   bool // another entry has, or had, the same Text

	Rev  int64
	Name string
	Tags []string
	// CreatedAt and Author are here so that a list reads no records.
	CreatedAt, Author string
	Text              uint64 // a hash of the name and content, which identical entries share

	words      words.Sketch // made on first use
	created    int64        // Unix microseconds
	supersedes []string
	digest     uint64 // a hash of all that is indexed; 0 once removed
	place
}

// A place says where a record is.
type place struct {
	size   int
	offset int64  // in a file
	line   []byte // the record itself, from a database
}

// An Age is an entry's place in the order of their making. Unlike a slot, it outlasts the catalogue.
type Age struct {
	created int64
	number  int
}

// Age returns that of the slot's entry.
func (s *Slot) Age() Age { return Age{s.created, s.Number} }

// Compare is positive if a is the newer.
func (a Age) Compare(b Age) int { return cmp.Or(cmp.Compare(a.created, b.created), a.number-b.number) }

// OldestFirst orders slots by when their entries were made.
func OldestFirst(a, b *Slot) int { return a.Age().Compare(b.Age()) }

// Totals describe a namespace.
type Totals struct{ Entries, Length int }

// A Catalogue says where each entry is. It may be used only inside View or Update. The
// same one is given again, brought up to date, until the journal is rewritten.
type Catalogue struct {
	// Slots are in the journal's order, and include removed entries.
	Slots []*Slot
	// Rev is that of the latest change.
	Rev int64

	read       func(*Slot) (Entry, error)
	byKey      map[Key]*Slot
	byText     map[uint64][]*Slot
	successors map[Key][]*Slot // an entry may come after its successor
	totals     map[string]Totals
	size, live int64 // bytes in all the records, and in those that still count
	history
}

func newCatalogue(read func(*Slot) (Entry, error)) *Catalogue {
	return &Catalogue{
		read: read, byKey: map[Key]*Slot{}, byText: map[uint64][]*Slot{}, successors: map[Key][]*Slot{}, totals: map[string]Totals{},
	}
}

// reserve makes room in an empty catalogue, which would otherwise be copied many times as it is read.
func (c *Catalogue) reserve(entries int) {
	c.Slots = make([]*Slot, 0, entries)
	c.changes = make([]change, 0, entries)
	c.byKey = make(map[Key]*Slot, entries)
	c.byText = make(map[uint64][]*Slot, entries)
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

// Read returns a slot's entry.
func (c *Catalogue) Read(slot *Slot) (Entry, error) { return c.read(slot) }

// Words returns the sketch of an entry's name and content, or none if it cannot be read.
// Making them all takes longer than reading the journal, and a search needs none.
func (c *Catalogue) Words(slot *Slot) words.Sketch {
	if slot.words == nil && !slot.Removed {
		if entry, err := c.Read(slot); err == nil {
			slot.words = words.NewSketch(entry.Name, entry.Content)
		}
	}
	return slot.words
}

// HoldsRemoved reports whether the text of a removed entry may still be in the journal.
func (c *Catalogue) HoldsRemoved() bool {
	live := 0
	for _, totals := range c.totals {
		live += totals.Entries
	}
	return live < len(c.Slots)
}

// Twins returns the other entries of a slot's namespace that have its name and content, and are not superseded.
func (c *Catalogue) Twins(slot *Slot) []*Slot {
	return slices.DeleteFunc(slices.Clone(c.byText[slot.Text]), func(other *Slot) bool {
		return other == slot || other.Namespace != slot.Namespace || other.Successor != nil
	})
}

// Successors counts the entries that supersede a slot's.
func (c *Catalogue) Successors(slot *Slot) int { return len(c.successors[slot.Key]) }

// Supersedes reports whether a slot's entry replaces the one with an id, directly or through others.
func (c *Catalogue) Supersedes(slot *Slot, id string) bool {
	seen := map[*Slot]bool{}
	later := slices.Clone(c.successors[Key{slot.Namespace, id}])
	for ; len(later) > 0; later = later[1:] {
		if next := later[0]; !seen[next] {
			seen[next] = true
			later = append(later, c.successors[next.Key]...)
		}
	}
	return seen[slot]
}

// apply takes note of the next record.
func (c *Catalogue) apply(r Record, at place) {
	slot := c.byKey[r.Key()]
	if slot == nil {
		slot = &Slot{Number: len(c.Slots), Removed: true}
		c.Slots = append(c.Slots, slot)
		c.byKey[r.Key()] = slot
	}
	if !slot.Removed {
		c.withdraw(slot)
	}
	before := slot.digest
	*slot = Slot{Key: r.Key(), Number: slot.Number, Rev: r.Rev, Removed: r.Removed, place: at}
	if !slot.Removed {
		slot.describe(r)
		c.enter(slot)
	}
	c.size += int64(at.size)
	c.Rev = max(c.Rev, r.Rev)
	c.record(change{r.Rev, slot, slot.digest - before})
}

func (s *Slot) describe(r Record) {
	s.Name = r.Name
	s.Tags = r.Tags
	s.CreatedAt = r.CreatedAt
	s.Author = r.Author
	s.Length = len(r.Content)
	s.Text, s.digest = hashes(r)
	s.supersedes = r.Supersedes
	created, err := time.Parse(time.RFC3339, r.CreatedAt)
	if err != nil && r.CreatedAt != "" {
		created, _ = when.Start(r.CreatedAt, time.Now()) // it was typed by hand; an entry with no date counts as the oldest
	}
	s.created = created.UnixMicro()
}

func hashes(r Record) (text, digest uint64) {
	h := fnv.New64a()
	add := func(parts ...string) uint64 {
		for _, part := range parts {
			h.Write([]byte(strings.TrimSpace(part)))
			h.Write([]byte{0})
		}
		return h.Sum64()
	}
	text = add(r.Name, r.Content)
	add(r.Tags...)
	return text, add(r.Namespace, r.ID)
}

// enter adds a slot to the totals, and links it to its twins, its successor and those that it supersedes.
func (c *Catalogue) enter(slot *Slot) {
	c.count(slot, +1)
	if twins := c.byText[slot.Text]; len(twins) > 0 {
		twins[0].twinned = true
		slot.twinned = true
	}
	c.byText[slot.Text] = append(c.byText[slot.Text], slot)
	for _, id := range slot.supersedes {
		if key := (Key{slot.Namespace, id}); key != slot.Key {
			c.successors[key] = append(c.successors[key], slot)
			c.chooseSuccessor(key)
		}
	}
	c.chooseSuccessor(slot.Key)
}

// withdraw is the reverse of enter.
func (c *Catalogue) withdraw(slot *Slot) {
	c.count(slot, -1)
	unlist(c.byText, slot.Text, slot)
	for _, id := range slot.supersedes {
		key := Key{slot.Namespace, id}
		unlist(c.successors, key, slot)
		c.chooseSuccessor(key)
	}
}

func unlist[K comparable](lists map[K][]*Slot, key K, slot *Slot) {
	lists[key] = slices.DeleteFunc(lists[key], func(other *Slot) bool { return other == slot })
	if len(lists[key]) == 0 {
		delete(lists, key)
	}
}

func (c *Catalogue) chooseSuccessor(key Key) {
	slot := c.Find(key)
	if slot == nil {
		return
	}
	slot.Successor = nil
	if all := c.successors[key]; len(all) > 0 {
		slot.Successor = slices.MaxFunc(all, OldestFirst)
	}
}

// count adds a slot to the totals or, with a sign of -1, takes it out of them.
func (c *Catalogue) count(slot *Slot, sign int) {
	t := c.totals[slot.Namespace]
	c.totals[slot.Namespace] = Totals{t.Entries + sign, t.Length + sign*slot.Length}
	c.live += int64(sign * slot.size)
}

func (c *Catalogue) wasteful() bool { return c.size-c.live > max(c.live, spare) }

func nextRev(latest int64) int64 { return max(latest+1, time.Now().UnixMicro()) }
