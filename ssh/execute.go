package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/command"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/ssh/internal/remote"
)

type executeArgs struct {
	Script string `json:"script" alias:"command,cmd" help:"Shell code"`
	destination
	command.Args
}

type executeResult struct {
	Host string `json:"host"`
	command.Result
}

func (c *client) executeTool() tool.Tool {
	t := tool.New(tool.Spec{
		Name: "execute_script", Aliases: []string{"remote_ssh"}, OpenWorld: true,
		Description: "Run a script on a host over SSH, in a new shell.",
	}, c.execute)
	t.Input.Property("timeout").Help = fmt.Sprintf("Seconds (default %g)", c.Timeout.Seconds())
	t.Input.Ignored = proc.Remarks()
	return c.withDefaultHost(t)
}

func (c *client) withDefaultHost(t tool.Tool) tool.Tool {
	if c.Host != "" {
		t.Input.Property("host").Help = "Default " + c.Host
	}
	return t
}

func (c *client) execute(ctx context.Context, args executeArgs) (executeResult, error) {
	host := cmp.Or(args.Host, c.Host)
	script, err := c.script(args)
	if err != nil {
		return executeResult{host, c.jobs.Refused(args.Script)}, err
	}
	var notes []string
	request := command.Request{
		Script: args.Script, Args: args.Args, Where: host, DefaultTimeout: c.Timeout,
		Start: func(ctx context.Context, stdout, stderr io.Writer) (command.Process, error) {
			script.Stdout = stdout
			script.Stderr = stderr
			target, err := c.resolve(ctx, args.destination)
			if err != nil {
				return nil, err
			}
			// A job must not be reported as started in a folder that is not there.
			if args.Background && !args.Terminal && script.Dir != "" {
				probe := remote.Script{Text: "exit 0", Shell: script.Shell, Dir: script.Dir, Stdout: io.Discard, Stderr: io.Discard}
				_, notes, err = c.pool.Run(ctx, target, probe)
				if err != nil {
					return nil, err
				}
			}
			execution, err := c.pool.Start(ctx, target, script)
			if err != nil {
				return nil, err
			}
			notes = append(notes, execution.Notes...)
			return execution, nil
		},
	}
	if args.Terminal && script.Shell == nil {
		request.FirstInput = strings.TrimRight(args.Script, "\r\n") + "\n"
	}
	result, err := c.jobs.Run(ctx, request)
	result.Note.Add(notes...)
	return executeResult{host, result}, err
}

func (c *client) script(args executeArgs) (remote.Script, error) {
	script := remote.Script{
		Text: args.Script, Dir: args.WorkingDir, Stdin: args.Stdin, MergeStderr: args.Merge, Terminal: args.Terminal,
		FindLeftovers: args.Background || proc.MayDetach(args.Script),
	}
	switch {
	case strings.ContainsRune(args.WorkingDir, 0):
		return script, errors.New(`"working_dir" holds a NUL character, which no path can`)
	case !strings.EqualFold(c.Shell.File, "none"):
		script.Shell = &c.Shell
	case args.WorkingDir != "":
		return script, errors.New(`"working_dir" needs a shell on the host, and SSH_SHELL_CMD is none; change the folder in the script`)
	}
	return script, nil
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
