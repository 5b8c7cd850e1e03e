package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/httpclient"
)

// A hub is the configured GitHub, and holds the tools' handlers.
type hub struct {
	api       *github.Client
	web       *httpclient.Client
	storage   *httpclient.Fetcher // gets logs, without the token
	diffs     *httpclient.Cache[diff]
	anonymous bool
	maxText   int
	room      int
}

func newHub(c config, room int) (*hub, error) {
	base, err := url.Parse(string(c.URL) + "/")
	if err != nil {
		return nil, fmt.Errorf("GITHUB_API_URL: %w", err)
	}
	h := &hub{diffs: httpclient.NewCache[diff](2, 10*time.Minute), anonymous: c.Token == "", maxText: c.MaxText, room: room}
	h.web = httpclient.New(httpclient.Service{
		Name: "GitHub", URL: c.URL, Key: c.Token, Header: httpclient.Bearer(c.Token), Timeout: c.Timeout, Explain: h.explain,
		URLSetting: "GITHUB_API_URL", KeySetting: "GITHUB_TOKEN", TimeoutSetting: "GITHUB_TIMEOUT",
	})
	// GitHub chooses where a log is, not the model. An Enterprise Server may keep them on its own network.
	h.storage = httpclient.NewFetcher(httpclient.Guard{AllowPrivate: base.Host != "api.github.com"}, httpclient.Service{
		Header: http.Header{"Accept": {"*/*"}}, Timeout: c.Timeout, TimeoutSetting: "GITHUB_TIMEOUT", MaxReply: maxLog,
	})
	h.api = github.NewClient(&http.Client{Transport: h.web})
	h.api.BaseURL = base
	return h, nil
}

func (h *hub) explain(e *httpclient.Error) {
	var body struct{ Errors []struct{ Message string } }
	_ = json.Unmarshal(e.Body, &body) // only some refusals have details
	for _, detail := range body.Errors {
		if detail.Message != "" {
			e.Detail += ": " + detail.Message
		}
	}
	limited := e.Kind == httpclient.Forbidden || e.Kind == httpclient.RateLimited
	switch {
	case limited && e.Header.Get("X-Ratelimit-Remaining") == "0":
		e.Kind = httpclient.RateLimited
		e.Transient = false
		e.Detail = h.quota()
		if reset, err := strconv.ParseInt(e.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && e.Reset.IsZero() {
			e.Reset = time.Unix(reset, 0)
		}
	case e.Kind == httpclient.RateLimited, limited && strings.Contains(strings.ToLower(e.Detail), "rate limit"):
		e.Kind = httpclient.RateLimited
		e.Reset = cmp.Or(e.Reset, time.Now().Add(time.Minute))
	case e.Status == http.StatusGone:
		e.Advice = "It was deleted, or the repository has issues turned off"
	case e.Kind == httpclient.NotFound && h.anonymous:
		e.Advice = "Check the names; a private repository needs GITHUB_TOKEN"
	case e.Kind == httpclient.NotFound:
		e.Advice = "Check the names, and that GITHUB_TOKEN can read the repository"
	}
}

func (h *hub) quota() string {
	if h.anonymous {
		return "the quota is used up; with GITHUB_TOKEN set it is much larger"
	}
	return "the token's quota is used up"
}

// failure explains an error from go-github. what is the thing that was being read.
func (h *hub) failure(what any, err error) error {
	return fmt.Errorf("%v: %w", what, h.translate(err))
}

// translate explains an error from go-github, or returns nil for none.
func (h *hub) translate(err error) error {
	// The library itself refuses to go on once a reply has said that no quota is left.
	if spent, ok := errors.AsType[*github.RateLimitError](err); ok {
		e := h.web.Failure(httpclient.RateLimited, h.quota())
		e.Reset = spent.Rate.Reset.Time
		err = e
	}
	return h.web.Translate(err)
}

func (h *hub) check(ctx context.Context) (string, error) {
	limits, _, err := h.api.RateLimit.Get(ctx)
	// An Enterprise Server with no limits has no such page.
	err = h.web.Translate(err)
	if httpclient.Is(err, httpclient.NotFound) && strings.Contains(err.Error(), "Rate limiting is not enabled") {
		return "reachable, with no rate limit", nil
	}
	if err != nil {
		return "", err
	}
	core := cmp.Or(limits.GetCore(), new(github.Rate))
	return fmt.Sprintf("%d of %d requests left this hour", core.Remaining, core.Limit), nil
}
