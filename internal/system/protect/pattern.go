package protect

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A pattern is a run of names, each of which may have wildcards. That of an absolute path starts with "".
type pattern struct {
	names []string
	// last means that nothing may follow: a folder called .env is a Python environment.
	last bool
}

// patterns are indexed by their first name, because a search asks about every file of a tree.
type patterns struct {
	byName map[string][]pattern
	wild   []pattern
}

// split lowers the case, since some systems make no difference.
func split(name string) []string {
	name = strings.TrimPrefix(name, filepath.VolumeName(name))
	return strings.Split(strings.TrimSuffix(strings.ToLower(filepath.ToSlash(filepath.Clean(name))), "/"), "/")
}

func (s *patterns) add(texts ...string) {
	if s.byName == nil {
		s.byName = map[string][]pattern{}
	}
	for _, text := range texts {
		text, last := strings.CutSuffix(text, "$")
		p := pattern{split(text), last}
		if isWild(p.names[0]) {
			s.wild = append(s.wild, p)
		} else {
			s.byName[p.names[0]] = append(s.byName[p.names[0]], p)
		}
	}
}

func isWild(name string) bool { return strings.ContainsAny(name, "*?") }

func (s *patterns) match(names []string) bool {
	for i, name := range names {
		for _, candidates := range [][]pattern{s.byName[name], s.wild} {
			for _, p := range candidates {
				if p.starts(names[i:]) {
					return true
				}
			}
		}
	}
	return false
}

func (p pattern) starts(names []string) bool {
	if len(names) < len(p.names) || p.last && len(names) > len(p.names) {
		return false
	}
	for i, want := range p.names {
		if !matchName(want, names[i]) {
			return false
		}
	}
	return true
}

// endings rule out the names with which no pattern ends.
type endings struct {
	names map[string]bool
	// pieces has, for each name with wildcards, some text that it cannot match without.
	pieces []string
}

func endingsOf(sets ...patterns) endings {
	e := endings{names: map[string]bool{}}
	for _, s := range sets {
		for _, p := range slices.Concat(s.wild, slices.Concat(slices.Collect(maps.Values(s.byName))...)) {
			name := p.names[len(p.names)-1]
			if !isWild(name) {
				e.names[name] = true
				continue
			}
			piece := strings.TrimLeft(name, "*?")
			if end := strings.IndexAny(piece, `*?[\`); end >= 0 {
				piece = piece[:end]
			}
			e.pieces = append(e.pieces, piece)
		}
	}
	return e
}

func (e endings) mayMatch(name string) bool {
	name = strings.ToLower(name)
	return e.names[name] || slices.ContainsFunc(e.pieces, func(piece string) bool { return strings.Contains(name, piece) })
}

func matchName(want, name string) bool {
	if !isWild(want) {
		return want == name
	}
	if suffix, ok := strings.CutPrefix(want, "*"); ok && !isWild(suffix) {
		return strings.HasSuffix(name, suffix)
	}
	matched, _ := path.Match(want, name) // New has refused a malformed one
	return matched
}
