package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/scripts/internal/catalog"
)

// An outcome is what a script has done.
type outcome struct {
	proc.Exit
	stdout, stderr *proc.Capture
}

// run runs a script with arguments, and with the values of its parameters unless those are nil.
// If it was started and then stopped, there is both an outcome and an error.
func (s *scripts) run(ctx context.Context, script catalog.Script, args []string, values map[string]any) (*outcome, error) {
	size := proc.CaptureSize(s.env.Limit)
	o := &outcome{stdout: proc.NewCapture(size), stderr: proc.NewCapture(size)}
	c := proc.Command{
		Dir: script.Dir, Env: slices.Concat(s.environ, script.Env), Timeout: cmp.Or(script.Timeout, s.Timeout),
		Stdout: o.stdout, Stderr: o.stderr,
	}
	launcher, err := script.Launcher(c.Env)
	if err != nil {
		return nil, err
	}
	if values != nil {
		variables, object, err := script.Parameters.Bind(values)
		if err != nil {
			return nil, err
		}
		c.Env = append(c.Env, variables...)
		c.Stdin = bytes.NewReader(object)
	}
	var file []string
	if script.Path != "" {
		file = []string{script.Path}
	} else if script.Command == nil {
		path, err := proc.WriteScript(script.Content, "", nil)
		if err != nil {
			return nil, err
		}
		defer os.Remove(path)
		file = []string{path}
	}
	c.Args = slices.Concat(launcher, file, args)

	defer tool.Heartbeat(ctx, c.Timeout, "running")()
	o.Exit, err = s.runner.Run(ctx, c)
	if err != nil {
		return nil, err
	}
	if _, ok := errors.AsType[proc.TimeoutError](o.Stopped); ok {
		return o, fmt.Errorf("%w and was stopped; the user can raise SCRIPTS_TIMEOUT, or the timeout of its entry", o.Stopped)
	}
	return o, o.Stopped
}
