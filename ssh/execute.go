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
	"github.com/mcps/mcps/internal/command/bashism"
	"github.com/mcps/mcps/internal/command/session"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/note"
	"github.com/mcps/mcps/ssh/internal/remote"
)

type executeArgs struct {
	Script string `json:"script" alias:"command,cmd" help:"Shell code"`
	destination
	command.Args
	Env     map[string]string `json:"env,omitempty" is:"secret" example:"{\"A\":\"1\"}" help:"Variables"`
	Session string            `json:"session,omitempty" help:"A name that keeps folder and variables"`
}

type executeResult struct {
	Host string `json:"host"`
	command.Result
	Shell      string `json:"shell,omitempty"`
	WorkingDir string `json:"working_dir,omitempty"`
}

// PlainText adds the shell and the session's folder to the facts of the run.
func (r executeResult) PlainText() string {
	return r.PlainTextWith(command.Fact("shell", r.Shell), command.Fact("working_dir", r.WorkingDir))
}

func (c *client) executeTool() tool.Tool {
	t := tool.New(tool.Spec{
		Name: "execute_script", Aliases: []string{"remote_ssh"}, OpenWorld: true,
		Description: "Run a script on a host over SSH, in a new shell.",
	}, c.execute)
	t.Input.Property("timeout").Help = "Seconds; without it, a slow one becomes a job"
	if c.Timeout > 0 {
		t.Input.Property("timeout").Help = fmt.Sprintf("Seconds (default %g)", c.Timeout.Seconds())
	}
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
	script, err := c.script(args)
	switch {
	case err != nil:
		return c.refused(args), err
	case args.Session != "":
		return c.executeInSession(ctx, args, script)
	}
	return c.run(ctx, args, script, 0)
}

func (c *client) refused(args executeArgs) executeResult {
	return executeResult{Host: cmp.Or(args.Host, c.Host), Result: c.jobs.Refused(args.Script)}
}

func (c *client) run(ctx context.Context, args executeArgs, script remote.Script, waited time.Duration) (executeResult, error) {
	result := c.refused(args)
	var notes note.List
	request := command.Request{
		Script: args.Script, Args: args.Args, Where: result.Host, DefaultTimeout: c.Timeout, Patience: command.Patience, Waited: waited,
		Start: func(ctx context.Context, stdout, stderr io.Writer) (command.Process, error) {
			script.Stdout = stdout
			script.Stderr = stderr
			target, err := c.resolve(ctx, args.destination)
			if err != nil {
				return nil, err
			}
			result.Shell, err = c.chooseShell(ctx, target, args.Script, &script, &notes)
			if err != nil {
				return nil, err
			}
			// A job must not be reported as started in a folder that is not there.
			if args.Background && !args.Terminal && script.Dir != "" {
				probe := remote.Script{Text: "exit 0", Shell: script.Shell, Dir: script.Dir}
				if _, err := c.succeeds(ctx, target, probe, &notes); err != nil {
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
	// A host without a shell gets a login instead, and the script is typed at its first prompt.
	if args.Terminal && script.Shell == nil {
		request.FirstInput = strings.TrimRight(args.Script, "\r\n") + "\n"
	}
	var err error
	result.Result, err = c.jobs.Run(ctx, request)
	result.Note.Add(notes...)
	return result, err
}

// chooseShell gives a script whose text needs bash to bash, unless the user has named a shell.
// It returns the shell's name for such a script, and "" for any other.
func (c *client) chooseShell(ctx context.Context, t *remote.Target, text string, script *remote.Script, notes *note.List) (string, error) {
	if script.Shell == nil || !script.Shell.IsMinimal() {
		return "", nil
	}
	needed := bashism.Find(text, func(string) bool { return false })
	if needed == "" {
		return "", nil
	}
	chosenByUser := strings.TrimSpace(c.env.Environ.Get("SSH_SHELL_CMD")) != ""
	test, reason := "command -v bash", "the host has no bash"
	if chosenByUser {
		test, reason = `[ -n "${BASH_VERSION-}" ]`, "SSH_SHELL_CMD says so"
	}
	hasBash, err := c.succeeds(ctx, t, remote.Script{Text: test, Shell: script.Shell}, notes)
	switch {
	case err != nil:
		return "", err
	case !hasBash:
		notes.Add(bashism.Note(needed, script.Shell.Program(), reason))
	case !chosenByUser:
		script.Shell = &proc.Shell{Inline: "bash -c", File: "bash"}
	}
	return script.Shell.Program(), nil
}

// succeeds runs one of the server's own small scripts, and reports whether its status is 0.
func (c *client) succeeds(ctx context.Context, t *remote.Target, script remote.Script, notes *note.List) (bool, error) {
	if script.Stdout == nil {
		script.Stdout = io.Discard
	}
	script.Stderr = io.Discard
	exit, trusted, err := c.pool.Run(ctx, t, script)
	notes.Add(trusted...)
	return err == nil && exit.Problem() == "", err
}

// waitLimit is how long a call with that timeout, which may be 0, waits for anything but its script.
func (c *client) waitLimit(seconds int) time.Duration {
	return cmp.Or(time.Duration(seconds)*time.Second, c.Timeout, command.Patience)
}

func (c *client) script(args executeArgs) (remote.Script, error) {
	script := remote.Script{
		Text: args.Script, Dir: args.WorkingDir, Stdin: args.Stdin, MergeStderr: args.Merge, Terminal: args.Terminal,
		FindLeftovers: args.Background || proc.MayDetach(args.Script),
	}
	for name, value := range args.Env {
		if !session.IsVariableName(name) || strings.ContainsRune(value, 0) {
			return script, fmt.Errorf(`"env": %.80q is not the name of a variable, or its value holds a NUL character`, name)
		}
		script.Env = append(script.Env, name+"="+value)
	}
	switch {
	case strings.ContainsRune(args.WorkingDir, 0):
		return script, errors.New(`"working_dir" holds a NUL character, which no path can`)
	case !strings.EqualFold(c.Shell.File, "none"):
		script.Shell = &c.Shell
	case len(args.Env) > 0:
		return script, errors.New(`"env" needs a shell on the host, and SSH_SHELL_CMD is none`)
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
