package main

import (
	"fmt"
	"net/url"
	"path"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func publicAPI() *url.URL { return &url.URL{Scheme: "https", Host: "api.github.com", Path: "/"} }

func TestALinkMustBelongToTheAPI(t *testing.T) {
	for _, tc := range []struct {
		api, link string
		ok        bool
	}{
		{"https://api.github.com/", "https://api.github.com/repos/o/r/pulls/1", true},
		{"https://api.github.com/", "https://git.example/o/r/issues/1", false},
		{"https://api.github.com/", "https://github.com/o/r/issues/0", false},
		{"https://api.github.com/", "https://github.com/o/r/discussions/1", false},
		{"https://api.acme.ghe.com/", "https://acme.ghe.com/o/r/issues/1", true},
		{"https://api.acme.ghe.com/", "https://github.com/o/r/issues/1", false},
		{"https://git.example:8443/api/v3/", "https://git.example:8443/o/r/pull/1", true},
		{"https://git.example:8443/api/v3/", "https://github.com/o/r/pull/1", false},
		{"https://proxy.example/", "https://github.com/o/r/pull/1", true},
	} {
		api, err := url.Parse(tc.api)
		servetest.Must(t, err)
		if got, err := (targetArgs{URL: tc.link}).parse(api); (err == nil) != tc.ok || tc.ok && got.String() != "o/r#1" {
			t.Errorf("%s at %s: got %v, %v", tc.link, tc.api, got, err)
		}
	}
}

func TestEveryFormOfLinkGivesItsTarget(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-zA-Z0-9][a-zA-Z0-9_-]{0,20}`)
		want := target{repository{name.Draw(t, "owner"), name.Draw(t, "repo")}, rapid.IntRange(1, 1<<30).Draw(t, "number")}
		one := func(of ...string) string { return rapid.SampledFrom(of).Draw(t, "part") }
		link := fmt.Sprint(one("https://github.com/", "http://www.GitHub.com/", " github.com/"), want.repository, one("/issues/", "/pull/"),
			want.number, one("", "/", "/files", ".diff", "?w=1", "#issuecomment-1"))
		if got, err := (targetArgs{URL: link}).parse(publicAPI()); err != nil || got != want {
			t.Fatalf("%s gave %v, %v", link, got, err)
		}
	})
}

func FuzzTargetStaysInItsPath(f *testing.F) {
	f.Add("https://github.com/o/r/issues/1", "", "")
	f.Add("", "o", "../r?x")
	f.Fuzz(func(t *testing.T, link, owner, repo string) {
		got, err := targetArgs{link, owner, repo, 1}.parse(publicAPI())
		if route := "/" + url.PathEscape(got.owner) + "/" + url.PathEscape(got.name); err == nil &&
			(path.Clean(route) != "/"+got.repository.String() || got.number < 1) {
			t.Errorf("accepted %v", got)
		}
	})
}
