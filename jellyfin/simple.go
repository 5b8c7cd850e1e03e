package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcps/mcps/internal/mcp/simple"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

type titleArgs struct {
	Title string `json:"title" alias:"query,name" help:"A film, series or album"`
}

type onPlayer struct {
	Player string `json:"player,omitempty" help:"Where, if that was said"`
}

type playTitleArgs struct {
	titleArgs
	onPlayer
}

type playbackArgs struct {
	Action string `json:"action" enum:"pause,resume,stop,next,previous" help:"What to do"`
	onPlayer
}

func (l *library) simpleTools(full []tool.Tool) []tool.Tool {
	set := &simple.Set{Full: full}
	simple.Add(set, simple.Spec{Name: "search_library", Full: "search", Description: "Look up a title: its year, rating, length and plot."},
		func(_ context.Context, args titleArgs) (simple.Args, error) {
			return simple.Args{"query": args.Title, "limit": 5}, nil
		})
	simple.Add(set, simple.Spec{Name: "play_media", Full: "play", Description: "Start playing a title."},
		func(ctx context.Context, args playTitleArgs) (simple.Args, error) {
			player, err := l.playerOrOnly(ctx, args.Player, func(s jf.Session) bool { return s.SupportsRemoteControl })
			return simple.Args{"item_id": args.Title, "session_id": player}, err
		})
	simple.Add(set, simple.Spec{Name: "control_playback", Full: "playback_control", Description: "Pause, resume, stop or skip."},
		func(ctx context.Context, args playbackArgs) (simple.Args, error) {
			commands := map[string]string{"pause": "Pause", "resume": "Unpause", "stop": "Stop", "next": "NextTrack", "previous": "PreviousTrack"}
			player, err := l.playerOrOnly(ctx, args.Player, func(s jf.Session) bool { return s.NowPlayingItem != nil })
			return simple.Args{"command": commands[args.Action], "session_id": player}, err
		})
	simple.Add(set, simple.Spec{Name: "now_playing", Full: "get_sessions", Description: "Show the players and what is on them."},
		func(context.Context, struct{}) (simple.Args, error) { return simple.Args{}, nil })
	simple.Add(set, simple.Spec{Name: "recently_added", Full: "get_latest", Description: "List what is new in the library."},
		func(context.Context, struct{}) (simple.Args, error) { return simple.Args{"limit": 10}, nil })
	simple.Add(set, simple.Spec{Name: "mark_watched", Full: "set_played", Description: "Mark a title as watched."},
		func(_ context.Context, args titleArgs) (simple.Args, error) {
			return simple.Args{"item_id": args.Title, "played": true}, nil
		})
	return set.Tools
}

// playerOrOnly returns the player that was named or, if none was, the only one that suits.
func (l *library) playerOrOnly(ctx context.Context, named string, suits func(jf.Session) bool) (string, error) {
	if named != "" {
		return named, nil
	}
	all, _, err := l.jf.Sessions(ctx)
	all = slices.DeleteFunc(all, func(s jf.Session) bool { return !suits(s) })
	switch {
	case err != nil:
		return "", err
	case len(all) == 0:
		return "", errors.New("nothing was done: no player is open for that")
	case len(all) > 1:
		return "", fmt.Errorf("nothing was done: ask which player is meant, of %s", playersByName.List(all))
	}
	return all[0].ID, nil
}
