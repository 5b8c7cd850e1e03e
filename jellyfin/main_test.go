package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func env(url string) []string {
	return []string{"JELLYFIN_URL=" + url + "/jf/", "JELLYFIN_API_KEY=" + key}
}

func start(t *testing.T, user string, more ...string) (*servetest.Client, *webtest.Fake) {
	fake := newFake(t)
	return servetest.Start(t, server(), append(append(env(fake.URL), "JELLYFIN_USERNAME="+user), more...)...), fake
}

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }

func TestToolsSetting(t *testing.T) {
	c, _ := start(t, "", "JELLYFIN_TOOLS=search, play")
	servetest.Equal(t, c.Tools(), []string{"play", "search"})
}

func TestTheUsersRestrictionsApplyEverywhere(t *testing.T) {
	for _, user := range []string{"JELLYFIN_USERNAME=KID", "JELLYFIN_USER_ID=ABCDEF00-0000-0000-0000-000000000002"} {
		c, fake := start(t, "ana", user)
		for name, args := range map[string]object{
			"search":         {"query": "pi"},
			"browse_library": nil,
			"get_latest":     nil,
			"get_similar":    {"item_id": id(comedy)},
			"get_item":       {"item_id": id(comedy)},
			"get_seasons":    {"series_id": id(harbor)},
			"get_episodes":   {"series_id": id(harbor)},
			"get_next_up":    nil,
			"get_resume":     nil,
		} {
			text := c.OK(name, args)
			servetest.Contains(t, text, `"played":false`)
			servetest.Lacks(t, text, "Pit")
		}
		servetest.Lacks(t, c.OK("list_libraries", nil)+c.OK("get_sessions", nil), "Adults", "Ana")
		c.Fail("get_item", object{"item_id": id(horror)}, "this user can see")
		c.Fail("play", object{"item_id": id(horror), "session_id": "idle"}, "this user can see")
		c.Fail("playback_control", object{"session_id": "tv", "command": "Stop"}, "this user may control")
		servetest.Equal(t, len(fake.Requests("POST")), 0)
	}
}

func TestAnIDOpensNoClosedLibrary(t *testing.T) {
	for name, args := range map[string]object{
		"browse_library": {"parent_id": id(adults)}, "search": {"query": "pi", "parent_id": id(adults)}, "get_latest": {"parent_id": id(adults)},
		"get_episodes": {"series_id": id(afterDark)}, "get_next_up": {"series_id": id(afterDark)},
	} {
		c, fake := start(t, "kid")
		c.Fail(name, args, "this user can see")
		servetest.Equal(t, len(fake.Requests("GET /jf/Items/abc")), 1)
	}
	c, _ := start(t, "kid")
	c.Fail("get_episodes", object{"series_id": id(harbor), "season_id": id(afterDark)}, "this user can see")
	servetest.Contains(t, c.OK("browse_library", object{"parent_id": id(movies)}), "Pie")
	c, _ = start(t, "ana")
	servetest.Contains(t, c.OK("get_episodes", object{"series_id": id(afterDark)}), "Pilot")
}

func TestAnIDThatJellyfinIgnoresIsAnError(t *testing.T) {
	c, _ := start(t, "ana")
	for _, other := range []string{id(unknown), id(comedy)} {
		c.Fail("get_latest", object{"parent_id": other}, "no library or folder")
		c.Fail("get_next_up", object{"series_id": other}, "no series")
	}
	servetest.Contains(t, c.OK("get_latest", object{"parent_id": id(movies)}), "Pie")
	servetest.Contains(t, c.OK("get_next_up", object{"series_id": strings.ToUpper(id(harbor))}), `"total":1,`)
}

