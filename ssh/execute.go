package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/ssh/internal/remote"
)

type executeArgs struct {
	Script string `json:"script" alias:"command,cmd" help:"The shell script to run"`
	destination
	Timeout int  `json:"timeout,omitempty" min:"0" max:"604800"`
	Base64  bool `json:"base64,omitempty" help:"Return the output as base64, for binary data"`
}

type executeResult struct {
	Host   string `json:"host"`
	Script string `json:"script"`
	proc.Output
	ExitCode int    `json:"exit_code"`
	Success  bool   `json:"success"`
	Error    string `json:"error"`
	Note     string `json:"note,omitempty"`
}

func (c *client) executeTool() tool.Tool {
	t := tool.New(tool.Spec{
		Name: "execute_script", Aliases: []string{"remote_ssh"}, OpenWorld: true,
		Description: "Run a shell script on a remote host over SSH and return its output and exit code. Each call starts a new shell.",
	}, c.execute)
	t.Input.Property("timeout").Help = fmt.Sprintf("Seconds before it is stopped (default %g)", c.Timeout.Seconds())
	t.Input.Ignored = proc.Remarks()
	return c.withDefaultHost(t)
}

func (c *client) withDefaultHost(t tool.Tool) tool.Tool {
	if c.Host != "" {
		t.Input.Property("host").Help += " (default " + c.Host + ")"
	}
	return t
}

func (c *client) execute(ctx context.Context, args executeArgs) (executeResult, error) {
	echo, room := proc.Echo(args.Script, c.env.Limit)
	result := executeResult{Host: cmp.Or(args.Host, c.Host), Script: echo, ExitCode: -1}
	if err := proc.CheckScript(args.Script); err != nil {
		return result, err
	}
	ctx, finish := withTimeout(ctx, cmp.Or(time.Duration(args.Timeout)*time.Second, c.Timeout))
	defer finish()
	target, err := c.resolve(ctx, args.destination)
	if err != nil {
		return result, err
	}
	size := proc.CaptureSize(c.env.Limit)
	stdout, stderr := proc.NewCapture(size), proc.NewCapture(size)
	script := remote.Script{Text: args.Script, Stdout: stdout, Stderr: stderr}
	if !strings.EqualFold(c.Shell.File, "none") {
		script.Shell = &c.Shell
	}
	exit, notes, err := c.pool.Run(ctx, target, script)

	result.Output = proc.Render(stdout, stderr, room, args.Base64)
	result.ExitCode = exit.Code
	result.Error = exit.Problem()
	result.Success = exit.Problem() == ""
	if result.Truncated {
		notes = append(notes, "To see all of the output, redirect it to a file on the host and read that in parts.")
	}
	result.Note = strings.TrimSpace(strings.Join(append(notes, result.BinaryNote()), " "))
	return result, adviseOnTimeout(err)
}

// withTimeout gives a call its timeout, and reports its progress until finish is called.
func withTimeout(ctx context.Context, timeout time.Duration) (_ context.Context, finish func()) {
	stop := tool.Heartbeat(ctx, timeout, "working")
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, proc.TimeoutError{After: timeout})
	return ctx, func() {
		cancel()
		stop()
	}
}

func adviseOnTimeout(err error) error {
	if _, ok := errors.AsType[proc.TimeoutError](err); ok {
		return fmt.Errorf(`%w; a larger "timeout" allows more`, err)
	}
	return err
}
