package main

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const (
	redirect = "http://127.0.0.1:1/back" // which is read from the reply, and never visited
	verifier = "a-verifier-that-is-long-enough-for-the-rules-of-pkce"
)

// visit gets a page or posts a form. It follows no redirect, and returns where one leads.
func visit(t *testing.T, address string, form url.Values) (page string, next *url.URL) {
	t.Helper()
	method := http.MethodPost
	if form == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode()))
	servetest.Must(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultTransport.RoundTrip(request)
	servetest.Must(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	servetest.Must(t, err)
	next, _ = response.Location()
	return response.Status + "\n" + string(content), next
}

// consent does what a person does with a client's link, and returns the address to which they are sent back.
func consent(t *testing.T, link, token string) *url.URL {
	t.Helper()
	page, form := visit(t, link, nil)
	if form == nil {
		t.Fatalf("no consent page: %s", page)
	}
	page, back := visit(t, form.String(), url.Values{"token": {token}})
	if back == nil {
		t.Fatalf("not sent back: %s", page)
	}
	return back
}

// An oauthClient goes through the steps of a sign-in one by one, so that a test can spoil each.
type oauthClient struct {
	t        *testing.T
	base, id string
}

type tokens struct {
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
	Error   string
}

func register(t *testing.T, base string) oauthClient {
	t.Helper()
	_, reply, _ := strings.Cut(ask(t, base+"/oauth/register", "", `{"client_name":"<b>Notes</b>","redirect_uris":["`+redirect+`"]}`), "\n")
	return oauthClient{t, base, servetest.Decode[args](t, reply)["client_id"].(string)}
}

func (c oauthClient) link(changes url.Values) string {
	query := url.Values{
		"client_id": {c.id}, "redirect_uri": {redirect}, "response_type": {"code"}, "state": {"s1"}, "resource": {c.base + "/mcp"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}
	maps.Copy(query, changes)
	return c.base + "/oauth/authorize?" + query.Encode()
}

func (c oauthClient) code(token string) string {
	return consent(c.t, c.link(nil), token).Query().Get("code")
}

func (c oauthClient) post(path string, form, changes url.Values) tokens {
	c.t.Helper()
	form.Set("client_id", c.id)
	maps.Copy(form, changes)
	page, _ := visit(c.t, c.base+path, form)
	_, reply, _ := strings.Cut(page, "\n")
	return servetest.Decode[tokens](c.t, reply)
}

func (c oauthClient) exchange(code string, changes url.Values) tokens {
	form := url.Values{"grant_type": {"authorization_code"}, "code": {code}, "redirect_uri": {redirect}, "code_verifier": {verifier}}
	return c.post("/oauth/token", form, changes)
}

func (c oauthClient) refresh(old tokens) tokens {
	return c.post("/oauth/token", url.Values{"grant_type": {"refresh_token"}, "refresh_token": {old.Refresh}}, nil)
}

func (c oauthClient) signIn(token string) tokens { return c.exchange(c.code(token), nil) }

func (s *site) admits(token string) bool {
	return strings.HasPrefix(s.ask(token, "/mcp", listTools), "200")
}

// ageGrants moves the times that follow a pattern in the store into the past, and returns the store's file.
func (s *site) ageGrants(pattern string) string {
	s.t.Helper()
	grants := filepath.Join(strings.TrimPrefix(s.env[2], "GATEWAY_STATE_DIR="), "grants.json")
	aged := regexp.MustCompile("("+pattern+`)\d{4}`).ReplaceAllString(servetest.Read(s.t, grants), "${1}2001")
	servetest.Contains(s.t, aged, `"2001-`)
	servetest.Must(s.t, safefile.Write(grants, []byte(aged), 0o600))
	return grants
}

func TestOAuthIsOffWithoutAPublicAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t, withKeys)
	servetest.Lacks(t, s.ask("", "/mcp", listTools), "resource_metadata")
	for _, path := range []string{"/.well-known/oauth-protected-resource", "/.well-known/oauth-authorization-server", "/oauth/authorize"} {
		servetest.Contains(t, s.ask("", path, ""), "404")
	}
}