func TestSearchPagesThroughEveryMatch(t *testing.T) {
	c, _ := start(t, "ana")
	seen := map[string]bool{}
	for page := (itemList{}); len(seen) == 0 || page.Truncated; {
		page = servetest.Get[itemList](c, "search", object{"query": "day", "offset": page.NextOffset, "limit": 70})
		for _, item := range page.Items {
			seen[item.ID] = true
			servetest.Equal(t, item.RuntimeSeconds, 2640)
		}
	}
	servetest.Equal(t, len(seen), 300)
}

func TestFilmsInACollectionAreListed(t *testing.T) {
	for _, user := range []string{"", "ana"} {
		c, _ := start(t, user)
		for _, name := range []string{"browse_library", "get_latest"} {
			servetest.Contains(t, c.OK(name, object{"item_types": "Movie"}), `"name":"Pit"`)
		}
	}
}

func TestAPersonIsFoundHoweverTheNameIsTyped(t *testing.T) {
	c, _ := start(t, "ana")
	servetest.Lacks(t, c.OK("browse_library", object{"person": star}), "note")
	for _, typed := range []string{"zoë mctest", "ZOE  MCTEST"} {
		servetest.Contains(t, c.OK("browse_library", object{"person": typed}), `"name":"Pit"`, "taken as")
	}
	servetest.Contains(t, c.OK("browse_library", object{"person": "mctest"}), `"items":[]`, "did you mean "+star)
	servetest.Contains(t, c.OK("browse_library", object{"person": "nobody"}), `"items":[]`, "No person has that name")
	servetest.Lacks(t, c.OK("browse_library", object{"person": star, "years": "1950"}), "note")
}

func TestLatestSaysWhenWatchedItemsAreLeftOut(t *testing.T) {
	for user, says := range map[string]bool{"ana": true, "kid": false, "": false} {
		c, _ := start(t, user)
		servetest.Equal(t, strings.Contains(c.OK("get_latest", nil), "Watched items are left out"), says)
	}
}

func TestAnUnknownUserIsNotNoUser(t *testing.T) {
	c, fake := start(t, "nobody")
	c.Fail("search", object{"query": "pi"}, "JELLYFIN_USERNAME")
	servetest.Equal(t, len(fake.Requests("Search")), 0)
}

func TestAWrongURLIsNotAnUnknownItem(t *testing.T) {
	for _, user := range []string{"", "ana"} {
		c, fake := start(t, user)
		fake.Override("", http.NotFound)
		c.Fail("get_item", object{"item_id": id(comedy)}, "JELLYFIN_URL")
	}
}

func TestAKeyAlone(t *testing.T) {
	c, _ := start(t, "")
	servetest.Contains(t, c.OK("get_item", object{"item_id": id(comedy)}), strings.Repeat("é", 300), `"studios":["S"]`, `"role":"B"`,
		`"video_codec":"h264","audio_codec":"aac","resolution":"1920x1080"`)
	servetest.Contains(t, c.OK("get_latest", object{"limit": 1}), "Pie", `"next_offset":1`)
	servetest.Contains(t, c.OK("list_libraries", nil), `"collection_type":"mixed"`)
	c.Fail("get_item", object{"item_id": id(unknown)}, "no item")
	for name, args := range map[string]object{
		"get_next_up":    nil,
		"get_resume":     nil,
		"browse_library": {"only": "watched"},
		"set_played":     {"item_id": id(comedy), "played": true},
	} {
		c.Fail(name, args, "JELLYFIN_USERNAME")
	}
}

func TestFiltersAreNeverDropped(t *testing.T) {
	c, _ := start(t, "ana")
	servetest.Contains(t, c.OK("browse_library", object{"genres": "Horror, Comedy"}),
		`"total_count":2`, `"overview":"`+strings.Repeat("é", 200)+`…"`)
	servetest.Contains(t, c.OK("browse_library", object{
		"item_types":  []string{"movies", "TV shows"},
		"start_index": 2,
		"sort_order":  "desc",
	}), `"total_count":3,"start_index":2`)
	servetest.Contains(t, c.OK("browse_library", object{"years": "1990-1999"}), `"total_count":1`)
	for argument, value := range map[string]string{
		"item_types": "Moive",
		"sort_by":    "Size",
		"sort_order": "up",
		"years":      "90s",
		"parent_id":  id(unknown),
	} {
		c.Fail("browse_library", object{argument: value}, argument)
	}
	for _, bad := range []string{"../Users", strings.Repeat("0", 32)} {
		c.Fail("get_item", object{"item_id": bad}, "nothing called")
	}
}

