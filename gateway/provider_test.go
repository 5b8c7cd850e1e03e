package main

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func TestAProvidersScopesAlgorithmsAndOutage(t *testing.T) {
	t.Parallel()
	_, edwards, _ := ed25519.GenerateKey(rand.Reader)
	curve, _ := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	primes, _ := rsa.GenerateKey(rand.Reader, 2048)
	keys := map[string]crypto.Signer{"EdDSA": edwards, "ES384": curve, "RS512": primes}
	var published jose.JSONWebKeySet
	for algorithm, key := range keys {
		published.Keys = append(published.Keys, jose.JSONWebKey{Key: key.Public(), KeyID: algorithm, Use: "sig"})
	}
	var isUp atomic.Bool
	issuer := webtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		base := "http://" + r.Host
		switch {
		case r.URL.Path != "/keys":
			webtest.JSON(w, http.StatusOK, args{"issuer": base, "jwks_uri": base + "/keys", "scopes_supported": []string{"openid", "groups"}})
		case isUp.Load():
			webtest.JSON(w, http.StatusOK, published)
		default:
			http.Error(w, "its own trouble", http.StatusBadGateway)
		}
	})).URL
	const file = "servers: {fixture: }\nkeys: {all: {claims: [family]}}\noidc: {issuer: %q, claim: groups, %s}"
	s := newPublicSite(t, fmt.Sprintf(file, issuer, ""))
	token := func(algorithm string, key any) string {
		signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(algorithm), Key: key},
			new(jose.SignerOptions).WithHeader("kid", algorithm))
		servetest.Must(t, err)
		claims := args{"iss": issuer, "aud": s.URL, "sub": "a", "groups": "family", "exp": time.Now().Add(time.Hour).Unix()}
		signed, err := jwt.Signed(signer).Claims(claims).Serialize()
		servetest.Must(t, err)
		return signed
	}
	refusal := s.ask(token("EdDSA", edwards), "/mcp", listTools)
	servetest.Contains(t, refusal, "503")
	servetest.Lacks(t, refusal, "its own trouble")
	isUp.Store(true)
	for algorithm, key := range keys {
		servetest.Equal(t, s.admits(token(algorithm, key)), true)
	}
	servetest.Contains(t, s.ask(token("HS256", []byte(strings.Repeat("k", 32))), "/mcp", listTools), "401", `scope="openid groups"`)
	s.rewrite(fmt.Sprintf(file, issuer, "scopes: [api://tools/use, offline_access]"))
	servetest.Contains(t, s.ask("", "/.well-known/oauth-protected-resource", ""), `"scopes_supported":["api://tools/use","offline_access"]`)
}

// remoteSignIn is a server that only asks for a sign-in, and two authorization servers that it may name.
type remoteSignIn struct {
	url      string
	issuers  [2]string
	named    atomic.Int32
	received [2]atomic.Pointer[url.Values] // the last request for a token
}

func newRemoteSignIn(t *testing.T, resourcePath string) *remoteSignIn {
	remote := &remoteSignIn{}
	for i := range remote.issuers {
		remote.issuers[i] = webtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			base := "http://" + r.Host
			if r.URL.Path != "/token" {
				webtest.JSON(w, http.StatusOK, args{
					"issuer": base, "authorization_endpoint": base + "/authorize", "token_endpoint": base + "/token",
					"code_challenge_methods_supported": []string{"S256"}, "token_endpoint_auth_methods_supported": []string{"client_secret_post"},
				})
				return
			}
			_ = r.ParseForm()
			remote.received[i].Store(&r.Form)
			if r.Form.Get("grant_type") == "refresh_token" {
				webtest.JSON(w, http.StatusBadRequest, args{"error": "unheard_of"})
				return
			}
			webtest.JSON(w, http.StatusOK, args{"access_token": "given", "refresh_token": "for-later", "token_type": "Bearer", "scope": "notes"})
		})).URL
	}
	remote.url = webtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/.well-known/oauth-protected-resource" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		issuer := remote.issuers[remote.named.Load()]
		webtest.JSON(w, http.StatusOK, args{"resource": "http://" + r.Host + resourcePath, "authorization_servers": []string{issuer}})
	})).URL
	return remote
}

func (r *remoteSignIn) file(path string) string {
	return fmt.Sprintf("servers: {up: {url: %q, oauth: {client_id: mine, client_secret: my-secret}}}", r.url+path)
}

func logInByHand(t *testing.T, env []string) {
	t.Helper()
	login, keyboard := interactive(t, command(t, env, "mcp-gateway", "login", "up"))
	link, err := url.Parse(login.Await(loginLink))
	servetest.Must(t, err)
	fmt.Fprintf(keyboard, "%s?code=c&state=%s\n", link.Query().Get("redirect_uri"), link.Query().Get("state"))
	login.Finish()
}

func TestAServerMayCallItselfByTheStartOfItsAddress(t *testing.T) {
	t.Parallel()
	for path, resource := range map[string]string{"/mcp": "/", "/mcp/": "/mcp", "/mcp?team=a": "/mcp", "/v1/mcp": "/v1"} {
		remote := newRemoteSignIn(t, resource)
		logInByHand(t, configured(t, remote.file(path), "GATEWAY_STATE_DIR="+t.TempDir()))
		servetest.Equal(t, remote.received[0].Load().Get("resource"), remote.url+resource)
	}
	out, _ := servetest.Run(t, server(), configured(t, newRemoteSignIn(t, "/mc").file("/mcp")), "login", "up")
	servetest.Contains(t, out, "is not its url")
}

func TestASecretStaysWithItsIssuerAndADeadSignInSaysSo(t *testing.T) {
	t.Parallel()
	remote := newRemoteSignIn(t, "/mcp")
	env := configured(t, remote.file("/mcp"), "GATEWAY_STATE_DIR="+t.TempDir())
	logInByHand(t, env)
	out, _ := servetest.Run(t, server(), env, "doctor")
	servetest.Contains(t, out, "needs a sign-in", "gateway login up")

	remote.named.Store(1)
	out, _ = servetest.Run(t, server(), env, "login", "up")
	servetest.Contains(t, out, "its client belongs to "+remote.issuers[0])
	servetest.Equal(t, remote.received[1].Load() == nil, true)
	servetest.Equal(t, remote.received[0].Load().Get("scope"), "notes")
}
