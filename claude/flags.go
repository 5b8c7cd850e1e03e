package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/mcps/mcps/internal/agent/runs"
)

func (c claude) invoke(r runs.Request) (args []string, prompt string, err error) {
	allowed, err := c.approve(r.AllowedTools)
	if err != nil {
		return nil, "", err
	}
	prompt, err = c.prompt(r)
	if err != nil {
		return nil, "", err
	}
	args = append([]string{"--print", "--output-format=stream-json", "--verbose"}, runs.Flags(
		"model", r.Model, "agent", c.Agent, "effort", strings.Replace(c.Variant, "minimal", "low", 1), "name", r.Title,
		"allowedTools", allowed, "tools", strings.Join(splitRules(c.Tools), ","),
	)...)
	switch {
	case r.Resume != "":
		args = append(args, "--resume="+r.Resume)
	case r.Continue:
		args = append(args, "--continue")
	default:
		args = append(args, "--session-id="+r.ID)
	}
	if r.Thinking {
		args = append(args, "--thinking-display=summarized")
	}
	if c.SkipPermissions {
		args = append(args, "--dangerously-skip-permissions")
	}
	return args, prompt, c.writeCredentials()
}

// prompt names each file after the message, since the CLI has no flag for local files.
func (c claude) prompt(r runs.Request) (string, error) {
	files := r.Files
	if r.Resume == "" && !r.Continue {
		for _, attached := range c.Attach {
			path := c.Locate(attached)
			if _, err := os.Stat(path); err != nil {
				return "", fmt.Errorf("CLAUDE_ATTACH: %w", err)
			}
			files = append(files, path)
		}
	}
	parts := []string{r.Message}
	// The CLI would take it for a slash command and never ask the model, even with --disable-slash-commands.
	if strings.HasPrefix(strings.TrimSpace(r.Message), "/") {
		parts = []string{"Task:", r.Message}
	}
	for _, file := range files {
		if strings.ContainsAny(file, "\"#\n") {
			return "", fmt.Errorf("cannot attach %q, since Claude Code takes no quote, # or line break in such a path; "+
				"name it in the message", file)
		}
		parts = append(parts, `@"`+file+`"`)
	}
	return strings.Join(parts, "\n"), nil
}
