package browser

import (
	"context"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/network"

	"github.com/mcps/mcps/cua/internal/devtools"
)

const (
	// keptExchanges is how many of a tab's latest requests are kept, and keptBodies how many bytes of their answers.
	keptExchanges = 500
	keptBodies    = 50 << 20
)

// An Exchange is a request of the page, with its answer so far.
type Exchange struct {
	Number   int
	Kind     network.ResourceType
	Request  *network.Request
	Response *network.Response // nil until it comes
	Failure  string

	id      network.RequestID
	session devtools.Session
}

// onExchange changes the latest exchange that has an id. Those before it were redirected.
func (t *tab) onExchange(id network.RequestID, change func(*Exchange)) {
	for i, e := range slices.Backward(t.traffic) {
		if e.id == id {
			change(&t.traffic[i])
			return
		}
	}
}

func (t *tab) addExchange(s devtools.Session, e network.EventRequestWillBeSent) {
	if e.RedirectResponse != nil {
		t.onExchange(e.RequestID, func(earlier *Exchange) {
			earlier.Response = e.RedirectResponse
			earlier.id = ""
		})
	}
	t.lastExchange++
	made := Exchange{Number: t.lastExchange, Kind: e.Type, Request: e.Request, id: e.RequestID, session: s}
	t.traffic = append(t.traffic[max(0, len(t.traffic)+1-keptExchanges):], made)
}

// Traffic returns the current tab's latest requests, oldest first.
func (b *Browser) Traffic(ctx context.Context) (traffic []Exchange, err error) {
	err = b.inspect(ctx, func(_ context.Context, c *chrome, t *tab) error {
		traffic = locked(c, func() []Exchange { return slices.Clone(t.traffic) })
		return nil
	})
	return traffic, err
}

// Body returns the body of an exchange's answer.
func (b *Browser) Body(ctx context.Context, e Exchange) (body []byte, err error) {
	err = b.inspect(ctx, func(ctx context.Context, _ *chrome, _ *tab) error {
		got, err := devtools.Call(ctx, e.session, network.GetResponseBody, network.GetResponseBodyParams{RequestID: e.id})
		if err != nil {
			return fmt.Errorf("the browser does not have it: %w", err)
		}
		body = got.Body
		return nil
	})
	return body, err
}
