package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

type controlArgs struct {
	playerArgs
	Command string    `json:"command" enum:"Pause,Unpause,PlayPause,Stop,NextTrack,PreviousTrack,Rewind,FastForward,Seek" help:"What to do"`
	Seconds *float64  `json:"seek_position_seconds,omitempty" alias:"position_seconds,seek_seconds" min:"0" max:"10000000" help:"Where Seek goes, from the start"`
	Ticks   *jf.Ticks `json:"seek_position_ticks,omitempty" min:"0" help:"The same in ticks, 10,000,000 to a second"`
}

func ticks(seconds float64) jf.Ticks { return jf.Ticks(math.Round(seconds * float64(jf.Second))) }

// position reads whichever unit was given. Beside another value, a zero is only filler.
func (in controlArgs) position() (jf.Ticks, error) {
	switch {
	case in.Seconds == nil && in.Ticks == nil:
		return 0, errors.New("to seek, give seek_position_seconds")
	case in.Seconds == nil || *in.Seconds == 0 && in.Ticks != nil:
		return *in.Ticks, nil
	case in.Ticks != nil && *in.Ticks != 0 && *in.Ticks != ticks(*in.Seconds):
		return 0, errors.New("seek_position_seconds and seek_position_ticks disagree; give only one")
	}
	return ticks(*in.Seconds), nil
}

func checkPosition(at jf.Ticks, item jf.Item) error {
	if item.RunTimeTicks > 0 && at > item.RunTimeTicks {
		return fmt.Errorf("%s is only %d seconds long, so it has no second %d", title(item), item.RunTimeTicks.Seconds(), at.Seconds())
	}
	return nil
}

func (l *library) control(ctx context.Context, in controlArgs) (outcome, error) {
	s, err := l.player(ctx, in.playerArgs)
	if err != nil {
		return outcome{}, err
	}
	if s.NowPlayingItem == nil {
		return outcome{}, fmt.Errorf("nothing is playing on %s; play starts an item", s.DeviceName)
	}
	query := url.Values{}
	what := in.Command
	if in.Command == "Seek" {
		if can := s.PlayState.CanSeek; can != nil && !*can {
			return outcome{}, fmt.Errorf("%s cannot seek in %s", s.DeviceName, title(*s.NowPlayingItem))
		}
		at, err := in.position()
		if err := errors.Join(err, checkPosition(at, *s.NowPlayingItem)); err != nil {
			return outcome{}, err
		}
		query.Set("seekPositionTicks", fmt.Sprint(at))
		what = fmt.Sprintf("Seek to second %d", at.Seconds())
	}
	return l.send(ctx, s, httpclient.At("/Sessions/{}/Playing/{}", s.ID, in.Command), query, what)
}

type playArgs struct {
	playerArgs
	itemArgs
	Resume  bool    `json:"resume,omitempty" help:"Start where the user left off"`
	Seconds float64 `json:"position_seconds,omitempty" alias:"start_seconds,start_position_seconds" min:"0" max:"10000000" help:"Start here instead"`
}

func (l *library) play(ctx context.Context, in playArgs) (outcome, error) {
	if in.Resume {
		if err := l.jf.NeedUser(ctx); err != nil {
			return outcome{}, err
		}
	}
	item, err := l.item(ctx, in.id())
	if err != nil {
		return outcome{}, err
	}
	if item.LocationType == "Virtual" && item.Type == "Episode" {
		return outcome{}, fmt.Errorf("the library knows of %s but has no file for it", title(item))
	}
	s, err := l.player(ctx, in.playerArgs)
	if err != nil {
		return outcome{}, err
	}
	known := item.MediaType != "" && item.MediaType != "Unknown"
	if known && len(s.PlayableMediaTypes) > 0 && !slices.Contains(s.PlayableMediaTypes, item.MediaType) {
		return outcome{}, fmt.Errorf("%s cannot play %s; choose another player from get_sessions", s.DeviceName, item.MediaType)
	}
	at := ticks(in.Seconds)
	if in.Resume && at == 0 && item.UserData != nil {
		at = item.UserData.PlaybackPositionTicks
	}
	if err := checkPosition(at, item); err != nil {
		return outcome{}, err
	}
	query := url.Values{"playCommand": {"PlayNow"}, "itemIds": {item.ID}, "startPositionTicks": {fmt.Sprint(at)}}
	return l.send(ctx, s, httpclient.At("/Sessions/{}/Playing", s.ID), query, fmt.Sprintf("%s, from second %d,", title(item), at.Seconds()))
}

func (l *library) send(ctx context.Context, s jf.Session, path httpclient.Path, query url.Values, what string) (outcome, error) {
	err := l.jf.Command(ctx, path, query)
	if httpclient.Is(err, httpclient.NotFound) {
		err = fmt.Errorf("the session of %s has just ended; see get_sessions", s.DeviceName)
	}
	if err != nil {
		return outcome{}, err
	}
	return outcome{true, fmt.Sprintf("Sent %s to %s", what, s.DeviceName)}, nil
}
