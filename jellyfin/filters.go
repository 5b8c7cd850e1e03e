package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/near"
)

// Jellyfin drops a list value that it cannot read, and the filter with it, so every value is checked here.

const maxYears = 200

// A vocabulary is the values of one argument.
type vocabulary struct {
	argument     string
	common, rare string            // Jellyfin's words; errors list the common ones
	others       map[string]string // what else people call them
}

func itemTypes() vocabulary {
	return vocabulary{
		argument: "item_types",
		common:   "Movie Series Season Episode BoxSet Playlist MusicArtist MusicAlbum Audio AudioBook Book MusicVideo Video Photo Folder Person",
		rare: "CollectionFolder Genre MusicGenre Studio PhotoAlbum Trailer Recording Channel TvChannel TvProgram LiveTvChannel " +
			"LiveTvProgram Program",
		others: map[string]string{
			"film": "Movie", "show": "Series", "tvshow": "Series", "tv": "Series", "album": "MusicAlbum", "artist": "MusicArtist",
			"song": "Audio", "track": "Audio", "collection": "BoxSet", "people": "Person",
		},
	}
}

func sortKeys() vocabulary {
	return vocabulary{
		argument: "sort_by",
		common:   "SortName DateCreated DatePlayed PremiereDate ProductionYear CommunityRating CriticRating Runtime PlayCount Random",
		rare: "Name IndexNumber ParentIndexNumber AiredEpisodeOrder Album AlbumArtist Artist OfficialRating StartDate IsFolder IsPlayed " +
			"IsUnplayed SeriesSortName VideoBitRate AirTime Studio IsFavoriteOrLiked DateLastContentAdded SeriesDatePlayed Default",
		others: map[string]string{"title": "SortName", "year": "ProductionYear", "rating": "CommunityRating", "dateadded": "DateCreated"},
	}
}

func sortOrders() vocabulary {
	return vocabulary{
		argument: "sort_order",
		common:   "Ascending Descending",
		others:   map[string]string{"asc": "Ascending", "desc": "Descending"},
	}
}

// parse turns a comma-separated list into Jellyfin's words.
func (v vocabulary) parse(text string) (string, error) {
	known := strings.Fields(v.common + " " + v.rare)
	words := tool.SplitCommas(text)
	for i, word := range words {
		plain := strings.ToLower(strings.NewReplacer(" ", "", "_", "").Replace(word))
		one := strings.TrimSuffix(plain, "s")
		if k := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, plain) || strings.EqualFold(k, one) }); k >= 0 {
			words[i] = known[k]
		} else if other, ok := v.others[one]; ok {
			words[i] = other
		} else {
			choices := near.Names(word, known, 2)
			if len(choices) == 0 {
				choices = strings.Fields(v.common)
			}
			return "", fmt.Errorf("%s has the unknown value %q; use %s", v.argument, clip.Abbreviate(word, 60), strings.Join(choices, ", "))
		}
	}
	return strings.Join(words, ","), nil
}

// parseYears spells out years and ranges of them.
func parseYears(text string) (string, error) {
	var years []string
	for _, part := range tool.SplitCommas(text) {
		from, to, isRange := strings.Cut(strings.ReplaceAll(part, "–", "-"), "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(strings.TrimSpace(from))
		last, _ := strconv.Atoi(strings.TrimSpace(to))
		if first < 1000 || last < first || last > 9999 || len(years)+last-first >= maxYears {
			return "", fmt.Errorf("years must be like 2019,2021 or 1990-1999, at most %d in all, not %q", maxYears, clip.Abbreviate(part, 60))
		}
		for year := first; year <= last; year++ {
			years = append(years, strconv.Itoa(year))
		}
	}
	return strings.Join(years, ","), nil
}
