package main

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

// ofSeries lists parts of one series, without the id that the caller gave.
func (l *library) ofSeries(ctx context.Context, path httpclient.Path, query url.Values) (jf.List, error) {
	list, err := l.jf.List(ctx, path, query)
	for i := range list.Items {
		list.Items[i].SeriesID = ""
	}
	return list, err
}

type seasonsArgs struct {
	SeriesID string `json:"series_id" help:"A series, by title or id"`
	tool.PageArgs
}

type seasonList struct {
	Seasons []row `json:"seasons"`
	tool.Page
}

func (l *library) getSeasons(ctx context.Context, in seasonsArgs) (seasonList, error) {
	if err := l.mayOpen(ctx, seriesID(in.SeriesID)); err != nil {
		return seasonList{}, err
	}
	list, err := l.ofSeries(ctx, httpclient.At("/Shows/{}/Seasons", in.SeriesID), url.Values{"isMissing": {"false"}})
	rows, page := tool.Paginate(convert(list.Items, newRow), in.PageArgs, l.room)
	return seasonList{rows, page}, seriesID(in.SeriesID).explain(err)
}

type episodesArgs struct {
	SeriesID string `json:"series_id" help:"A series, by title or id"`
	SeasonID string `json:"season_id,omitempty" alias:"season,season_number" help:"Only this season, by id or number; 0 is the specials"`
	tool.PageArgs
}

type episodeList struct {
	Episodes []row `json:"episodes"`
	tool.Page
	Note string `json:"note,omitempty"`
}

func (l *library) getEpisodes(ctx context.Context, in episodesArgs) (episodeList, error) {
	query := window(in.Offset, cmp.Or(in.Limit, maxRows))
	query.Set("isMissing", "false") // an API key is otherwise given episodes that have no file
	// An id has 32 characters, and may be all digits too.
	if number, err := strconv.ParseUint(strings.TrimSpace(in.SeasonID), 10, 16); err == nil && len(in.SeasonID) < 32 {
		query.Set("season", strconv.FormatUint(number, 10))
	} else {
		query.Set("seasonId", in.SeasonID)
	}
	for _, argument := range []idArgument{seriesID(in.SeriesID), {"season_id", query.Get("seasonId"), "season"}} {
		if err := l.mayOpen(ctx, argument); err != nil {
			return episodeList{}, err
		}
	}
	list, err := l.ofSeries(ctx, httpclient.At("/Shows/{}/Episodes", in.SeriesID), query)
	if err != nil && query.Get("seasonId") != "" && httpclient.Is(err, httpclient.NotFound) {
		return episodeList{}, errors.New("season_id is no season of a series that this user can see; get_seasons lists them")
	}
	page := l.page(list, in.Offset)
	if err == nil && page.Total == 0 && in.SeasonID != "" {
		page.Note = "That season has no episodes here; get_seasons lists the seasons."
	}
	return episodeList{page.Items, page.Page, page.Note}, seriesID(in.SeriesID).explain(err)
}

type nextUpArgs struct {
	SeriesID string `json:"series_id,omitempty" help:"Only this series"`
	pageArgs
}

func (l *library) getNextUp(ctx context.Context, in nextUpArgs) (episodeList, error) {
	if err := l.mayOpen(ctx, seriesID(in.SeriesID)); err != nil {
		return episodeList{}, err
	}
	if err := l.jf.NeedUser(ctx); err != nil {
		return episodeList{}, err
	}
	query := window(in.Offset, in.Limit)
	query.Set("seriesId", in.SeriesID)
	list, err := l.jf.List(ctx, httpclient.At("/Shows/NextUp"), query)
	// Jellyfin answers an id that is no series with the episodes of all.
	inSeries := func(e jf.Item) bool { return jf.SameID(e.SeriesID, in.SeriesID) }
	if in.SeriesID != "" && len(list.Items) > 0 && !slices.ContainsFunc(list.Items, inSeries) {
		return episodeList{}, seriesID(in.SeriesID).unknown()
	}
	page := l.page(list, in.Offset)
	return episodeList{Episodes: page.Items, Page: page.Page}, seriesID(in.SeriesID).explain(err)
}
