package authserver

import (
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestARepeatIsLetPassAndATheftIsNot(t *testing.T) {
	type use struct {
		token, gives string
		after        time.Duration
		want         string
	}
	for name, uses := range map[string][]use{
		"either twin goes on":       {{"0", "1", 0, "ok"}, {"0", "1b", time.Second, "ok"}, {"1", "2", time.Hour, "ok"}},
		"both twins in one burst":   {{"0", "1", 0, "ok"}, {"0", "1b", 0, "ok"}, {"1", "2", 0, "ok"}, {"1b", "2b", time.Hour, "ok"}},
		"a late repeat":             {{"0", "1", 0, "ok"}, {"0", "", 2 * repeatTime, "stolen"}},
		"repeats do not prolong it": {{"0", "1", 0, "ok"}, {"0", "1b", 20 * time.Second, "ok"}, {"0", "", 20 * time.Second, "stolen"}},
		"a call that was overtaken": {{"0", "1", 0, "ok"}, {"1", "2", time.Second, "ok"}, {"0", "1b", time.Second, "ok"}},
		"a thief holds a twin":      {{"0", "1", 0, "ok"}, {"0", "1b", 0, "ok"}, {"1b", "2", time.Hour, "ok"}, {"1", "", 0, "stolen"}},
		"a guess":                   {{"x", "", 0, "unknown"}, {"0", "1", 0, "ok"}},
	} {
		t.Run(name, func(t *testing.T) {
			g, now := &Grant{Refresh: "0"}, time.Now()
			for _, u := range uses {
				now = now.Add(u.after)
				got := "ok"
				switch {
				case g.isStolen(u.token, now):
					got = "stolen"
				case !g.knowsRefresh(u.token):
					got = "unknown"
				default:
					g.spend(u.token, now)
					g.issue("access", u.gives, now)
				}
				servetest.Equal(t, got, u.want)
			}
		})
	}
}
