package chat

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/backoff"
	"github.com/mcps/mcps/internal/httpclient"
)

const (
	firstPause   = 500 * time.Millisecond
	longestPause = 10 * time.Second
	// A server that does not say when to come back is tried this often: more if it is busy than if it is broken.
	busyAttempts, brokenAttempts = 5, 3
)

var (
	tooLong = regexp.MustCompile(`context[_ ](length|size)`)
	// namedContext matches llama.cpp's words, which LocalAI passes on, and those of OpenAI and vLLM.
	namedContext = regexp.MustCompile(`(?:available context size \(|maximum context length is )(\d{1,9}) tokens`)
)

// ContextOf returns the tokens of the model's context, if err says that a request was too long and names them, or else 0.
func ContextOf(err error) int {
	refusal, ok := errors.AsType[*httpclient.Error](err)
	if !ok {
		return 0
	}
	match := namedContext.FindSubmatch(refusal.Body)
	if match == nil {
		return 0
	}
	size, _ := strconv.Atoi(string(match[1])) // these are a few digits
	return size
}

// explain decides what is worth another try, and what to advise.
func explain(e *httpclient.Error) {
	body := strings.ToLower(string(e.Body))
	e.Transient = e.Transient || e.Status == http.StatusTooManyRequests || e.Status == http.StatusConflict
	switch {
	case strings.Contains(body, "insufficient_quota"):
		e.Transient = false
		e.Advice = "The account is out of credit, so waiting does not help"
	case tooLong.MatchString(body):
		e.Transient = false
		e.Advice = "The conversation is too long for the model; start a new task, or set SUB_AGENT_CONTEXT_TOKENS"
	case e.Status == http.StatusNotFound:
		e.Advice = `Check "model" or OPENAI_MODEL (doctor lists the models), and that OPENAI_BASE_URL ends in /v1`
	}
	if verdict := e.Header.Get("X-Should-Retry"); verdict != "" {
		e.Transient = verdict == "true"
	}
}

// withRetries repeats an attempt while that may help and the timeout allows.
func (c *Client) withRetries(ctx context.Context, waiting func(string), attempt func(timeout time.Duration) error) error {
	deadline := time.Now().Add(c.Timeout)
	for tries, timeout := 1, c.Timeout; ; tries++ {
		err := attempt(timeout)
		e, ok := errors.AsType[*httpclient.Error](err)
		if !ok || !worthRepeating(e, tries) {
			return err
		}
		pause := backoff.Policy{First: firstPause, Longest: longestPause}.Pause(tries)
		pause -= rand.N(pause / 4) // so that tasks which failed together do not come back together
		pause = max(pause, time.Until(e.Reset))
		timeout = (time.Until(deadline) - pause).Truncate(time.Second)
		if timeout <= 0 {
			return err
		}
		waiting(err.Error())
		if err := httpclient.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func worthRepeating(e *httpclient.Error, tries int) bool {
	busy := e.Status == http.StatusTooManyRequests || e.Status == http.StatusServiceUnavailable
	willRecover := busy && (!e.Reset.IsZero() || strings.Contains(strings.ToLower(e.Detail), "loading"))
	return e.Transient && (willRecover || busy && tries < busyAttempts || tries < brokenAttempts)
}
