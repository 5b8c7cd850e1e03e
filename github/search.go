package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/note"
)

const searchDepth = 1000

type searchArgs struct {
	Query  string `json:"query" alias:"q" help:"Words, and qualifiers: is:pr, is:open, label:bug, author:NAME"`
	Owner  string `json:"owner,omitempty" help:"Only this owner"`
	Repo   string `json:"repo,omitempty" help:"Only this repository"`
	Sort   string `json:"sort,omitempty" enum:"relevance,created,updated,comments" default:"relevance" help:"Highest first"`
	Offset int    `json:"offset,omitempty" min:"0" max:"999" help:"Results to skip"`
	Limit  int    `json:"limit,omitempty" default:"20" min:"1" max:"100" help:"Most results"`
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

// searchTerms narrows a query to a repository or an owner, if one is given.
func searchTerms(query, owner, repo string) (string, error) {
	query = strings.TrimSpace(query)
	switch {
	case query == "":
		return "", errors.New(`"query" must not be blank`)
	case repo != "":
		r, err := parseRepository(owner, repo)
		return query + " repo:" + r.String(), err
	case owner != "":
		r, err := parseRepository(owner, "any")
		return query + " user:" + r.owner, err
	default:
		return query, nil
	}
}

func (h *hub) searchIssues(ctx context.Context, args searchArgs) (searchResult, error) {
	terms, err := searchTerms(args.Query, args.Owner, args.Repo)
	if err != nil {
		return searchResult{}, err
	}
	matches, incomplete, err := h.findIssues(ctx, terms, args)
	var notes []string
	// With a fine-grained token or an app's, GitHub refuses a search that does not choose between issues and pull requests.
	if kind, note := missingKind(terms); kind != "" && httpclient.Status(err) == http.StatusUnprocessableEntity {
		matches, incomplete, err = h.findIssues(ctx, terms+" "+kind, args)
		notes = append(notes, note)
	}
	if err != nil {
		return searchResult{}, h.failure("search", err)
	}

	var result searchResult
	result.Issues, result.Page = matches.fit(h.room)
	result.Note = note.Join(append(notes, searchNote(result.Total, incomplete))...)
	return result, nil
}

// searchNote says why a search may not show what the caller expects.
func searchNote(total int, incomplete bool) string {
	switch {
	case incomplete:
		return "GitHub ran out of time, so some matches may be missing."
	case total == 0:
		return "Nothing matches."
	case total > searchDepth:
		return "GitHub gives only the first 1000 matches; narrow the query to reach others."
	}
	return ""
}

// missingKind returns the qualifier that chooses what the terms seem to ask for, unless they have one.
func missingKind(terms string) (qualifier, note string) {
	words := strings.Fields(strings.ToLower(terms))
	has := func(qualifiers ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(qualifiers, word) })
	}
	switch {
	case has("is:issue", "is:pull-request"):
		return "", ""
	case has("is:pr", "type:pr", "is:merged", "is:unmerged", "is:draft", "draft:true"):
		return "is:pull-request", ""
	case has("type:issue"):
		return "is:issue", ""
	}
	return "is:issue", "This token searches one kind at a time, so these are issues only; add is:pr for pull requests."
}

// findIssues also reports whether GitHub ran out of time.
func (h *hub) findIssues(ctx context.Context, terms string, args searchArgs) (matches listing[match], incomplete bool, err error) {
	order := strings.TrimPrefix(args.Sort, "relevance") // GitHub's default has no name
	var last *github.IssuesSearchResult
	matches, err = lister[match](func(page github.ListOptions) (_ []match, resp *github.Response, err error) {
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
	matches.total = last.GetTotal()
	return matches, last.GetIncompleteResults(), err
}
