// Package jf is a client of Jellyfin 10.9 to 12 that acts as one user.
package jf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

// A Client calls one Jellyfin. It is safe for concurrent use.
type Client struct {
	web          *httpclient.Client
	userID, name string
	user         *httpclient.Cache[User]
}

// New returns a Client of the service at s.URL, for the user with the id, or else the name, or else none.
func New(s httpclient.Service, userID, name string) *Client {
	// Every other way to send the key is turned off in Jellyfin 12.
	s.Name = "Jellyfin"
	s.Header = http.Header{"Authorization": {`MediaBrowser Token="` + url.QueryEscape(string(s.Key)) + `"`}}
	s.Explain = func(e *httpclient.Error) {
		switch {
		case e.Kind == httpclient.Unauthorized && strings.Contains(e.Detail, "not permitted"), e.Kind == httpclient.Forbidden:
			e.Kind = httpclient.Forbidden
			e.Advice = "The user may not see this, or JELLYFIN_API_KEY is another user's token"
		case e.Kind == httpclient.NotFound:
			e.Advice = "Check JELLYFIN_URL, with its path if the server has a base URL"
		case e.Status == http.StatusServiceUnavailable:
			e.Advice = "It may be starting; try again shortly"
		}
	}
	return &Client{web: httpclient.New(s), userID: userID, name: name, user: httpclient.NewCache[User](1, time.Minute)}
}

// A User is an account. The zero User is none, which to an API key shows everything.
type User struct {
	ID     string `json:"Id"`
	Name   string
	Policy struct {
		IsAdministrator                 bool
		EnableRemoteControlOfOtherUsers *bool
		EnableAllFolders                *bool
		BlockedMediaFolders             []string
	}
	Configuration struct{ HidePlayedInLatest bool }
}

// LacksLibraries reports whether any library may be closed to the user.
func (u User) LacksLibraries() bool {
	return u.Policy.EnableAllFolders != nil && !*u.Policy.EnableAllFolders || len(u.Policy.BlockedMediaFolders) > 0
}

// Users returns every account.
func (c *Client) Users(ctx context.Context) ([]User, error) {
	var users []User
	err := c.web.Get(ctx, httpclient.At("/Users"), nil, &users)
	return users, c.notJellyfin(err)
}

// notJellyfin rewords a 404 from a route that every Jellyfin has, so that it is not taken for an unknown item.
func (c *Client) notJellyfin(err error) error {
	if httpclient.Is(err, httpclient.NotFound) {
		return c.web.Unexpected("is a 404 where Jellyfin's API should be")
	}
	return err
}

// User returns the configured user. One that cannot be found is an error, never
// none, which would lift the user's restrictions.
func (c *Client) User(ctx context.Context) (User, error) {
	wanted := c.userID
	setting := "JELLYFIN_USER_ID"
	if wanted == "" {
		wanted = c.name
		setting = "JELLYFIN_USERNAME"
	}
	if user, ok := c.user.Get(""); ok || wanted == "" {
		return user, nil
	}
	users, err := c.Users(ctx)
	if err != nil {
		return User{}, err
	}
	i := slices.IndexFunc(users, func(u User) bool { return SameID(u.ID, wanted) || strings.EqualFold(u.Name, wanted) })
	if i < 0 {
		return User{}, fmt.Errorf("%s is %q, but Jellyfin has no such user; the doctor command lists them", setting, wanted)
	}
	c.user.Put("", users[i])
	return users[i], nil
}

// ErrNoUser is the answer of what an API key cannot do on its own.
var ErrNoUser = errors.New("this needs a user, and an API key has none; set JELLYFIN_USERNAME or JELLYFIN_USER_ID")

// NeedUser fails unless a user is configured or the key is a user's own token.
func (c *Client) NeedUser(ctx context.Context) error {
	user, err := c.User(ctx)
	if err != nil || user.ID != "" {
		return err
	}
	err = c.web.Get(ctx, httpclient.At("/Users/Me"), nil, &user)
	if httpclient.Is(err, httpclient.Rejected) || httpclient.Is(err, httpclient.NotFound) || err == nil && user.ID == "" {
		return ErrNoUser
	}
	if err == nil {
		c.user.Put("", user)
	}
	return err
}

// asUser makes a request under the user's restrictions.
func (c *Client) asUser(ctx context.Context, method string, path httpclient.Path, query url.Values, out any) error {
	user, err := c.User(ctx)
	if err != nil {
		return err
	}
	all := url.Values{"userId": {user.ID}}
	maps.Copy(all, query)
	maps.DeleteFunc(all, func(_ string, values []string) bool { return values[0] == "" })
	return c.web.JSON(ctx, httpclient.Request{Method: cmp.Or(method, http.MethodGet), Path: path, Query: all}, out)
}

func compact(id string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(id), "-", ""))
}

// SameID reports whether two ids differ at most in dashes and letter case.
func SameID(a, b string) bool { return compact(a) == compact(b) }

// CheckID refuses what is no item id. Jellyfin would drop it from a filter, or
// take all zeros for the root folder.
func CheckID(argument, id string) error {
	id = compact(id)
	if len(id) != 32 || strings.Trim(id, "0123456789abcdef") != "" || strings.Trim(id, "0") == "" {
		return fmt.Errorf("%s must be an id of 32 hex digits, not a name; get it from search, browse_library or list_libraries", argument)
	}
	return nil
}
