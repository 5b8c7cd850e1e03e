package x

import (
	"cmp"
	"slices"
	"strings"
)

// A Tweet is a post, with its whole text.
type Tweet struct {
	ID             string   `json:"id"`
	Text           string   `json:"text"`
	AuthorID       string   `json:"author_id"`
	AuthorUsername string   `json:"author_username,omitempty"`
	AuthorName     string   `json:"author_name,omitempty"`
	CreatedAt      string   `json:"created_at"`
	Metrics        Metrics  `json:"public_metrics,omitempty"`
	MediaURLs      []string `json:"media_urls,omitempty"`
	MediaAltTexts  []string `json:"media_alt_texts,omitempty"`
	InReplyTo      string   `json:"in_reply_to_tweet_id,omitempty"`
	Quotes         string   `json:"quoted_tweet_id,omitempty"`
	Retweets       string   `json:"retweeted_tweet_id,omitempty"`

	isReply bool // even if X does not say to what
}

func (t Tweet) id() string { return t.ID }

// A wireTweet takes both of X's vocabularies, the tweet's and the post's.
type wireTweet struct {
	wireText
	ID              string
	AuthorID        string      `json:"author_id"`
	CreatedAt       string      `json:"created_at"`
	RepliesToUser   string      `json:"in_reply_to_user_id"`
	Metrics         Metrics     `json:"public_metrics"`
	NoteTweet       *wireText   `json:"note_tweet"`
	NotePost        *wireText   `json:"note_post"`
	References      []reference `json:"referenced_tweets"`
	ReferencedPosts []reference `json:"referenced_posts"`
	Attachments     struct {
		MediaKeys []string `json:"media_keys"`
	}
}

type reference struct{ Type, ID string }

type wireText struct {
	Text     string
	Entities struct {
		URLs []struct {
			URL      string
			Expanded string `json:"expanded_url"`
		}
	}
}

// plain undoes X's escapes and its shortening of links.
func (w wireText) plain() string {
	pairs := []string{"&amp;", "&", "&lt;", "<", "&gt;", ">"}
	for _, link := range w.Entities.URLs {
		if link.URL != "" && link.Expanded != "" {
			pairs = append(pairs, link.URL, link.Expanded)
		}
	}
	return strings.NewReplacer(pairs...).Replace(w.Text)
}

type includes struct {
	Users []User
	Media []media
}

type media struct {
	Key      string `json:"media_key"`
	URL      string
	Preview  string `json:"preview_image_url"`
	AltText  string `json:"alt_text"`
	Variants []struct {
		URL     string
		Type    string `json:"content_type"`
		BitRate int    `json:"bit_rate"`
	}
}

// address returns that of a photo, or of the best file of a video.
func (m media) address() string {
	video := ""
	best := -1
	for _, v := range m.Variants {
		if v.Type == "video/mp4" && v.BitRate > best {
			video, best = v.URL, v.BitRate
		}
	}
	return cmp.Or(m.URL, video, m.Preview)
}

func (c *Client) tweet(w wireTweet, with includes) Tweet {
	t := Tweet{
		ID:        w.ID,
		Text:      cmp.Or(w.NoteTweet, w.NotePost, &w.wireText).plain(),
		AuthorID:  w.AuthorID,
		CreatedAt: w.CreatedAt,
		Metrics:   w.Metrics.withTweetNames(),
		isReply:   w.RepliesToUser != "",
	}
	if i := slices.IndexFunc(with.Users, func(u User) bool { return u.ID == w.AuthorID }); i >= 0 {
		author := c.remember(with.Users[i])
		t.AuthorUsername, t.AuthorName = author.Username, author.Name
	}
	for _, key := range w.Attachments.MediaKeys {
		if i := slices.IndexFunc(with.Media, func(m media) bool { return m.Key == key && m.address() != "" }); i >= 0 {
			t.MediaURLs = append(t.MediaURLs, with.Media[i].address())
			if alt := with.Media[i].AltText; alt != "" {
				t.MediaAltTexts = append(t.MediaAltTexts, alt)
			}
		}
	}
	for _, r := range slices.Concat(w.References, w.ReferencedPosts) {
		switch r.Type {
		case "replied_to":
			t.InReplyTo = r.ID
		case "quoted":
			t.Quotes = r.ID
		case "retweeted", "reposted":
			t.Retweets = r.ID
		}
	}
	return t
}
