package main

import (
	"context"
	"errors"
	"slices"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/note"
)

const allSections = "all"

type pullArgs struct {
	targetArgs
	IncludeDiff bool   `json:"include_diff,omitempty" help:"Add the diff"`
	Section     string `json:"section,omitempty" enum:"all,comments,reviews,review_comments,files,checks,diff" default:"all" help:"Only this part"`
	Offset      int    `json:"offset,omitempty" min:"0" help:"Items, or characters of diff, to skip"`
	FullText    bool   `json:"full_text,omitempty" help:"Do not shorten long texts"`
}

// A pullRequest leaves out the sections that were not asked for.
type pullRequest struct {
	summary
	Merged    bool   `json:"merged"`
	Draft     bool   `json:"draft"`
	Mergeable *bool  `json:"mergeable,omitempty"`
	BaseRef   string `json:"base_ref"`
	HeadRef   string `json:"head_ref"`
	HeadSHA   string `json:"head_sha"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
	// RequestedReviewers have yet to answer. A team is OWNER/NAME.
	RequestedReviewers []string `json:"requested_reviewers"`
	opening
	Comments            []comment       `json:"comments,omitzero"`
	CommentsTotal       int             `json:"comments_total"`
	Reviews             []review        `json:"reviews,omitzero"`
	ReviewComments      []inlineComment `json:"review_comments,omitzero"`
	ReviewCommentsTotal int             `json:"review_comments_total"`
	Files               []changedFile   `json:"files,omitzero"`
	FilesTotal          int             `json:"files_total"`
	Checks              []check         `json:"checks,omitzero"`
	ChecksSummary       string          `json:"checks_summary,omitempty"`
	Diff                string          `json:"diff,omitempty"`
}

type pullResult struct {
	PullRequest pullRequest `json:"pull_request"`
	Truncated   bool        `json:"truncated"`
	More        []remainder `json:"more,omitempty"`
	Note        note.List   `json:"note,omitempty"`
}

func (h *hub) getPullRequest(ctx context.Context, args pullArgs) (pullResult, error) {
	t, err := args.parse(h.api.BaseURL)
	if err != nil {
		return pullResult{}, err
	}
	if args.Section == allSections && args.Offset > 0 {
		return pullResult{}, errors.New(`"offset" needs a "section", such as comments or diff`)
	}
	found, _, err := h.api.PullRequests.Get(ctx, t.owner, t.name, t.number)
	if e, ok := errors.AsType[*httpclient.Error](err); ok && e.Kind == httpclient.NotFound {
		e.Advice += ". If it is an issue, use get_issue"
	} else if err == nil && found.GetNumber() == 0 {
		err = h.web.Unexpected("is not a pull request")
	}
	if err != nil {
		return pullResult{}, h.failure(t, err)
	}

	r := pullReader{hub: h, target: t, found: found, cutter: h.cutter(args.FullText), page: tool.PageArgs{Offset: args.Offset}}
	r.result.PullRequest = describePull(found, t.owner)
	if args.Section == allSections {
		r.result.PullRequest.opening = r.cutter.cut(found.GetBody()).opening()
	}
	sections, err := r.readSections(ctx, args)
	if err != nil {
		return pullResult{}, err
	}
	r.result.More = share(sections, h.room-tool.Size(r.result))
	if len(r.result.More) > 0 {
		r.result.Truncated = true
		r.result.Note.Add(`For the rest, call again with a section from "more" and its next_offset as offset.`)
	}
	if r.result.PullRequest.hasCutText() {
		r.result.Note.Add(r.cutter.advice())
	}
	return r.result, nil
}

func (p pullRequest) hasCutText() bool {
	return p.BodyTruncated ||
		slices.ContainsFunc(p.Comments, comment.wasCut) ||
		slices.ContainsFunc(p.Reviews, review.wasCut) ||
		slices.ContainsFunc(p.ReviewComments, inlineComment.wasCut)
}

func describePull(p *github.PullRequest, owner string) pullRequest {
	teams := convert(p.RequestedTeams, func(team *github.Team) string { return owner + "/" + team.GetSlug() })
	return pullRequest{
		RequestedReviewers: append(convert(p.RequestedReviewers, login), teams...),

		summary: summarise(p, p.Labels), Merged: p.GetMerged(), Draft: p.GetDraft(), Mergeable: p.Mergeable,
		BaseRef: p.GetBase().GetRef(), HeadRef: p.GetHead().GetRef(), HeadSHA: p.GetHead().GetSHA(),
		Additions: p.GetAdditions(), Deletions: p.GetDeletions(),
		CommentsTotal: p.GetComments(), ReviewCommentsTotal: p.GetReviewComments(), FilesTotal: p.GetChangedFiles(),
	}
}
