// Twitter is an MCP server that reads and posts on X (Twitter).
package main

import (
	"log/slog"
	"net/http"
	"slices"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/twitter/internal/x"
)

type config struct {
	API          x.Config `prefix:""`
	MaxTweets    int      `env:"TWITTER_MAX_TWEETS" default:"50" min:"1" help:"Most tweets in a call, and the default. At most 100 are returned."`
	AllowPrivate bool     `env:"TWITTER_ALLOW_PRIVATE_URLS" is:"strict" help:"Let image_url reach private and local addresses."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{Name: "twitter", Summary: "Reads, searches and posts on X (Twitter).", Setup: setup}
}

type handlers struct {
	x         *x.Client
	images    *httpclient.Fetcher
	maxTweets int
	room      int
	log       *slog.Logger
}

func setup(c config, env serve.Env) (serve.App, error) {
	guard := httpclient.Guard{AllowPrivate: c.AllowPrivate, Setting: "TWITTER_ALLOW_PRIVATE_URLS", Hosts: env.Common.Hosts}
	images := httpclient.NewFetcher(guard, httpclient.Service{
		Header:         http.Header{"Accept": {"image/jpeg, image/png, image/gif, image/webp"}},
		Timeout:        c.API.Timeout,
		TimeoutSetting: "TWITTER_TIMEOUT",
		MaxReply:       x.MaxGIF,
	})
	h := handlers{x.New(c.API), images, min(c.MaxTweets, x.MaxPage), env.Limit.Room(), env.Log}
	return serve.App{
		Tools:  slices.Concat(h.tweetTools(), h.userTools(), h.postTools(), h.relationTools(), []tool.Tool{h.trendsTool(), h.uploadTool()}),
		Checks: []serve.Check{{Name: "credentials", Run: h.x.Check}},
	}, nil
}

func spec(effect tool.Effect, name, description string) tool.Spec {
	return tool.Spec{Name: name, Description: description, Effect: effect, OpenWorld: true, Untrusted: true}
}
