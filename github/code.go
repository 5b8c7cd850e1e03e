package main

import (
	"context"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// maxFragment is the most characters shown around a match, which a minified file would pass.
const maxFragment = 400

type codeArgs struct {
	Query  string `json:"query" alias:"q" help:"Words, and qualifiers: language:go, path:DIR"`
	Owner  string `json:"owner,omitempty" is:"unlisted" help:"Only this owner"`
	Repo   string `json:"repo,omitempty" help:"Only this owner/repo"`
	Offset int    `json:"offset,omitempty" min:"0" max:"999" help:"Files to skip"`
	Limit  int    `json:"limit,omitempty" is:"unlisted" default:"20" min:"1" max:"100" help:"Most files"`
}

type codeMatch struct {
	Repository string   `json:"repository"`
	Path       string   `json:"path"`
	Fragments  []string `json:"fragments"`
}

type codeResult struct {
	Files []codeMatch `json:"files"`
	tool.Page
	Note note.List `json:"note,omitempty"`
}

func (h *hub) searchCode(ctx context.Context, args codeArgs) (codeResult, error) {
	terms, err := searchTerms(args.Query, args.Owner, args.Repo)
	if err != nil {
		return codeResult{}, err
	}
	var last *github.CodeSearchResult
	matches, err := lister[codeMatch](func(page github.ListOptions) (_ []codeMatch, resp *github.Response, err error) {
		last, resp, err = h.api.Search.Code(ctx, terms, &github.SearchOptions{TextMatch: true, ListOptions: page})
		if err != nil {
			return nil, nil, err
		}
		return convert(last.CodeResults, newCodeMatch), resp, nil
	}).read(tool.PageArgs{Offset: args.Offset, Limit: min(args.Limit, searchDepth-args.Offset)}, nil, h.room)
	if err == nil && last.Total == nil {
		err = h.web.Unexpected("is not a search result")
	}
	if err != nil {
		return codeResult{}, h.failure("code search", err)
	}
	matches.total = last.GetTotal()

	var result codeResult
	result.Files, result.Page = matches.fit(h.room)
	result.Note.Add(searchNote(result.Total, last.GetIncompleteResults()))
	if result.Total == 0 {
		result.Note.Add("GitHub searches only the default branch, in files under 384 KB, and takes no regular expression.")
	}
	return result, nil
}

func newCodeMatch(found *github.CodeResult) codeMatch {
	m := codeMatch{Repository: found.GetRepository().GetFullName(), Path: found.GetPath(), Fragments: []string{}}
	for _, text := range found.TextMatches {
		if text.GetProperty() == "content" {
			m.Fragments = append(m.Fragments, clip.Abbreviate(text.GetFragment(), maxFragment))
		}
	}
	return m
}
