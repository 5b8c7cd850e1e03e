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
	role source.Role
}

// References are all that was found of a name.
type References struct {
	Definitions []Place
	// Uses has those in source before those in tests and examples.
	Uses    []Use
	LeftOut LeftOut
}

// FindReferences looks for a name in the files below some folders that keep, which may be nil, accepts.
func FindReferences(
	ctx context.Context, languages chunk.Languages, protected *protect.List,
	folders []string, name string, keep func(path, relative string) bool,
) (References, error) {
	all := References{LeftOut: LeftOut{}}
	seen := map[string]bool{} // one folder may lie in another
	p := pass[References]{
		languages: languages, protected: protected,
		leftOut: all.LeftOut,
		wants: func(f file, text string) bool {
			return strings.Contains(text, name) && (keep == nil || keep(f.path, f.relative))
		},
		examine: func(f file, text string) References { return referencesIn(f, text, name) },
		collect: func(f file, found References) {
			if !seen[f.path] {
				seen[f.path] = true
				all.Definitions = append(all.Definitions, found.Definitions...)
				all.Uses = append(all.Uses, found.Uses...)
			}
		},
	}
	for _, folder := range folders {
		if err := p.run(ctx, folder); err != nil {
			return References{}, err
		}
	}
	slices.SortStableFunc(all.Uses, func(a, b Use) int { return cmp.Compare(a.role, b.role) })
	return all, nil
}

func referencesIn(f file, text, name string) (found References) {
	places := f.language.Uses(text, name)
	if len(places) == 0 {
		return found
	}
	lines := chunk.Lines(text)
	chunks := f.language.Split(text)
	// Chunks come before those inside them, so each line ends up with its innermost.
	around := make([]*chunk.Chunk, len(lines)+1)
	for i := range chunks {
		for line := chunks[i].Start; line <= chunks[i].End; line++ {
			around[line] = &chunks[i]
		}
	}
	defined := map[*chunk.Chunk]bool{}
	line, counted, listed := 1, 0, 0
	for _, place := range places {
		line += strings.Count(text[counted:place], "\n")
		counted = place
		c := cmp.Or(around[line], &chunk.Chunk{Kind: chunk.Loose, Start: line, End: line})
		in := Place{f.path, c.Kind, c.Title(), c.Start, c.End}
		// The first time that a definition has its own name, that is no use of it.
		if !defined[c] && line >= c.Line && defines(c, name) {
			defined[c] = true
			found.Definitions = append(found.Definitions, in)
		} else if line != listed {
			listed = line
			found.Uses = append(found.Uses, Use{in, line, excerpt(lines[line-1], name), f.role})
		}
	}
	return found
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
