package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/webtest"
)

type object = webtest.Object

// A fakeX has the caller (id 1), ann (2), a protected account (3) and a silent one (4).
// Every feed holds the ids from 1230 down to 1001. The caller has replied to all but each tenth.
type fakeX struct {
	*webtest.Fake
	nonces   map[string]bool
	posted   []string
	expected int // bytes still to come of a chunked upload
}

func newFake(t *testing.T) *fakeX {
	f, mux := &fakeX{nonces: map[string]bool{}}, http.NewServeMux()
	route := func(pattern string, schemes int, handler http.HandlerFunc) {
		mux.HandleFunc(pattern, f.guarded(schemes, handler))
	}
	mux.HandleFunc("POST /oauth2/token", fakeToken)
	route("GET /2/users/me", user, fakeProfile)
	route("GET /2/users/{who}", app|user, fakeProfile)
	route("GET /2/users/by/username/{who}", app|user, fakeProfile)
	route("GET /2/users/{who}/tweets", app|user, fakeFeed(5, fakeTweet))
	route("GET /2/users/{who}/mentions", app|user, fakeFeed(5, fakeTweet))
	route("GET /2/users/1/timelines/reverse_chronological", user, fakeFeed(1, fakeTweet))
	route("GET /2/tweets/search/recent", app|user, fakeFeed(10, fakeTweet))
	route("GET /2/lists/{who}/tweets", app|user, fakeFeed(1, fakeTweet))
	route("GET /2/users/{who}/followers", app|user, fakeFeed(1, fakeUser))
	route("GET /2/users/{who}/following", app|user, fakeFeed(1, fakeUser))
	route("GET /2/trends/by/woeid/1", app|oauth2, webtest.Reply(http.StatusOK,
		`{"data":[{"trend_name":"#Go","tweet_count":120},{"trend_name":"Big Duck"}]}`))
	route("POST /2/users/1/{relation}", user, fakeRelation)
	route("DELETE /2/users/1/{relation}/{id}", user, fakeRelation)
	route("POST /2/tweets", user, f.post)
	route("POST /2/media/upload", user, fakeUpload)
	route("POST /2/media/upload/initialize", user, f.chunk)
	route("POST /2/media/upload/71/{step}", user, f.chunk)
	route("GET /2/media/upload", user, webtest.Reply(http.StatusOK, `{"data":{"id":"71","processing_info":{"state":"succeeded"}}}`))
	f.Fake = webtest.Serve(t, mux)
	return f
}

func data(w http.ResponseWriter, status int, v any) { webtest.JSON(w, status, object{"data": v}) }

func errorIn200(w http.ResponseWriter, kind, detail string) {
	webtest.JSON(w, http.StatusOK, object{"errors": []object{{"type": "https://api.twitter.com/2/problems/" + kind, "detail": detail}}})
}

func fakeProfile(w http.ResponseWriter, r *http.Request) {
	if id, ok := map[string]int{"": 1, "1": 1, "ann": 2, "2": 2}[strings.ToLower(r.PathValue("who"))]; ok {
		data(w, http.StatusOK, fakeUser(r, id))
	} else {
		errorIn200(w, "resource-not-found", "Could not find user")
	}
}

func fakeUser(r *http.Request, id int) object {
	u := object{"id": strconv.Itoa(id), "name": "Name", "username": cmp.Or(map[int]string{1: "caller", 2: "ann"}[id], fmt.Sprint("u", id))}
	if strings.Contains(r.FormValue("user.fields"), "public_metrics") {
		u["public_metrics"] = object{"post_count": 7}
	}
	return u
}

// fakeTweet uses each of X's vocabularies in turn.
func fakeTweet(r *http.Request, id int) object {
	noun, fields := []string{"tweet", "post"}[id%2], r.FormValue("tweet.fields")
	t := object{
		"id":             strconv.Itoa(id),
		"text":           "cut…",
		"author_id":      "2",
		"attachments":    object{"media_keys": []string{"3_1", "7_1"}},
		"public_metrics": object{"repost_count": 3},
	}
	if strings.Contains(fields, "note_tweet") {
		t["note_"+noun] = object{
			"text":     "whole &amp; long https://t.co/a",
			"entities": object{"urls": []object{{"url": "https://t.co/a", "expanded_url": "https://example.org"}}},
		}
	}
	if r.URL.Path == "/2/users/1/tweets" && id%10 != 0 && strings.Contains(fields, "referenced_tweets") {
		t["referenced_"+noun+"s"] = []object{{"type": "replied_to", "id": strconv.Itoa(id)}}
	}
	return t
}

