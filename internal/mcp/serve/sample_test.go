package serve_test

import (
	"context"
	"errors"
	"time"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
)

type config struct {
	Key   settings.Secret `env:"SAMPLE_KEY" help:"A key."`
	Store settings.Path   `env:"SAMPLE_STORE" is:"store" help:"A file."`
	URL   settings.URL    `env:"SAMPLE_URL" help:"An address."`
}

type message struct {
	Text string `json:"text" help:"Some text"`
}

type pause struct {
	Seconds int `json:"seconds" help:"How long"`
}

// sample is a server whose sleep tool tells events how it began and ended, as does its Close.
func sample(events chan<- string) serve.Server[config] {
	tell := func(event string) {
		select {
		case events <- event:
		default:
		}
	}
	echo := func(_ context.Context, in message) (message, error) { return in, nil }
	crash := func(context.Context, struct{}) (message, error) { panic("a bug") }
	sleep := func(ctx context.Context, in pause) (message, error) {
		tell("sleeping")
		select {
		case <-time.After(time.Duration(in.Seconds) * time.Second):
			return message{"slept"}, nil
		case <-ctx.Done():
			tell("cancelled")
			return message{}, ctx.Err()
		}
	}
	setup := func(c config, _ serve.Env) (serve.App, error) {
		return serve.App{
			Tools: []tool.Tool{
				tool.New(tool.Spec{Name: "echo", Description: "Say it back.", Effect: tool.Reads, Aliases: []string{"say"}}, echo),
				tool.New(tool.Spec{Name: "crash"}, crash), tool.New(tool.Spec{Name: "sleep", Effect: tool.Reads}, sleep),
			},
			Checks: []serve.Check{{Name: "key", Run: func(context.Context) (string, error) {
				if c.Key != "" {
					return "", errors.New(string(c.Key) + " was refused")
				}
				return "none needed", nil
			}}},
			Close: func() error { tell("closed"); return nil },
		}, nil
	}
	return serve.Server[config]{Name: "sample", Summary: "A sample.", Setup: setup}
}
