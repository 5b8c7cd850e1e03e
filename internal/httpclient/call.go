package httpclient

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/internal/backoff"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxErrorBody = 64 << 10
)

// An exchange is one call, through all its attempts.
type exchange struct {
	*Client
	Request
	end  context.CancelFunc
	sent atomic.Bool // the service may have seen the request
}

// call makes attempts until use accepts a 2xx response, which it then owns.
func (c *Client) call(ctx context.Context, r Request, use func(*http.Response) error) error {
	r.Timeout = cmp.Or(r.Timeout, c.service.Timeout)
	r.MaxReply = cmp.Or(r.MaxReply, c.service.MaxReply)
	x := &exchange{Client: c, Request: r}
	ctx, x.end = context.WithTimeoutCause(ctx, r.Timeout, errTimeout)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { x.sent.Store(true) }})
	for attempt := 1; ; attempt++ {
		err := x.attempt(ctx, use)
		if err == nil {
			return nil
		}
		wait, again := x.pause(ctx, err, attempt)
		if !again {
			x.end()
			return err
		}
		// If the context ends first, the next attempt says so.
		_ = Sleep(ctx, wait)
	}
}

func (x *exchange) attempt(ctx context.Context, use func(*http.Response) error) error {
	client, err := x.http()
	if err != nil {
		return err
	}
	req, err := x.service.build(ctx, x.Request)
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return x.failed(ctx, err)
	}
	if connection, ok := x.upgraded(ctx, resp); ok {
		resp.Body = connection
		return use(resp)
	}
	raw := resp.Body
	if resp.StatusCode/100 != 2 {
		defer raw.Close()
		// The status is the answer, even if its explanation is cut short.
		body, _ := io.ReadAll(io.LimitReader(raw, maxErrorBody))
		return x.refusal(resp, body)
	}
	decoded, err := x.decompress(ctx, resp)
	if err != nil {
		raw.Close()
		return err
	}
	explain := func(err error) error { return x.failed(ctx, err) }
	resp.Body = &cappedBody{decoded: decoded, raw: raw, left: x.MaxReply, end: x.end, explain: explain}
	if err := use(resp); err != nil {
		raw.Close()
		return err
	}
	return nil
}

// pause says whether to try again after err, and how soon.
func (x *exchange) pause(ctx context.Context, err error, attempt int) (time.Duration, bool) {
	e, ok := errors.AsType[*Error](err)
	if !ok || !e.Transient || !x.harmless() || x.Body.Reader != nil || attempt >= x.service.Attempts {
		return 0, false
	}
	wait := backoff.Policy{First: firstBackoff, Longest: x.service.MaxWait}.Pause(attempt)
	wait -= rand.N(wait/4 + 1) // so that clients which failed together do not return together
	wait = max(wait, time.Until(e.Reset))
	deadline, _ := ctx.Deadline()
	return wait, wait <= x.service.MaxWait && wait < time.Until(deadline)
}

// Sleep waits for d, or fails when the context ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// retryAfter reads when a reply says to come back, or returns the zero time.
func retryAfter(h http.Header, now time.Time) time.Time {
	const year = 365 * 24 * 60 * 60
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return now.Add(time.Duration(min(ms/1000, year) * float64(time.Second)))
	}
	if s, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && s >= 0 {
		return now.Add(time.Duration(min(s, year) * float64(time.Second)))
	}
	date, _ := http.ParseTime(h.Get("Retry-After"))
	return date
}

// A cappedBody fails past its size, and ends the call when it is closed.
type cappedBody struct {
	decoded io.Reader
	raw     io.Closer
	left    int64
	end     func()
	explain func(error) error
}

func (b *cappedBody) Read(p []byte) (int, error) {
	n, err := b.decoded.Read(p)
	if int64(n) > b.left {
		n = int(b.left)
		err = errTooLarge
	}
	b.left -= int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.explain(err)
	}
	return n, err
}

func (b *cappedBody) Close() error {
	defer b.end()
	return b.raw.Close()
}
