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
		return convert(found, func(f *github.CommitFile) changedFile {
			return changedFile{f.GetFilename(), f.GetPreviousFilename(), f.GetStatus(), f.GetAdditions(), f.GetDeletions(), f.GetPatch()}
		}), resp, err
	}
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
	if status == http.StatusNotAcceptable || status == http.StatusUnprocessableEntity || httpclient.Is(err, httpclient.TooLarge) {
		d, err = h.diffFromPatches(ctx, t, p.GetChangedFiles())
	}
	if err == nil {
		h.diffs.Put(key, d)
	}
	return d, err
}

func (h *hub) diffFromPatches(ctx context.Context, t target, total int) (diff, error) {
	var text strings.Builder
	count := 0
	list := h.files(ctx, t)
	for page := 1; page <= maxPages && text.Len() < httpclient.DefaultMaxReply; page++ {
		files, resp, err := list(github.ListOptions{Page: page, PerPage: perPage})
		if err != nil {
			return diff{}, err
		}
		for _, f := range files {
			text.WriteString(f.unified())
		}
		count += len(files)
		if resp.NextPage == 0 {
			break
		}
	}
	note := fmt.Sprintf("The whole diff is too large for GitHub, so this one is made of the patches of %d of %d files.",
		count, max(count, total))
	return diff{text.String(), note}, nil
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
