package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/text/clip"
)

// A text is what someone wrote, perhaps cut.
type text struct {
	Body      string `json:"body"`
	Truncated bool   `json:"truncated,omitempty"`
}

// A cutter holds a text to a number of characters, and to the room in a result.
type cutter struct {
	length, room int
	full         bool // the call asked for full_text
}

func (h *hub) cutter(full bool) cutter {
	if full {
		return cutter{length: h.room, room: h.room - clip.Aside.Of(h.room), full: true}
	}
	return cutter{length: h.maxText, room: clip.Aside.Of(h.room)}
}

func (c cutter) cut(body string) text {
	body = withoutComments(body)
	kept := clip.Abbreviate(body, c.length)
	if head := clip.Head(kept, c.room); head != kept {
		kept = head + "…"
	}
	return text{kept, kept != body}
}

// advice says how to read a text that was cut.
func (c cutter) advice() string {
	if c.full {
		return "A text marked truncated is too long for the output limit; the user can raise MCP_MAX_OUTPUT."
	}
	return "For the rest of a text marked truncated, call again with full_text."
}

func (t text) wasCut() bool { return t.Truncated }

// A summary is what an issue and a pull request have in common.
type summary struct {
	Number    int      `json:"number"`
	Title     string   `json:"title"`
	State     string   `json:"state"`
	Author    string   `json:"author"`
	CreatedAt string   `json:"created_at"`
	UpdatedAt string   `json:"updated_at"`
	Labels    []string `json:"labels"`
	URL       string   `json:"url"`
}

type summarisable interface {
	GetNumber() int
	GetTitle() string
	GetState() string
	GetUser() *github.User
	GetCreatedAt() github.Timestamp
	GetUpdatedAt() github.Timestamp
	GetHTMLURL() string
}

func summarise(s summarisable, labels []*github.Label) summary {
	return summary{
		s.GetNumber(), s.GetTitle(), s.GetState(), login(s.GetUser()), stamp(s.GetCreatedAt()), stamp(s.GetUpdatedAt()),
		convert(labels, (*github.Label).GetName), s.GetHTMLURL(),
	}
}

// login gives a deleted account the name that GitHub shows for it.
func login(user *github.User) string { return cmp.Or(user.GetLogin(), "ghost") }

func stamp(t github.Timestamp) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

type comment struct {
	Author    string `json:"author"`
	CreatedAt string `json:"created_at"`
	text
}

func (h *hub) comments(ctx context.Context, t target, c cutter) lister[comment] {
	return func(page github.ListOptions) ([]comment, *github.Response, error) {
		found, resp, err := h.api.Issues.ListComments(ctx, t.owner, t.name, t.number, &github.IssueListCommentsOptions{ListOptions: page})
		return convert(found, func(f *github.IssueComment) comment {
			return comment{login(f.GetUser()), stamp(f.GetCreatedAt()), c.cut(f.GetBody())}
		}), resp, err
	}
}

type review struct {
	State string `json:"state"`
	comment
}

// reviews leaves out the empty reviews that GitHub makes to hold inline comments.
func (h *hub) reviews(ctx context.Context, t target, c cutter) ([]review, error) {
	all, err := lister[review](func(page github.ListOptions) ([]review, *github.Response, error) {
		found, resp, err := h.api.PullRequests.ListReviews(ctx, t.owner, t.name, t.number, &page)
		return convert(found, func(f *github.PullRequestReview) review {
			return review{f.GetState(), comment{login(f.GetUser()), stamp(f.GetSubmittedAt()), c.cut(f.GetBody())}}
		}), resp, err
	}).all()
	return slices.DeleteFunc(all, func(r review) bool { return r.State == "COMMENTED" && r.Body == "" }), err
}

type inlineComment struct {
	ID        string `json:"id"`
	InReplyTo string `json:"in_reply_to,omitempty"`
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitempty"`
	Line      int    `json:"line,omitempty"`
	Side      string `json:"side,omitempty"`
	Outdated  bool   `json:"outdated,omitempty"` // the lines are those of an earlier commit
	comment
}

func (h *hub) inlineComments(ctx context.Context, t target, c cutter) lister[inlineComment] {
	return func(page github.ListOptions) ([]inlineComment, *github.Response, error) {
		options := &github.PullRequestListCommentsOptions{ListOptions: page}
		found, resp, err := h.api.PullRequests.ListComments(ctx, t.owner, t.name, t.number, options)
		return convert(found, func(f *github.PullRequestComment) inlineComment {
			inline := inlineComment{
				ID: strconv.FormatInt(f.GetID(), 10), Path: f.GetPath(), StartLine: f.GetStartLine(), Line: f.GetLine(), Side: f.GetSide(),
				comment: comment{login(f.GetUser()), stamp(f.GetCreatedAt()), c.cut(f.GetBody())},
			}
			if f.GetInReplyTo() != 0 {
				inline.InReplyTo = strconv.FormatInt(f.GetInReplyTo(), 10)
			}
			if inline.Line == 0 && f.GetOriginalLine() != 0 {
				inline.StartLine = f.GetOriginalStartLine()
				inline.Line = f.GetOriginalLine()
				inline.Outdated = true
			}
			return inline
		}), resp, err
	}
}
