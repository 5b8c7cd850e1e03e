package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	maxSubject = 200
	// GitHub lists no more commits of a pull request, and no more files of a comparison, than these.
	maxPullCommits, maxComparedFiles = 250, 300
)

type commitsArgs struct {
	revisionArgs
	SHA    string `json:"sha,omitempty" alias:"commit" help:"Get the diff of this commit, or of BASE...HEAD"`
	Path   string `json:"path,omitempty" help:"Only this file or folder"`
	Offset int    `json:"offset,omitempty" min:"0" help:"Commits or characters to skip"`
	Limit  int    `json:"limit,omitempty" is:"unlisted" default:"30" min:"1" max:"100" help:"Most commits"`
}

// A commit in a list has only the first line of its message, as its subject.
type commit struct {
	SHA     string `json:"sha"`
	Author  string `json:"author"`
	Date    string `json:"date"`
	Subject string `json:"subject"`
	Body    string `json:"body,omitempty"`
}

type commitsResult struct {
	Commits    []commit  `json:"commits"`
	Diff       *string   `json:"diff,omitempty"`
	Total      int       `json:"total,omitempty"` // characters of the diff
	Truncated  bool      `json:"truncated"`
	NextOffset int       `json:"next_offset,omitempty"`
	Note       note.List `json:"note,omitempty"`
}

func newCommit(c *github.RepositoryCommit) commit {
	subject, _, _ := strings.Cut(c.GetCommit().GetMessage(), "\n")
	author := c.GetCommit().GetAuthor()
	return commit{
		SHA: c.GetSHA(), Author: cmp.Or(c.GetAuthor().GetLogin(), author.GetName()), Date: stamp(author.GetDate()),
		Subject: clip.Abbreviate(strings.TrimSpace(subject), maxSubject),
	}
}

func (h *hub) wantsDiff(args commitsArgs) bool {
	r, _ := args.parse(h.api.BaseURL) // a call that cannot be parsed reads nothing
	return args.SHA != "" || r.commit != ""
}

func (h *hub) getCommits(ctx context.Context, args commitsArgs) (result commitsResult, err error) {
	r, err := args.parse(h.api.BaseURL)
	r.commit = cmp.Or(strings.TrimSpace(args.SHA), r.commit)
	if err := cmp.Or(err, checkRef(r.commit)); err != nil {
		return result, err
	}
	path := strings.Join(splitPath(args.Path), "/")
	switch {
	case r.commit != "":
		result, err = h.showChange(ctx, r, path, args.Offset)
	case r.run != 0, r.job != 0:
		return result, errors.New(`get_ci_failures reads a run or a job, and gives its commit for "sha"`)
	case r.pull != 0 && path != "":
		return result, errors.New(`GitHub cannot narrow a pull request's commits by "path"; give its branch as "ref"`)
	default:
		result, err = h.listCommits(ctx, r, path, tool.PageArgs{Offset: args.Offset, Limit: args.Limit})
	}
	if err != nil {
		return commitsResult{}, h.failure(r, err)
	}
	return result, nil
}

// listCommits gives a branch's newest first, and a pull request's oldest first, as GitHub does.
func (h *hub) listCommits(ctx context.Context, r revision, path string, wanted tool.PageArgs) (result commitsResult, err error) {
	l, err := lister[commit](func(page github.ListOptions) ([]commit, *github.Response, error) {
		if r.pull != 0 {
			found, resp, err := h.api.PullRequests.ListCommits(ctx, r.owner, r.name, r.pull, &page)
			return convert(found, newCommit), resp, err
		}
		options := &github.CommitsListOptions{SHA: r.ref, Path: path, ListOptions: page}
		found, resp, err := h.api.Repositories.ListCommits(ctx, r.owner, r.name, options)
		return convert(found, newCommit), resp, err
	}).read(wanted, nil, h.room)
	commits, page := l.fit(h.room)
	result = commitsResult{Commits: commits, Truncated: page.Truncated, NextOffset: page.NextOffset}
	if len(commits) == 0 && path != "" {
		result.Note.Add("No commit here touches that path, which must start at the repository's top.")
	}
	if r.pull != 0 && l.total >= maxPullCommits {
		result.Note.Addf("GitHub lists only the first %d commits of a pull request.", maxPullCommits)
	}
	return result, err
}

