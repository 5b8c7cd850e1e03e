// Duckduckgo is an MCP server that searches the web and reads its pages.
package main

import (
	"time"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type config struct {
	MaxResults   int             `env:"MAX_RESULTS" default:"5" min:"1" help:"Results per search, where a call does not say. At most 100 are returned."`
	URL          settings.URL    `env:"DUCKDUCKGO_URL" default:"https://html.duckduckgo.com" help:"DuckDuckGo's address."`
	SearXNG      settings.URL    `env:"SEARXNG_URL" help:"Search this SearXNG instead. Its search.formats must include json."`
	BraveKey     settings.Secret `env:"BRAVE_API_KEY" help:"A key for the Brave Search API, which is then asked before DuckDuckGo."`
	BraveURL     settings.URL    `env:"BRAVE_URL" default:"https://api.search.brave.com" help:"The address of Brave's API."`
	Services     []string        `env:"SEARCH_SERVICES" enum:"searxng,brave,duckduckgo" is:"limit" help:"The services to try, in order. If unset: SearXNG and Brave where set up, then DuckDuckGo unless SEARXNG_URL is set."`
	Interval     time.Duration   `env:"DUCKDUCKGO_INTERVAL" default:"2" min:"0" max:"60" help:"Seconds between requests to DuckDuckGo."`
	Timeout      time.Duration   `env:"DUCKDUCKGO_TIMEOUT" default:"15" min:"0.1" help:"Seconds to wait for each request, fetch's too."`
	AllowPrivate bool            `env:"FETCH_ALLOW_PRIVATE_URLS" is:"strict" help:"Let fetch reach private and local addresses."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name:    "duckduckgo",
		Summary: "Searches the web with DuckDuckGo, Brave or SearXNG, and reads pages as Markdown.",
		Setup:   setup,
		Trial:   []string{"search", "query=weather"},
	}
}

func setup(c config, env serve.Env) (serve.App, error) {
	r := newReader(c, env)
	s := &searchTool{services: newServices(c), room: env.Limit.Room()}
	if namesFetch(env.Common, env.Common.Tools) || len(env.Common.Tools) == 0 {
		s.reader = &r
	}
	// The simple search has no argument by which to do without pages, so it must not wait for a yes that is meant for fetch.
	withPassages := s.reader != nil && !namesFetch(env.Common, env.Common.Confirm)
	return serve.App{
		Tools:  []tool.Tool{s.tool(c.MaxResults), r.tool()},
		Simple: func(full []tool.Tool) []tool.Tool { return simpleTools(full, withPassages) },
		Checks: s.services.checks(),
	}, nil
}

// namesFetch reports whether a setting's list of tools has fetch, under any of its names.
func namesFetch(common serve.Common, names []string) bool {
	fetch := tool.Tool{Spec: tool.Spec{Name: "fetch", Aliases: []string{simpleFetch}}}
	return len(names) > 0 && common.Prefixed(fetch).IsSelected(names)
}
