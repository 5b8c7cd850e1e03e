package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/text/clip"
)

// checkModel asks only for the list of models, which costs nothing.
func (a *agent) checkModel(ctx context.Context) (string, error) {
	if err := a.client.Unusable(); err != nil {
		return "", err
	}
	if a.Chat.Model == "" {
		model, err := a.client.DefaultModel(ctx, func(string) {})
		if err != nil {
			return "", err
		}
		return "OPENAI_MODEL is not set, so " + model + " is used", nil
	}
	models, err := a.client.Models(ctx)
	switch {
	case err != nil:
		return "", err
	case slices.Contains(models, a.Chat.Model) || slices.Contains(models, a.Chat.Model+":latest"):
		return a.Chat.Model + " is there", nil
	}
	listed := clip.Abbreviate(strings.Join(models, ", "), 1000)
	return "", fmt.Errorf("the endpoint does not list %q; set OPENAI_MODEL to one of: %s", a.Chat.Model, listed)
}
