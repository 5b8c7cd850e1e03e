package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/serve"
)

// restTime is how long a service that has timed out is asked last, so that not every search waits for it.
const restTime = time.Minute

// services are asked in order, until one answers.
type services []*searcher

func newServices(c config) (all services) {
	names := c.Services
	if len(names) == 0 {
		names = usualServices(c)
	}
	for i, name := range names {
		switch {
		case slices.Contains(names[:i], name):
		case name == "searxng":
			all = append(all, newSearcher("SearXNG", newSearXNG(c), 0))
		case name == "brave":
			all = append(all, newSearcher("Brave", newBrave(c), 0))
		default:
			all = append(all, newSearcher("DuckDuckGo", newDuckDuckGo(c), c.Interval))
		}
	}
	return all
}

// usualServices has no DuckDuckGo beside SearXNG, since whoever runs that may not want queries to go out directly.
func usualServices(c config) (names []string) {
	if c.SearXNG != "" {
		names = append(names, "searxng")
	}
	if c.BraveKey != "" {
		names = append(names, "brave")
	}
	if c.SearXNG == "" {
		names = append(names, "duckduckgo")
	}
	return names
}

// An answer is what one service found.
type answer struct {
	findings
	service string
	skipped []string // why each earlier service gave nothing
}

// ask returns the findings of the first service that has any after offset, or that ends without a failure.
func (all services) ask(ctx context.Context, q query, offset, limit int) (answer, error) {
	var ready, resting services
	var a answer
	for i, s := range all {
		if i < len(all)-1 && time.Since(time.Unix(s.timedOut.Load(), 0)) < restTime {
			resting = append(resting, s)
			a.skipped = append(a.skipped, s.name+" has just timed out, so it comes last.")
		} else {
			ready = append(ready, s)
		}
	}
	var failures []error
	for _, s := range slices.Concat(ready, resting) {
		found, err := s.gather(ctx, q, offset+limit)
		if err == nil || len(found.hits) > offset || ctx.Err() != nil {
			a.findings = found
			a.service = s.name
			return a, err
		}
		if httpclient.Is(err, httpclient.Timeout) {
			s.timedOut.Store(time.Now().Unix())
		}
		failures = append(failures, err)
		a.skipped = append(a.skipped, fmt.Sprintf("%s failed: %v.", s.name, err))
	}
	return answer{}, errors.Join(failures...)
}

// checks try each service, so that one which works does not hide one which does not.
func (all services) checks() (checks []serve.Check) {
	for _, s := range all {
		checks = append(checks, serve.Check{Name: s.name, Run: s.check})
	}
	return checks
}

func (s *searcher) check(ctx context.Context) (string, error) {
	found, err := s.gather(ctx, query{text: "wikipedia", period: anyTime}, 1)
	summary := fmt.Sprintf("%d results for a trial query", len(found.hits))
	if found.failed != "" {
		summary += "; these engines failed: " + found.failed
	}
	return summary, err
}
