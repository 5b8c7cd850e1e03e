package httpclient

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A Kind is what went wrong, as far as it changes what to do next.
type Kind int

// The kinds of Error.
const (
	Outage       Kind = iota + 1 // unreachable, or a 5xx
	Timeout                      // no whole answer in time
	Unauthorized                 // 401: the key is missing or refused
	Forbidden                    // 403: the key may not do this
	RateLimited                  // 429
	NotFound                     // 404 or 410
	Rejected                     // any other 4xx
	BadReply                     // a redirect, or a reply that the service would not send
	TooLarge                     // a reply past the size cap
	Untrusted                    // the certificate was not accepted
	Refused                      // never sent: the address is not allowed
)

// An Error is a failed call. Its text holds no URL query and no key.
type Error struct {
	Kind   Kind
	Detail string    // the service's own words, or the network's
	Advice string    // what to do next, in place of the Kind's usual advice
	Reset  time.Time // when to come back, if known
	// Transient means that the same request may soon succeed.
	Transient bool
	// Uncertain means that a request which changes something may have done so.
	Uncertain bool

	// The reply, if there was one. The Body of a refusal is cut at 64 KiB.
	Status int
	Header http.Header
	Body   []byte

	client *Client
}

// Is reports whether err is an *Error of the given kind.
func Is(err error, kind Kind) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == kind
}

// Status returns the HTTP status behind err, or 0.
func Status(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

func (c *Client) newError(kind Kind) *Error { return &Error{Kind: kind, client: c} }

func (e *Error) Error() string {
	what, advice := e.wording(e.client.service)
	if e.Status >= http.StatusMultipleChoices {
		what += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Detail != "" {
		what += ": " + strings.TrimRight(e.client.excerpt(e.Detail), ".")
	}
	if e.Uncertain {
		advice = "The request may still have been carried out, so check before you repeat it"
	}
	advice = cmp.Or(e.Advice, advice)
	if advice != "" {
		what += ". " + advice
	}
	return what
}

func (e *Error) wording(s Service) (what, advice string) {
	switch e.Kind {
	case Outage:
		if e.Status == 0 {
			return s.Name + " is unreachable" + naming(" at ", s.host()), e.retryAdvice() + naming(", or check ", s.URLSetting)
		}
		return s.Name + " is unavailable", e.retryAdvice()
	case Timeout:
		return s.Name + " timed out", e.retryAdvice() + naming(", or raise ", s.TimeoutSetting)
	case Unauthorized:
		if s.Key == "" {
			return s.Name + " wants credentials", naming("Set ", s.KeySetting)
		}
		return s.Name + " refused the credentials", naming("Check ", s.KeySetting)
	case Forbidden:
		return s.Name + " does not allow this", naming("Check the permissions of ", s.KeySetting)
	case RateLimited:
		return "rate limit reached at " + s.Name, e.retryAdvice()
	case NotFound:
		return "not found at " + s.Name, ""
	case BadReply:
		return "unexpected reply from " + s.Name, naming("Check ", s.URLSetting)
	case TooLarge:
		return "the reply from " + s.Name + " is too large", ""
	case Untrusted:
		return "the certificate of " + s.Name + " is not trusted", naming("For a private CA, set ", s.CASetting)
	case Refused:
		return "address refused", ""
	default:
		return s.Name + " rejected the request", ""
	}
}

func (e *Error) retryAdvice() string {
	if e.Reset.IsZero() {
		return "Try again later"
	}
	wait := max(time.Until(e.Reset), time.Second).Round(time.Second)
	return fmt.Sprintf("Try again at %s (in %s)", e.Reset.UTC().Format(time.RFC3339), wait)
}

func (s Service) host() string {
	u, err := url.Parse(string(s.URL))
	if err != nil {
		return ""
	}
	return u.Host
}

// naming returns words that end in a name, if there is such a name.
func naming(words, name string) string {
	if name == "" {
		return ""
	}
	return words + name
}

// excerpt hides the key before it shortens text, since half a key would go unnoticed.
func (c *Client) excerpt(text string) string {
	const most = 400
	runes := []rune(strings.Join(strings.Fields(c.redactor.Text(text)), " "))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}
