package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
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

// Pull downloads the model that the command's arguments name, and says what it did.
func (s Settings) Pull(ctx context.Context, use Use, args []string, environ settings.Environ, out, progress io.Writer) error {
	embedding, err := s.requested(args)
	if err != nil {
		return err
	}
	from := hub{
		url:   strings.TrimRight(cmp.Or(environ.Get("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		token: strings.TrimSpace(environ.Get("HF_TOKEN")),
	}
	models := s.folders(environ)[0]
	for _, r := range use.releases(embedding) {
		if err := r.pull(ctx, from, models, progress); err != nil {
			return err
		}
		fmt.Fprintf(out, "%s is in %s.\n", r.repository, r.folderIn(models))
	}
	if chosen := s.findEmbedder(environ); chosen == nil || chosen.repository != embedding.repository {
		fmt.Fprintf(out, "To use it, set MCP_MODEL=%s.\n", embedding.name())
	} else {
		fmt.Fprintln(out, "Servers use it from their next start.")
	}
	return nil
}
