package httpclient

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func TestGuardChecksURLs(t *testing.T) {
	for hosts, private := range map[string]bool{
		"127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1":            true,
		"[::1] [::] [fd00::1] [fe80::1%25eth0] [::ffff:10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::]":       true,
		"localhost LOCALHOST. a.localhost nas.local db.internal 2130706433 0x7f000001 0177.0.0.1 127.1": true,
		"example.org example.org. local.example.org 1password.com 8.8.8.8 [2600::1] [64:ff9b::808:808]": false,
	} {
		for host := range strings.FieldsSeq(hosts) {
			u, err := url.Parse("http://" + host + ":81/")
			servetest.Must(t, err)
			if err := (Guard{}).CheckURL(u); (err != nil) != private {
				t.Errorf("%s: got %v", host, err)
			}
			servetest.Must(t, Guard{AllowPrivate: true}.CheckURL(u))
		}
	}
	if (Guard{AllowPrivate: true}).CheckURL(&url.URL{Scheme: "file", Host: "a"}) == nil {
		t.Error("a file URL passed")
	}
}

func TestGuardChecksResolvedAddresses(t *testing.T) {
	servetest.Must(t, Guard{}.control("tcp4", "8.8.8.8:8080", nil))
	servetest.Contains(t, Guard{Setting: "ALLOW"}.control("tcp4", "10.0.0.1:80", nil).Error(), "10.0.0.1 is a private", "ALLOW=true")
}

func TestGuardHoldsAgainstAServerOnLoopback(t *testing.T) {
	s, calls := start(t, webtest.Reply(200, "private"))
	_, err := NewFetcher(Guard{Setting: "ALLOW"}, Service{}).Open(t.Context(), string(s.URL)) //nolint:bodyclose // it fails
	wantError(t, err, Refused, "ALLOW=true")
	_, err = Guard{}.DialContext(t.Context(), "tcp", strings.TrimPrefix(string(s.URL), "http://"))
	servetest.Contains(t, err.Error(), "private")
	servetest.Equal(t, calls.Load(), 0)

	front, _ := start(t, webtest.Reply(302, "", "Location", string(s.URL)+"/end"))
	resp, err := NewFetcher(Guard{AllowPrivate: true}, Service{}).Open(t.Context(), string(front.URL)+"?q=a b")
	servetest.Must(t, err)
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	servetest.Equal(t, resp.Request.URL.Path+" "+string(body), "/end private")
}

func TestProxyIsUsedOnlyForAllowedHosts(t *testing.T) {
	site, direct := start(t, webtest.Reply(200, "direct"))
	proxy, proxied := start(t, webtest.Reply(404, "from the proxy"))
	open := func(guard Guard) error {
		f := NewFetcher(guard, Service{})
		f.http.Transport.(guarded).proxied.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(string(proxy.URL)) }
		_, err := f.Open(t.Context(), string(site.URL)) //nolint:bodyclose // it fails
		return err
	}
	wantError(t, open(Guard{}), Refused, "127.0.0.1 is a private")
	wantError(t, open(Guard{AllowPrivate: true}), NotFound, "from the proxy")
	servetest.Equal(t, []int32{proxied.Load(), direct.Load()}, []int32{1, 0})
}

func TestEveryHopIsChecked(t *testing.T) {
	s, _ := start(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "ftp://"+r.Host, http.StatusFound)
	})
	_, err := NewFetcher(Guard{AllowPrivate: true}, Service{}).Open(t.Context(), string(s.URL)) //nolint:bodyclose // it fails
	wantError(t, err, Refused, "must start with http")
}
