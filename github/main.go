// Github is an MCP server that reads issues, pull requests, commits, code and CI logs on GitHub.
package main

import (
	"time"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type config struct {
	Token   settings.Secret `env:"GITHUB_TOKEN" help:"A token, for private repositories, CI logs, code search and more than 60 requests an hour."`
	URL     settings.URL    `env:"GITHUB_API_URL" default:"https://api.github.com" help:"For Enterprise, https://HOST/api/v3 or https://api.NAME.ghe.com."`
	MaxText int             `env:"GITHUB_MAX_COMMENT_LENGTH" default:"4000" min:"1" help:"Characters of a body or comment to return, unless a call asks for full_text."`
	Tools   []string        `env:"GITHUB_TOOLS" is:"limit" help:"Offer only these tools, comma-separated, or all."`
	Timeout time.Duration   `env:"GITHUB_TIMEOUT" default:"30" min:"0.1" help:"Seconds to wait for each request."`
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name: "github", Summary: "Reads issues, pull requests, commits, code and CI logs on GitHub.", Setup: setup,
		Trial: []string{"search_issues", "query=mcp"},
	}
}

func setup(c config, env serve.Env) (serve.App, error) {
	h, err := newHub(c, env.Limit.Room())
	if err != nil {
		return serve.App{}, err
	}
	spec := func(name, description string) tool.Spec {
		return tool.Spec{Name: name, Description: description, Effect: tool.Reads, OpenWorld: true, Untrusted: true}
	}
	showsFiles := func(s tool.Spec, overlap tool.Overlap) tool.Spec {
		s.Overlaps = []tool.Overlap{overlap}
		return s
	}
	tools, err := tool.Select([]tool.Tool{
		tool.New(spec("get_issue", "Read a GitHub issue and its comments."), h.getIssue),
		tool.New(spec("get_pull_request", "Read a GitHub pull request with its comments, reviews, changed files and checks."), h.getPullRequest),
		tool.New(spec("search_issues", "Search GitHub issues and pull requests."), h.searchIssues),
		tool.New(spec("get_file", "Read a file or list a folder on GitHub."), h.getFile),
		tool.New(spec("get_ci_failures", "Why CI failed on GitHub: the failing steps and their logs."), h.getCIFailures),
		tool.New(showsFiles(spec("get_commits", "List commits on GitHub, or get one's diff."),
			tool.LikeWhen("get_file", h.wantsDiff)), h.getCommits),
		tool.New(showsFiles(spec("search_code", "Search code on GitHub."), tool.Like("get_file")), h.searchCode),
	}, "GITHUB_TOOLS", c.Tools)
	return serve.App{Tools: tools, Checks: []serve.Check{{Name: "GitHub", Run: h.check}}}, err
}
