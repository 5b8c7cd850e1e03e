package httpserver

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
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

// Challenge is the WWW-Authenticate header of a 401.
const Challenge = `Bearer realm="mcp"`

// The reasons why a request is not let in.
var (
	ErrNoToken    = errors.New("send the token as Authorization: Bearer TOKEN, as X-API-Key, or as the password")
	ErrWrongToken = errors.New("the token or password is wrong")
)

// A key is a token with a name, which calls made with it carry as their tool.Caller.
type key struct {
	Name, Token string
}

// A digest stands for a secret, so that the time a lookup takes says nothing about it.
type digest [sha256.Size]byte

func digestOf(parts ...string) digest { return sha256.Sum256([]byte(strings.Join(parts, "\x00"))) }

// Auth knows the tokens and users of the settings, and slows down those who guess.
type Auth struct {
	log       *slog.Logger
	open      bool
	generated string
	tokens    map[digest]string // to the caller's name
	hashes    map[string][]byte // of each user's password
	passwords sync.Map          // the digests of names and passwords that bcrypt has accepted
	throttle  throttle
}

// NewAuth reads the ways to sign in that the settings give.
func NewAuth(site *Site) (*Auth, error) {
	c := site.Config
	var keys []key
	a := &Auth{log: site.Log, open: c.NoAuth, tokens: map[digest]string{}, hashes: map[string][]byte{}}
	if c.Token != "" {
		keys = append(keys, key{"MCP_HTTP_TOKEN", string(c.Token)})
	}
	if c.TokenFile != "" {
		content, err := os.ReadFile(string(c.TokenFile))
		if err != nil {
			return nil, fmt.Errorf("MCP_HTTP_TOKEN_FILE: %w", err)
		}
		keys = append(keys, key{"MCP_HTTP_TOKEN_FILE", string(bom.Decode(content))})
	}
	for _, user := range c.Users {
		name, hash, _ := strings.Cut(string(user), ":")
		if _, err := bcrypt.Cost([]byte(hash)); err != nil || name == "" {
			return nil, errors.New("MCP_HTTP_USERS must list name:bcrypt-hash pairs, as htpasswd -nB prints them; " +
				"keep a shell from expanding the $ signs")
		}
		a.hashes[name] = []byte(hash)
	}
	switch given := len(keys)+len(a.hashes) > 0 || site.OwnSignIns; {
	case given && a.open:
		return nil, errors.New("MCP_HTTP_NO_AUTH is set beside a token, a key or a user; remove one of them")
	case !given && !a.open:
		a.generated = rand.Text()
		keys = append(keys, key{"MCP_HTTP_TOKEN", a.generated})
	}
	for _, key := range keys {
		if err := a.add(key); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *Auth) add(key key) error {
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

// Credentials returns what a request offers. A token may also come as Basic's password, under any name.
func Credentials(r *http.Request) (user, secret string) {
	if user, password, ok := r.BasicAuth(); ok && r.Header.Get("X-API-Key") == "" {
		return user, password
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	return "", strings.TrimSpace(cmp.Or(r.Header.Get("X-API-Key"), token))
}

func (a *Auth) identify(user, secret string) (caller string, ok bool) {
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

// SignIn returns the name that goes with a token, or with a user and a password. more, unless it is nil, knows further tokens.
func (a *Auth) SignIn(r *http.Request, user, secret string, more func(secret string) (caller string, ok bool)) (string, error) {
	if a.open {
		return "", nil
	}
	if secret == "" {
		return "", ErrNoToken
	}
	var caller string
	ok, err := a.throttle.try(r.Context(), r.RemoteAddr, digestOf(user, secret), func() (ok bool) {
		caller, ok = a.identify(user, secret)
		if !ok && more != nil {
			caller, ok = more(secret)
		}
		return ok
	})
	if err == nil && !ok {
		a.log.Warn("refused a wrong token or password", "from", r.RemoteAddr)
		return "", ErrWrongToken
	}
	return caller, err
}

// Fingerprint stands for the token or password that a caller has now. It is "" for a name that the settings do not have.
func (a *Auth) Fingerprint(caller string) string {
	for token, name := range a.tokens {
		if name == caller {
			return hex.EncodeToString(token[:])
		}
	}
	if user, ok := strings.CutPrefix(caller, "user:"); ok && a.hashes[user] != nil {
		return fmt.Sprintf("%x", sha256.Sum256(a.hashes[user]))
	}
	return ""
}

// Refuse answers a request whose sign-in failed with err.
func Refuse(w http.ResponseWriter, challenge string, err error) {
	if errors.Is(err, errTooManyGuesses) {
		w.Header().Set("Retry-After", fmt.Sprint(longestWait.Seconds()))
		http.Error(w, err.Error(), http.StatusTooManyRequests)
		return
	}
	w.Header().Set("WWW-Authenticate", challenge)
	http.Error(w, err.Error(), http.StatusUnauthorized)
}

// require lets in those who sign in, and puts their name in the context.
func (a *Auth) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, secret := Credentials(r)
		caller, err := a.SignIn(r, user, secret, nil)
		if err != nil {
			Refuse(w, Challenge, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(tool.WithCaller(r.Context(), caller)))
	})
}
