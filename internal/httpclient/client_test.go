package httpclient

import (
	"compress/gzip"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

const key = "s3cret-key-0123"

// start serves handler, and returns a Service for it and its count of requests.
func start(t *testing.T, handler http.HandlerFunc) (Service, *atomic.Int32) {
	t.Helper()
	calls := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return Service{
		Name: "Acme", URL: settings.URL(server.URL), Key: key, Header: Bearer(key), Query: url.Values{"key": {key}},
		URLSetting: "ACME_URL", KeySetting: "ACME_KEY", CASetting: "ACME_CA", TimeoutSetting: "ACME_TIMEOUT",
		MaxWait: 10 * time.Millisecond,
	}, calls
}

func wantError(t *testing.T, err error, kind Kind, wants ...string) {
	t.Helper()
	if !Is(err, kind) {
		t.Fatalf("got %#v (%[1]v), want kind %d", err, kind)
	}
	servetest.Contains(t, err.Error(), wants...)
	servetest.Lacks(t, err.Error(), key[:6])
}

func TestFailuresAreToldApart(t *testing.T) {
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		kind    Kind
		calls   int32
		want    string
	}{
		"refused key": {
			webtest.Reply(401, `{"message":"bad key `+key+`"}`), Unauthorized, 1,
			"Acme refused the credentials (HTTP 401): bad key [redacted secret]. Check ACME_KEY",
		},
		"key at a cut": {webtest.Reply(400, strings.Repeat("x", 392)+key), Rejected, 1, "xx"},
		"forbidden":    {webtest.Reply(403, `{"error":{"message":["a","b"]}}`), Forbidden, 1, "a; b. Check the permissions of ACME_KEY"},
		"unknown":      {webtest.Reply(404, "<html>nothing</html>"), NotFound, 1, "not found at Acme (HTTP 404)"},
		"long limit": {
			webtest.Reply(429, "", "Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"), RateLimited, 1, "Try again at 2100-01-01T00:00:00Z",
		},
		"short limit":   {webtest.Reply(429, "", "Retry-After", "0"), RateLimited, 3, "rate limit"},
		"bare limit":    {webtest.Reply(429, ""), RateLimited, 1, "Try again later"},
		"outage":        {webtest.Reply(503, "loading"), Outage, 3, "Acme is unavailable (HTTP 503): loading"},
		"unimplemented": {webtest.Reply(501, ""), Outage, 1, "501"},
		"hang-up":       {webtest.HangUp, Outage, 3, "Acme is unreachable"},
		"cut short":     {webtest.Reply(200, "{", "Content-Length", "9"), Outage, 3, "unexpected EOF"},
		"web page":      {webtest.Reply(200, "<html>"), BadReply, 1, "it is not JSON. Check ACME_URL"},
		"wrong shape":   {webtest.Reply(200, `{"N":"x"}`), BadReply, 1, "has a JSON string as N"},
		"loop":          {webtest.Reply(302, "", "Location", "/again?key="+key), BadReply, maxRedirects, "/again. Check ACME_URL"},
	} {
		t.Run(name, func(t *testing.T) {
			s, calls := start(t, c.handler)
			wantError(t, New(s).Get(t.Context(), At("/"), nil, new(struct{ N int })), c.kind, c.want)
			servetest.Equal(t, calls.Load(), c.calls)
		})
	}
}

func TestOnlyHarmlessRequestsAreRepeated(t *testing.T) {
	for _, handler := range []http.HandlerFunc{webtest.HangUp, webtest.Reply(502, "")} {
		s, calls := start(t, handler)
		write := Request{Method: http.MethodPost, Body: JSONBody(1)}
		wantError(t, New(s).JSON(t.Context(), write, nil), Outage, "may still have been carried out")
		servetest.Equal(t, calls.Load(), 1)
		write.Harmless = true
		wantError(t, New(s).JSON(t.Context(), write, nil), Outage, "Try again later")
		servetest.Equal(t, calls.Load(), 4)
	}
}

func TestRetryAfterIsWaitedFor(t *testing.T) {
	var first atomic.Pointer[time.Time]
	s, _ := start(t, func(w http.ResponseWriter, r *http.Request) {
		if first.CompareAndSwap(nil, new(time.Now())) || time.Since(*first.Load()) < 400*time.Millisecond {
			webtest.Reply(503, "", "Retry-After", "0.4")(w, r)
			return
		}
		_, _ = io.Copy(w, r.Body)
	})
	s.MaxWait, s.Attempts = time.Minute, 2
	var got string
	servetest.Must(t, New(s).JSON(t.Context(), Request{Method: http.MethodPost, Body: JSONBody("again"), Harmless: true}, &got))
	servetest.Equal(t, got, "again")
}

