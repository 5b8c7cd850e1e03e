package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"github.com/mcps/mcps/internal/tool"
	"github.com/mcps/mcps/internal/web"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

// maxHits keeps the ids of a page of hits within the length of a URL.
const maxHits = 100

type scope struct {
	ParentID  string `json:"parent_id,omitempty" help:"Only inside this library, series or folder"`
	ItemTypes string `json:"item_types,omitempty" is:"commas" help:"Such as Movie, Series, Episode, MusicAlbum or Audio; comma-separated"`
}

func (s scope) query(offset, limit int) (url.Values, error) {
	types, err := itemTypes().parse(s.ItemTypes)
	query := window(offset, limit)
	query.Set("parentId", s.ParentID)
	query.Set("includeItemTypes", types)
	return query, errors.Join(err, checkIDs("parent_id", s.ParentID))
}

func (s scope) explain(err error) error {
	return unknownID(err, "parent_id", s.ParentID, "library or folder")
}

type searchArgs struct {
	Query string `json:"query" help:"A name or part of one"`
	scope
	pageArgs
}

func (l *library) search(ctx context.Context, in searchArgs) (itemList, error) {
	query, err := in.query(in.Offset, min(in.Limit, maxHits))
	if query.Set("searchTerm", strings.TrimSpace(in.Query)); query.Get("searchTerm") == "" {
		err = errors.New("query must not be blank; browse_library lists items without one")
	}
	if err != nil {
		return itemList{}, err
	}
	list, err := l.jf.Search(ctx, query)
	return l.page(list, in.Offset), in.explain(err)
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
	query, badScope := in.query(in.StartIndex, in.Limit)
	years, badYears := parseYears(in.Years)
	sortBy, badKey := sortKeys().parse(in.SortBy)
	order, badOrder := sortOrders().parse(in.SortOrder)
	maps.Copy(query, url.Values{
		"recursive": {"true"}, "isMissing": {"false"}, "years": {years}, "sortBy": {sortBy}, "sortOrder": {order}, "person": {in.Person},
		"genres": {strings.Join(tool.SplitCommas(strings.ReplaceAll(in.Genres, "|", ",")), "|")},
	})
	if in.MinRating > 0 {
		query.Set("minCommunityRating", fmt.Sprint(in.MinRating))
	}
	switch in.Only {
	case "watched", "unwatched":
		query.Set("isPlayed", fmt.Sprint(in.Only == "watched"))
	case "favorites":
		query.Set("isFavorite", "true")
	}
	return query, errors.Join(badScope, badYears, badKey, badOrder)
}

func (l *library) browse(ctx context.Context, in browseArgs) (browseResult, error) {
	query, err := in.filters()
	if err == nil && in.Only != "all" {
		err = l.jf.NeedUser(ctx)
	}
	if err != nil {
		return browseResult{}, err
	}
	list, err := l.jf.List(ctx, web.At("/Items"), query)
	page := l.page(list, in.StartIndex)
	if in.ItemTypes == "" && page.Truncated {
		page.Note = "Every type of item is listed; item_types narrows that."
	}
	return browseResult{page, page.Total, in.StartIndex}, in.explain(err)
}

type latestArgs struct {
	scope
	pageArgs
}

func (l *library) getLatest(ctx context.Context, in latestArgs) (itemList, error) {
	query, err := in.query(0, in.reach())
	if err != nil {
		return itemList{}, err
	}
	query.Del("startIndex")
	items, err := l.jf.Latest(ctx, query)
	return l.cut(items, in.pageArgs), in.explain(err)
}

// reach is how many items to ask of a route that has no pages: one more shows whether there are more.
func (p pageArgs) reach() int { return min(p.Offset, maxRows) + min(p.Limit, maxRows) + 1 }

func (l *library) cut(items []jf.Item, in pageArgs) itemList {
	rows, page := tool.Paginate(convert(items, newRow), tool.PageArgs(in), l.room)
	list := itemList{Items: rows, Page: page}
	if len(items) >= min(in.reach(), maxRows) {
		list.Note = "total is a lower bound."
	}
	return list
}

type similarArgs struct {
	itemArgs
	Limit int `json:"limit,omitempty" default:"10" min:"1" help:"Most items to return"`
}

func (l *library) getSimilar(ctx context.Context, in similarArgs) (itemList, error) {
	if err := jf.CheckID("item_id", in.ItemID); err != nil {
		return itemList{}, err
	}
	list, err := l.jf.List(ctx, web.At("/Items/{}/Similar", in.ItemID), url.Values{"limit": {fmt.Sprint(min(in.Limit, maxRows))}})
	page := l.page(jf.List{Items: list.Items}, 0)
	page.NextOffset = 0 // each request draws other items
	if err == nil && page.Count == 0 {
		page.Note = "None. Episodes, people and genres never have any; for an episode, give its series_id."
	}
	return page, in.explain(err)
}

func (l *library) getResume(ctx context.Context, in pageArgs) (itemList, error) {
	if err := l.jf.NeedUser(ctx); err != nil {
		return itemList{}, err
	}
	list, err := l.jf.List(ctx, web.At("/UserItems/Resume"), window(in.Offset, in.Limit))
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
