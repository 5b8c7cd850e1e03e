package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

// staleAfter is when a session that neither plays nor listens is taken to have gone.
const staleAfter = 16 * time.Minute

type playState struct {
	IsPaused        bool     `json:"is_paused"`
	PositionTicks   jf.Ticks `json:"position_ticks"`
	PositionSeconds int      `json:"position_seconds"`
	RuntimeSeconds  int      `json:"runtime_seconds,omitempty"`
}

type session struct {
	ID           string     `json:"id"`
	UserName     string     `json:"user_name"`
	Client       string     `json:"client"`
	DeviceName   string     `json:"device_name"`
	Controllable bool       `json:"controllable"`
	NowPlaying   string     `json:"now_playing_item,omitempty"`
	ItemID       string     `json:"item_id,omitempty"`
	SeriesName   string     `json:"series_name,omitempty"`
	SeasonNumber *int       `json:"season_number,omitempty"`
	IndexNumber  *int       `json:"index_number,omitempty"`
	PlayState    *playState `json:"play_state,omitempty"`
}

type sessionList struct {
	Sessions []session `json:"sessions"`
	tool.Page
	Note string `json:"note,omitempty"`
}

func (l *library) getSessions(ctx context.Context, in tool.PageArgs) (sessionList, error) {
	all, others, err := l.jf.Sessions(ctx)
	live := slices.DeleteFunc(slices.Clone(all), func(s jf.Session) bool {
		return usefulness(s) == 0 && !s.LastActivityDate.IsZero() && time.Since(s.LastActivityDate) > staleAfter
	})
	slices.SortStableFunc(live, func(a, b jf.Session) int { return cmp.Compare(usefulness(b), usefulness(a)) })
	var list sessionList
	list.Sessions, list.Page = tool.Paginate(convert(live, newSession), in, l.room)
	if stale := len(all) - len(live); stale+others > 0 {
		list.Note = fmt.Sprintf("Left out: %d long idle, and %d of other users that this user may not control.", stale, others)
	}
	return list, err
}

func usefulness(s jf.Session) int {
	switch {
	case s.NowPlayingItem != nil:
		return 2
	case s.SupportsRemoteControl:
		return 1
	}
	return 0
}

func newSession(s jf.Session) session {
	r := session{ID: s.ID, UserName: s.UserName, Client: s.Client, DeviceName: s.DeviceName, Controllable: s.SupportsRemoteControl}
	if s.NowPlayingItem != nil {
		item := newRow(*s.NowPlayingItem)
		at := s.PlayState.PositionTicks
		r.NowPlaying = item.Name
		r.ItemID = item.ID
		r.SeriesName = item.SeriesName
		r.SeasonNumber = item.SeasonNumber
		r.IndexNumber = item.IndexNumber
		r.PlayState = &playState{s.PlayState.IsPaused, at, at.Seconds(), item.RuntimeSeconds}
	}
	return r
}

type playerArgs struct {
	SessionID string `json:"session_id" help:"An id or device_name from get_sessions"`
}

// player finds a session that listens to commands. Jellyfin accepts them for one that does not.
func (l *library) player(ctx context.Context, in playerArgs) (jf.Session, error) {
	all, _, err := l.jf.Sessions(ctx)
	if err != nil {
		return jf.Session{}, err
	}
	name := strings.TrimSpace(in.SessionID)
	named := slices.DeleteFunc(slices.Clone(all), func(s jf.Session) bool {
		return !strings.EqualFold(s.ID, name) && !strings.EqualFold(s.DeviceName, name)
	})
	switch ready := listening(named); {
	case len(ready) == 1:
		return ready[0], nil
	case len(ready) > 1:
		return jf.Session{}, fmt.Errorf("several players are called %q; give an id: %s", name, choices(ready))
	case len(named) > 0:
		return jf.Session{}, fmt.Errorf("%s cannot be controlled remotely; its app must be open and allow that. Players that can: %s",
			named[0].DeviceName, choices(listening(all)))
	}
	return jf.Session{}, fmt.Errorf("session_id %q is no session that this user may control. Players: %s",
		clip.Abbreviate(name, 60), choices(listening(all)))
}

func listening(sessions []jf.Session) []jf.Session {
	return slices.DeleteFunc(slices.Clone(sessions), func(s jf.Session) bool { return !s.SupportsRemoteControl })
}

func choices(sessions []jf.Session) string {
	const most = 10
	names := convert(sessions[:min(len(sessions), most)], func(s jf.Session) string {
		return fmt.Sprintf("%s (%s, %s)", s.ID, s.DeviceName, s.UserName)
	})
	if len(sessions) > most {
		names = append(names, fmt.Sprintf("and %d more in get_sessions", len(sessions)-most))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
