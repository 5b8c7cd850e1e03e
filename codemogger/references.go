package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mcps/mcps/codemogger/internal/source"
	"github.com/mcps/mcps/codemogger/internal/survey"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// pageSize is the most characters of a list of references or of a folder's map, which can go on for ever.
	pageSize = 8000
	// shownDefinitions is how many definitions of a name are listed.
	shownDefinitions = 5
	maxName          = 200
)

type referencesArgs struct {
	Name   string `json:"name" alias:"symbol,query" help:"A function, method or type"`
	Path   string `json:"path,omitempty" alias:"directory" help:"Only in this folder, file or glob"`
	Offset int    `json:"offset,omitempty" min:"0" help:"Uses to skip"`
}

func (h handlers) references(ctx context.Context, args referencesArgs) (tool.Content, error) {
	name := ownName(args.Name)
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, unicode.IsSpace) {
		return tool.Content{}, fmt.Errorf("name %.80q is not one name; give one such as parseConfig, or ask codemogger_search", args.Name)
	}
	keep, err := h.filter(args.Path, "")
	if err != nil {
		return tool.Content{}, err
	}
	roots, notes, err := h.prepare(ctx)
	if err != nil || len(roots) == 0 {
		return tool.Content{Text: nothingIndexed}, err
	}
	var folders []string
	for _, root := range roots {
		folders = append(folders, root.Path)
	}
	found, err := survey.FindReferences(ctx, h.index.Languages, h.index.Protected, folders, name, keep)
	if err != nil {
		return tool.Content{}, err
	}
	scope := strings.Join(folders, ", ")
	if keep != nil {
		scope += fmt.Sprintf(" (only in %.80q)", args.Path)
	}
	head := fmt.Sprintf("Lines that use %s in %s: %d", name, scope, len(found.Uses))
	room := min(h.limit.Room(), pageSize) - clip.NoteRoom
	head += listDefinitions(found.Definitions, room/4)
	if len(found.Uses) > 0 {
		notes = append(notes, fmt.Sprintf("Types are not known, so this goes by name: anything called %s counts.", name))
	}
	notes = append(notes, leftOutNote(found.LeftOut)...)
	body, next := listUses(found.Uses, args.Offset, room-clip.Size(head+strings.Join(notes, "\n")))
	if next < len(found.Uses) {
		notes = append(notes, fmt.Sprintf("For the other %d, call again with offset=%d.", len(found.Uses)-next, next))
	}
	return tool.Content{Text: head + body + ending(notes)}, nil
}

// ownName returns Close for Server.Close(), Server::Close and the like.
func ownName(given string) string {
	given = strings.TrimSuffix(strings.Trim(given, "` \t\n"), "()")
	return given[strings.LastIndexAny(given, `.:#>\`)+1:]
}

func listDefinitions(all []survey.Place, room int) string {
	if len(all) == 0 {
		return "\nNo definition of it was found there."
	}
	var list strings.Builder
	for i, place := range all {
		line := "\nDefined at " + describe(place)
		room -= clip.Size(line)
		if i == shownDefinitions || i > 0 && room < 0 {
			fmt.Fprintf(&list, "\nand %d more definitions, which codemogger_search lists.", len(all)-i)
			break
		}
		list.WriteString(line)
	}
	return list.String()
}

// listUses puts as many uses as fit under the definitions that they stand in, and returns the offset of the next.
func listUses(all []survey.Use, offset, room int) (text string, next int) {
	var list strings.Builder
	for next = offset; next < len(all); next++ {
		use := all[next]
		line := fmt.Sprintf("\n%5d| %s", use.Line, use.Text)
		if next == offset || use.In != all[next-1].In {
			line = "\n\n" + describe(use.In) + line
		}
		room -= clip.Size(line)
		if room < 0 && next > offset {
			break
		}
		list.WriteString(line)
	}
	return list.String(), next
}

func describe(p survey.Place) string {
	return strings.TrimSpace(fmt.Sprintf("%s:%d-%d  [%s] %s", p.Path, p.Start, p.End, p.Kind, p.Title))
}

// leftOutNote returns a line that counts what was not read, or none.
func leftOutNote(counts map[source.Reason]int) []string {
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		if counts[reason] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[reason], reason))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return []string{"Left out: " + strings.Join(parts, ", ")}
}