func TestAClientActsAsTheKeyThatAllowedIt(t *testing.T) {
	t.Parallel()
	s := newPublicSite(t, withKeys)
	c := register(t, s.URL)
	_, form := visit(t, c.link(nil), nil)
	page, _ := visit(t, form.String(), nil)
	servetest.Contains(t, page, "&lt;b&gt;Notes", "a program on this computer")
	page, _ = visit(t, form.String(), url.Values{"token": {"a-guess"}})
	servetest.Contains(t, page, "403", "wrong")
	_, back := visit(t, form.String(), url.Values{"decision": {"deny"}})
	servetest.Equal(t, back.Query(), url.Values{"error": {"access_denied"}, "state": {"s1"}, "iss": {s.URL}})

	issued := c.signIn("guest-token")
	servetest.Equal(t, s.connect(issued.Access).Tools(), []string{"open_grow", "open_repeat"})
	servetest.Contains(t, s.ask(issued.Access, "/api/state", ""), "401")
	servetest.Equal(t, []bool{s.admits(issued.Refresh), s.admits("guest-token")}, []bool{false, true})

	s.Stop()
	s.Listener = servetest.Listen(t, server(), s.env...)
	servetest.Equal(t, s.admits(issued.Access), true)
	grants := filepath.Join(strings.TrimPrefix(s.env[2], "GATEWAY_STATE_DIR="), "grants.json")
	servetest.Lacks(t, servetest.Read(t, grants), issued.Access, issued.Refresh, "guest-token")
	info, err := os.Stat(grants)
	servetest.Must(t, err)
	servetest.Equal(t, info.Mode().Perm(), 0o600)

	s.rewrite(strings.Replace(withKeys, "guest-token", "a-new-token", 1))
	servetest.Equal(t, []any{s.admits(issued.Access), c.refresh(issued).Error}, []any{false, "invalid_grant"})
}

func TestWhatOAuthRefuses(t *testing.T) {
	t.Parallel()
	s := newPublicSite(t, withKeys)
	c := register(t, s.URL)
	for want, changes := range map[string][]url.Values{
		"invalid_grant":  {{"code_verifier": {verifier + "x"}}, {"redirect_uri": {redirect + "2"}}, {"client_id": {"another"}}},
		"invalid_target": {{"resource": {"https://other.example/mcp"}}},
	} {
		for _, change := range changes {
			servetest.Equal(t, c.exchange(c.code("owner-token"), change), tokens{Error: want})
		}
	}
	servetest.Equal(t, c.exchange(c.code("owner-token"), url.Values{"code_verifier": {""}}).Access, "")
	page, next := visit(t, c.link(url.Values{"redirect_uri": {"https://other.example/back"}}), nil)
	servetest.Equal(t, []any{page[:3], next == nil}, []any{"400", true})
	for _, change := range []url.Values{
		{"code_challenge_method": {"plain"}}, {"code_challenge": {""}}, {"resource": {"https://other.example"}},
	} {
		_, next = visit(t, c.link(change), nil)
		servetest.Contains(t, next.String(), redirect+"?error=invalid_")
	}
	for _, address := range []string{"http://other.example/back", "javascript:alert(1)", "HTTP://other.example/back"} {
		servetest.Contains(t, s.ask("", "/oauth/register", `{"redirect_uris":["`+address+`"]}`), "400", "invalid_redirect_uri")
	}

	code := c.code("owner-token")
	first := c.exchange(code, nil)
	servetest.Equal(
		t,
		[]any{s.admits(first.Access), c.exchange(code, nil).Error, s.admits(first.Access)},
		[]any{true, "invalid_grant", false},
	)

	first = c.signIn("owner-token")
	second := c.refresh(first)
	twin := c.refresh(first)
	servetest.Equal(t, []bool{s.admits(second.Access), s.admits(twin.Access)}, []bool{true, true})
	s.ageGrants(`"repeat_until": ?"`)
	servetest.Equal(t, []any{c.refresh(first).Error, s.admits(second.Access)}, []any{"invalid_grant", false})

	_, next = visit(t, c.link(url.Values{"response_type": {"token"}}), nil)
	servetest.Equal(t, []any{next.Query().Has("error"), next.Query().Get("iss")}, []any{true, s.URL})
	sameResource := url.Values{"resource": {strings.ToUpper(s.URL) + "/mcp/?profile=a"}}
	servetest.Equal(t, s.admits(c.exchange(c.code("owner-token"), sameResource).Access), true)

	first = c.signIn("owner-token")
	c.post("/oauth/revoke", url.Values{"token": {first.Access}}, nil)
	servetest.Contains(t, s.ask(first.Access, "/mcp", listTools), "401", `error="invalid_token"`, "resource_metadata=")
	servetest.Equal(t, c.refresh(first).Error, "invalid_grant")

	// Another gateway with the same keys and store is another audience.
	neighbour := newPublicSite(t, withKeys, s.env[2])
	first = c.signIn("owner-token")
	servetest.Equal(t, []bool{s.admits(first.Access), neighbour.admits(first.Access)}, []bool{true, false})
}

