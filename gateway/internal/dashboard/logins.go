package dashboard

import (
	"net/http"
	"strings"
	"sync"

	"github.com/mcps/mcps/internal/system/background"
)

// logins follows the gateway's sign-ins to remote servers, so that the page can say how they ended.
type logins struct {
	views

	mu     sync.Mutex
	latest map[string]*loginView // by server
}

type loginView struct {
	URL   string `json:"url"`
	Ended bool   `json:"ended"`
	Error string `json:"error,omitempty"`
}

// start returns the address at which the person signs the gateway in to a server. The rest happens when they come back.
func (d *logins) start(r *http.Request) (any, error) {
	s, err := d.namedServer(r)
	if err != nil {
		return nil, err
	}
	var page struct{ Base string } // behind a proxy, only the browser knows it
	if err := readBody(r, &page); err != nil {
		return nil, err
	}
	address, outcome, err := d.SignInTo(s.Entry, strings.TrimSuffix(page.Base, "/"))
	if err != nil {
		return nil, err
	}
	login := &loginView{URL: address}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.latest[s.Name] = login
	background.Go(func() {
		err := <-outcome
		d.mu.Lock()
		defer d.mu.Unlock()
		login.Ended = true
		if err != nil {
			login.Error = d.Secrets.Text(err.Error())
		}
	})
	return map[string]string{"url": address}, nil
}

func (d *logins) show(r *http.Request) (any, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	login := d.latest[r.PathValue("name")]
	if login == nil {
		return nil, refusal{http.StatusNotFound, "this gateway knows of no such sign-in; it may have been restarted"}
	}
	return *login, nil
}
