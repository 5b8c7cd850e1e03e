package httpclient

import (
	"net/url"
	"testing"

	"github.com/mcps/mcps/internal/text/hostname"
)

func TestOnlyTheAllowedHostsPass(t *testing.T) {
	guard := Guard{AllowPrivate: true}
	for _, text := range []string{"https://Example.org/", "*.example.net", "bücher.example", "192.0.2.1"} {
		var p hostname.Pattern
		if err := p.UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
		guard.Hosts = append(guard.Hosts, p)
	}
	for host, want := range map[string]bool{
		"example.org": true, "Docs.example.org.:8443": true, "a.example.net": true, "xn--bcher-kva.example": true, "192.0.2.1": true,
		"example.net": false, "badexample.org": false, "example.org.example.com": false, "a.192.0.2.1": false,
	} {
		if err := guard.CheckURL(&url.URL{Scheme: "https", Host: host}); (err == nil) != want {
			t.Errorf("%s: %v", host, err)
		}
	}
	for _, text := range []string{"example.org/docs", "example.org:80", "*", "a b"} {
		if new(hostname.Pattern).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
