package main

import (
	"cmp"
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
	// firstUnsure is how many unsure uses are listed unasked, and shownReceivers how many of their receivers are named.
	firstUnsure    = 12
	shownReceivers = 6
)

type referencesArgs struct {
	Name   string `json:"name" alias:"symbol,query" help:"A function, type or Type.method"`
	Path   string `json:"path,omitempty" alias:"directory" help:"Only in this folder, file or glob"`
	Offset int    `json:"offset,omitempty" min:"0" help:"Uses to skip"`
}

func (h handlers) references(ctx context.Context, args referencesArgs) (tool.Content, error) {
	owner, name := splitName(args.Name)
	if name == "" || len(args.Name) > maxName || strings.ContainsFunc(name, unicode.IsSpace) {
		return tool.Content{}, fmt.Errorf("name %.80q is not one name; give one such as parseConfig, or search for the words", args.Name)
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
	found, err := survey.FindReferences(ctx, h.index.Languages, h.index.Protected, folders, owner, name, keep)
	if err != nil {
		return tool.Content{}, err
	}
	scope := strings.Join(folders, ", ")
	if keep != nil {
		scope += fmt.Sprintf(" (only in %.80q)", args.Path)
	}
	list := referenceList{References: found, owner: owner, name: name}
	if len(folders) == 1 {
		list.root = folders[0]
	}
	return tool.Content{Text: list.reply(scope, notes, args.Offset, min(h.limit.Room(), pageSize)-clip.NoteRoom)}, nil
}

// splitName returns Server and Close for http.Server.Close(), Server::Close, (*Server).Close and the like.
func splitName(given string) (owner, name string) {
	parts := strings.FieldsFunc(strings.Trim(given, "` \t\n"), func(r rune) bool { return strings.ContainsRune(`.:#>\()*`, r) })
	if len(parts) == 0 {
		return "", ""
	}
	if len(parts) > 1 {
		owner = strings.Trim(parts[len(parts)-2], "$-")
	}
	return owner, parts[len(parts)-1]
}

// A referenceList is the answer to one call.
type referenceList struct {
	survey.References
	owner, name string
	root        string // where paths start, or empty if they are shown whole
}

func (l referenceList) title() string { return strings.TrimPrefix(l.owner+"."+l.name, ".") }

func (l referenceList) reply(scope string, notes []string, offset, room int) string {
	sure := slices.IndexFunc(l.Uses, func(use survey.Use) bool { return use.Certainty != survey.Sure })
	if sure < 0 {
		sure = len(l.Uses)
	}
	head := fmt.Sprintf("Lines that use %s in %s: %d", l.title(), scope, sure)
	end := len(l.Uses)
	if sure < len(l.Uses) {
		head += fmt.Sprintf(", and %d that may", len(l.Uses)-sure)
		if offset <= sure {
			end = min(end, sure+firstUnsure)
		}
	}
	head += l.listDefinitions(room / 4)
	if l.owner == "" && len(l.Uses) > 0 && len(l.Definitions) != 1 {
		notes = append(notes, fmt.Sprintf("Anything called %s counts. To narrow that, ask for Type.%s.", l.name, l.name))
	}
	if l.Elsewhere > 0 {
		notes = append(notes, fmt.Sprintf("Lines left out because they use another %s: %d. The name alone lists them too.", l.name, l.Elsewhere))
	}
	notes = append(notes, leftOutNote(l.LeftOut)...)
	body, next := l.listUses(offset, sure, end, room-clip.Size(head+strings.Join(notes, "\n")))
	if next < len(l.Uses) {
		notes = append(notes, fmt.Sprintf("For the other %d, call again with offset=%d.", len(l.Uses)-next, next))
	}
	return head + body + ending(notes)
}

func (l referenceList) listDefinitions(room int) string {
	switch {
	case len(l.Definitions) > 0:
	case l.Unparsed > 0:
		return fmt.Sprintf("\nNo definition was recognised, but files with that name in them were not parsed whole: %d.", l.Unparsed)
	default:
		return "\nNo definition of it was found there."
	}
	var list strings.Builder
	for i, place := range l.Definitions {
		line := fmt.Sprintf("\nDefined at %s:%d-%d", from(l.root, place.Path), place.Start, place.End)
		if place.Title != l.title() {
			line += " as " + place.Title
		}
		room -= clip.Size(line)
		if i == shownDefinitions || i > 0 && room < 0 {
			fmt.Fprintf(&list, "\nand %d more definitions, which codemogger_search lists.", len(l.Definitions)-i)
			break
		}
		list.WriteString(line)
	}
	return list.String()
}

// listUses puts as many uses as fit under their files and the definitions that they stand in, and returns the offset of the next.
// Those from sure on are set apart.
func (l referenceList) listUses(offset, sure, end, room int) (text string, next int) {
	var list strings.Builder
	for next = offset; next < end; next++ {
		use := l.Uses[next]
		var lines string
		if next == max(sure, offset) {
			lines = "\n\nUnsure, the likeliest first. The syntax does not show whose these are" + listReceivers(l.Uses[sure:]) + ":"
		}
		newFile := next == offset || next == sure || use.In.Path != l.Uses[next-1].In.Path
		if newFile {
			lines += "\n\n" + from(l.root, use.In.Path)
		}
		switch {
		case use.In.Title != "" && (newFile || use.In != l.Uses[next-1].In):
			lines += fmt.Sprintf("\nin %s, %d-%d", use.In.Title, use.In.Start, use.In.End)
		case use.In.Title == "" && !newFile && l.Uses[next-1].In.Title != "":
			lines += "\nat the top level"
		}
		lines += fmt.Sprintf("\n%5d| %s", use.Line, use.Text)
		room -= clip.Size(lines)
		if room < 0 && next > offset {
			break
		}
		list.WriteString(lines)
	}
	return list.String(), next
}

// listReceivers counts the commonest names before the dot, by which a reader can mostly tell whether to go on.
func listReceivers(uses []survey.Use) string {
	counts := map[string]int{}
	for _, use := range uses {
		if use.Receiver != "" {
			counts[use.Receiver]++
		}
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	var parts []string
	for _, name := range names[:min(len(names), shownReceivers)] {
		parts = append(parts, fmt.Sprintf("%d on %.30s", counts[name], name))
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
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
