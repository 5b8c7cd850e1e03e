// Jellyfin is an MCP server that browses a Jellyfin library and controls its players.
package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/jellyfin/internal/jf"
)

type config struct {
	URL      settings.URL    `env:"JELLYFIN_URL" is:"required" example:"http://jellyfin:8096" help:"The address of Jellyfin, with its base URL if it has one."`
	Key      settings.Secret `env:"JELLYFIN_API_KEY" is:"required" help:"A key from Dashboard > API Keys, or a user's access token."`
	Username string          `env:"JELLYFIN_USERNAME" help:"The user whose restrictions and watched state apply."`
	UserID   string          `env:"JELLYFIN_USER_ID" help:"The same by id. It wins over JELLYFIN_USERNAME."`
	Tools    []string        `env:"JELLYFIN_TOOLS" is:"limit" help:"Offer only these tools, comma-separated, or all."`
	CAFile   settings.Path   `env:"JELLYFIN_CA_FILE" help:"A PEM file with a private CA to trust."`
	Timeout  time.Duration   `env:"JELLYFIN_TIMEOUT" default:"30" min:"0.1" help:"Seconds to wait for each request."`
}

type library struct {
	jf   *jf.Client
	room int
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name:    "jellyfin",
		Summary: "Searches and browses a Jellyfin media library, and controls its players.",
		Setup:   setup,
		Trial:   []string{"list_libraries"},
	}
}

func setup(c config, env serve.Env) (serve.App, error) {
	l := &library{room: env.Limit.Room(), jf: jf.New(httpclient.Service{
		URL: c.URL, Key: c.Key, CAFile: c.CAFile, Timeout: c.Timeout,
		URLSetting: "JELLYFIN_URL", KeySetting: "JELLYFIN_API_KEY", CASetting: "JELLYFIN_CA_FILE", TimeoutSetting: "JELLYFIN_TIMEOUT",
	}, c.UserID, c.Username)}
	reads := func(name, description string) tool.Spec {
		return tool.Spec{Name: name, Description: description, Effect: tool.Reads}
	}
	tools, err := tool.Select([]tool.Tool{
		tool.New(reads("search", "Find movies, series, episodes, music and people by name."), l.search),
		tool.New(reads("browse_library", "List items by type, genre, year, person or watched state."), l.browse),
		tool.New(reads("list_libraries", "List the libraries."), l.listLibraries),
		tool.New(reads("get_item", "Read an item's full description, cast and files."), l.getItem),
		tool.New(reads("get_similar", "Suggest items like a movie, series or album."), l.getSimilar),
		tool.New(reads("get_latest", "List what was added lately."), l.getLatest),
		tool.New(reads("get_resume", "List what the user has partly watched."), l.getResume),
		tool.New(reads("get_seasons", "List the seasons of a series."), l.getSeasons),
		tool.New(reads("get_episodes", "List the episodes of a series or of one season."), l.getEpisodes),
		tool.New(reads("get_next_up", "List the next episode of each series that the user is watching."), l.getNextUp),
		tool.New(reads("get_sessions", "List the players and what they are playing."), l.getSessions),
		tool.New(tool.Spec{Name: "play", Description: "Start an item on a player, in place of what it is playing."}, l.play),
		tool.New(tool.Spec{Name: "playback_control", Description: "Pause, continue, stop, skip or seek on a player."}, l.control),
		tool.New(tool.Spec{
			Name:        "set_favorite",
			Description: "Add an item to the user's favorites, or remove it.",
			Idempotent:  true,
		}, l.setFavorite),
		tool.New(tool.Spec{
			Name:        "set_played",
			Description: "Mark an item as watched or unwatched. A series or season takes all its episodes along.",
			Idempotent:  true,
		}, l.setPlayed),
	}, "JELLYFIN_TOOLS", c.Tools)
	return serve.App{Tools: l.withNames(tools), Simple: l.simpleTools, Checks: []serve.Check{{Name: "Jellyfin", Run: l.check}}}, err
}

func (l *library) check(ctx context.Context) (string, error) {
	users, err := l.jf.Users(ctx)
	if err != nil {
		return "", err
	}
	names := strings.Join(convert(users, func(u jf.User) string { return u.Name }), ", ")
	libraries, err := l.jf.Libraries(ctx)
	if err != nil {
		return "", fmt.Errorf("%w (the users are %s)", err, names)
	}
	user, err := l.jf.User(ctx)
	if user.ID == "" {
		return fmt.Sprintf("%d libraries, with no restrictions and no watched state; set JELLYFIN_USERNAME to one of %s",
			len(libraries.Items), names), err
	}
	return fmt.Sprintf("%d libraries, as %s", len(libraries.Items), user.Name), err
}
