package main

import (
	"context"
	"errors"
	"slices"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/scripts/internal/catalog"
)

// verdict is a check whose outcome is known already.
func verdict(name, finding string, err error) serve.Check {
	return serve.Check{Name: name, Run: func(context.Context) (string, error) { return finding, err }}
}

func (s *scripts) entryChecks() []serve.Check {
	var checks []serve.Check
	if len(s.list.Scripts) == 0 && s.Dir == "" {
		checks = append(checks, verdict("scripts", "", errors.New("there are none; set SCRIPTS, SCRIPTS_FILE or SCRIPTS_DIR")))
	}
	for _, warning := range s.list.Warnings {
		checks = append(checks, verdict("entries", "", warning))
	}
	for _, script := range s.list.Scripts {
		program, err := s.findProgram(script)
		checks = append(checks, verdict(script.Name, "runs "+program, err))
	}
	return checks
}

func (s *scripts) findProgram(script catalog.Script) (string, error) {
	if script.Dir != "" {
		if err := proc.CheckDir(script.Dir); err != nil {
			return "", err
		}
	}
	env := slices.Concat(s.environ, script.Env)
	launcher, err := script.Launcher(env)
	if err != nil {
		return "", err
	}
	return proc.LookPath(append(launcher, script.Path)[0], script.Dir, env)
}

// warn logs what doctor would complain of.
func (s *scripts) warn(checks []serve.Check) {
	for _, check := range checks {
		if _, err := check.Run(context.Background()); err != nil {
			s.env.Log.Warn(check.Name, "problem", err)
		}
	}
}
