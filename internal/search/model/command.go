package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/serve"
)

// A Use is what a server does with models.
type Use int

// The uses.
const (
	Embeds Use = iota
	EmbedsAndReranks
)

func (u Use) releases(embedding release) []release {
	if u == EmbedsAndReranks && embedding.english {
		return []release{embedding, crossEncoder()}
	}
	return []release{embedding}
}

// Check returns the line of doctor for the built-in model.
func (s Settings) Check(use Use, env serve.Env) serve.Check {
	return serve.Check{Name: "model", Run: func(ctx context.Context) (string, error) { return s.describe(ctx, use, env.Environ) }}
}

// Command returns `model pull`, for a server whose settings hold Settings.
func Command[Config any](use Use, settingsOf func(Config) Settings) serve.Command[Config] {
	return serve.Command[Config]{
		Name: "model",
		Args: "pull [NAME]",
		Help: "Download the model that searches by meaning, from Hugging Face.",
		Run: func(ctx context.Context, c Config, env serve.Env, p serve.Process) error {
			s := settingsOf(c)
			embedding, err := s.requested(p.Args)
			if err != nil {
				return err
			}
			hub := strings.TrimRight(cmp.Or(env.Environ.Get("HF_ENDPOINT"), "https://huggingface.co"), "/")
			models := s.folders(env.Environ)[0]
			for _, r := range use.releases(embedding) {
				if err := r.pull(ctx, hub, models, p.Stderr); err != nil {
					return err
				}
				fmt.Fprintf(p.Stdout, "%s is in %s.\n", r.repository, r.folderIn(models))
			}
			if chosen := s.findEmbedder(env.Environ); chosen == nil || chosen.repository != embedding.repository {
				fmt.Fprintf(p.Stdout, "To use it, set MCP_MODEL=%s.\n", embedding.name())
			} else {
				fmt.Fprintln(p.Stdout, "Servers use it from their next start.")
			}
			return nil
		},
	}
}

// requested returns the model that the arguments name, or else the settings, or else the default.
func (s Settings) requested(args []string) (release, error) {
	if len(args) == 0 || args[0] != "pull" || len(args) > 2 {
		return release{}, errors.New("expected `model pull`, or `model pull NAME`")
	}
	name := s.Name
	if len(args) == 2 {
		if err := name.UnmarshalText([]byte(args[1])); err != nil {
			return release{}, fmt.Errorf("there is no model %q; %w", args[1], err)
		}
	}
	all := embedders()
	return all[max(0, slices.IndexFunc(all, func(r release) bool { return r.isCalled(string(name)) }))], nil
}
