package jf

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
)

// Ticks is a time in Jellyfin's unit of 100 ns.
type Ticks int64

// Second is one second.
const Second Ticks = 10_000_000

// Seconds rounds down to whole seconds.
func (t Ticks) Seconds() int { return int(t / Second) }

// An Item is anything in a library, or a library.
type Item struct {
	ID                              string `json:"Id"`
	SeriesID                        string `json:"SeriesId"`
	Name, Type, MediaType, Overview string
	CollectionType, OfficialRating  string
	LocationType                    string
	IsFolder                        *bool
	SeriesName, SeasonName          string
	Album, AlbumArtist              string
	ProductionYear, ChildCount      int
	IndexNumber, ParentIndexNumber  *int // 0 is real: season 0 holds the specials
	CommunityRating                 float64
	RunTimeTicks                    Ticks
	UserData                        *UserData

	Genres       []string
	Studios      []struct{ Name string }
	People       []struct{ Name, Role, Type string }
	ProviderIDs  map[string]string `json:"ProviderIds"`
	MediaSources []MediaSource
}

// UserData is what one user has done with an item.
type UserData struct {
	Played, IsFavorite    bool
	PlaybackPositionTicks Ticks
}

// A MediaSource is one file of an item.
type MediaSource struct {
	Name, Container string
	Size            int64
	MediaStreams    []struct {
		Type, Codec   string
		Width, Height int
	}
}

// A List is a page of items.
type List struct {
	Items            []Item
	TotalRecordCount int
}

func forRows(query url.Values) url.Values {
	// Unless it is told not to, Jellyfin may list a collection in place of the films in it.
	all := url.Values{"fields": {"Overview"}, "enableImages": {"false"}, "collapseBoxSetItems": {"false"}}
	maps.Copy(all, query)
	return all
}

// List reads a route that answers with a page of items.
func (c *Client) List(ctx context.Context, path httpclient.Path, query url.Values) (List, error) {
	var list List
	err := c.asUser(ctx, "", path, forRows(query), &list)
	if err == nil && list.Items == nil {
		err = c.web.Unexpected("has no items")
	}
	return list, err
}

// Libraries returns those that the user may see.
func (c *Client) Libraries(ctx context.Context) (List, error) {
	switch err := c.NeedUser(ctx); {
	case errors.Is(err, ErrNoUser):
		return c.List(ctx, httpclient.At("/Library/MediaFolders"), nil)
	case err != nil:
		return List{}, err
	}
	return c.List(ctx, httpclient.At("/UserViews"), nil)
}

// Latest returns what was added last.
func (c *Client) Latest(ctx context.Context, query url.Values) ([]Item, error) {
	switch err := c.NeedUser(ctx); {
	case errors.Is(err, ErrNoUser):
		query = maps.Clone(query)
		maps.Copy(query, url.Values{"recursive": {"true"}, "isMissing": {"false"}, "sortBy": {"DateCreated"}, "sortOrder": {"Descending"}})
		query.Set("includeItemTypes", cmp.Or(query.Get("includeItemTypes"), "Movie,Episode,MusicAlbum,Book,AudioBook,MusicVideo,Video"))
		list, err := c.List(ctx, httpclient.At("/Items"), query)
		return list.Items, err
	case err != nil:
		return nil, err
	}
	// This route takes any parent that is no folder for none.
	if id := query.Get("parentId"); id != "" {
		parent, err := c.Item(ctx, id)
		if err != nil {
			return nil, err
		}
		if parent.IsFolder != nil && !*parent.IsFolder {
			return nil, c.web.Failure(httpclient.NotFound, "")
		}
	}
	var items []Item
	err := c.asUser(ctx, "", httpclient.At("/Items/Latest"), forRows(query), &items)
	return items, err
}

// Search returns the best matches, with little more than their names. Jellyfin
// applies the limit before it counts or skips any, so it has neither pages nor a total.
func (c *Client) Search(ctx context.Context, query url.Values) ([]Item, error) {
	var reply struct {
		SearchHints []struct {
			Item
			Series string
		}
	}
	if err := c.asUser(ctx, "", httpclient.At("/Search/Hints"), query, &reply); err != nil {
		return nil, err
	}
	if reply.SearchHints == nil {
		return nil, c.web.Unexpected("has no search hints")
	}
	var items []Item
	for _, hint := range reply.SearchHints {
		hint.SeriesName = hint.Series
		items = append(items, hint.Item)
	}
	return items, nil
}

// Complete fills in the ratings, overviews and watched state of what Search found.
func (c *Client) Complete(ctx context.Context, items []Item) error {
	var ids []string
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	if len(ids) == 0 {
		return nil
	}
	full, err := c.List(ctx, httpclient.At("/Items"), url.Values{"ids": {strings.Join(ids, ",")}})
	for _, item := range full.Items {
		if i := slices.Index(ids, item.ID); i >= 0 {
			items[i] = item
		}
	}
	return err
}

// Item returns all that is known of an item.
func (c *Client) Item(ctx context.Context, id string) (item Item, err error) {
	user, err := c.User(ctx)
	if err != nil {
		return item, err
	}
	if user.ID != "" {
		err = c.asUser(ctx, "", httpclient.At("/Items/{}", id), nil, &item)
		if err == nil && item.ID == "" {
			err = c.web.Unexpected("is not an item")
		}
		return item, err
	}
	list, err := c.List(ctx, httpclient.At("/Items"), url.Values{
		"ids":    {id},
		"fields": {"Overview,Genres,People,Studios,ProviderIds,MediaSources,ChildCount"},
	})
	if err != nil {
		return item, c.notJellyfin(err)
	}
	if len(list.Items) == 0 || !SameID(list.Items[0].ID, id) {
		return item, c.web.Failure(httpclient.NotFound, "")
	}
	return list.Items[0], nil
}

// Mark sets or clears a mark of the user's, and returns the marks as they then are.
func (c *Client) Mark(ctx context.Context, path httpclient.Path, on bool) (UserData, error) {
	if err := c.NeedUser(ctx); err != nil {
		return UserData{}, err
	}
	method := http.MethodDelete
	if on {
		method = http.MethodPost
	}
	var data UserData
	err := c.asUser(ctx, method, path, nil, &data)
	return data, err
}
