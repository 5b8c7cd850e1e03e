package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/mcps/mcps/internal/backoff"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	// stallTime is how long a download may go without a byte.
	stallTime = time.Minute
	// maxFailures is how many attempts in a row may bring nothing new.
	maxFailures = 6
	// maxWait outlasts the five minutes over which Hugging Face counts requests.
	maxWait = 6 * time.Minute
	// unstated is the wait of a reply that names none.
	unstated time.Duration = -1
)

// A hub is Hugging Face or a mirror. It does not use httpclient, which follows no redirect to another host: large files are on one.
type hub struct{ url, token string }

// A transientError may pass if the request is made again.
type transientError struct {
	error
	wait time.Duration
}

// download makes the file at path whole, going on from what is there. After a failure it leaves what may be of use to the next pull.
func (h hub) download(ctx context.Context, f file, address, path string, bar *progressBar) error {
	resumed := sizeOf(path) > 0
	for {
		if err := h.complete(ctx, f, address, path, bar); err != nil {
			return err
		}
		if f.isAt(path) {
			return nil
		}
		if err := os.Remove(path); err != nil {
			return err
		}
		if !resumed {
			return errors.New("what arrived has the wrong checksum")
		}
		resumed = false // the part from an earlier pull may have been at fault
	}
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// complete asks for the rest of a file until it has come, or too many attempts have brought nothing.
func (h hub) complete(ctx context.Context, f file, address, path string, bar *progressBar) error {
	most, failures := sizeOf(path), 0
	for sizeOf(path) < f.size {
		err := h.getRest(ctx, f, address, path, bar)
		transient, ok := errors.AsType[transientError](err)
		if !ok || ctx.Err() != nil {
			return err
		}
		failures++
		wait := transient.wait
		if size := sizeOf(path); size > most {
			most = size
			failures = 0
			wait = 0
		} else if wait == unstated {
			wait = backoff.Policy{First: 2 * time.Second, Longest: time.Minute}.Pause(failures)
		}
		if wait > maxWait {
			return fmt.Errorf("%w, and asks for a wait of %v", err, wait)
		}
		if failures == maxFailures {
			return err
		}
		bar.finish()
		fmt.Fprintf(bar.out, "%s: %v; going on in %v.\n", bar.label, err, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// getRest makes one request, and adds its reply to the file at path.
func (h hub) getRest(ctx context.Context, f file, address, path string, bar *progressBar) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallTime, background.Safe(func() { cancel(errors.New("nothing arrived for a minute")) }))
	defer stalled.Stop()
	have := sizeOf(path)
	reply, err := h.get(ctx, address, have)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	mode := os.O_APPEND
	if reply.StatusCode == http.StatusOK { // a mirror need not take ranges
		have = 0
		mode = os.O_TRUNC
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	bar.done = have
	_, err = io.Copy(io.MultiWriter(out, bar), io.LimitReader(watchedBody{reply.Body, stalled}, f.size-have+1))
	return cmp.Or(out.Sync(), out.Close(), err)
}

// A watchedBody puts off a timer at each read, and marks the failures that are the network's and not the disk's.
type watchedBody struct {
	body    io.Reader
	stalled *time.Timer
}

func (w watchedBody) Read(p []byte) (int, error) {
	w.stalled.Reset(stallTime)
	n, err := w.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = transientError{err, unstated}
	}
	return n, err
}

// get returns a reply with the file from the given byte on, or with all of it.
func (h hub) get(ctx context.Context, address string, from int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	if h.token != "" {
		request.Header.Set("Authorization", "Bearer "+h.token)
	}
	reply, err := (&http.Client{CheckRedirect: keepTokenOnHub}).Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the address, which may be a signed one
		// A line that has brought something is worth waiting for. Someone who is offline is told at once.
		if from > 0 {
			err = transientError{err, unstated}
		}
	}
	if err != nil || reply.StatusCode == http.StatusOK || reply.StatusCode == http.StatusPartialContent {
		return reply, err
	}
	reply.Body.Close()
	err = fmt.Errorf("%s answered %s", reply.Request.URL.Host, reply.Status)
	switch status := reply.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		err = fmt.Errorf("%w; check HF_TOKEN", err)
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		err = transientError{err, statedWait(reply.Header)}
	}
	return nil, err
}

// keepTokenOnHub is stricter than net/http, which passes a token on to subdomains and other ports.
func keepTokenOnHub(next *http.Request, via []*http.Request) error {
	const maxRedirects = 10
	if len(via) >= maxRedirects {
		return http.ErrUseLastResponse
	}
	if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		next.Header.Del("Authorization")
	}
	return nil
}

// statedWait reads Retry-After, or else Hugging Face's RateLimit, as in "resolvers";r=0;t=55.
func statedWait(header http.Header) time.Duration {
	stated := header.Get("Retry-After")
	if date, err := http.ParseTime(stated); err == nil {
		return max(time.Until(date), 0).Round(time.Second)
	}
	if found := regexp.MustCompile(`\bt=(\d+)`).FindStringSubmatch(header.Get("Ratelimit")); stated == "" && found != nil {
		stated = found[1]
	}
	seconds, err := strconv.ParseUint(stated, 10, 32)
	if err != nil {
		return unstated
	}
	return time.Duration(seconds) * time.Second
}
