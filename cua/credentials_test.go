package main

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestCredentialsAreHiddenWhereverARequestHasThem(t *testing.T) {
	forms := []string{
		"https://ada:VALUE@site.test/?q=kept", "/back?q=kept#access_token=VALUE", "user%5Bpassword%5D=VALUE&q=kept", "q=kept&key=VALUE",
		`{"q":"kept","user":{"apiKey":["VALUE"]}}`, `{"q":"kept","inner":"{\"token\":\"VALUE\"}"}`, `config = {csrfToken: 'VALUE', q: 'kept'}`,
		`<input type="hidden" name="csrfmiddlewaretoken" value="VALUE"> kept`, `<meta name="csrf-token" content="VALUE"> kept`,
		"<login><password>VALUE</password><q>kept</q></login>",
	}
	rapid.Check(t, func(r *rapid.T) {
		secret := rapid.StringMatching(`Z[a-zA-Z0-9]{5,40}`).Draw(r, "secret")
		got := bodyText([]byte(strings.ReplaceAll(rapid.SampledFrom(forms).Draw(r, "form"), "VALUE", secret)), 1000)
		if strings.Contains(got, secret) || !strings.Contains(got, "kept") {
			r.Fatal(got)
		}
	})
	servetest.Equal(t, bodyText([]byte(`{"max_tokens":5,"author":"ada"}`), 1000), `{"max_tokens":5,"author":"ada"}`)
}