// A change is a commit, or the commits between two.
type change struct {
	commits []commit
	files   []changedFile
	notes   note.List
}

// showChange makes the diff of the files' patches, which can be narrowed to a path and is not refused for its size.
func (h *hub) showChange(ctx context.Context, r revision, path string, offset int) (commitsResult, error) {
	read := h.readCommit
	if strings.Contains(r.commit, "..") {
		read = h.readRange
	}
	c, err := read(ctx, r)
	if err != nil {
		return commitsResult{}, err
	}
	result := commitsResult{Commits: []commit{}, Note: c.notes}
	if offset == 0 {
		result.Commits = tool.Fit(c.commits, clip.Half.Of(h.room))
		if left := len(c.commits) - len(result.Commits); left > 0 {
			result.Note.Addf("%d later commits did not fit the output limit; the diff covers them.", left)
		}
	}
	if total := len(c.files); path != "" {
		isInside := func(file string) bool { return strings.HasPrefix(file+"/", path+"/") }
		c.files = slices.DeleteFunc(c.files, func(f changedFile) bool { return !isInside(f.Path) && !isInside(f.PreviousPath) })
		result.Note.Addf("%d of the %d changed files are at that path.", len(c.files), total)
	}
	part, page := tool.PaginateText(unified(c.files), offset, max(h.room-tool.Size(result), 100))
	result.Diff = &part
	result.Total, result.Truncated, result.NextOffset = page.Total, page.Truncated, page.NextOffset
	return result, nil
}

func (h *hub) readCommit(ctx context.Context, r revision) (c change, err error) {
	var found *github.RepositoryCommit
	name := r.commit
	files, more, err := withPatches(func(page github.ListOptions) (_ []changedFile, resp *github.Response, err error) {
		found, resp, err = h.api.Repositories.GetCommit(ctx, r.owner, r.name, url.PathEscape(name), &page)
		if err == nil && found.GetSHA() == "" {
			err = h.web.Unexpected("is not a commit")
		}
		if err != nil {
			return nil, nil, err
		}
		name = found.GetSHA() // a branch may move between two pages
		return convert(found.Files, newChangedFile), resp, nil
	})
	if err != nil {
		return c, err
	}
	one := newCommit(found)
	_, body, _ := strings.Cut(found.GetCommit().GetMessage(), "\n")
	one.Body = clip.Abbreviate(strings.TrimSpace(body), min(h.maxText, clip.Echo.Of(h.room)))
	c = change{commits: []commit{one}, files: files}
	if more {
		c.notes.Addf("Only its first %d files could be read.", len(files))
	}
	if len(found.Parents) > 1 {
		c.notes.Add("It is a merge, so the diff is against its first parent.")
	}
	return c, nil
}

func (h *hub) readRange(ctx context.Context, r revision) (c change, err error) {
	base, head, ok := strings.Cut(r.commit, "...")
	if !ok || base == "" || head == "" {
		return c, fmt.Errorf("write a range as BASE...HEAD, with three dots, not as %.100q", r.commit)
	}
	found, _, err := h.api.Repositories.CompareCommits(ctx, r.owner, r.name, base, head, nil)
	if err == nil && found.TotalCommits == nil {
		err = h.web.Unexpected("is not a comparison")
	}
	if err != nil {
		return c, err
	}
	c = change{commits: convert(found.Commits, newCommit), files: convert(found.Files, newChangedFile)}
	if found.GetTotalCommits() > len(c.commits) {
		c.notes.Addf("GitHub lists only %d of the %d commits.", len(c.commits), found.GetTotalCommits())
	}
	if len(c.files) >= maxComparedFiles {
		c.notes.Addf("GitHub compares only the first %d files.", maxComparedFiles)
	}
	return c, nil
}
