package survey

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcps/mcps/codemogger/internal/chunk"
	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/internal/system/protect"
	"github.com/mcps/mcps/internal/text/clip"
)

// maxLine is the most characters of a line that are kept.
const maxLine = 160

// A Place is a definition, or a stretch of code outside any.
type Place struct {
	Path, Kind, Title string
	Start, End        int
}

// A Use is a line that has a name.
type Use struct {
	In   Place
	Line int
	Text string
	// Certainty is Sure if no owner was asked for. Otherwise Receiver is the name before the dot, if there is one.
	Certainty Certainty
	Receiver  string

	role  source.Role
	sites []site
}

// References are all that was found of a name.
type References struct {
	// Definitions are the owner's, if one was asked for.
	Definitions []Place
	// Uses has the surest first, and then those in source before those in tests and examples.
	Uses []Use
	// Elsewhere counts the lines that were left out because they use another owner's member.
	Elsewhere int
	// Unparsed counts the files with the name in which a definition may have been missed.
	Unparsed int
	LeftOut  LeftOut
}

// A definition is one of the name that is looked for.
type definition struct {
	Place
	owner   string
	inType  bool
	modules []string
}

// findings are what one file has of a name.
type findings struct {
	definitions []definition
	uses        []Use
	unparsed    bool
	hierarchy   *hierarchy
}

// FindReferences looks for a name in the files below some folders. owner, a type or a module, may be empty.
// Uses are only those in the files that keep, which may be nil, accepts.
func FindReferences(
	ctx context.Context, languages chunk.Languages, protected *protect.List,
	folders []string, owner, name string, keep func(path, relative string) bool,
) (References, error) {
	all := References{LeftOut: LeftOut{}}
	t := target{owner, name}
	types := newHierarchy(t)
	var definitions []definition
	kept := func(f file) bool { return keep == nil || keep(f.path, f.relative) }
	seen := map[string]bool{} // one folder may lie in another
	p := pass[findings]{
		languages: languages, protected: protected,
		leftOut: all.LeftOut,
		wants: func(f file, text string) bool {
			if owner != "" { // the types may be defined anywhere
				return strings.Contains(text, name) || strings.Contains(text, owner)
			}
			return strings.Contains(text, name) && kept(f)
		},
		examine: t.findIn,
		collect: func(f file, found findings) {
			if seen[f.path] {
				return
			}
			seen[f.path] = true
			definitions = append(definitions, found.definitions...)
			if found.hierarchy != nil {
				types.merge(found.hierarchy)
			}
			if found.unparsed {
				all.Unparsed++
			}
			if kept(f) {
				all.Uses = append(all.Uses, found.uses...)
			}
		},
	}
	for _, folder := range folders {
		if err := p.run(ctx, folder); err != nil {
			return References{}, err
		}
	}
	if owner != "" {
		definitions = types.own(definitions)
		all.narrow(types, len(definitions) > 0)
	}
	for _, d := range definitions {
		all.Definitions = append(all.Definitions, d.Place)
	}
	slices.SortStableFunc(all.Uses, func(a, b Use) int { return cmp.Or(cmp.Compare(a.Certainty, b.Certainty), cmp.Compare(a.role, b.role)) })
	return all, nil
}

// narrow judges each use. If the owner's definition is not known, none can be ruled out.
func (r *References) narrow(types *hierarchy, isDefined bool) {
	var kept []Use
	for _, use := range r.Uses {
		use.Certainty = elsewhere
		for _, s := range use.sites {
			if certainty := types.judge(s); certainty <= use.Certainty {
				use.Certainty = certainty
				use.Receiver = s.written
			}
		}
		if use.Certainty == elsewhere && isDefined {
			r.Elsewhere++
		} else {
			kept = append(kept, use)
		}
	}
	r.Uses = kept
}

