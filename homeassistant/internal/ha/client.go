// Package ha is a client of Home Assistant's REST and WebSocket APIs.
package ha

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

const (
	maxReply = 64 << 20
	// cacheLife is how long the registry, services and the time zone are kept. States are never older than the question.
	cacheLife = time.Minute
)

// A Client calls one Home Assistant. It is safe for concurrent use.
type Client struct {
	web          *httpclient.Client
	url, token   string
	registry     *httpclient.Cache[Registry]
	services     *httpclient.Cache[[]Service]
	config       *httpclient.Cache[Config]
	descriptions *httpclient.Cache[map[string]string]
	live         live
	// refusals holds each 401 by what was refused: "" for the token itself, or a
	// privilege. Home Assistant counts every 401 toward banning this address.
	refusals          sync.Map
	cannotListExposed atomic.Bool
}

// New returns a Client of the service at s.URL, with the token s.Key.
func New(s httpclient.Service) *Client {
	s.Name = "Home Assistant"
	s.Header = httpclient.Bearer(s.Key)
	s.MaxReply = maxReply
	s.Explain = func(e *httpclient.Error) {
		switch e.Kind {
		case httpclient.NotFound:
			e.Advice = "Check " + s.URLSetting + "; it is the address of the web page, without /api"
		case httpclient.Forbidden:
			e.Advice = "It may have banned this address after failed logins; see its ip_bans.yaml"
		}
	}
	lasting := s
	lasting.Timeout = mirrorLife
	return &Client{
		live:         live{web: httpclient.New(lasting), timeout: cmp.Or(s.Timeout, httpclient.DefaultTimeout)},
		descriptions: httpclient.NewCache[map[string]string](1, cacheLife),
		web:          httpclient.New(s),
		url:          string(s.URL),
		token:        string(s.Key),
		registry:     httpclient.NewCache[Registry](1, cacheLife),
		services:     httpclient.NewCache[[]Service](1, cacheLife),
		config:       httpclient.NewCache[Config](1, cacheLife),
	}
}

// guarded runs a request unless it, or the token, has had a 401 before.
func (c *Client) guarded(privilege string, request func() error) error {
	for _, key := range []string{"", privilege} {
		if refusal, ok := c.refusals.Load(key); ok {
			return refusal.(error)
		}
	}
	err := request()
	if e, ok := errors.AsType[*httpclient.Error](err); ok && e.Kind == httpclient.Unauthorized {
		e.Advice = "Mend HA_TOKEN and restart this server"
		if privilege != "" {
			e.Advice = "HA_TOKEN must be an administrator's for " + privilege
		}
		c.refusals.Store(privilege, err)
	}
	return err
}

func (c *Client) get(ctx context.Context, r httpclient.Request, out any) error {
	return c.guarded("", func() error { return c.web.JSON(ctx, r, out) })
}

// Config is what this package needs of Home Assistant's configuration.
type Config struct {
	Version  string `json:"version"`
	TimeZone string `json:"time_zone"`
}

// Config returns the version and the time zone.
func (c *Client) Config(ctx context.Context) (Config, error) {
	config, ok := c.config.Get("")
	if ok {
		return config, nil
	}
	if err := c.get(ctx, httpclient.Request{Path: httpclient.At("/api/config")}, &config); err != nil {
		return config, err
	}
	if config.Version == "" && config.TimeZone == "" {
		return config, c.web.Unexpected("has no version")
	}
	c.config.Put("", config)
	return config, nil
}
