package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/search/lookup"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/fold"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

// comparedHits is how many of Jellyfin's hits a name is compared with.
const comparedHits = 50

var itemsByName = lookup.Kind[jf.Item]{
	Noun: "title",
	Names: func(item jf.Item) []string {
		r := newRow(item)
		if r.Year == 0 {
			return []string{r.Name}
		}
		return []string{r.Name, fmt.Sprint(r.Name, " ", r.Year)}
	},
	Label: func(item jf.Item) string {
		r := newRow(item)
		if r.Year == 0 {
			return fmt.Sprintf("%.80q (%s, id %s)", r.Name, r.Type, r.ID)
		}
		return fmt.Sprintf("%.80q (%s of %d, id %s)", r.Name, r.Type, r.Year, r.ID)
	},
}

var playersByName = lookup.Kind[jf.Session]{
	Noun:  "player",
	Names: func(s jf.Session) []string { return []string{s.DeviceName, s.Client, s.UserName + " " + s.DeviceName} },
	Label: func(s jf.Session) string { return fmt.Sprintf("%.80q (id %s)", s.DeviceName, s.ID) },
}

// withNames lets every tool take a title for an item's id, and a loose name for a player's.
func (l *library) withNames(tools []tool.Tool) []tool.Tool {
	for i, t := range tools {
		least := lookup.Near
		if t.Effect != tool.Reads {
			least = lookup.Part
		}
		tools[i] = t.Resolving("item_id", l.idOf("", least)).Resolving("series_id", l.idOf("Series", least)).Resolving("session_id", l.playerID)
	}
	return tools
}

func (l *library) idOf(types string, least lookup.Fit) tool.Resolver {
	return func(ctx context.Context, given string) (id, sentence string, err error) {
		if jf.CheckID("", given) == nil {
			return given, "", nil
		}
		hits, err := l.hitsFor(ctx, given, types)
		if err != nil {
			return "", "", err
		}
		if len(hits) == 0 {
			return "", "", fmt.Errorf("the library has nothing called %.100q; search or browse_library shows what there is", given)
		}
		// A search gives no years, which tell a film from its remake.
		if err := l.jf.Complete(ctx, hits); err != nil {
			return "", "", err
		}
		item, sentence, err := itemsByName.One(given, hits, least)
		return item.ID, sentence, err
	}
}

// hitsFor searches for a name and, since Jellyfin wants every letter of it, failing that for its longest word.
func (l *library) hitsFor(ctx context.Context, name, types string) (hits []jf.Item, err error) {
	terms := []string{strings.TrimSpace(name)}
	if parts := strings.Fields(fold.Text(name)); len(parts) > 1 {
		terms = append(terms, slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) }))
	}
	for _, term := range terms {
		query, err := l.within(ctx, scope{ItemTypes: types}, comparedHits)
		if err != nil {
			return nil, err
		}
		query.Set("searchTerm", clip.Head(term, 200))
		hits, err = l.jf.Search(ctx, query)
		hits = slices.DeleteFunc(hits, func(item jf.Item) bool { return item.Type == "Person" && types == "" && len(hits) > 1 })
		if err != nil || len(hits) > 0 {
			return hits, err
		}
	}
	return nil, nil
}

// playerID leaves what it cannot place to player, whose errors say more.
func (l *library) playerID(ctx context.Context, given string) (id, sentence string, err error) {
	all, _, err := l.jf.Sessions(ctx)
	name := strings.TrimSpace(given)
	isIt := func(s jf.Session) bool { return strings.EqualFold(s.ID, name) || strings.EqualFold(s.DeviceName, name) }
	if err != nil || slices.ContainsFunc(all, isIt) {
		return given, "", err
	}
	if _, fit := playersByName.Best(given, listening(all)); fit < lookup.Around {
		return given, "", nil
	}
	player, sentence, err := playersByName.One(given, listening(all), lookup.Around)
	return player.ID, sentence, err
}