func TestSlowAndHugeReplies(t *testing.T) {
	s, _ := start(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	_, err := New(s).Do(t.Context(), Request{Timeout: 50 * time.Millisecond})
	wantError(t, err, Timeout, "within 50ms", "ACME_TIMEOUT")

	ctx, cancel := context.WithCancel(t.Context())
	resp, err := New(s).Open(ctx, Request{})
	servetest.Must(t, err)
	defer resp.Body.Close()
	cancel()
	_, err = io.ReadAll(resp.Body)
	servetest.Equal(t, errors.Is(err, context.Canceled), true)

	s, _ = start(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		_, _ = z.Write(make([]byte, 1<<20))
		z.Close()
	})
	_, err = New(s).Do(t.Context(), Request{MaxReply: 1 << 20})
	servetest.Must(t, err)
	_, err = New(s).Do(t.Context(), Request{MaxReply: 1000})
	wantError(t, err, TooLarge, "1000 bytes")
}

func TestCredentialsStayOnTheirHost(t *testing.T) {
	other, strayed := start(t, webtest.Reply(200, "{}"))
	s, _ := start(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, string(other.URL), http.StatusTemporaryRedirect)
		case "/moved":
			http.Redirect(w, r, "/here", http.StatusMovedPermanently)
		default:
			fmt.Fprintf(w, "%q", r.Header.Get("Authorization"))
		}
	})
	c := New(s)
	var got string
	servetest.Must(t, c.Get(t.Context(), At("/moved"), nil, &got))
	servetest.Equal(t, got, "Bearer "+key)
	wantError(t, c.Get(t.Context(), At("/away"), nil, nil), BadReply, "redirects to "+string(other.URL))
	wantError(t, c.JSON(t.Context(), Request{Method: http.MethodPost, Path: At("/moved")}, nil), BadReply, "/here")
	_, err := (&http.Client{Transport: c}).Get(string(other.URL)) //nolint:bodyclose // it fails
	wantError(t, c.Translate(err), Refused, "go only to")
	servetest.Equal(t, strayed.Load(), 0)
}

func TestSegmentsStayText(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/prefix/a/{x}/b/{y}", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.PathValue("x")+r.PathValue("y")+r.FormValue("q"))
	})
	s, _ := start(t, mux.ServeHTTP)
	s.URL += "/prefix"
	c := New(s)
	servetest.Property(t, func(rt *rapid.T) {
		text := rapid.StringMatching(`[a./?#%{} é&+]{0,4}`).Filter(func(s string) bool { return s != "/" }).Draw(rt, "text")
		reply, err := c.Do(t.Context(), Request{Path: At("/a/{}/b/{}", text, "z"), Query: url.Values{"q": {text}}})
		if unusable := text == "" || text == "." || text == ".."; unusable != (err != nil) || !unusable && string(reply.Body) != text+"z"+text {
			rt.Fatalf("got %q, %v", reply.Body, err)
		}
	})
}

func TestMultipart(t *testing.T) {
	s, _ := start(t, func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("file")
		if err != nil || r.ContentLength < 0 {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		content, _ := io.ReadAll(file)
		fmt.Fprint(w, r.FormValue("kind"), "|", header.Filename, "|", string(content))
	})
	body := MultipartBody(map[string]string{"kind": "k"}, File{Field: "file", Name: `a"b.txt`, Content: strings.NewReader("hello"), Size: 5})
	reply, err := New(s).Do(t.Context(), Request{Method: http.MethodPost, Body: body})
	servetest.Must(t, err)
	servetest.Equal(t, string(reply.Body), `k|a"b.txt|hello`)
}

func TestPrivateCA(t *testing.T) {
	server := httptest.NewUnstartedServer(webtest.Reply(200, "{}"))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	s := Service{Name: "Acme", URL: settings.URL(server.URL), CASetting: "ACME_CA"}
	get := func() error { return New(s).Get(t.Context(), At("/"), nil, nil) }
	wantError(t, get(), Untrusted, "set ACME_CA")

	s.CAFile = settings.Path(filepath.Join(t.TempDir(), "ca.pem"))
	servetest.Contains(t, get().Error(), "ACME_CA", "ca.pem")
	clean := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	for _, saved := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")} {
		servetest.Must(t, os.WriteFile(string(s.CAFile), []byte(saved), 0o600))
		servetest.Must(t, get())
	}
	servetest.Must(t, os.WriteFile(string(s.CAFile), server.Certificate().Raw, 0o600))
	servetest.Contains(t, get().Error(), "holds no PEM certificate")
}

func FuzzRefusal(f *testing.F) {
	f.Add(`{"error":{"message":["a"]}}`, "1e99")
	f.Fuzz(func(t *testing.T, body, after string) {
		x := exchange{Client: New(Service{Name: "Acme"})}
		err := x.refusal(&http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {after}}}, []byte(body))
		if text := err.Error(); len([]rune(text)) > 600 || strings.Contains(text, "\n") {
			t.Fatalf("not one short line: %q", text)
		}
	})
}
