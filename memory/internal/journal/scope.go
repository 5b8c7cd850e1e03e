package journal

import (
	"slices"
	"strings"
	"time"
)

// A Scope selects the entries of a namespace that have all the given tags, in any letter
// case, and were made from After on and earlier than Before. A zero time sets no bound.
type Scope struct {
	Namespace     string
	Tags          []string
	After, Before time.Time
	// Superseded lets a search show a superseded entry as itself.
	Superseded bool
}

// Holds reports whether the scope selects the slot.
func (s *Scope) Holds(slot *Slot) bool {
	switch {
	case slot.Removed || slot.Namespace != s.Namespace:
		return false
	case !s.After.IsZero() && slot.created < s.After.UnixMicro():
		return false
	case !s.Before.IsZero() && slot.created >= s.Before.UnixMicro():
		return false
	}
	for _, tag := range s.Tags {
		if !slices.ContainsFunc(slot.Tags, func(has string) bool { return strings.EqualFold(has, tag) }) {
			return false
		}
	}
	return true
}

// StandIns says which entry a search shows for each that matches. It is valid while the catalogue is.
type StandIns struct {
	catalogue *Catalogue
	scope     Scope
	current   map[*Slot]*Slot
	newest    map[twinKey]*Slot
}

// A superseded entry does not stand in for a current one, nor the reverse.
type twinKey struct {
	text       uint64
	superseded bool
}

func twinKeyOf(slot *Slot) twinKey { return twinKey{slot.Text, slot.Successor != nil} }

// StandIns returns the stand-ins for one search.
func (c *Catalogue) StandIns(scope Scope) *StandIns {
	return &StandIns{catalogue: c, scope: scope, current: map[*Slot]*Slot{}, newest: map[twinKey]*Slot{}}
}

// For returns the entry to show for a slot, or nil if that is out of scope. A superseded entry
// gives way to the one that is current, and of identical entries the newest stands for all.
func (s *StandIns) For(slot *Slot) *Slot {
	if slot.Successor != nil && !s.scope.Superseded {
		slot = s.Current(slot)
	}
	if !s.scope.Holds(slot) {
		return nil
	}
	if !slot.twinned {
		return slot
	}
	key := twinKeyOf(slot)
	if s.newest[key] == nil {
		for _, twin := range s.catalogue.byText[slot.Text] {
			if twinKeyOf(twin) == key && s.scope.Holds(twin) && OldestFirst(twin, slot) > 0 {
				slot = twin
			}
		}
		s.newest[key] = slot
	}
	return s.newest[key]
}

// Current follows a slot's successors to the last.
func (s *StandIns) Current(slot *Slot) *Slot {
	var path []*Slot
	for slot.Successor != nil && s.current[slot] == nil {
		s.current[slot] = slot // which ends a circle, such as a hand edit can make
		path = append(path, slot)
		slot = slot.Successor
	}
	if known := s.current[slot]; known != nil {
		slot = known
	}
	for _, passed := range path {
		s.current[passed] = slot
	}
	return slot
}