func fakeFeed(least int, item func(*http.Request, int) object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.FormValue("max_results"))
		above, err := strconv.Atoi(strings.TrimPrefix(cmp.Or(r.FormValue("pagination_token"), r.FormValue("until_id"), "1231"), "t"))
		switch {
		case size < least || size > 100 || err != nil || !slices.Contains([]string{"", "recency", "relevancy"}, r.FormValue("sort_order")):
			webtest.JSON(w, http.StatusBadRequest, object{
				"title":  "Invalid Request",
				"errors": []object{{"message": "A query parameter is not valid"}},
			})
			return
		case r.PathValue("who") == "3":
			errorIn200(w, "not-authorized-for-resource", "You are not authorized to see the user")
			return
		case r.PathValue("who") == "4":
			webtest.JSON(w, http.StatusOK, object{"meta": object{"result_count": 0}})
			return
		}
		var items []object
		for id := above - 1; id > 1000 && len(items) < size; id-- {
			items = append(items, item(r, id))
		}
		meta := object{"result_count": len(items)}
		if above-size > 1001 {
			meta["next_token"] = fmt.Sprint("t", above-size)
		}
		reply := object{"data": items, "meta": meta}
		if r.FormValue("expansions") == "author_id,attachments.media_keys" {
			reply["includes"] = object{"users": []object{fakeUser(r, 2)}, "media": []object{{"media_key": "3_1", "url": "https://m/photo"}, {
				"media_key": "7_1", "preview_image_url": "https://m/still",
				"variants": []object{
					{"content_type": "video/mp4", "bit_rate": 9, "url": "https://m/best"},
					{"content_type": "video/mp4", "bit_rate": 1, "url": "https://m/small"},
				},
			}}}
		}
		webtest.JSON(w, http.StatusOK, reply)
	}
}

func fakeRelation(w http.ResponseWriter, r *http.Request) {
	var body map[string]string
	_ = json.NewDecoder(r.Body).Decode(&body)
	names := map[string][2]string{
		"likes":     {"tweet_id", "liked"},
		"retweets":  {"tweet_id", "retweeted"},
		"following": {"target_user_id", "following"},
	}[r.PathValue("relation")]
	switch id := cmp.Or(r.PathValue("id"), body[names[0]]); id {
	case "":
		refuse(w, http.StatusBadRequest, "invalid-request", "An id is missing")
	case "3":
		data(w, http.StatusOK, object{names[1]: false, "pending_follow": names[1] == "following"})
	default:
		data(w, http.StatusOK, object{names[1]: r.Method == http.MethodPost})
	}
}

func (f *fakeX) post(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Text  string
		Quote string `json:"quote_tweet_id"`
		Reply struct {
			To string `json:"in_reply_to_tweet_id"`
		}
		Media struct {
			IDs []string `json:"media_ids"`
		}
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&body); {
	case err != nil || r.Header.Get("Content-Type") != "application/json" || body.Text == "" && body.Media.IDs == nil:
		refuse(w, http.StatusBadRequest, "invalid-request", "The body is not valid")
	case slices.Contains(f.posted, body.Text):
		refuse(w, http.StatusForbidden, "about:blank", "You are not allowed to create a Tweet with duplicate content.")
	case body.Quote != "" || len(body.Text) > 280 || body.Reply.To == "666":
		refuse(w, http.StatusForbidden, "about:blank", "You are not permitted to perform this action.")
	default:
		f.posted = append(f.posted, body.Text)
		data(w, http.StatusCreated, object{"id": strconv.Itoa(9000 + len(f.posted)), "text": body.Text})
	}
}

func uploaded(r *http.Request) []byte {
	file, _, err := r.FormFile("media")
	if err != nil {
		return nil
	}
	content, _ := io.ReadAll(file)
	return content
}

func fakeUpload(w http.ResponseWriter, r *http.Request) {
	image := uploaded(r)
	category := map[string]string{"image/png": "tweet_image", "image/gif": "tweet_gif"}[http.DetectContentType(image)]
	if len(image) > 5<<20 || category == "" || r.FormValue("media_category") != category {
		refuse(w, http.StatusBadRequest, "invalid-request", "The media is not valid")
		return
	}
	data(w, http.StatusOK, object{"id": "70"})
}

func (f *fakeX) chunk(w http.ResponseWriter, r *http.Request) {
	switch step := r.PathValue("step"); {
	case step == "":
		var body struct {
			Total int `json:"total_bytes"`
		}
		_ = json.NewDecoder(r.Body).Decode(&body)
		f.expected = body.Total
		data(w, http.StatusOK, object{"id": "71"})
	case step == "append" && len(uploaded(r)) <= 5<<20 && r.FormValue("segment_index") != "":
		f.expected -= len(uploaded(r))
		w.WriteHeader(http.StatusNoContent)
	case step == "finalize" && f.expected == 0:
		data(w, http.StatusOK, object{"id": "71", "processing_info": object{"state": "pending", "check_after_secs": 1}})
	default:
		refuse(w, http.StatusBadRequest, "invalid-request", "The segments do not add up")
	}
}
