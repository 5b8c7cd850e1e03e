package main

import (
	"fmt"
	"net/url"
	"strconv"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

const (
	maxRows       = 500 // asked of Jellyfin at a time
	shortOverview = 200
)

type row struct {
	ID              string  `json:"id"`
	Name            string  `json:"name"`
	Type            string  `json:"type,omitempty"`
	SeriesName      string  `json:"series_name,omitempty"`
	SeriesID        string  `json:"series_id,omitempty"`
	SeasonName      string  `json:"season_name,omitempty"`
	SeasonNumber    *int    `json:"season_number,omitempty"`
	IndexNumber     *int    `json:"index_number,omitempty"`
	Album           string  `json:"album,omitempty"`
	Artist          string  `json:"artist,omitempty"`
	Year            int     `json:"year,omitempty"`
	CommunityRating float64 `json:"community_rating,omitempty"`
	OfficialRating  string  `json:"official_rating,omitempty"`
	RuntimeSeconds  int     `json:"runtime_seconds,omitempty"`
	ChildCount      int     `json:"child_count,omitempty"`
	Played          *bool   `json:"played,omitempty"`
	Favorite        bool    `json:"favorite,omitempty"`
	PositionSeconds int     `json:"position_seconds,omitempty"`
	Overview        string  `json:"overview,omitempty"`
}

func newRow(i jf.Item) row {
	r := row{
		ID: i.ID, Name: i.Name, Type: i.Type, SeriesName: i.SeriesName, SeriesID: i.SeriesID, SeasonName: i.SeasonName,
		IndexNumber: i.IndexNumber, Album: i.Album, Artist: i.AlbumArtist, Year: i.ProductionYear, ChildCount: i.ChildCount,
		CommunityRating: i.CommunityRating, OfficialRating: i.OfficialRating, RuntimeSeconds: i.RunTimeTicks.Seconds(),
		Overview: clip.Abbreviate(i.Overview, shortOverview),
	}
	if i.Type == "Episode" { // of a track, it is the disc
		r.SeasonNumber = i.ParentIndexNumber
	}
	if u := i.UserData; u != nil {
		r.Played = &u.Played
		r.Favorite = u.IsFavorite
		r.PositionSeconds = u.PlaybackPositionTicks.Seconds()
	}
	return r
}

// title names an item in a sentence.
func title(i jf.Item) string {
	switch {
	case i.SeriesName != "" && i.ParentIndexNumber != nil && i.IndexNumber != nil:
		return fmt.Sprintf("%s S%02dE%02d %s", i.SeriesName, *i.ParentIndexNumber, *i.IndexNumber, i.Name)
	case i.SeriesName != "":
		return i.SeriesName + " " + i.Name
	}
	return i.Name
}

type pageArgs struct {
	Offset int `json:"offset,omitempty" alias:"start_index" min:"0" help:"Items to skip"`
	Limit  int `json:"limit,omitempty" default:"20" min:"1" help:"Most items to return"`
}

func window(offset, limit int) url.Values {
	return url.Values{"startIndex": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(min(limit, maxRows))}}
}

type itemList struct {
	Items []row `json:"items"`
	tool.Page
	Note string `json:"note,omitempty"`
}

// page returns as much as fits of a page that Jellyfin made.
func (l *library) page(list jf.List, offset int) itemList {
	rows := tool.Fit(convert(list.Items, newRow), l.room)
	total := list.TotalRecordCount
	if len(rows) > 0 {
		total = max(total, offset+len(list.Items))
	}
	return itemList{Items: rows, Page: tool.NewPage(offset, len(rows), total)}
}

func convert[From, To any](items []From, f func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = f(item)
	}
	return converted
}
