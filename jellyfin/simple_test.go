package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func TestATitleAndAPlayerAreTakenByName(t *testing.T) {
	c, fake := start(t, "ana", "MCP_TOOLSET=simple")
	servetest.Contains(t, c.OK("play_media", object{"title": "pie", "player": "the den TV"}), `was taken as "Pie" (Movie of 1994`)
	c.Fail("play_media", object{"title": "Pie"}, "ask which player")
	c.Fail("play_media", object{"title": "Nonesuch", "player": "den"}, "nothing called")
	c.OK("control_playback", object{"action": "pause", "player": "den"})
	servetest.Equal(t, convert(fake.Requests("POST"), func(r webtest.Request) string { return r.Path + " " + r.Query.Get("itemIds") }),
		[]string{"/jf/Sessions/tv/Playing " + id(comedy), "/jf/Sessions/tv/Playing/Pause "})

	narrow, _ := start(t, "ana", "MCP_TOOLSET=simple", "JELLYFIN_TOOLS=search")
	servetest.Equal(t, narrow.Tools(), []string{"search_library"})
}
