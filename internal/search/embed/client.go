package embed

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/text/clip"
)

// Settings are nested in a server's own, under a prefix such as MEMORY_.
type Settings struct {
	URL     settings.URL    `env:"EMBEDDINGS_URL"     help:"An OpenAI-style API, as in http://localhost:8080/v1, to search by meaning with its model instead of the built-in one."`
	Model   string          `env:"EMBEDDINGS_MODEL"   help:"The embedding model there."`
	Key     settings.Secret `env:"EMBEDDINGS_API_KEY" help:"Its key, if it needs one."`
	Timeout time.Duration   `env:"EMBEDDINGS_TIMEOUT" help:"How long to wait for it."                                                                                              default:"10" min:"0.01" max:"600"`
}

const (
	// maxText is the characters of a text that are sent. Small models take 512 tokens.
	maxText = 1500
	// A text that is refused is halved while it has more than minText characters.
	minText = 100
)

// A Client is the Model behind an OpenAI-style embeddings endpoint.
type Client struct {
	web           *httpclient.Client
	model, prefix string
}

// New returns a Client, or nil if no URL is set. prefix is that of the settings' names.
func New(s Settings, prefix string) *Client {
	base, err := url.Parse(string(s.URL))
	if s.URL == "" || err != nil {
		return nil
	}
	// People give the host, the API's base, or the endpoint itself.
	base.Path = strings.TrimSuffix(base.Path, "/embeddings")
	if base.Path == "" {
		base.Path = "/v1"
	}
	return &Client{model: s.Model, prefix: prefix, web: httpclient.New(httpclient.Service{
		Name:           "the embeddings service",
		URL:            settings.URL(base.String()),
		Key:            s.Key,
		Header:         httpclient.Bearer(s.Key),
		Timeout:        s.Timeout,
		Attempts:       1,
		URLSetting:     prefix + "EMBEDDINGS_URL",
		KeySetting:     prefix + "EMBEDDINGS_API_KEY",
		TimeoutSetting: prefix + "EMBEDDINGS_TIMEOUT",
		Explain: func(e *httpclient.Error) {
			if e.Kind == httpclient.NotFound {
				e.Advice = "check " + prefix + "EMBEDDINGS_MODEL and " + prefix + "EMBEDDINGS_URL"
			}
		},
	})}
}

// Name is the one that the service knows the model by.
func (c *Client) Name() string { return c.model }

// Unrelated is 0, because each model has a scale of its own.
func (c *Client) Unrelated() float64 { return 0 }

// Describe asks the service for a vector, for doctor.
func (c *Client) Describe(ctx context.Context) (string, error) {
	vector, err := c.EmbedQuery(ctx, "test")
	return fmt.Sprintf("%s, with %d dimensions", c.model, len(vector)), err
}

// EmbedQuery treats a query as any other text.
func (c *Client) EmbedQuery(ctx context.Context, query string) (Vector, error) {
	vectors, err := c.Embed(ctx, query)
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// Embed returns a vector for the start of each text. A single text that is refused is tried shorter: services
// have no common way to say that one is too long, and llama.cpp says it with the status 500.
func (c *Client) Embed(ctx context.Context, texts ...string) ([]Vector, error) {
	starts := make([]string, len(texts))
	for i, text := range texts {
		starts[i] = clip.Abbreviate(text, maxText)
	}
	for {
		vectors, err := c.request(ctx, starts)
		if !isRefusal(err) || len(starts) != 1 || utf8.RuneCountInString(starts[0]) <= minText {
			return vectors, err
		}
		starts[0] = clip.Abbreviate(starts[0], utf8.RuneCountInString(starts[0])/2)
	}
}

// isRefusal reports whether an error may be due to the texts that were sent.
func isRefusal(err error) bool {
	switch httpclient.Status(err) {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError:
		return true
	}
	return false
}

func (c *Client) request(ctx context.Context, texts []string) ([]Vector, error) {
	if c.model == "" {
		return nil, fmt.Errorf("%sEMBEDDINGS_MODEL is not set; name an embedding model", c.prefix)
	}
	var reply struct {
		Data []datum `json:"data"`
	}
	request := httpclient.Request{
		Method:   http.MethodPost,
		Path:     httpclient.At("/embeddings"),
		Harmless: true,
		Body:     httpclient.JSONBody(map[string]any{"model": c.model, "input": texts}),
	}
	if err := c.web.JSON(ctx, request, &reply); err != nil {
		return nil, err
	}
	if len(reply.Data) != len(texts) {
		return nil, c.web.Unexpected(fmt.Sprintf("has %d vectors for %d texts", len(reply.Data), len(texts)))
	}
	slices.SortStableFunc(reply.Data, func(a, b datum) int { return cmp.Compare(a.Index, b.Index) })
	vectors := make([]Vector, len(texts))
	for i, d := range reply.Data {
		vectors[i] = d.Embedding
		if len(d.Embedding) != len(vectors[0]) || !d.Embedding.Normalise() {
			return nil, c.web.Unexpected("has an empty vector, or vectors of different lengths")
		}
	}
	return vectors, nil
}

type datum struct {
	Index     int    `json:"index"`
	Embedding Vector `json:"embedding"`
}
