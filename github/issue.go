package main

import (
	"context"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

type issueArgs struct {
	targetArgs
	Offset   int  `json:"offset,omitempty" min:"0" help:"Comments to skip"`
	Limit    int  `json:"limit,omitempty" min:"0" help:"Most comments"`
	FullText bool `json:"full_text,omitempty" help:"Do not shorten long texts"`
}

type issue struct {
	summary
	StateReason   string   `json:"state_reason,omitempty"`
	Assignees     []string `json:"assignees,omitempty"`
	Milestone     string   `json:"milestone,omitempty"`
	IsPullRequest bool     `json:"is_pull_request,omitempty"`
	opening
	Comments      []comment `json:"comments"`
	CommentsTotal int       `json:"comments_total"`
}

// An opening is the body of an issue or a pull request. Only the first page has it.
type opening struct {
	Body          *string `json:"body,omitempty"`
	BodyTruncated bool    `json:"body_truncated,omitempty"`
}

func (t text) opening() opening { return opening{&t.Body, t.Truncated} }

type issueResult struct {
	Issue issue `json:"issue"`
	tool.Page
	Note string `json:"note,omitempty"`
}

func (h *hub) getIssue(ctx context.Context, args issueArgs) (issueResult, error) {
	asked, err := args.parse(h.api.BaseURL)
	if err != nil {
		return issueResult{}, err
	}
	found, _, err := h.api.Issues.Get(ctx, asked.owner, asked.name, asked.number)
	if err == nil && found.GetNumber() == 0 {
		err = h.web.Unexpected("is not an issue")
	}
	if err != nil {
		return issueResult{}, h.failure(asked, err)
	}

	var notes []string
	t := target{asked.repository, found.GetNumber()}
	if home, ok := repositoryAt(found.GetRepositoryURL()); ok {
		t.repository = home
	}
	if !strings.EqualFold(t.String(), asked.String()) {
		notes = append(notes, "It has moved to "+t.String()+".")
	}
	if found.IsPullRequest() {
		notes = append(notes, "This is a pull request; get_pull_request has its reviews and changes.")
	}
	cutter := h.cutter(args.FullText)
	result := issueResult{Note: note.Join(notes...), Issue: issue{
		summary: summarise(found, found.Labels), StateReason: found.GetStateReason(), Milestone: found.GetMilestone().GetTitle(),
		Assignees: convert(found.Assignees, (*github.User).GetLogin), IsPullRequest: found.IsPullRequest(),
	}}
	if args.Offset == 0 {
		result.Issue.opening = cutter.cut(found.GetBody()).opening()
	}

	room := h.room - tool.Size(result) - clip.Size(cutter.advice())
	cutter.room = min(cutter.room, max(room-100, 100)) // the first comment has to fit beside the body
	comments, err := h.comments(ctx, t, cutter).read(tool.PageArgs{Offset: args.Offset, Limit: args.Limit}, found.Comments, room)
	if err != nil {
		result.Issue.Comments = []comment{}
		result.Issue.CommentsTotal = found.GetComments()
		return result, h.failure("comments of "+t.String(), err)
	}
	result.Issue.Comments, result.Page = comments.fit(room)
	result.Issue.CommentsTotal = comments.total
	if result.Issue.BodyTruncated || slices.ContainsFunc(result.Issue.Comments, comment.wasCut) {
		result.Note = strings.Join(append(notes, cutter.advice()), " ")
	}
	return result, nil
}
