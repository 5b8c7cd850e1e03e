package tool

import (
	"context"
	"encoding/json"
	"slices"
)

// An Overlap says that a tool can have the effect of another, as a patch can delete a file.
// A guard on the other tool then holds for this one too.
type Overlap struct {
	// Names are those of the other tool. The first is the one that its own server uses.
	Names []string
	// Applies reports whether one call has that effect. nil means that every call has.
	Applies func(context.Context, Call) bool
}

// Like returns an Overlap with the named tool, for every call.
func Like(names ...string) Overlap { return Overlap{Names: names} }

// LikeWhen returns an Overlap with the named tool, for the calls whose arguments pass a test.
func LikeWhen[In any](name string, holds func(In) bool) Overlap {
	return Overlap{Names: []string{name}, Applies: func(_ context.Context, call Call) bool {
		var in In
		return json.Unmarshal(call.Arguments, &in) != nil || holds(in)
	}}
}

// WithOverlapsPrefixed returns the tool knowing the others that it overlaps with under a prefix too.
func (t Tool) WithOverlapsPrefixed(prefix string) Tool {
	t.Overlaps = slices.Clone(t.Overlaps)
	for i, o := range t.Overlaps {
		t.Overlaps[i].Names = slices.Clone(o.Names)
		for _, name := range o.Names {
			t.Overlaps[i].Names = append(t.Overlaps[i].Names, prefix+name)
		}
	}
	return t
}

// AllNames returns the tool's name and its aliases.
func (s Spec) AllNames() []string { return append([]string{s.Name}, s.Aliases...) }
