package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/httpclient"
)

type changedFile struct {
	Path         string `json:"path"`
	PreviousPath string `json:"previous_path,omitempty"`
	Status       string `json:"status"`
	Additions    int    `json:"additions"`
	Deletions    int    `json:"deletions"`

	patch string
}

func (h *hub) files(ctx context.Context, t target) lister[changedFile] {
	return func(page github.ListOptions) ([]changedFile, *github.Response, error) {
		found, resp, err := h.api.PullRequests.ListFiles(ctx, t.owner, t.name, t.number, &page)
		return convert(found, newChangedFile), resp, err
	}
}

func newChangedFile(f *github.CommitFile) changedFile {
	return changedFile{f.GetFilename(), f.GetPreviousFilename(), f.GetStatus(), f.GetAdditions(), f.GetDeletions(), f.GetPatch()}
}

type diff struct{ text, note string }

// diff keeps what it gets, so that the pages of a diff cost one download and fit together.
func (h *hub) diff(ctx context.Context, t target, p *github.PullRequest) (d diff, err error) {
	key := fmt.Sprint(t, p.GetBase().GetSHA(), p.GetHead().GetSHA())
	if d, ok := h.diffs.Get(key); ok {
		return d, nil
	}
	d.text, _, err = h.api.PullRequests.GetRaw(ctx, t.owner, t.name, t.number, github.RawOptions{Type: github.Diff})
	// These two statuses are how GitHub refuses a diff of too many lines or files.
	status := httpclient.Status(err)
	switch {
	case status == http.StatusNotAcceptable, status == http.StatusUnprocessableEntity, httpclient.Is(err, httpclient.TooLarge):
		d, err = h.diffFromPatches(ctx, t, p.GetChangedFiles(), "The whole diff is too large for GitHub")
	case err == nil && !isDiff(d.text, p.GetChangedFiles()):
		// A proxy may ignore the media type that was asked for, or answer with a page of its own.
		d, err = h.diffFromPatches(ctx, t, p.GetChangedFiles(), "What GitHub sent was not a diff")
	}
	if err != nil {
		return diff{}, err
	}
	h.diffs.Put(key, d)
	return d, nil
}

func isDiff(text string, files int) bool {
	return strings.HasPrefix(text, "diff --git ") || files == 0 && strings.TrimSpace(text) == ""
}

func (h *hub) diffFromPatches(ctx context.Context, t target, total int, why string) (diff, error) {
	files, _, err := withPatches(h.files(ctx, t))
	note := fmt.Sprintf("%s, so this one is made of the patches of %d of %d files.", why, len(files), max(len(files), total))
	return diff{unified(files), note}, err
}

// withPatches reads a list of files until their patches are as large as a diff may be. more is set if there may be others.
func withPatches(list lister[changedFile]) (all []changedFile, more bool, err error) {
	size := 0
	for page := 1; page <= maxPages && size < httpclient.DefaultMaxReply; page++ {
		files, resp, err := list(github.ListOptions{Page: page, PerPage: perPage})
		if err != nil {
			return nil, false, err
		}
		all = append(all, files...)
		for _, f := range files {
			size += len(f.patch)
		}
		if resp.NextPage == 0 {
			return all, len(all) >= maxPages*perPage, nil
		}
	}
	return all, true, nil
}

func unified(files []changedFile) string {
	return strings.Join(convert(files, changedFile.unified), "")
}

func (f changedFile) unified() string {
	before := "a/" + cmp.Or(f.PreviousPath, f.Path)
	after := "b/" + f.Path
	header := fmt.Sprintf("diff --git %s %s\n", before, after)
	if f.patch == "" {
		return header + fmt.Sprintf("(%s, +%d -%d; no patch: the file is binary, too large or the same inside)\n",
			f.Status, f.Additions, f.Deletions)
	}
	switch f.Status {
	case "added":
		before = "/dev/null"
	case "removed":
		after = "/dev/null"
	}
	return fmt.Sprintf("%s--- %s\n+++ %s\n%s\n", header, before, after, strings.TrimSuffix(f.patch, "\n"))
}
