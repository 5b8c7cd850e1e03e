package x

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
)

const userFields = "description,profile_image_url,public_metrics"

// A User is an account.
type User struct {
	ID          string  `json:"id"`
	Name        string  `json:"name"`
	Username    string  `json:"username"`
	Description string  `json:"description"`
	ImageURL    string  `json:"profile_image_url,omitempty"`
	Metrics     Metrics `json:"public_metrics,omitempty"`
}

// Metrics are counts by name.
type Metrics map[string]int64

// withTweetNames gives the counts that X has renamed their first names.
func (m Metrics) withTweetNames() Metrics {
	for renamed, first := range map[string]string{"repost_count": "retweet_count", "post_count": "tweet_count"} {
		if count, ok := m[renamed]; ok {
			m[first] = count
			delete(m, renamed)
		}
	}
	return m
}

// A Who is an account by id or by name. The zero value is the caller's own.
type Who struct{ ID, Username string }

// ParseWho reads a pair of arguments. A name that was given as the id is taken as a name.
func ParseWho(id, username string) (Who, error) {
	id = strings.TrimSpace(id)
	if isID(id) {
		return Who{ID: id}, nil
	}
	name := strings.TrimSpace(username)
	if name == "" {
		name = id
	}
	if name == "" {
		return Who{}, nil
	}
	parts := regexp.MustCompile(`^(?:@|` + site + `)?(\w{1,15})/?(?:\?.*)?$`).FindStringSubmatch(name)
	if parts == nil {
		return Who{}, fmt.Errorf("%.50q is neither a user id (digits) nor a username (1 to 15 letters, digits or _)", name)
	}
	return Who{Username: parts[1]}, nil
}

// User gets a profile.
func (c *Client) User(ctx context.Context, who Who) (user User, err error) {
	need := asUser
	path := httpclient.At("/2/users/me")
	if who.ID != "" {
		need = anyone
		path = httpclient.At("/2/users/{}", who.ID)
	} else if who.Username != "" {
		need = anyone
		path = httpclient.At("/2/users/by/username/{}", who.Username)
	}
	if _, err := c.call(ctx, need, httpclient.Request{Path: path, Query: url.Values{"user.fields": {userFields}}}, &user); err != nil {
		return User{}, err
	}
	if user.ID == "" {
		return User{}, errors.New("unexpected reply from X: it has no user")
	}
	if who == (Who{}) {
		c.ids.Put("", user.ID)
	}
	return c.remember(user), nil
}

func (c *Client) remember(user User) User {
	if user.Username != "" {
		c.ids.Put(strings.ToLower(user.Username), user.ID)
	}
	user.Metrics = user.Metrics.withTweetNames()
	return user
}

// UserID returns an account's id, asking X only if it has not been seen.
func (c *Client) UserID(ctx context.Context, who Who) (string, error) {
	if who.ID != "" {
		return who.ID, nil
	}
	if id, ok := c.ids.Get(strings.ToLower(who.Username)); ok {
		return id, nil
	}
	user, err := c.User(ctx, who)
	return user.ID, err
}

// Related lists an account's "followers" or those that it is "following".
func (c *Client) Related(ctx context.Context, id, relation string, want Want) (Page[User], error) {
	feed := Feed{path: httpclient.At("/2/users/{}/{}", id, relation), query: url.Values{"user.fields": {userFields}}, least: 1}
	return read(ctx, c, feed, want, func(user User, _ includes) User { return c.remember(user) })
}

func (u User) id() string { return u.ID }
