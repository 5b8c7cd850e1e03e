package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

// A section is a part of a pull request that has been read, and awaits its share of the result.
type section struct {
	name string
	size int
	// place puts what room holds into the result. If alone, it puts in at least
	// one item, so that paging moves on.
	place func(room int, alone bool) (used int, rest *remainder)
}

// A remainder says where a section was cut.
type remainder struct {
	Section    string `json:"section"`
	Total      int    `json:"total"`
	NextOffset int    `json:"next_offset"`
}

// share divides room evenly. What a small section leaves goes to the larger ones.
func share(sections []section, room int) (more []remainder) {
	slices.SortStableFunc(sections, func(a, b section) int { return a.size - b.size })
	for i, s := range sections {
		used, rest := s.place(room/(len(sections)-i), len(sections) == 1)
		room -= used
		if rest != nil {
			rest.Section = s.name
			more = append(more, *rest)
		}
	}
	return more
}

func listSection[T any](l listing[T], into *[]T) section {
	return section{size: tool.Size(l.items), place: func(room int, alone bool) (int, *remainder) {
		items, page := l.fit(room)
		if !alone && len(items) == 1 && tool.Size(items) > room {
			items = nil
			page.Truncated = true
			page.NextOffset = l.offset
		}
		*into = append([]T{}, items...)
		if !page.Truncated {
			return tool.Size(items), nil
		}
		return tool.Size(items), &remainder{Total: page.Total, NextOffset: page.NextOffset}
	}}
}

// A pullReader builds the result of one call.
type pullReader struct {
	hub    *hub
	target target
	found  *github.PullRequest
	cutter cutter
	page   tool.PageArgs
	result pullResult
}

// readSections fails only for a section that was asked for alone. Otherwise the note names those that could not be read.
func (r *pullReader) readSections(ctx context.Context, args pullArgs) (sections []section, err error) {
	var unread gaps
	for _, part := range []struct {
		name string
		read func(context.Context) (section, error)
	}{
		{"comments", r.comments}, {"reviews", r.reviews}, {"review_comments", r.inlineComments},
		{"files", r.files}, {"checks", r.checks}, {"diff", r.diff},
	} {
		if args.Section != part.name && (args.Section != allSections || part.name == "diff" && !args.IncludeDiff) {
			continue
		}
		s, err := part.read(ctx)
		if err == nil {
			s.name = part.name
			sections = append(sections, s)
			continue
		}
		if args.Section != allSections || ctx.Err() != nil {
			return nil, r.hub.failure(fmt.Sprintf("%s of %s", part.name, r.target), err)
		}
		unread.add(part.name, r.hub.translate(err))
	}
	r.result.Note.Add(unread.notes()...)
	return sections, nil
}

func (r *pullReader) comments(ctx context.Context) (section, error) {
	l, err := r.hub.comments(ctx, r.target, r.cutter).read(r.page, r.found.Comments, r.hub.room)
	r.result.PullRequest.CommentsTotal = l.total
	return listSection(l, &r.result.PullRequest.Comments), err
}

func (r *pullReader) reviews(ctx context.Context) (section, error) {
	all, err := r.hub.reviews(ctx, r.target, r.cutter)
	return listSection(partOf(all, r.page), &r.result.PullRequest.Reviews), err
}

func (r *pullReader) inlineComments(ctx context.Context) (section, error) {
	l, err := r.hub.inlineComments(ctx, r.target, r.cutter).read(r.page, r.found.ReviewComments, r.hub.room)
	r.result.PullRequest.ReviewCommentsTotal = l.total
	return listSection(l, &r.result.PullRequest.ReviewComments), err
}

func (r *pullReader) files(ctx context.Context) (section, error) {
	l, err := r.hub.files(ctx, r.target).read(r.page, r.found.ChangedFiles, r.hub.room)
	r.result.PullRequest.FilesTotal = l.total
	if l.total > maxPages*perPage {
		r.result.Note.Add("GitHub lists only the first 3000 files.")
	}
	return listSection(l, &r.result.PullRequest.Files), err
}

func (r *pullReader) checks(ctx context.Context) (section, error) {
	var unread gaps
	all, err := r.hub.checks(ctx, r.target.repository, r.found.GetHead().GetSHA(), &unread)
	if err != nil {
		return section{}, err
	}
	r.result.PullRequest.ChecksSummary = unread.qualify(tally(all))
	r.result.Note.Add(unread.notes()...)
	if len(unread) > 0 || slices.ContainsFunc(all, check.failed) {
		r.result.Note.Add("get_ci_failures gives the logs of what failed in GitHub Actions.")
	}
	return listSection(partOf(all, r.page), &r.result.PullRequest.Checks), nil
}

func (r *pullReader) diff(ctx context.Context) (section, error) {
	d, err := r.hub.diff(ctx, r.target, r.found)
	r.result.Note.Add(d.note)
	return section{size: len(d.text), place: func(room int, _ bool) (int, *remainder) {
		part, page := tool.PaginateText(d.text, r.page.Offset, max(room, 100))
		r.result.PullRequest.Diff = part
		if !page.Truncated {
			return clip.Size(part), nil
		}
		return clip.Size(part), &remainder{Total: page.Total, NextOffset: page.NextOffset}
	}}, err
}
