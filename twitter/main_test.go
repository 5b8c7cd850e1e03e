package main

import (
	"net/http"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

func signedEnv(url string) []string {
	return []string{
		"TWITTER_API_URL=" + url, "TWITTER_API_KEY=" + apiKey, "TWITTER_API_SECRET=" + apiSecret,
		"TWITTER_ACCESS_TOKEN=" + accessToken, "TWITTER_ACCESS_SECRET=" + accessSecret,
	}
}

func start(t *testing.T, more ...string) (*servetest.Client, *fakeX) {
	fake := newFake(t)
	return servetest.Start(t, server(), append(signedEnv(fake.URL), more...)...), fake
}

func everyCall() map[string]object {
	return map[string]object{
		"get_tweets":              {"username": "ann"},
		"get_profile":             {"user_id": 2},
		"search_tweets":           {"query": "#go a+b ~é*"},
		"get_list_tweets":         {"list_id": "8"},
		"get_timeline":            {"timeline_type": "home"},
		"get_unanswered_mentions": {},
		"get_trends":              {"woeid": 1},
		"get_user_relationships":  {"user_id": "2", "type": "followers"},
		"like_tweet":              {"tweet_id": "5", "like": true},
		"retweet":                 {"tweet_id": "5", "retweet": true},
		"follow_user":             {"target_user_id": "2", "follow": true},
		"post_tweet":              {"text": "hi"},
		"create_thread":           {"tweets": []string{"a", "b"}},
		"upload_media":            {"image_base64": encoded(png, 10)},
	}
}

func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server()) }

func TestEveryToolWorksWithAUsersCredentials(t *testing.T) {
	for _, more := range [][]string{nil, {"TWITTER_API_KEY=", "TWITTER_BEARER_TOKEN=" + userBearer}} {
		c, _ := start(t, more...)
		for _, name := range c.Tools() {
			c.OK(name, everyCall()[name])
		}
	}
}

func TestAnAppCanOnlyRead(t *testing.T) {
	for _, bearer := range []string{appBearer, ""} {
		c, fake := start(t, "TWITTER_ACCESS_SECRET=", "TWITTER_BEARER_TOKEN="+bearer)
		for name, args := range everyCall() {
			switch name {
			case "get_tweets", "get_profile", "search_tweets", "get_list_tweets", "get_trends", "get_user_relationships":
				c.OK(name, args)
			default:
				c.Fail(name, args, "needs a user's credentials: set TWITTER_ACCESS_SECRET")
			}
		}
		if n := len(fake.Requests("/oauth2/token")); n > 1 {
			t.Errorf("the key was traded %d times", n)
		}
	}
}

func TestBadCredentials(t *testing.T) {
	c, _ := start(t, "TWITTER_API_SECRET=mistyped")
	c.Fail("get_profile", object{}, "refused the credentials", "TWITTER_API_SECRET")
	c.Fail("get_trends", object{}, "refused the credentials", "TWITTER_API_SECRET")
	servetest.Start(t, server(), "TWITTER_API_URL="+newFake(t).URL).Fail("get_trends", object{}, "no credentials", "TWITTER_BEARER_TOKEN")
}

func TestLimitsAreExplainedAndNotRetried(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"out of credits": webtest.Reply(http.StatusPaymentRequired, `{"title":"CreditsDepleted","type":"https://api.x.com/2/problems/credits"}`),
		"usage cap":      webtest.Reply(http.StatusTooManyRequests, `{"type":"https://api.x.com/2/problems/usage-capped"}`),
		"plan does not":  webtest.Reply(http.StatusForbidden, `{"type":"https://api.x.com/2/problems/client-forbidden"}`),
		"2100-01-01T00:00:00Z": webtest.Reply(http.StatusTooManyRequests, `{"errors":[{"code":88,"message":"Rate limit exceeded"}]}`,
			"x-rate-limit-remaining", "9", "x-rate-limit-reset", "4200000000",
			"x-user-limit-24hour-remaining", "0", "x-user-limit-24hour-reset", "4102444800"),
	} {
		c, fake := start(t)
		fake.Override("", handler)
		c.Fail("search_tweets", object{"query": "x"}, want)
		servetest.Equal(t, len(fake.Requests("")), 1)
	}
}

func TestDoctor(t *testing.T) {
	out, _ := servetest.Run(t, server(), signedEnv(newFake(t).URL), "doctor")
	servetest.Contains(t, out, "signed in as @caller")
}

func TestFaults(t *testing.T) {
	webtest.CheckFaults(t, server(), webtest.Faults{
		Env: signedEnv, TimeoutSetting: "TWITTER_TIMEOUT", Key: apiKey, KeySetting: "TWITTER_API_KEY", Calls: everyCall(),
	})
}

// TestLive only reads, and about 15 items at that.
func TestLive(t *testing.T) {
	c := servetest.Start(t, server(), webtest.Live(t, "TWITTER_ACCEPTANCE", "TWITTER_")...)
	servetest.Contains(t, c.OK("get_profile", object{"username": "XDevelopers"}), "followers_count")
	servetest.Contains(t, c.OK("get_tweets", object{"username": "XDevelopers", "max_results": 5}), `"author_username":"XDevelopers"`)
	servetest.Contains(t, c.OK("search_tweets", object{"query": "weather", "max_results": 10}), `"created_at":"2`)
}
