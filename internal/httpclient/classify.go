package httpclient

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

var (
	errTimeout  = errors.New("timed out")
	errTooLarge = errors.New("too large")
)

// failed explains a request that got no reply, or only part of one.
func (x *exchange) failed(ctx context.Context, err error) error {
	e := x.newError(Outage)
	e.Detail = withoutURL(err).Error()
	e.Uncertain = x.sent.Load() && !x.harmless()
	_, refused := errors.AsType[refusedError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	dns, _ := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(context.Cause(ctx), errTimeout):
		e.Kind = Timeout
		e.Detail = "no complete answer within " + x.Timeout.String()
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errTooLarge):
		e.Kind = TooLarge
		e.Detail = "the limit is " + Bytes(x.MaxReply)
	case refused:
		e.Kind = Refused
	case untrusted:
		e.Kind = Untrusted
	case errors.Is(err, http.ErrSchemeMismatch):
		e.Kind = BadReply
	default:
		e.Transient = dns == nil || !dns.IsNotFound
	}
	return e
}

// withoutURL drops the URL that net/http puts in its errors, which may hold a key.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

// refusal explains a reply that is not a 2xx.
func (x *exchange) refusal(resp *http.Response, body []byte) error {
	e := x.newError(kindOf(resp.StatusCode))
	e.Status = resp.StatusCode
	e.Header = resp.Header
	e.Body = body
	e.Detail = messageIn(body)
	e.Reset = retryAfter(resp.Header, time.Now())
	e.Transient = e.Kind == Outage && e.Status != http.StatusNotImplemented || e.Kind == RateLimited && !e.Reset.IsZero()
	e.Uncertain = e.Kind == Outage && e.Status != http.StatusServiceUnavailable && !x.harmless()
	if to, err := resp.Location(); err == nil && e.Kind == BadReply {
		e.Detail = "it redirects to " + (&url.URL{Scheme: to.Scheme, Host: to.Host, Path: to.Path}).String()
	}
	if x.service.Explain != nil {
		x.service.Explain(e)
	}
	return e
}

func kindOf(status int) Kind {
	switch {
	case status == http.StatusUnauthorized:
		return Unauthorized
	case status == http.StatusForbidden:
		return Forbidden
	case status == http.StatusNotFound, status == http.StatusGone:
		return NotFound
	case status == http.StatusTooManyRequests:
		return RateLimited
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return Outage
	case status >= http.StatusBadRequest:
		return Rejected
	}
	return BadReply
}

// messageIn finds the explanation in an error's body: plain text, or the usual
// keys of a JSON object. A web page explains nothing.
func messageIn(body []byte) string {
	var v any
	if json.Unmarshal(body, &v) == nil {
		return messageOf(v)
	}
	text := strings.TrimSpace(string(body))
	if !strings.HasPrefix(text, "<") && strings.HasPrefix(http.DetectContentType(body), "text/plain") {
		return text
	}
	return ""
}

func messageOf(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case []any:
		var all []string
		for _, item := range v {
			if message := messageOf(item); message != "" {
				all = append(all, message)
			}
		}
		return strings.Join(all, "; ")
	case map[string]any:
		for _, key := range []string{"message", "detail", "reason", "error", "errors", "title"} {
			if message := messageOf(v[key]); message != "" {
				return message
			}
		}
	}
	return ""
}

// Bytes writes a size limit as people read it.
func Bytes(n int64) string {
	if n >= 1<<20 {
		return fmt.Sprintf("%.4g MiB", float64(n)/(1<<20))
	}
	return fmt.Sprintf("%d bytes", n)
}
