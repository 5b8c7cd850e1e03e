package main

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/mcps/mcps/internal/text/fold"
)

// maxSuggestions is how many names are offered for one that nobody has.
const maxSuggestions = 5

// spellPerson returns a name as Jellyfin spells it, because its filter compares names exactly while its
// search does not. If nobody has the name, that comes back unchanged, and the note says so.
func (l *library) spellPerson(ctx context.Context, typed string) (name, note string) {
	people, err := l.jf.Search(ctx, url.Values{
		"searchTerm":       {strings.Join(strings.Fields(typed), " ")},
		"includeItemTypes": {"Person"},
		"limit":            {fmt.Sprint(maxHits)},
	})
	if err != nil {
		return typed, fmt.Sprintf("The spelling of person could not be checked: %v.", err)
	}
	var others []string
	for _, person := range people {
		switch {
		case person.Name == typed:
			return typed, ""
		case fold.Text(person.Name) == fold.Text(typed):
			return person.Name, fmt.Sprintf("person was taken as %q.", person.Name)
		}
		others = append(others, person.Name)
	}
	if len(others) == 0 {
		return typed, "No person has that name; search with item_types=Person takes a part of one."
	}
	return typed, "No person has that full name; did you mean " + strings.Join(others[:min(len(others), maxSuggestions)], " or ") + "?"
}
