package x

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

// A problem is an error in either of X's two shapes.
type problem struct {
	Type, Title, Detail, Message string
	Code                         int
}

func describe(problems []problem) string {
	const most = 5
	var texts []string
	for _, p := range problems {
		if text := cmp.Or(p.Detail, p.Message, p.Title); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if len(texts) > most {
		texts = append(texts[:most], fmt.Sprintf("and %d more", len(texts)-most))
	}
	return strings.Join(texts, "; ")
}

func (c *Client) explain(e *httpclient.Error) {
	var body struct {
		problem
		Errors []problem
	}
	_ = json.Unmarshal(e.Body, &body) // a proxy's refusal has neither shape
	e.Detail = cmp.Or(describe(append([]problem{body.problem}, body.Errors...)), e.Detail)
	if body.Type == "" && len(body.Errors) > 0 {
		body.problem = body.Errors[0]
	}
	if e.Kind == httpclient.RateLimited {
		e.Transient = false
		e.Reset = cmp.Or(resetOf(e.Header), e.Reset)
	}
	c.classify(e, body.problem)
}

// resetOf returns when the last of the limits that are used up ends.
func resetOf(header http.Header) (reset time.Time) {
	for _, limit := range []string{"X-Rate-Limit", "X-User-Limit-24hour", "X-App-Limit-24hour"} {
		seconds, err := strconv.ParseInt(header.Get(limit+"-Reset"), 10, 64)
		if left := header.Get(limit + "-Remaining"); err == nil && (left == "0" || left == "") && time.Unix(seconds, 0).After(reset) {
			reset = time.Unix(seconds, 0)
		}
	}
	return reset
}

// classify goes by the end of a problem's type, whose host varies.
func (c *Client) classify(e *httpclient.Error, p problem) {
	const badAppKey = 99
	switch kind := path.Base(p.Type); {
	case e.Status == http.StatusPaymentRequired, strings.HasPrefix(kind, "credits"):
		e.Kind = httpclient.Rejected
		e.Advice = "The developer account is out of credits. Do not retry: the user must buy more in X's developer console"
	case kind == "usage-capped":
		e.Kind = httpclient.RateLimited
		e.Advice = "The plan's usage cap is reached. Do not retry: it lasts until the billing period ends or the user raises it"
	case kind == "resource-not-found":
		e.Kind = httpclient.NotFound
	case kind == "not-authorized-for-resource", kind == "resource-unavailable":
		e.Kind = httpclient.Forbidden
		e.Advice = "It is protected, suspended or withheld"
	case kind == "unsupported-authentication" && c.signed == nil:
		e.Advice = c.needsUser()
	case kind == "oauth1-permissions":
		e.Advice = "Give the app read and write permission in X's developer console, then make a new access token"
	case kind == "client-forbidden":
		e.Kind = httpclient.Forbidden
		e.Advice = "The app's plan does not include this, or the app belongs to no project; see X's developer console"
	case p.Code == badAppKey:
		e.Kind = httpclient.Unauthorized
	case strings.Contains(e.Detail, "duplicate content"):
		e.Advice = "The same text has already been posted"
	}
}

// underPlan adds a rule of X's plans to a refusal that it may account for.
func underPlan(err error, rule string) error {
	e, ok := errors.AsType[*httpclient.Error](err)
	if ok && rule != "" && e.Kind == httpclient.Forbidden && (e.Advice == "" || strings.Contains(e.Advice, "plan")) {
		e.Advice = rule
	}
	return err
}
