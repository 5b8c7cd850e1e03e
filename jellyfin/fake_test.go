package main

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/webtest"
	"github.com/mcps/mcps/internal/text/fold"
)

type object = webtest.Object

const (
	key  = "made-up-key-1234"
	star = "Zoë McTest" // of the horror film
)

// The numbers of things in the fake, for id.
const (
	ana = iota + 1
	kid
	movies
	adults // a library that kid may not open
	comedy
	horror // which kid may not see
	harbor
	orchard
	afterDark // a series in adults
	season
	special
	missing
	orchardPilot
	firstEpisode // of 300
	unknown      = 9999
)

func id(n int) string { return fmt.Sprintf("abcdef%026x", n) }

// A fakeJellyfin has the base URL /jf, and does what Jellyfin 10.9 to 12 have in common.
type fakeJellyfin struct {
	items []object
	marks map[string]object // by user and item
}

func newFake(t *testing.T) *webtest.Fake {
	episode := func(n, series int, name string, season, number int) object {
		return object{
			"Id":                id(n),
			"Name":              name,
			"Type":              "Episode",
			"SeriesId":          id(series),
			"SeriesName":        map[int]string{harbor: "Harbor", orchard: "Orchard"}[series],
			"ParentIndexNumber": season,
			"IndexNumber":       number,
			"RunTimeTicks":      26400000000,
		}
	}
	f := &fakeJellyfin{marks: map[string]object{id(ana) + id(comedy): {"PlaybackPositionTicks": 6000000000}}, items: []object{
		{
			"Id":              id(comedy),
			"Name":            "Pie",
			"Type":            "Movie",
			"IsFolder":        false,
			"MediaType":       "Video",
			"ProductionYear":  1994,
			"CommunityRating": 7.5,
			"Genres": []string{
				"Comedy",
			},
			"Overview": strings.Repeat("é", 300),
			"People":   []object{{"Name": "A", "Role": "B", "Type": "Actor"}},
			"Studios":  []object{{"Name": "S"}},
			"MediaSources": []object{
				{
					"Name":         "Pie",
					"MediaStreams": []object{{"Type": "Video", "Codec": "h264", "Width": 1920, "Height": 1080}, {"Type": "Audio", "Codec": "aac"}},
				},
			},
		},
		{"Id": id(horror), "Name": "Pit", "Type": "Movie", "ProductionYear": 2020, "Genres": []string{"Horror"}, "Star": star},
		{"Id": id(harbor), "Name": "Harbor", "Type": "Series"},
		{"Id": id(season), "Name": "Specials", "Type": "Season", "IndexNumber": 0, "SeriesId": id(harbor)},
		episode(special, harbor, "Pilot", 0, 1), episode(missing, harbor, "Lost", 0, 2), episode(orchardPilot, orchard, "Pilot", 1, 1),
	}}
	having(f.items, "Id", id(missing))[0]["LocationType"] = "Virtual"
	for i := range 300 {
		f.items = append(f.items, episode(firstEpisode+i, harbor, fmt.Sprint("Day ", i), 1, i+1))
	}
	mux := http.NewServeMux()
	closed := []object{
		{"Id": id(adults), "Name": "Adults", "IsFolder": true}, {"Id": id(afterDark), "Name": "After Dark", "Type": "Series", "IsFolder": true},
	}
	open := object{"Id": id(movies), "Name": "Movies", "CollectionType": "movies", "IsFolder": true}
	// route answers 400 without a user where one is needed, and 404 for an item that the user lacks.
	route := func(pattern string, needsUser bool, answer func(r *http.Request, visible []object) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			visible := f.visible(r.FormValue("userId"))
			if pattern == "GET /jf/Items/{item}" {
				visible = append(visible, open)
				if r.FormValue("userId") != id(kid) {
					visible = append(visible, closed...)
				}
			}
			unknownParent := !slices.Contains([]string{"", id(movies), id(adults)}, r.FormValue("parentId"))
			switch item := r.PathValue("item"); {
			case needsUser && r.FormValue("userId") == "", unknownParent && pattern == "GET /jf/Items":
				http.Error(w, "Error processing request.", http.StatusBadRequest)
			case item == id(afterDark) && strings.HasSuffix(pattern, "/Episodes"): // whoever the user is
				webtest.JSON(w, http.StatusOK, paged(r, having(visible, "Name", "Pilot")))
			case item != "" && len(having(visible, "Id", item)) == 0, strings.Contains(pattern, "/Shows/{") && item != id(harbor):
				webtest.JSON(w, http.StatusNotFound, object{"title": "Not Found"})
			default:
				webtest.JSON(w, http.StatusOK, answer(r, visible))
			}
		})
	}
	libraries := func(r *http.Request, _ []object) any {
		return paged(r, []object{open, closed[0]}[:map[bool]int{true: 1, false: 2}[r.FormValue("userId") == id(kid)]])
	}
	route("GET /jf/Users", false, func(*http.Request, []object) any {
		return []object{
			{"Id": id(ana), "Name": "Ana", "Configuration": object{"HidePlayedInLatest": true}}, {
				"Id":     id(kid),
				"Name":   "kid",
				"Policy": object{"EnableAllFolders": false, "EnableRemoteControlOfOtherUsers": false},
			},
		}
	})
	route("GET /jf/Users/Me", true, nil)
	route("GET /jf/UserViews", true, libraries)
	route("GET /jf/Library/MediaFolders", false, libraries)
	route("GET /jf/Items", false, func(r *http.Request, all []object) any {
		items := having(filtered(r, all), "Star", r.FormValue("person"))
		for i, item := range items {
			if item["Id"] == id(horror) && r.FormValue("collapseBoxSetItems") != "false" {
				items[i] = object{"Id": id(unknown), "Name": "Scary Collection", "Type": "BoxSet"}
			}
		}
		return paged(r, items)
	})
	route("GET /jf/Items/{item}", true, func(r *http.Request, all []object) any { return having(all, "Id", r.PathValue("item"))[0] })
	route("GET /jf/Items/Latest", true, func(r *http.Request, all []object) any { return paged(r, filtered(r, all))["Items"] })
	route("GET /jf/Items/{item}/Similar", false, func(r *http.Request, all []object) any { return paged(r, having(all, "Type", "Movie")) })
	route("GET /jf/UserItems/Resume", true, func(r *http.Request, all []object) any { return paged(r, all[:1]) })
	route("GET /jf/Shows/NextUp", true, func(r *http.Request, all []object) any {
		next := having(all, "Name", "Pilot")
		if one := having(next, "SeriesId", strings.ToLower(r.FormValue("seriesId"))); len(one) > 0 { // any other id is ignored
			next = one
		}
		return paged(r, next)
	})
	route("GET /jf/Shows/{item}/Seasons", false, func(r *http.Request, all []object) any { return paged(r, having(all, "Type", "Season")) })
	route("GET /jf/Shows/{item}/Episodes", false, func(r *http.Request, all []object) any {
		return paged(r, having(having(having(filtered(r, all), "Type", "Episode"),
			"SeriesId", r.PathValue("item")), "ParentIndexNumber", r.FormValue("season")))
	})
	route("GET /jf/Search/Hints", false, hints)
	for path, mark := range map[string]string{"UserFavoriteItems": "IsFavorite", "UserPlayedItems": "Played"} {
		route("/jf/"+path+"/{item}", true, func(r *http.Request, _ []object) any {
			data := object{mark: r.Method == http.MethodPost}
			f.marks[r.FormValue("userId")+r.PathValue("item")] = data
			return data
		})
	}
	route("GET /jf/Sessions", false, func(*http.Request, []object) any {
		return []object{
			{"Id": "old", "UserName": "Ana", "DeviceName": "Laptop", "LastActivityDate": "2020-01-01T00:00:00.0000000Z"},
			{"Id": "idle", "UserName": "kid", "DeviceName": "Tablet", "SupportsRemoteControl": true},
			{"Id": "radio", "UserName": "Ana", "DeviceName": "Radio", "SupportsRemoteControl": true, "PlayableMediaTypes": []string{"Audio"}},
			{"Id": "deaf", "UserName": "Ana", "DeviceName": "Phone", "NowPlayingItem": f.items[0]},
			{
				"Id":                    "tv",
				"UserName":              "Ana",
				"DeviceName":            "Den",
				"SupportsRemoteControl": true,
				"NowPlayingItem":        f.items[4],
				"PlayState":             object{"PositionTicks": 9000000000, "CanSeek": true},
			},
		}
	})
	mux.Handle("POST /jf/Sessions/", webtest.Reply(http.StatusNoContent, ""))
	return webtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/jf/web/":
			fmt.Fprint(w, "<html>Jellyfin</html>")
		case !strings.HasPrefix(r.URL.Path, "/jf/"):
			http.Redirect(w, r, "/jf/web/", http.StatusFound)
		case r.Header.Get("Authorization") != `MediaBrowser Token="`+key+`"`:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			mux.ServeHTTP(w, r)
		}
	}))
}