func (t target) findIn(f file, text string) (found findings) {
	places := f.language.Uses(text, t.name)
	if len(places) == 0 && t.owner == "" {
		return found
	}
	chunks, reading := f.language.Read(text)
	found.unparsed = len(places) > 0 && reading != chunk.Parsed
	modules := moduleNames(f, text)
	found.definitions = t.definitionsIn(f, chunks, modules)
	siteAt := func(int) []site { return nil }
	if t.owner != "" {
		s := scan(f.language, text, chunks)
		found.hierarchy = newHierarchy(t)
		found.hierarchy.learn(s, chunks)
		shadowed := slices.ContainsFunc(found.definitions, func(d definition) bool { return !d.inType })
		inModule := slices.Contains(modules, t.owner) || t.imports(s)
		siteAt = func(place int) []site {
			r := s.receiverAt(place)
			if isOwnTable(f, r, found.definitions) && slices.Contains(modules, t.owner) {
				r.name = t.owner
			}
			for _, name := range []*string{&r.written, &r.name, &r.qualifier, &r.maker} {
				*name = strings.Clone(*name) // so that the file can be freed
			}
			return []site{{r, inModule, shadowed}}
		}
	}
	lines := chunk.Lines(text)
	// Chunks come before those inside them, so each line ends up with its innermost.
	around := make([]*chunk.Chunk, len(lines)+1)
	declares := map[int]bool{} // the lines on which a member of that name is defined
	for i := range chunks {
		for line := chunks[i].Start; line <= chunks[i].End; line++ {
			around[line] = &chunks[i]
		}
		for _, member := range chunks[i].Members {
			declares[member.Line] = declares[member.Line] || member.Name == t.name
		}
	}
	defined := map[*chunk.Chunk]bool{}
	line, counted, listed := 1, 0, 0
	for _, place := range places {
		line += strings.Count(text[counted:place], "\n")
		counted = place
		c := cmp.Or(around[line], &chunk.Chunk{Kind: chunk.Loose, Start: line, End: line})
		switch {
		case !defined[c] && line >= c.Line && defines(c, t.name):
			defined[c] = true // the first time that a definition has its own name, that is no use of it
		case declares[line]:
			declares[line] = false
		case line == listed:
			last := &found.uses[len(found.uses)-1]
			last.sites = append(last.sites, siteAt(place)...)
		default:
			listed = line
			in := Place{f.path, c.Kind, c.Title(), c.Start, c.End}
			found.uses = append(found.uses, Use{In: in, Line: line, Text: excerpt(lines[line-1], t.name), role: f.role, sites: siteAt(place)})
		}
	}
	return found
}

func (t target) definitionsIn(f file, chunks []chunk.Chunk, modules []string) (found []definition) {
	for i := range chunks {
		c := &chunks[i]
		if defines(c, t.name) {
			// A Lua module is a table, whatever its own file calls it.
			inType := c.Owner != "" && f.language.Name != "lua"
			found = append(found, definition{Place{f.path, c.Kind, c.Title(), c.Start, c.End}, c.Owner, inType, modules})
		}
		for _, member := range c.Members {
			if member.Name == t.name {
				title := strings.TrimPrefix(c.Name+"."+member.Name, ".")
				found = append(found, definition{Place{f.path, "member", title, member.Line, member.Line}, c.Name, c.Name != "", modules})
			}
		}
	}
	return found
}

// isOwnTable reports whether a receiver in Lua is the table in which its own file defines the name.
func isOwnTable(f file, r receiver, definitions []definition) bool {
	return f.language.Name == "lua" && !r.bare && slices.ContainsFunc(definitions, func(d definition) bool { return d.owner == r.written })
}

func defines(c *chunk.Chunk, name string) bool {
	return c.Kind != "impl" && (c.Name == name || slices.Contains(c.Also, name))
}

// excerpt returns a copy of a line, or of the part of a long one that has the name.
func excerpt(line, name string) string {
	line = strings.TrimSpace(line)
	if at := strings.Index(line, name); at+len(name) > maxLine {
		line = "…" + strings.ToValidUTF8(line[max(0, at-maxLine/2):], "")
	}
	return strings.Clone(clip.Abbreviate(line, maxLine))
}
