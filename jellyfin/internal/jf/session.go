package jf

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

// A Session is a client that is or lately was connected.
type Session struct {
	ID                           string `json:"Id"`
	UserID                       string `json:"UserId"`
	UserName, Client, DeviceName string
	SupportsRemoteControl        bool
	PlayableMediaTypes           []string
	LastActivityDate             time.Time
	NowPlayingItem               *Item
	PlayState                    struct {
		PositionTicks Ticks
		IsPaused      bool
		CanSeek       *bool
	}
}

// Sessions returns those that the user may control, and counts the others. An API
// key is given all of them, so the user's limit is applied here.
func (c *Client) Sessions(ctx context.Context) (sessions []Session, others int, err error) {
	user, err := c.User(ctx)
	if err != nil {
		return nil, 0, err
	}
	if err := c.web.Get(ctx, httpclient.At("/Sessions"), nil, &sessions); err != nil {
		return nil, 0, err
	}
	all := len(sessions)
	if may := user.Policy.EnableRemoteControlOfOtherUsers; may != nil && !*may && !user.Policy.IsAdministrator {
		sessions = slices.DeleteFunc(sessions, func(s Session) bool {
			return s.UserName != "" && s.UserID != user.ID && !strings.EqualFold(s.UserName, user.Name)
		})
	}
	return sessions, all - len(sessions), nil
}

// Command sends a command to a player. Jellyfin accepts it whether or not the player listens.
func (c *Client) Command(ctx context.Context, path httpclient.Path, query url.Values) error {
	return c.web.JSON(ctx, httpclient.Request{Method: http.MethodPost, Path: path, Query: query}, nil)
}
