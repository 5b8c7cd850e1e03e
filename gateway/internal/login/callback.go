package login

import (
	"context"
	_ "embed"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/mcps/mcps/gateway/internal/config"
)

// visitTime is how long a person has to sign in.
const visitTime = 10 * time.Minute

// Callbacks is the page to which people come back from signing in. The zero value is ready.
type Callbacks struct {
	waiting sync.Map // from a sign-in's state to its *flow
}

type flow struct {
	returned chan url.Values
	done     chan struct{}
	err      error // set before done is closed
}

// Run is SignIn with a return to this page. It gives the address to visit to show.
func (c *Callbacks) Run(ctx context.Context, logins *Logins, spec config.Server, redirect string, show func(address string)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, visitTime, errors.New("nobody signed in within 10 minutes"))
	defer cancel()
	f := &flow{returned: make(chan url.Values, 1), done: make(chan struct{})}
	defer close(f.done)
	f.err = logins.SignIn(ctx, spec, redirect, func(ctx context.Context, address string) (url.Values, error) {
		parsed, _ := url.Parse(address) // SignIn has checked it
		state := parsed.Query().Get("state")
		c.waiting.Store(state, f)
		defer c.waiting.Delete(state)
		show(address)
		select {
		case query := <-f.returned:
			return query, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	})
	return f.err
}

// Return hands the query with which a person came back to its sign-in, and waits for the outcome.
func (c *Callbacks) Return(query url.Values) error {
	waiting, _ := c.waiting.LoadAndDelete(query.Get("state"))
	f, ok := waiting.(*flow)
	if !ok {
		return errors.New("no sign-in is waiting for this; start it again")
	}
	f.returned <- query
	<-f.done
	return f.err
}

//go:embed page.html
var lastPage string

func (c *Callbacks) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	problem := ""
	if err := c.Return(r.URL.Query()); err != nil {
		problem = err.Error()
		w.WriteHeader(http.StatusBadRequest)
	}
	_ = template.Must(template.New("").Parse(lastPage)).Execute(w, problem) // the browser has gone
}
