package main

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/testing/webtest"
)

const (
	apiKey, apiSecret         = "consumer-key", "consumer-secret"
	accessToken, accessSecret = "access-token", "access-secret"
	appBearer, userBearer     = "app-bearer-token", "user-bearer-token"
)

// The schemes that an endpoint may take.
const (
	app = 1 << iota
	oauth1
	oauth2
	user = oauth1 | oauth2
)

func refuse(w http.ResponseWriter, status int, kind, detail string) {
	webtest.JSON(w, status, object{
		"title":  http.StatusText(status),
		"type":   "https://api.x.com/2/problems/" + kind,
		"detail": detail,
		"status": status,
	})
}

func (f *fakeX) guarded(schemes int, handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		scheme := map[string]int{"Bearer " + appBearer: app, "Bearer " + userBearer: oauth2}[r.Header.Get("Authorization")]
		if f.isSigned(r) {
			scheme = oauth1
		}
		switch {
		case scheme == 0:
			refuse(w, http.StatusUnauthorized, "about:blank", "Unauthorized")
		case scheme&schemes == 0:
			refuse(w, http.StatusForbidden, "unsupported-authentication", "This authentication is forbidden for this endpoint.")
		default:
			handler(w, r)
		}
	}
}

// isSigned verifies a signature as RFC 5849 describes, without the library that made it.
func (f *fakeX) isSigned(r *http.Request) bool {
	header, ok := strings.CutPrefix(r.Header.Get("Authorization"), "OAuth ")
	params := r.URL.Query()
	for pair := range strings.SplitSeq(header, ", ") {
		name, quoted, _ := strings.Cut(pair, "=")
		value, _ := url.PathUnescape(strings.Trim(quoted, `"`))
		params.Set(name, value)
	}
	signature, nonce := params.Get("oauth_signature"), params.Get("oauth_nonce")
	params.Del("oauth_signature")
	if !ok || f.nonces[nonce] || params.Get("oauth_consumer_key") != apiKey || params.Get("oauth_token") != accessToken {
		return false
	}
	f.nonces[nonce] = true
	escape := func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		pairs = append(pairs, escape(name)+"="+escape(params.Get(name)))
	}
	mac := hmac.New(sha1.New, []byte(apiSecret+"&"+accessSecret))
	mac.Write([]byte(r.Method + "&" + escape("http://"+r.Host+r.URL.EscapedPath()) + "&" + escape(strings.Join(pairs, "&"))))
	return signature == base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func fakeToken(w http.ResponseWriter, r *http.Request) {
	if key, secret, _ := r.BasicAuth(); key != apiKey || secret != apiSecret || r.PostFormValue("grant_type") != "client_credentials" {
		webtest.JSON(w, http.StatusForbidden, object{"errors": []object{{"code": 99, "message": "Unable to verify your credentials"}}})
		return
	}
	webtest.JSON(w, http.StatusOK, object{"token_type": "bearer", "access_token": appBearer})
}