func TestEpisodes(t *testing.T) {
	c, _ := start(t, "ana", "MCP_MAX_OUTPUT=9000")
	seen := map[string]bool{}
	for page := (episodeList{}); len(seen) == 0 || page.Truncated; {
		page = servetest.Get[episodeList](c, "get_episodes", object{"series_id": id(harbor), "offset": page.NextOffset})
		for _, e := range page.Episodes {
			seen[e.ID] = true
		}
	}
	servetest.Equal(t, len(seen), 301)
	servetest.Equal(t, seen[id(missing)], false)
	servetest.Contains(t, c.OK("get_episodes", object{"series_id": id(harbor), "season": 0}),
		`"season_number":0`, `"runtime_seconds":2640`, `"total":1,`)
	servetest.Contains(t, c.OK("get_seasons", object{"series_id": id(harbor)}), `"index_number":0`)
	for _, text := range []string{c.OK("get_next_up", nil), c.OK("search", object{"query": "pilot"})} {
		servetest.Contains(t, text, `"series_name":"Harbor"`, `"series_name":"Orchard","series_id":"`+id(orchard))
	}
	servetest.Contains(t, c.OK("get_resume", nil), `"position_seconds":600`)
	c.Fail("get_seasons", object{"series_id": id(comedy)}, "no series")
}

func TestPlayback(t *testing.T) {
	c, fake := start(t, "ana")
	servetest.Contains(t, c.OK("get_sessions", nil), `"controllable":false`,
		`"series_name":"Harbor"`, `"position_ticks":9000000000,"position_seconds":900`, "1 long idle")
	for want, args := range map[string]object{
		"cannot be controlled": {"session_id": "deaf", "command": "Pause"},
		"nothing is playing":   {"session_id": "idle", "command": "Pause"},
		"tv (Den, Ana)":        {"session_id": "../x", "command": "Pause"},
		"to seek, give":        {"session_id": "tv", "command": "Seek"},
		"2640 seconds long":    {"session_id": "tv", "command": "Seek", "seek_position_seconds": 9000},
		"disagree":             {"session_id": "tv", "command": "Seek", "seek_position_seconds": 9, "seek_position_ticks": 9},
	} {
		c.Fail("playback_control", args, want, `"success":false`)
	}
	c.Fail("play", object{"session_id": "deaf", "item_id": id(comedy)}, "cannot be controlled")
	c.Fail("play", object{"session_id": "tv", "item_id": id(missing)}, "no file")
	c.Fail("play", object{"session_id": "radio", "item_id": id(comedy)}, "cannot play Video")
	c.OK("playback_control", object{"session_id": "den", "command": "pause", "seek_position_ticks": 0})
	c.OK("playback_control", object{"session_id": "tv", "command": "Seek", "seek_position_ticks": 0})
	c.OK("playback_control", object{"session_id": "tv", "command": "Seek", "seek_position_ticks": 0, "seek_position_seconds": 1.5})
	c.OK("play", object{"session_id": "idle", "item_id": id(comedy), "resume": true})
	servetest.Equal(t, convert(fake.Requests("POST"), func(r webtest.Request) string { return r.Path + "?" + r.Query.Encode() }), []string{
		"/jf/Sessions/tv/Playing/Pause?", "/jf/Sessions/tv/Playing/Seek?seekPositionTicks=0",
		"/jf/Sessions/tv/Playing/Seek?seekPositionTicks=15000000",
		"/jf/Sessions/idle/Playing?itemIds=" + id(comedy) + "&playCommand=PlayNow&startPositionTicks=6000000000",
	})
}

