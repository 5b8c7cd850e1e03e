package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/note"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

// maxHits keeps the ids of a page of hits within the length of a URL.
const maxHits = 100

type scope struct {
	ParentID  string `json:"parent_id,omitempty" help:"Only inside this library, series or folder"`
	ItemTypes string `json:"item_types,omitempty" is:"commas" help:"Such as Movie, Series, Episode, MusicAlbum or Audio; comma-separated"`
}

func (s scope) parent() idArgument { return idArgument{"parent_id", s.ParentID, "library or folder"} }

// within returns the query for the first limit items of a scope.
func (l *library) within(ctx context.Context, s scope, limit int) (url.Values, error) {
	types, err := itemTypes().parse(s.ItemTypes)
	if err != nil {
		return nil, err
	}
	query := url.Values{"parentId": {s.ParentID}, "includeItemTypes": {types}, "limit": {fmt.Sprint(min(limit, maxRows))}}
	return query, l.mayOpen(ctx, s.parent())
}

type searchArgs struct {
	Query string `json:"query" help:"A name or part of one"`
	scope
	pageArgs
}

func (l *library) search(ctx context.Context, in searchArgs) (itemList, error) {
	term := strings.TrimSpace(in.Query)
	if term == "" {
		return itemList{}, errors.New("query must not be blank; browse_library lists items without one")
	}
	in.Limit = min(in.Limit, maxHits)
	query, err := l.within(ctx, in.scope, in.reach())
	if err != nil {
		return itemList{}, err
	}
	query.Set("searchTerm", term)
	items, err := l.jf.Search(ctx, query)
	if err != nil {
		return itemList{}, in.parent().explain(err)
	}
	page := items[min(in.Offset, len(items)):]
	if err := l.jf.Complete(ctx, page[:min(in.Limit, len(page))]); err != nil {
		return itemList{}, err
	}
	return l.cut(items, in.pageArgs), nil
}

type browseArgs struct {
	scope
	Genres     string  `json:"genres,omitempty" is:"commas" help:"Any of these, as in Action,Comedy"`
	Years      string  `json:"years,omitempty" is:"commas" help:"As in 2019,2021 or 1990-1999"`
	Person     string  `json:"person,omitempty" help:"The full name of an actor or director"`
	MinRating  float64 `json:"min_rating,omitempty" min:"0" max:"10" help:"Lowest community rating"`
	Only       string  `json:"only,omitempty" enum:"all,watched,unwatched,favorites" default:"all" help:"By the user's marks"`
	SortBy     string  `json:"sort_by,omitempty" is:"commas" default:"SortName" help:"Such as DateCreated, PremiereDate, CommunityRating, Runtime or Random"`
	SortOrder  string  `json:"sort_order,omitempty" default:"Ascending" help:"Ascending or Descending"`
	StartIndex int     `json:"start_index,omitempty" alias:"offset" min:"0" help:"Items to skip"`
	Limit      int     `json:"limit,omitempty" default:"20" min:"1" help:"Most items to return"`
}

type browseResult struct {
	itemList
	TotalCount int `json:"total_count"`
	StartIndex int `json:"start_index"`
}

func (in browseArgs) filters() (url.Values, error) {
	years, badYears := parseYears(in.Years)
	sortBy, badKey := sortKeys().parse(in.SortBy)
	order, badOrder := sortOrders().parse(in.SortOrder)
	query := url.Values{
		"recursive": {"true"}, "isMissing": {"false"}, "years": {years}, "sortBy": {sortBy}, "sortOrder": {order}, "person": {in.Person},
		"genres": {strings.Join(tool.SplitCommas(strings.ReplaceAll(in.Genres, "|", ",")), "|")}, "startIndex": {fmt.Sprint(in.StartIndex)},
	}
	if in.MinRating > 0 {
		query.Set("minCommunityRating", fmt.Sprint(in.MinRating))
	}
	switch in.Only {
	case "watched", "unwatched":
		query.Set("isPlayed", fmt.Sprint(in.Only == "watched"))
	case "favorites":
		query.Set("isFavorite", "true")
	}
	return query, errors.Join(badYears, badKey, badOrder)
}

