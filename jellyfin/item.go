package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

type itemArgs struct {
	ItemID string `json:"item_id" alias:"id" help:"A title or an id"`
}

func (in itemArgs) id() idArgument { return idArgument{"item_id", in.ItemID, "item"} }

type person struct {
	Name string `json:"name"`
	Role string `json:"role,omitempty"`
	Type string `json:"type,omitempty"`
}

type mediaSource struct {
	Name       string `json:"name"`
	Container  string `json:"container,omitempty"`
	Size       int64  `json:"size,omitempty"`
	VideoCodec string `json:"video_codec,omitempty"`
	AudioCodec string `json:"audio_codec,omitempty"`
	Resolution string `json:"resolution,omitempty"`
}

type detail struct {
	row
	RuntimeTicks jf.Ticks          `json:"runtime_ticks,omitempty"`
	Genres       []string          `json:"genres,omitempty"`
	Studios      []string          `json:"studios,omitempty"`
	People       []person          `json:"people,omitempty"`
	MediaSources []mediaSource     `json:"media_sources,omitempty"`
	ProviderIDs  map[string]string `json:"provider_ids,omitempty"`
}

type itemResult struct {
	Item      detail `json:"item,omitzero"`
	Truncated bool   `json:"truncated,omitempty"`
	Note      string `json:"note,omitempty"`
}

func (l *library) getItem(ctx context.Context, in itemArgs) (itemResult, error) {
	item, err := l.item(ctx, in.id())
	if err != nil {
		return itemResult{}, err
	}
	d := detail{
		row: newRow(item), RuntimeTicks: item.RunTimeTicks, Genres: item.Genres, ProviderIDs: item.ProviderIDs,
		Studios:      convert(item.Studios, func(s struct{ Name string }) string { return s.Name }),
		MediaSources: convert(item.MediaSources, newMediaSource),
	}
	d.Overview = item.Overview
	people := convert(item.People, func(p struct{ Name, Role, Type string }) person { return person(p) })
	d.People = tool.Fit(people, l.room-tool.Size(d)-clip.NoteRoom)
	if len(d.People) < len(people) {
		return itemResult{d, true, fmt.Sprintf("These are the first %d of %d people; the user can raise MCP_MAX_OUTPUT.",
			len(d.People), len(people))}, nil
	}
	return itemResult{Item: d}, nil
}

func newMediaSource(source jf.MediaSource) mediaSource {
	m := mediaSource{Name: source.Name, Container: source.Container, Size: source.Size}
	for _, stream := range source.MediaStreams {
		switch {
		case stream.Type == "Video" && m.VideoCodec == "":
			m.VideoCodec = stream.Codec
			if stream.Width > 0 {
				m.Resolution = fmt.Sprintf("%dx%d", stream.Width, stream.Height)
			}
		case stream.Type == "Audio":
			m.AudioCodec = cmp.Or(m.AudioCodec, stream.Codec)
		}
	}
	return m
}

type favoriteArgs struct {
	itemArgs
	Favorite bool `json:"favorite" help:"true to add, false to remove"`
}

type playedArgs struct {
	itemArgs
	Played bool `json:"played" help:"true for watched, false for unwatched"`
}

type outcome struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
}

type markResult struct {
	outcome
	Favorite *bool `json:"favorite,omitempty"`
	Played   *bool `json:"played,omitempty"`
}

func (l *library) setFavorite(ctx context.Context, in favoriteArgs) (markResult, error) {
	return l.mark(ctx, in.itemArgs, "/UserFavoriteItems/{}", "a favorite", in.Favorite, func(d jf.UserData) bool { return d.IsFavorite })
}

func (l *library) setPlayed(ctx context.Context, in playedArgs) (markResult, error) {
	return l.mark(ctx, in.itemArgs, "/UserPlayedItems/{}", "watched", in.Played, func(d jf.UserData) bool { return d.Played })
}

func (l *library) mark(ctx context.Context, in itemArgs, route, what string, on bool, read func(jf.UserData) bool) (markResult, error) {
	item, err := l.item(ctx, in.id())
	if err != nil {
		return markResult{}, err
	}
	data, err := l.jf.Mark(ctx, httpclient.At(route, in.ItemID), on)
	if err != nil {
		return markResult{}, in.id().explain(err)
	}
	if !read(data) {
		what = "not " + what
	}
	result := markResult{outcome{true, title(item) + " is now " + what}, &data.IsFavorite, &data.Played}
	if read(data) != on {
		return result, fmt.Errorf("the request was accepted, but %s is still %s", title(item), what)
	}
	return result, nil
}