func TestMarksReportTheStateReturned(t *testing.T) {
	c, fake := start(t, "ana")
	servetest.Contains(t, c.OK("set_favorite", object{"item_id": id(special), "favorite": true}), "Harbor S00E01 Pilot is now a favorite")
	servetest.Contains(t, c.OK("browse_library", object{"only": "favorites"}), `"favorite":true`, `"total":1,`)
	servetest.Contains(t, c.OK("set_played", object{"item_id": id(comedy), "played": false}), "is now not watched")
	c.Fail("set_played", object{"item_id": id(unknown), "played": true}, "no item")
	fake.Override("UserPlayedItems", webtest.Reply(http.StatusOK, `{"Played":false}`))
	c.Fail("set_played", object{"item_id": id(comedy), "played": true}, "still not watched", `"success":false`)
}

func TestDoctor(t *testing.T) {
	fake := newFake(t)
	for setting, want := range map[string]string{
		"JELLYFIN_USERNAME=ana": "as Ana", "JELLYFIN_USERNAME=anna": "Ana, kid", "JELLYFIN_API_KEY=wrong-key": "Check JELLYFIN_API_KEY",
		"JELLYFIN_URL=" + fake.URL: "Check JELLYFIN_URL", "JELLYFIN_URL=" + fake.URL + "/jf/x": "Check JELLYFIN_URL",
	} {
		out, status := servetest.Run(t, server(), append(env(fake.URL), setting), "doctor")
		servetest.Contains(t, out, want)
		servetest.Equal(t, status == 0, want == "as Ana")
	}
}

func TestFaults(t *testing.T) {
	webtest.CheckFaults(t, server(), webtest.Faults{Env: env,
		TimeoutSetting: "JELLYFIN_TIMEOUT",
		Key:            key,
		KeySetting:     "JELLYFIN_API_KEY",
		Calls: map[string]servetest.Args{
			"search": {"query": "x"}, "get_latest": nil, "get_item": {"item_id": id(1)}, "playback_control": {"session_id": "s", "command": "Stop"},
		}})
}

func TestPrivateCA(t *testing.T) {
	webtest.CheckPrivateCA(t, server(), newFake(t), env, "JELLYFIN_CA_FILE", "list_libraries")
}

func TestARangeOfYearsIsSpelledOut(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		first, more := rapid.IntRange(1880, 2100).Draw(t, "first"), rapid.IntRange(0, maxYears-1).Draw(t, "more")
		years, err := parseYears(fmt.Sprintf(" %d - %d,", first, first+more))
		if err != nil || strings.Count(years, ",") != more || !strings.HasSuffix(years, fmt.Sprint(first+more)) {
			t.Fatal(years, err)
		}
	})
}

func FuzzFilters(f *testing.F) {
	f.Add("1990-1999, 2001")
	f.Add("movies,TV")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (string, error){parseYears, itemTypes().parse, sortKeys().parse} {
			parsed, _ := parse(text)
			if again, err := parse(parsed); again != parsed || err != nil {
				t.Errorf("%q gave %q, which is not canonical", text, parsed)
			}
		}
	})
}

func TestLive(t *testing.T) {
	c := servetest.Start(t, server(), webtest.Live(t, "JELLYFIN_ACCEPTANCE", "JELLYFIN_")...)
	item := servetest.Get[itemList](c, "browse_library", object{"item_types": "Movie,Series"}).Items[0]
	servetest.Contains(t, c.OK("get_item", object{"item_id": item.ID}), item.ID)
	servetest.Contains(t, c.OK("search", object{"query": item.Name}), item.ID)
	for _, name := range []string{"list_libraries", "get_latest", "get_sessions"} {
		servetest.Contains(t, c.OK(name, nil), `"count"`)
	}
}