func TestAClientNamedByAMetadataDocument(t *testing.T) {
	t.Parallel()
	documents := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(args{"client_id": "https://" + r.Host + "/client.json", "redirect_uris": []string{redirect}})
	}))
	t.Cleanup(documents.Close)
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: documents.Certificate().Raw}))
	address := "127.0.0.1:" + servetest.FreePort(t)
	servetest.Launch(t, command(t, configured(t, withKeys, "GATEWAY_PUBLIC_URL=http://"+address, "GATEWAY_ALLOW_PRIVATE_URLS=true",
		"SSL_CERT_FILE="+servetest.Folder(t, servetest.Files{"ca": authority})+"/ca"), "mcp-gateway", "--http", address)).Await("Serving")

	c := oauthClient{t, "http://" + address, documents.URL + "/client.json"}
	servetest.Connect(t, c.base, c.signIn("guest-token").Access).OK("open_repeat", nil)
	page, _ := visit(t, oauthClient{t, c.base, documents.URL + "/other.json"}.link(nil), nil)
	servetest.Contains(t, page, "with the address as its client_id")
}

func TestTheTokensOfARealOpenIDProvider(t *testing.T) {
	t.Parallel()
	module := servetest.NodeModule(t, "oauth", "oidc-provider/lib/index.js")
	issuer := servetest.Launch(t, command(t, nil, "node", "testdata/provider.mjs", module)).Await(`issuer (\S+)\n`)
	s := newPublicSite(t, fmt.Sprintf(`
servers: {fixture: {include: [repeat, grow]}}
oidc: {issuer: %q, claim: realm.groups, client_id: gateway, client_secret: the-secret}
keys:
  readers: {claims: [family], read_only: true}
  static: {token: static-token}`, issuer))
	servetest.Contains(t, s.ask("", "/.well-known/oauth-protected-resource/mcp", ""), `"authorization_servers":["`+issuer+`"]`)
	issue := func(client, resource string) string {
		form := url.Values{"grant_type": {"client_credentials"}, "client_secret": {"the-secret"}, "resource": {resource}}
		return oauthClient{t, issuer, client}.post("/token", form, nil).Access
	}
	for _, client := range []string{"family-jwt", "family-opaque"} {
		servetest.Equal(t, s.connect(issue(client, s.URL+"/mcp")).Tools(), []string{"fixture_repeat"})
		servetest.Contains(t, s.ask(issue(client, "https://other.example/mcp"), "/mcp", listTools), "401")
	}
	servetest.Contains(t, s.ask(issue("strangers-jwt", s.URL+"/mcp"), "/mcp", listTools), "401", "no key has its realm.groups")
	signed, other := strings.Split(issue("family-jwt", s.URL), "."), strings.Split(issue("strangers-jwt", s.URL), ".")
	servetest.Equal(t, []bool{s.admits(signed[0] + "." + signed[1] + "." + other[2]), s.admits("static-token")}, []bool{false, true})
}
