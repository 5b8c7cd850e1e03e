// Package x is a client for version 2 of the API of X (Twitter). X bills each
// item that is read, so the client asks for no more than it needs.
package x

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dghubble/oauth1"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/settings"
)

const (
	appSettings  = "TWITTER_API_KEY and TWITTER_API_SECRET"
	userSettings = "TWITTER_API_KEY, TWITTER_API_SECRET, TWITTER_ACCESS_TOKEN and TWITTER_ACCESS_SECRET"
)

// Config holds the settings of a Client.
type Config struct {
	Bearer       settings.Secret `env:"TWITTER_BEARER_TOKEN" example:"<TWITTER_BEARER_TOKEN>" help:"An app's token, which can only read, or an OAuth 2.0 user token."`
	Key          settings.Secret `env:"TWITTER_API_KEY" help:"The OAuth 1.0a consumer key. With the next three, it acts as a user."`
	Secret       settings.Secret `env:"TWITTER_API_SECRET" help:"The OAuth 1.0a consumer secret."`
	AccessToken  settings.Secret `env:"TWITTER_ACCESS_TOKEN" help:"The OAuth 1.0a access token."`
	AccessSecret settings.Secret `env:"TWITTER_ACCESS_SECRET" help:"The OAuth 1.0a access token secret."`
	URL          settings.URL    `env:"TWITTER_API_URL" default:"https://api.x.com" help:"The API's address."`
	Timeout      time.Duration   `env:"TWITTER_TIMEOUT" default:"30" min:"0.1" help:"Seconds to wait for each request."`
}

// missing names the OAuth 1.0a settings that are not set.
func (c Config) missing() (names []string) {
	for i, value := range []settings.Secret{c.Key, c.Secret, c.AccessToken, c.AccessSecret} {
		if value == "" {
			names = append(names, "TWITTER_"+[]string{"API_KEY", "API_SECRET", "ACCESS_TOKEN", "ACCESS_SECRET"}[i])
		}
	}
	return names
}

// A Client is safe for concurrent use.
type Client struct {
	config Config
	signed *httpclient.Client                // with OAuth 1.0a, or nil
	bearer atomic.Pointer[httpclient.Client] // with the given token or, once needed, the app's
	ids    *httpclient.Cache[string]         // by lower-case username; "" is the caller
}

// New returns a Client. It does not touch the network.
func New(config Config) *Client {
	c := &Client{config: config, ids: httpclient.NewCache[string](1000, 24*time.Hour)}
	if config.Bearer != "" {
		c.bearer.Store(httpclient.New(c.service(config.Bearer, "TWITTER_BEARER_TOKEN", httpclient.Bearer(config.Bearer))))
	}
	if len(config.missing()) == 0 {
		service := c.service(config.AccessToken, userSettings, nil)
		service.Wrap = func(next http.RoundTripper) http.RoundTripper {
			ctx := context.WithValue(context.Background(), oauth1.HTTPClient, &http.Client{Transport: next})
			token := oauth1.NewToken(string(config.AccessToken), string(config.AccessSecret))
			return oauth1.NewConfig(string(config.Key), string(config.Secret)).Client(ctx, token).Transport
		}
		c.signed = httpclient.New(service)
	}
	return c
}

func (c *Client) service(key settings.Secret, setting string, header http.Header) httpclient.Service {
	return httpclient.Service{
		Name: "X", URL: c.config.URL, Key: key, Header: header, Timeout: c.config.Timeout, MaxReply: 8 << 20, Explain: c.explain,
		URLSetting: "TWITTER_API_URL", KeySetting: setting, TimeoutSetting: "TWITTER_TIMEOUT",
	}
}

// An access is the kind of credentials that an endpoint takes.
type access int

const (
	anyone access = iota
	asUser
	asApp
)

func (c *Client) clientFor(ctx context.Context, need access) (*httpclient.Client, error) {
	switch {
	case c.signed != nil && need != asApp:
		return c.signed, nil
	case c.config.Bearer != "":
		return c.bearer.Load(), nil // only X can tell whether the token is a user's
	case c.config.Key == "" || c.config.Secret == "":
		return nil, errors.New("no credentials: set TWITTER_BEARER_TOKEN to read, or " +
			strings.Join(c.config.missing(), ", ") + " to act as a user too")
	case need == asUser:
		return nil, errors.New(c.needsUser())
	}
	if client := c.bearer.Load(); client != nil {
		return client, nil
	}
	return c.requestAppToken(ctx)
}

func (c *Client) needsUser() string {
	return "This needs a user's credentials: set " + strings.Join(c.config.missing(), ", ")
}

// requestAppToken gets the app's token for its key and secret.
func (c *Client) requestAppToken(ctx context.Context) (*httpclient.Client, error) {
	basic := base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(string(c.config.Key)) + ":" + url.QueryEscape(string(c.config.Secret))))
	issuer := httpclient.New(c.service(settings.Secret(basic), appSettings, http.Header{"Authorization": {"Basic " + basic}}))
	var reply struct {
		Token settings.Secret `json:"access_token"`
	}
	form := httpclient.FormBody(url.Values{"grant_type": {"client_credentials"}})
	request := httpclient.Request{Method: http.MethodPost, Path: httpclient.At("/oauth2/token"), Body: form, Harmless: true}
	if err := issuer.JSON(ctx, request, &reply); err != nil {
		return nil, err
	}
	if reply.Token == "" {
		return nil, issuer.Unexpected("has no token")
	}
	client := httpclient.New(c.service(reply.Token, appSettings, httpclient.Bearer(reply.Token)))
	c.bearer.Store(client)
	return client, nil
}

// An envelope is what surrounds the data of every reply.
type envelope struct {
	Data     json.RawMessage
	Includes includes
	Errors   []problem
	Meta     *struct {
		NextToken string `json:"next_token"`
	}
}

// call decodes a reply's data into out. A reply with errors and no data is a
// failure, whatever its status.
func (c *Client) call(ctx context.Context, need access, r httpclient.Request, out any) (reply envelope, err error) {
	client, err := c.clientFor(ctx, need)
	if err != nil {
		return reply, err
	}
	if err := client.JSON(ctx, r, &reply); err != nil {
		return reply, err
	}
	switch hasData := len(reply.Data) > 0 && string(reply.Data) != "null"; {
	case hasData:
		err = client.Translate(json.Unmarshal(reply.Data, out))
	case len(reply.Errors) > 0:
		failure := client.Failure(httpclient.Rejected, describe(reply.Errors))
		c.classify(failure, reply.Errors[0])
		return reply, failure
	case reply.Meta == nil:
		err = client.Unexpected("has no data")
	}
	if e, ok := errors.AsType[*httpclient.Error](err); ok {
		e.Uncertain = r.Method != ""
	}
	return reply, err
}

// Check says whose credentials work.
func (c *Client) Check(ctx context.Context) (string, error) {
	if missing := c.config.missing(); len(missing) > 0 && c.config.AccessToken+c.config.AccessSecret != "" {
		return "", fmt.Errorf("OAuth 1.0a also needs %s", strings.Join(missing, ", "))
	}
	if c.signed == nil {
		_, err := c.User(ctx, Who{Username: "X"})
		return "they can read", err
	}
	me, err := c.User(ctx, Who{})
	return "signed in as @" + me.Username, err
}
