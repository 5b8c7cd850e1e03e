package main

import (
	"context"
	"errors"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/mcp/tool"
)

const searchDepth = 1000

type searchArgs struct {
	Query  string `json:"query" alias:"q" help:"Words, and qualifiers such as is:issue, is:pr, is:open, label:bug or author:NAME"`
	Owner  string `json:"owner,omitempty" help:"Only this owner's repositories"`
	Repo   string `json:"repo,omitempty" help:"Only this repository"`
	Sort   string `json:"sort,omitempty" enum:"relevance,created,updated,comments" default:"relevance" help:"Highest first"`
	Offset int    `json:"offset,omitempty" min:"0" max:"999" help:"Results to skip"`
	Limit  int    `json:"limit,omitempty" default:"20" min:"1" max:"100" help:"Most results to return"`
}

type match struct {
	Repository string `json:"repository"`
	summary
	IsPullRequest bool `json:"is_pull_request,omitempty"`
	CommentsTotal int  `json:"comments_total"`
}

type searchResult struct {
	Issues []match `json:"issues"`
	tool.Page
	Note string `json:"note,omitempty"`
}

func (a searchArgs) terms() (string, error) {
	switch query := strings.TrimSpace(a.Query); {
	case query == "":
		return "", errors.New(`"query" must not be blank`)
	case a.Repo != "":
		r, err := parseRepository(a.Owner, a.Repo)
		return query + " repo:" + r.String(), err
	case a.Owner != "":
		r, err := parseRepository(a.Owner, "any")
		return query + " user:" + r.owner, err
	default:
		return query, nil
	}
}

func (h *hub) searchIssues(ctx context.Context, args searchArgs) (searchResult, error) {
	terms, err := args.terms()
	if err != nil {
		return searchResult{}, err
	}
	var last *github.IssuesSearchResult
	matches, err := lister[match](func(page github.ListOptions) (_ []match, resp *github.Response, err error) {
		order := strings.TrimPrefix(args.Sort, "relevance") // GitHub's default has no name
		last, resp, err = h.api.Search.Issues(ctx, terms, &github.SearchOptions{Sort: order, ListOptions: page})
		if err != nil {
			return nil, nil, err
		}
		return convert(last.Issues, func(f *github.Issue) match {
			home, _ := repositoryAt(f.GetRepositoryURL())
			return match{home.String(), summarise(f, f.Labels), f.IsPullRequest(), f.GetComments()}
		}), resp, nil
	}).read(tool.PageArgs{Offset: args.Offset, Limit: min(args.Limit, searchDepth-args.Offset)}, nil, h.room)
	if err == nil && last.Total == nil {
		err = h.web.Unexpected("is not a search result")
	}
	if err != nil {
		return searchResult{}, h.failure("search", err)
	}

	var result searchResult
	matches.total = last.GetTotal()
	result.Issues, result.Page = matches.fit(h.room)
	switch {
	case last.GetIncompleteResults():
		result.Note = "GitHub ran out of time, so some matches may be missing."
	case result.Total == 0:
		result.Note = "Nothing matches."
	case result.Total > searchDepth:
		result.Note = "GitHub gives only the first 1000 matches; narrow the query to reach others."
	}
	return result, nil
}
