// Package alike finds the entries that say much the same as a new one, in a time that does not grow with the store.
package alike

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/memory/internal/journal"
)

const (
	// threshold is the likeness from which entries are close: half of their words are shared. It was not tuned.
	threshold = 0.5
	// maxCandidates is how many entries one is compared with: those that share its rarest words, newest first.
	maxCandidates = 1000
	// maxNamesakes is how many entries can share a name while that is still their subject, and not a category.
	maxNamesakes = 3
)

// Close reports whether two entries have much the same words.
func Close(a, b words.Sketch) bool { return a.Likeness(b) >= threshold }

// An Index leads from words and names to entries. It is used only inside View or Update, which guard it.
// What an entry had before a change stays in it, and leads to a candidate that is then turned down.
type Index struct {
	catalogue *journal.Catalogue
	rev       int64
	byWord    map[uint32][]int32 // slot numbers
	byName    map[string][]int32
}

func nameOf(slot *journal.Slot) string { return strings.ToLower(strings.TrimSpace(slot.Name)) }

func (x *Index) follow(c *journal.Catalogue) {
	if x.catalogue != c {
		*x = Index{catalogue: c, byWord: map[uint32][]int32{}, byName: map[string][]int32{}}
	}
	for _, slot := range c.ChangedAfter(x.rev) {
		for _, word := range x.catalogue.Words(slot) {
			x.byWord[word] = append(x.byWord[word], int32(slot.Number))
		}
		name := nameOf(slot)
		x.byName[name] = append(x.byName[name], int32(slot.Number))
	}
	x.rev = c.Rev
}

// Find returns the current entries that repeat a slot's, are close to it or have its name, closest first.
func (x *Index) Find(c *journal.Catalogue, slot *journal.Slot) []*journal.Slot {
	x.follow(c)
	likeness := map[*journal.Slot]float64{}
	for _, other := range x.namesakes(slot) {
		likeness[other] = x.catalogue.Words(slot).Likeness(x.catalogue.Words(other))
	}
	for _, number := range x.candidates(slot) {
		if other := c.Slots[number]; rivals(slot, other) && Close(x.catalogue.Words(slot), x.catalogue.Words(other)) {
			likeness[other] = x.catalogue.Words(slot).Likeness(x.catalogue.Words(other))
		}
	}
	for _, twin := range c.Twins(slot) {
		likeness[twin] = 2 // above any that only has the same words
	}
	found := make([]*journal.Slot, 0, len(likeness))
	for other := range likeness {
		found = append(found, other)
	}
	slices.SortFunc(found, func(a, b *journal.Slot) int {
		return cmp.Or(cmp.Compare(likeness[b], likeness[a]), journal.OldestFirst(b, a))
	})
	return found
}

// rivals reports whether a search could show other beside slot.
func rivals(slot, other *journal.Slot) bool {
	return other != slot && !other.Removed && other.Namespace == slot.Namespace && other.Successor == nil
}

func (x *Index) namesakes(slot *journal.Slot) (found []*journal.Slot) {
	name := nameOf(slot)
	for _, number := range slices.Backward(x.byName[name]) {
		other := x.catalogue.Slots[number]
		if rivals(slot, other) && nameOf(other) == name && !slices.Contains(found, other) {
			found = append(found, other)
		}
		if len(found) > maxNamesakes {
			return nil
		}
	}
	return found
}

func (x *Index) candidates(slot *journal.Slot) (numbers []int32) {
	var lists [][]int32
	for _, word := range x.catalogue.Words(slot) {
		if having := x.byWord[word]; len(having) > 1 { // one is the slot itself
			lists = append(lists, having)
		}
	}
	slices.SortFunc(lists, func(a, b []int32) int { return len(a) - len(b) })
	for _, having := range lists {
		room := maxCandidates - len(numbers)
		numbers = append(numbers, having[max(0, len(having)-room):]...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