func (f *fakeJellyfin) visible(user string) (items []object) {
	for _, item := range f.items {
		item = maps.Clone(item)
		if user != "" {
			item["UserData"] = maps.Collect(maps.All(f.marks[user+item["Id"].(string)]))
		}
		if user != id(kid) || item["Id"] != id(horror) {
			items = append(items, item)
		}
	}
	return items
}

// having keeps the items whose field is one of values. Empty values filter nothing.
func having(items []object, field string, values ...string) []object {
	return slices.DeleteFunc(slices.Clone(items), func(item object) bool {
		return cmp.Or(values...) != "" && !slices.Contains(values, strings.Trim(fmt.Sprint(item[field]), "[]"))
	})
}

func filtered(r *http.Request, items []object) []object {
	types := slices.DeleteFunc(strings.Split(r.FormValue("includeItemTypes"), ","), func(t string) bool {
		return !slices.Contains([]string{"Movie", "Series", "Season", "Episode"}, t)
	})
	items = having(having(items, "Type", types...), "Genres", strings.Split(r.FormValue("genres"), "|")...)
	items = having(having(items, "Id", strings.Split(r.FormValue("ids"),
		",")...), "ProductionYear", strings.Split(r.FormValue("years"), ",")...)
	return slices.DeleteFunc(items, func(item object) bool {
		marks, _ := item["UserData"].(object)
		return item["Id"] == id(missing) && r.FormValue("isMissing") == "false" ||
			r.FormValue("isFavorite") == "true" && marks["IsFavorite"] != true
	})
}

func paged(r *http.Request, items []object) object {
	start, _ := strconv.Atoi(r.FormValue("startIndex"))
	limit, _ := strconv.Atoi(cmp.Or(r.FormValue("limit"), "100000"))
	return object{"Items": append([]object{}, items[min(start, len(items)):min(start+limit, len(items))]...), "TotalRecordCount": len(items)}
}

func hints(r *http.Request, items []object) any {
	if r.FormValue("includeItemTypes") == "Person" {
		items = []object{{"Id": id(unknown), "Name": star, "Type": "Person"}}
	}
	var found []object
	for _, item := range filtered(r, items) {
		if strings.Contains(fold.Text(item["Name"].(string)), fold.Text(r.FormValue("searchTerm"))) {
			found = append(found, object{"Id": item["Id"], "Name": item["Name"], "Type": item["Type"], "Series": item["SeriesName"]})
		}
	}
	// The limit applies before the start index, and to the total too.
	limit, _ := strconv.Atoi(cmp.Or(r.FormValue("limit"), "100"))
	found = found[:min(limit, len(found))]
	return object{"SearchHints": paged(r, found)["Items"], "TotalRecordCount": len(found)}
}
