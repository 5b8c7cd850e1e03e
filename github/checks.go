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

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/text/clip"
)

// A check is a check run, or a commit status from an older integration.
type check struct {
	Name    string `json:"name"`
	Result  string `json:"result"`
	Summary string `json:"summary,omitempty"`
	URL     string `json:"url,omitempty"`

	isJob bool // of GitHub Actions
}

func newCheck(name, result, summary, address string) check {
	if c := (check{Name: name, Result: result}); c.urgency() == 0 {
		return c // there is nothing to look into
	}
	return check{Name: name, Result: result, Summary: clip.Abbreviate(summary, 200), URL: address}
}

func (c check) urgency() int {
	switch c.Result {
	case "success", "neutral", "skipped":
		return 0
	case "pending", "queued", "in_progress", "waiting", "requested":
		return 1
	}
	return 2
}

func (c check) failed() bool { return c.urgency() == 2 }

func failuresFirst(a, b check) int {
	return cmp.Or(b.urgency()-a.urgency(), strings.Compare(a.Result, b.Result))
}

// checks returns those of a commit, failures first. Check runs and statuses each need a permission of their own,
// so it fails only if neither can be read, and otherwise adds the missing kind to unread.
func (h *hub) checks(ctx context.Context, r repository, sha string, unread *gaps) ([]check, error) {
	sha = url.PathEscape(sha)
	if sha == "" {
		return nil, nil
	}
	runs, runsErr := lister[check](func(page github.ListOptions) ([]check, *github.Response, error) {
		found, resp, err := h.api.Checks.ListCheckRunsForRef(ctx, r.owner, r.name, sha, &github.ListCheckRunsOptions{ListOptions: page})
		return convert(cmp.Or(found, new(github.ListCheckRunsResults)).CheckRuns, func(f *github.CheckRun) check {
			c := newCheck(f.GetName(), cmp.Or(f.GetConclusion(), f.GetStatus()), f.GetOutput().GetTitle(), f.GetHTMLURL())
			c.isJob = strings.Contains(f.GetHTMLURL(), "/actions/runs/")
			return c
		}), resp, err
	}).all()
	statuses, statusesErr := lister[check](func(page github.ListOptions) ([]check, *github.Response, error) {
		found, resp, err := h.api.Repositories.GetCombinedStatus(ctx, r.owner, r.name, sha, &page)
		return convert(cmp.Or(found, new(github.CombinedStatus)).Statuses, func(f *github.RepoStatus) check {
			return newCheck(f.GetContext(), f.GetState(), f.GetDescription(), f.GetTargetURL())
		}), resp, err
	}).all()
	if e, ok := errors.AsType[*httpclient.Error](runsErr); ok && e.Kind == httpclient.Forbidden {
		e.Advice = "A fine-grained token cannot be given that permission; a classic token can"
	}
	if runsErr != nil && statusesErr != nil {
		return nil, runsErr
	}
	unread.add("check runs", h.translate(runsErr))
	unread.add("commit statuses", h.translate(statusesErr))
	all := slices.Concat(runs, statuses)
	slices.SortStableFunc(all, failuresFirst)
	return all, nil
}

// tally counts sorted checks, as in "1 failure, 12 success".
func tally(checks []check) string {
	var counts []string
	start := 0
	for i, c := range checks {
		if i == len(checks)-1 || checks[i+1].Result != c.Result {
			counts = append(counts, fmt.Sprintf("%d %s", i+1-start, c.Result))
			start = i + 1
		}
	}
	return cmp.Or(strings.Join(counts, ", "), "none")
}
