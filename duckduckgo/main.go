// Duckduckgo is an MCP server that searches the web and reads its pages.
package main

import (
	"time"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type config struct {
	MaxResults   int           `env:"MAX_RESULTS" default:"5" min:"1" help:"Results per search, where a call does not say. At most 100 are returned."`
	URL          settings.URL  `env:"DUCKDUCKGO_URL" default:"https://html.duckduckgo.com" help:"DuckDuckGo's address."`
	SearXNG      settings.URL  `env:"SEARXNG_URL" help:"Search this SearXNG instead. Its search.formats must include json."`
	Interval     time.Duration `env:"DUCKDUCKGO_INTERVAL" default:"2" min:"0" max:"60" help:"Seconds between requests to DuckDuckGo."`
	Timeout      time.Duration `env:"DUCKDUCKGO_TIMEOUT" default:"15" min:"0.1" help:"Seconds to wait for each request, fetch's too."`
	AllowPrivate bool          `env:"FETCH_ALLOW_PRIVATE_URLS" is:"strict" help:"Let fetch reach private and local addresses."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name:    "duckduckgo",
		Summary: "Searches the web with DuckDuckGo or SearXNG, and reads pages as Markdown.",
		Setup:   setup,
	}
}

func setup(c config, env serve.Env) (serve.App, error) {
	s := newSearcher(c, env.Limit.Room())
	return serve.App{
		Tools:  []tool.Tool{s.tool(c.MaxResults), newReader(c, env).tool()},
		Simple: simpleTools,
		Checks: []serve.Check{{Name: "search", Run: s.check}},
	}, nil
}
