// Package embed is search by meaning: vectors from an OpenAI-style embeddings
// endpoint, and the fusion of their ranking with another.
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

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/settings"
)

// Settings are nested in a server's own, under a prefix such as MEMORY_.
type Settings struct {
	URL     settings.URL    `env:"EMBEDDINGS_URL" help:"An OpenAI-style API, as in http://localhost:8080/v1, to search by meaning too."`
	Model   string          `env:"EMBEDDINGS_MODEL" help:"The embedding model there."`
	Key     settings.Secret `env:"EMBEDDINGS_API_KEY" help:"Its key, if it needs one."`
	Timeout time.Duration   `env:"EMBEDDINGS_TIMEOUT" default:"10" min:"0.01" max:"600" help:"How long to wait for it."`
}

// A Client turns texts into vectors.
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

// Model names the model. Vectors of different models cannot be compared.
func (c *Client) Model() string { return c.model }

// Embed returns a vector for each text, in one request.
func (c *Client) Embed(ctx context.Context, texts ...string) ([]Vector, error) {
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
		if len(d.Embedding) != len(vectors[0]) || !d.Embedding.normalise() {
			return nil, c.web.Unexpected("has an empty vector, or vectors of different lengths")
		}
	}
	return vectors, nil
}

type datum struct {
	Index     int    `json:"index"`
	Embedding Vector `json:"embedding"`
}
