// Package modelcmd holds the command and the doctor's check of servers that use a built-in model.
package modelcmd

import (
	"context"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/search/model"
)

// Check returns the line of doctor for the built-in model.
func Check(s model.Settings, use model.Use, env serve.Env) serve.Check {
	return serve.Check{Name: "model", Run: func(ctx context.Context) (string, error) { return s.Describe(ctx, use, env.Environ) }}
}

// Pull returns `model pull`, for a server whose settings hold model.Settings.
func Pull[Config any](use model.Use, settingsOf func(Config) model.Settings) serve.Command[Config] {
	return serve.Command[Config]{
		Name: "model",
		Args: "pull [NAME]",
		Help: "Download the model that searches by meaning, from Hugging Face.",
		Run: func(ctx context.Context, c Config, env serve.Env, p serve.Process) error {
			return settingsOf(c).Pull(ctx, use, p.Args, env.Environ, p.Stdout, p.Stderr)
		},
	}
}
