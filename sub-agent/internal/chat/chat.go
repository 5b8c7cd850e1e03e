// Package chat asks an OpenAI-style endpoint for one completion, whichever of them it is.
package chat

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// Config holds the settings.
type Config struct {
	URL     settings.URL    `env:"OPENAI_BASE_URL" default:"https://api.openai.com/v1" help:"The endpoint, usually ending in /v1."`
	Key     settings.Secret `env:"OPENAI_API_KEY" example:"<OPENAI_API_KEY>" help:"The key. Only OpenAI itself needs one."`
	Model   string          `env:"OPENAI_MODEL" help:"The model, unless a call names one. An endpoint with only one needs none."`
	Timeout time.Duration   `env:"SUB_AGENT_TIMEOUT" default:"10m" min:"0.001" help:"How long one completion may take, waits included."`
	CAFile  settings.Path   `env:"SUB_AGENT_CA_FILE" help:"PEM certificates to trust beside the system's."`
}

// A Client is safe for concurrent use.
type Client struct {
	Config
	web *httpclient.Client
	// newLimitName is set where the token limit is called max_completion_tokens. Ollama would ignore that, and OpenAI refuses the other.
	newLimitName atomic.Bool
}

// New touches no network.
func New(c Config) *Client {
	client := &Client{Config: c, web: httpclient.New(httpclient.Service{
		Name: "the model's server", URL: c.URL, Key: c.Key, Header: httpclient.Bearer(c.Key), CAFile: c.CAFile,
		Timeout: c.Timeout, Attempts: 1, Explain: explain, // Complete repeats a request by rules of its own
		URLSetting: "OPENAI_BASE_URL", KeySetting: "OPENAI_API_KEY", CASetting: "SUB_AGENT_CA_FILE", TimeoutSetting: "SUB_AGENT_TIMEOUT",
	})}
	client.newLimitName.Store(client.isOpenAI())
	return client
}

func (c *Client) isOpenAI() bool {
	address, err := url.Parse(string(c.URL))
	return err == nil && address.Hostname() == "api.openai.com"
}

// Unusable says why no request can work, or is nil.
func (c *Client) Unusable() error {
	if c.Key == "" && c.isOpenAI() {
		return errors.New("OPENAI_API_KEY is not set; set it, or point OPENAI_BASE_URL at a server that needs none")
	}
	return nil
}

// A Request is a conversation so far.
type Request struct {
	Model     string
	Messages  []Message
	Tools     []tool.Tool
	MaxTokens int
	// MustCall asks the server to hold the reply to one call, written in JSON.
	MustCall bool
	// Temperature and Seed are left to the server where they are nil.
	Temperature *float64
	Seed        *int
}

// Complete returns the model's next message. waiting is told of each pause for a busy server.
func (c *Client) Complete(ctx context.Context, r Request, waiting func(why string)) (Reply, error) {
	var raw completion
	send := func(newLimitName bool) error {
		return c.withRetries(ctx, waiting, func(timeout time.Duration) error {
			return c.web.JSON(ctx, httpclient.Request{
				Method: http.MethodPost, Path: httpclient.At("/chat/completions"), Body: httpclient.JSONBody(r.body(newLimitName)),
				Harmless: true, Timeout: timeout,
			}, &raw)
		})
	}
	newLimitName := c.newLimitName.Load()
	err := send(newLimitName)
	if refusal, ok := errors.AsType[*httpclient.Error](err); ok && r.MaxTokens > 0 && refusesLimitName(refusal) {
		err = send(!newLimitName)
		if err == nil {
			c.newLimitName.Store(!newLimitName)
		}
	}
	refusal, refused := errors.AsType[*httpclient.Error](err)
	switch {
	case refused && refusal.Status == http.StatusBadRequest && r.MustCall:
		r.MustCall = false // hosted APIs take only some kinds of schema
		return c.Complete(ctx, r, waiting)
	case err != nil:
		return Reply{}, err
	case len(raw.Choices) == 0 && len(raw.Error) > 0:
		return Reply{}, c.web.Failure(httpclient.Rejected, string(raw.Error))
	case len(raw.Choices) == 0:
		return Reply{}, c.web.Unexpected("has no choices")
	}
	return raw.reply(), nil
}

func (r Request) body(newLimitName bool) map[string]any {
	body := map[string]any{"model": r.Model, "messages": r.Messages}
	limitName := "max_tokens"
	if newLimitName {
		limitName = "max_completion_tokens"
	}
	if r.MaxTokens > 0 {
		body[limitName] = r.MaxTokens
	}
	if r.Temperature != nil {
		body["temperature"] = *r.Temperature
	}
	if r.Seed != nil {
		body["seed"] = *r.Seed
	}
	var tools []any
	for _, t := range r.Tools {
		function := map[string]any{"name": t.Name, "description": t.Description, "parameters": t.Input}
		tools = append(tools, map[string]any{"type": "function", "function": function})
	}
	if len(tools) > 0 {
		body["tools"] = tools
		if r.MustCall {
			body["response_format"] = callFormat(r.Tools)
		}
	}
	return body
}

// callFormat describes a call of any of the tools. It is used in place of tool_choice, which Ollama ignores,
// and under which llama.cpp lets a model talk until its tokens run out.
func callFormat(tools []tool.Tool) map[string]any {
	// A model writes the properties in this order.
	type call struct {
		Name      any `json:"name"`
		Arguments any `json:"arguments"`
	}
	var calls []any
	for _, t := range tools {
		properties := call{Name: map[string]any{"const": t.Name}, Arguments: t.Input}
		calls = append(calls, map[string]any{"type": "object", "properties": properties, "required": []string{"name", "arguments"}})
	}
	return map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "call", "schema": map[string]any{"anyOf": calls}}}
}

func refusesLimitName(e *httpclient.Error) bool {
	var body struct{ Error struct{ Param string } }
	_ = json.Unmarshal(e.Body, &body) // other shapes name no parameter
	unsupported := strings.Contains(strings.ToLower(string(e.Body)), "unsupported")
	return e.Status == http.StatusBadRequest && unsupported && strings.HasPrefix(body.Error.Param, "max_")
}
