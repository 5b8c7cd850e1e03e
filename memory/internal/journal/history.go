package journal

import (
	"cmp"
	"slices"
	"sort"
)

// A history lets what is derived from a journal find out what it has missed.
type history struct {
	changes  []change
	unsorted bool   // as the records of a compacted file are
	sum      uint64 // of the digests of all the entries
}

type change struct {
	rev   int64
	slot  *Slot
	delta uint64 // to the sum
}

func (h *history) record(c change) {
	if len(h.changes) > 0 && c.rev < h.changes[len(h.changes)-1].rev {
		h.unsorted = true
	}
	h.changes = append(h.changes, c)
	h.sum += c.delta
}

func (h *history) after(rev int64) []change {
	if h.unsorted {
		slices.SortStableFunc(h.changes, func(a, b change) int { return cmp.Compare(a.rev, b.rev) })
		h.unsorted = false
	}
	return h.changes[sort.Search(len(h.changes), func(i int) bool { return h.changes[i].rev > rev }):]
}

// ChangedAfter returns the slots whose latest change came after rev, in the order of those changes.
func (h *history) ChangedAfter(rev int64) (slots []*Slot) {
	for _, c := range h.after(rev) {
		if c.rev == c.slot.Rev {
			slots = append(slots, c.slot)
		}
	}
	return slots
}

// DigestAt sums up the entries as they were at rev. If it differs from what it once was,
// the past has been rewritten: by a hand edit, a restored backup or a compaction.
func (h *history) DigestAt(rev int64) uint64 {
	sum := h.sum
	for _, c := range h.after(rev) {
		sum -= c.delta
	}
	return sum
}
