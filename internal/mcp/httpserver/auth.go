package httpserver

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync"

	"golang.org/x/crypto/bcrypt"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/bom"
)

// The challenges of a 401. A browser shows a sign-in box for the second.
const (
	bearer = `Bearer realm="mcp"`
	basic  = `Basic realm="mcp", charset="UTF-8"`
)

// A Key is a token with a name, which calls made with it carry as their tool.Caller.
type Key struct {
	Name, Token string
}

// A digest stands for a secret, so that the time a lookup takes says nothing about it.
type digest [sha256.Size]byte

func digestOf(parts ...string) digest { return sha256.Sum256([]byte(strings.Join(parts, "\x00"))) }

type auth struct {
	open      bool
	generated string
	tokens    map[digest]string // to the caller's name
	hashes    map[string][]byte // of each user's password
	passwords sync.Map          // the digests of names and passwords that bcrypt has accepted
	throttle  throttle
}

func newAuth(c Config, keys []Key) (*auth, error) {
	a := &auth{open: c.NoAuth, tokens: map[digest]string{}, hashes: map[string][]byte{}}
	if c.Token != "" {
		keys = append(keys, Key{"MCP_HTTP_TOKEN", string(c.Token)})
	}
	if c.TokenFile != "" {
		content, err := os.ReadFile(string(c.TokenFile))
		if err != nil {
			return nil, fmt.Errorf("MCP_HTTP_TOKEN_FILE: %w", err)
		}
		keys = append(keys, Key{"MCP_HTTP_TOKEN_FILE", string(bom.Decode(content))})
	}
	for _, user := range c.Users {
		name, hash, _ := strings.Cut(string(user), ":")
		if _, err := bcrypt.Cost([]byte(hash)); err != nil || name == "" {
			return nil, errors.New("MCP_HTTP_USERS must list name:bcrypt-hash pairs, as htpasswd -nB prints them; " +
				"keep a shell from expanding the $ signs")
		}
		a.hashes[name] = []byte(hash)
	}
	switch given := len(keys)+len(a.hashes) > 0; {
	case given && a.open:
		return nil, errors.New("MCP_HTTP_NO_AUTH is set beside a token, a key or a user; remove one of them")
	case !given && !a.open:
		a.generated = rand.Text()
		keys = append(keys, Key{"MCP_HTTP_TOKEN", a.generated})
	}
	for _, key := range keys {
		if err := a.add(key); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *auth) add(key Key) error {
	token := strings.TrimSpace(key.Token)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Errorf("the token of %s must be one line of plain ASCII", key.Name)
	}
	if other, taken := a.tokens[digestOf(token)]; taken {
		return fmt.Errorf("%s and %s have the same token", other, key.Name)
	}
	a.tokens[digestOf(token)] = key.Name
	return nil
}

// credentials returns what a request offers. A token may also come as Basic's password, under any name.
func credentials(r *http.Request) (user, secret string) {
	if user, password, ok := r.BasicAuth(); ok && r.Header.Get("X-API-Key") == "" {
		return user, password
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	return "", strings.TrimSpace(cmp.Or(r.Header.Get("X-API-Key"), token))
}

func (a *auth) identify(user, secret string) (caller string, ok bool) {
	if caller, ok := a.tokens[digestOf(secret)]; ok {
		return caller, true
	}
	if _, known := a.passwords.Load(digestOf(user, secret)); !known {
		// bcrypt ignores what follows 72 bytes, so longer passwords would all be remembered.
		if len(secret) > 72 || bcrypt.CompareHashAndPassword(a.hashes[user], []byte(secret)) != nil {
			return "", false
		}
		a.passwords.Store(digestOf(user, secret), true)
	}
	return "user:" + user, true
}

// require lets in those who sign in, and puts their name in the context.
func (a *auth) require(challenge string, log *slog.Logger, next http.Handler) http.Handler {
	if a.open {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refusal := "send the token as Authorization: Bearer TOKEN, as X-API-Key, or as the password"
		if user, secret := credentials(r); secret != "" {
			var caller string
			ok, err := a.throttle.try(r.Context(), r.RemoteAddr, digestOf(user, secret), func() (ok bool) {
				caller, ok = a.identify(user, secret)
				return ok
			})
			switch {
			case err != nil:
				w.Header().Set("Retry-After", fmt.Sprint(longestWait.Seconds()))
				http.Error(w, err.Error(), http.StatusTooManyRequests)
				return
			case ok:
				next.ServeHTTP(w, r.WithContext(tool.WithCaller(r.Context(), caller)))
				return
			}
			log.Warn("refused a wrong token or password", "from", r.RemoteAddr)
			refusal = "the token or password is wrong"
		}
		w.Header().Set("WWW-Authenticate", challenge)
		http.Error(w, refusal, http.StatusUnauthorized)
	})
}
