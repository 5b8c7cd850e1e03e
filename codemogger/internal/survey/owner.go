package survey

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/codemogger/internal/chunk"
)

// A Certainty says how far the syntax shows that a use is of the owner that was asked for. Lower is surer.
type Certainty int

// The certainties.
const (
	Sure      Certainty = iota
	Likely              // through a related type, or a name that has the owner's type elsewhere
	Unknown             // nothing is shown
	Unlikely            // through a type that was not seen to be related
	elsewhere           // through a type that has a member of that name of its own
)

// A target is a name, and perhaps the type or module that it is asked of.
type target struct{ owner, name string }

// A hierarchy is what the files that mention a target show of the types around it.
type hierarchy struct {
	target
	bases map[string][]string
	// definers have a member with the name, and abstract ones may be implemented by anything.
	definers, abstract map[string]bool
	// hints are the variables that are given the owner's type somewhere, and the functions that return it.
	hints map[string]bool
	// makers has the functions that were seen: true if every one of that name is declared to return the owner.
	makers map[string]bool
	// modules are the files and packages that define the name outside any type.
	modules map[string]bool
	// homes are the names by which the owner's package may be known.
	homes map[string]bool
	// isModule is set if the owner is a file or package that defines the name, and isMethod if it is a type with such a method.
	isModule, isMethod bool
}

func newHierarchy(t target) *hierarchy {
	return &hierarchy{
		target: t, bases: map[string][]string{},
		definers: map[string]bool{}, abstract: map[string]bool{}, hints: map[string]bool{}, homes: map[string]bool{},
		makers: map[string]bool{}, modules: map[string]bool{},
	}
}

// learn notes what a file shows. It copies the names, so that the file can be freed.
func (h *hierarchy) learn(s *scanned, chunks []chunk.Chunk) {
	for i := range chunks {
		if c := &chunks[i]; c.IsType() {
			for _, base := range s.basesOf(c) {
				h.bases[c.Name] = append(h.bases[c.Name], strings.Clone(base))
			}
			h.abstract[c.Name] = c.Kind == "interface" || c.Kind == "trait"
		} else if c.IsFunction() {
			h.addMaker(c.Name, s.returns(c, h.owner))
		}
	}
	for _, place := range s.mentions[h.owner] {
		before := s.code[max(0, place-reach):place]
		if groups := namedBefore.FindStringSubmatch(before); groups != nil {
			h.hints[strings.Clone(groups[1])] = true
		}
		end := place + len(h.owner)
		if groups := namedAfter.FindStringSubmatch(s.code[end:min(len(s.code), end+reach)]); groups != nil {
			h.hints[strings.Clone(groups[1])] = true
		}
	}
}

var (
	namedBefore = regexp.MustCompile(`(\w+)(?:\([^()]*\))? *(?::|->|:?=| ) *(?:new |[*&]|mut )?(?:\w+\.)?$`)
	namedAfter  = regexp.MustCompile(`^[?*&]* +[*&$]*(\w+)`)
	packageName = regexp.MustCompile(`(?m)^package (\w+)$`)
)

func (h *hierarchy) addMaker(name string, returnsOwner bool) {
	soFar, seen := h.makers[name]
	h.makers[name] = returnsOwner && (soFar || !seen)
}

func (h *hierarchy) merge(other *hierarchy) {
	for name, returnsOwner := range other.makers {
		h.addMaker(name, returnsOwner)
	}
	for name, bases := range other.bases {
		h.bases[name] = append(h.bases[name], bases...)
	}
	for name, abstract := range other.abstract {
		h.abstract[name] = h.abstract[name] || abstract
	}
	for name := range other.hints {
		h.hints[name] = true
	}
}

// moduleNames returns what the importers of a file may call it.
func moduleNames(f file, text string) []string {
	stem := strings.TrimSuffix(filepath.Base(f.path), filepath.Ext(f.path))
	folder := filepath.Base(filepath.Dir(f.path))
	switch {
	case f.language.Name == "go":
		if groups := packageName.FindStringSubmatch(text); groups != nil {
			return []string{strings.Clone(groups[1]), folder}
		}
	case slices.Contains([]string{"__init__", "init", "index", "mod", "lib"}, stem):
		return []string{folder}
	case f.language.Name == "python": // a package mostly passes on what its files define
		return []string{stem, folder}
	}
	return []string{stem}
}

// own returns the definitions that are the owner's, or else those that it inherits.
func (h *hierarchy) own(all []definition) (own []definition) {
	var inherited []definition
	for _, d := range all {
		h.definers[d.owner] = true
		inModule := !d.inType && slices.Contains(d.modules, h.owner)
		for _, module := range d.modules {
			h.modules[module] = h.modules[module] || !d.inType
		}
		switch {
		case d.owner == h.owner, inModule:
			own = append(own, d)
			h.isModule = h.isModule || inModule
			h.isMethod = h.isMethod || d.inType && d.Kind == "method"
			for _, name := range slices.Concat(d.modules, strings.Split(filepath.ToSlash(d.Path), "/")) {
				h.homes[name] = true
			}
		case slices.Contains(h.lineage(h.owner), d.owner):
			inherited = append(inherited, d)
		}
	}
	if len(own) == 0 {
		return inherited
	}
	return own
}

// lineage returns a type and all that it derives from, the nearest first.
func (h *hierarchy) lineage(name string) []string {
	const most = 64
	all := []string{name}
	for i := 0; i < len(all); i++ {
		for _, base := range h.bases[all[i]] {
			if len(all) < most && !slices.Contains(all, base) {
				all = append(all, base)
			}
		}
	}
	return all
}

// A site is one use, with what its file says of the name.
type site struct {
	receiver
	// inModule is set if the file is part of a module with the owner's name, or imports the name from one.
	inModule bool
	// shadowed is set if the file has a function or variable of that name.
	shadowed bool
}

func (h *hierarchy) judge(s site) Certainty {
	switch {
	case s.bare && h.isModule && s.inModule && (s.name == "" || !h.definers[s.name]):
		return Sure
	case s.bare && s.name == "" && (h.isMethod && !h.isModule || s.shadowed):
		return elsewhere
	case s.name == h.owner && s.qualifier != "" && len(h.homes) > 0 && !h.homes[s.qualifier]:
		return Likely // another package may have a type of that name
	case s.name == h.owner, s.written == h.owner, h.makers[s.maker]:
		return Sure
	case h.modules[s.name] && s.name == s.written && !h.isModule && !isCapital(s.name):
		return elsewhere
	case s.name == "" && h.hints[s.written]:
		return Likely
	case s.name == "":
		return Unknown
	}
	return h.judgeType(s.name)
}

func (h *hierarchy) judgeType(name string) Certainty {
	lineage := h.lineage(name)
	definer := slices.IndexFunc(lineage, func(one string) bool { return h.definers[one] })
	owner := slices.Index(lineage, h.owner)
	switch {
	case owner >= 0 && (definer < 0 || definer >= owner):
		return Sure
	case owner >= 0, slices.Contains(h.lineage(h.owner), name):
		return Likely // it overrides the owner's, or may be the owner when the program runs
	case definer < 0:
		return Unlikely
	case h.abstract[name]:
		return Unknown
	}
	return elsewhere
}

// imports reports whether a file has a statement that brings in the name, or all names, from the owner.
func (t target) imports(s *scanned) bool {
	return slices.ContainsFunc(s.imports, func(words []string) bool {
		return slices.Contains(words, t.owner) && (slices.Contains(words, t.name) || slices.Contains(words, "*"))
	})
}