func (l *library) browse(ctx context.Context, in browseArgs) (browseResult, error) {
	filters, err := in.filters()
	if err == nil && in.Only != "all" {
		err = l.jf.NeedUser(ctx)
	}
	if err != nil {
		return browseResult{}, err
	}
	query, err := l.within(ctx, in.scope, in.Limit)
	if err != nil {
		return browseResult{}, err
	}
	maps.Copy(query, filters)
	list, err := l.jf.List(ctx, httpclient.At("/Items"), query)
	var notes []string
	if err == nil && list.TotalRecordCount == 0 && in.Person != "" {
		name, note := l.spellPerson(ctx, in.Person)
		if name != in.Person {
			query.Set("person", name)
			list, err = l.jf.List(ctx, httpclient.At("/Items"), query)
		}
		notes = append(notes, note)
	}
	page := l.page(list, in.StartIndex)
	if in.ItemTypes == "" && page.Truncated {
		notes = append(notes, "Every type of item is listed; item_types narrows that.")
	}
	page.Note = note.Join(notes...)
	return browseResult{page, page.Total, in.StartIndex}, in.parent().explain(err)
}

type latestArgs struct {
	scope
	pageArgs
}

func (l *library) getLatest(ctx context.Context, in latestArgs) (itemList, error) {
	query, err := l.within(ctx, in.scope, in.reach())
	if err != nil {
		return itemList{}, err
	}
	items, err := l.jf.Latest(ctx, query)
	if err != nil {
		return itemList{}, in.parent().explain(err)
	}
	list := l.cut(items, in.pageArgs)
	user, err := l.jf.User(ctx)
	if user.Configuration.HidePlayedInLatest {
		list.Note = strings.TrimSpace(list.Note + " Watched items are left out, by this user's setting in Jellyfin; " +
			"browse_library with sort_by=DateCreated and sort_order=Descending includes them.")
	}
	return list, err
}

// reach is how many items to ask of a route that has no pages: one more shows whether there are more.
func (p pageArgs) reach() int { return min(p.Offset, maxRows) + min(p.Limit, maxRows) + 1 }

// cut makes a page of the items from such a route.
func (l *library) cut(items []jf.Item, in pageArgs) itemList {
	rows, page := tool.Paginate(convert(items, newRow), tool.PageArgs(in), l.room)
	list := itemList{Items: rows, Page: page}
	switch {
	case len(items) >= maxRows:
		list.Note = fmt.Sprintf("total is a lower bound, and only the first %d can be listed; narrow with item_types or parent_id.", maxRows)
	case len(items) >= in.reach():
		list.Note = "total is a lower bound."
	}
	return list
}

type similarArgs struct {
	itemArgs
	Limit int `json:"limit,omitempty" default:"10" min:"1" help:"Most items to return"`
}

func (l *library) getSimilar(ctx context.Context, in similarArgs) (itemList, error) {
	if err := in.id().check(); err != nil {
		return itemList{}, err
	}
	list, err := l.jf.List(ctx, httpclient.At("/Items/{}/Similar", in.ItemID), url.Values{"limit": {fmt.Sprint(min(in.Limit, maxRows))}})
	page := l.page(jf.List{Items: list.Items}, 0)
	page.NextOffset = 0 // each request draws other items
	if page.Truncated {
		page.Note = "The others did not fit the output limit; another call draws other items."
	}
	if err == nil && page.Count == 0 {
		page.Note = "None. Episodes, people and genres never have any; for an episode, give its series_id."
	}
	return page, in.id().explain(err)
}

func (l *library) getResume(ctx context.Context, in pageArgs) (itemList, error) {
	if err := l.jf.NeedUser(ctx); err != nil {
		return itemList{}, err
	}
	list, err := l.jf.List(ctx, httpclient.At("/UserItems/Resume"), window(in.Offset, in.Limit))
	return l.page(list, in.Offset), err
}

type libraryRow struct {
	ID             string `json:"id"`
	Name           string `json:"name"`
	CollectionType string `json:"collection_type"`
}

type libraryList struct {
	Libraries []libraryRow `json:"libraries"`
	tool.Page
}

func (l *library) listLibraries(ctx context.Context, in tool.PageArgs) (libraryList, error) {
	list, err := l.jf.Libraries(ctx)
	rows, page := tool.Paginate(convert(list.Items, func(i jf.Item) libraryRow {
		return libraryRow{i.ID, i.Name, cmp.Or(i.CollectionType, "mixed")}
	}), in, l.room)
	return libraryList{rows, page}, err
}
