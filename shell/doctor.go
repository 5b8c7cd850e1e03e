package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/system/proc"
)

func (s *shell) checks() []serve.Check {
	return []serve.Check{
		{Name: "shell", Run: s.checkShell},
		{Name: "policy", Run: func(context.Context) (string, error) { return s.policy.Review() }},
		{Name: "sandbox", Run: func(context.Context) (string, error) { return s.sandbox.String(), nil }},
	}
}

func (s *shell) checkShell(ctx context.Context) (string, error) {
	var stderr strings.Builder
	check := proc.Command{Args: s.Shell.InlineArgs("exit 0"), Dir: s.dir, Env: s.environ(s.policy, false), Stderr: &stderr}
	command, err := s.confine(check)
	if err != nil {
		return "", fmt.Errorf("%w; check SHELL_CMD", err)
	}
	exit, err := s.runner.Run(ctx, command)
	if err != nil {
		return "", fmt.Errorf("%w; check SHELL_CMD and SHELL_WORKING_DIR", err)
	}
	if problem := exit.Problem(); problem != "" {
		return "", fmt.Errorf("%s: %s; check SHELL_CMD: %s", s.Shell.Inline, problem, strings.TrimSpace(stderr.String()))
	}
	return fmt.Sprintf("%s runs in %s", s.Shell.Inline, s.dir), nil
}
