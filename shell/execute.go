package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/command"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/terminal"
	"github.com/mcps/mcps/shell/internal/policy"
)

type executeArgs struct {
	Script string `json:"script" alias:"command,cmd" help:"The shell script to run"`
	command.Args
	Env     map[string]string `json:"env,omitempty" is:"secret" example:"{\"DEBUG\":\"1\"}" help:"Extra environment variables"`
	Session string            `json:"session,omitempty" help:"A name under which the folder and exported variables are kept for later calls"`
}

type executeResult struct {
	command.Result
	Shell      string `json:"shell,omitempty"`
	WorkingDir string `json:"working_dir,omitempty"`
}

// PlainText adds the shell and the session's folder to the facts of the run.
func (r executeResult) PlainText() string {
	return r.PlainTextWith(command.Fact("shell", r.Shell), command.Fact("working_dir", r.WorkingDir))
}

func (s *shell) executeTool() tool.Tool {
	description := "Run a shell script and return its output and exit code. Each call starts a new shell. " +
		"With terminal, one that asks for input becomes a job for send_input. " + s.policy.Summary()
	t := tool.New(tool.Spec{
		Name: "execute_command", Description: strings.TrimSpace(description), OpenWorld: true, Aliases: []string{"shell_exec"},
	}, s.execute)
	help := "Seconds before it is stopped; without it, a slow one becomes a job"
	if s.Timeout > 0 {
		help = fmt.Sprintf("Seconds before it is stopped; by default %g, or none for a job", s.policy.CapTime(s.Timeout).Seconds())
	}
	if s.NoTimeout {
		help = "Not used: timeouts are disabled"
	}
	t.Input.Property("timeout").Help = help
	t.Input.Ignored = proc.Remarks()
	return t
}

type runScriptArgs struct {
	Name string `json:"name" help:"The script to run"`
}

func (s *shell) runScriptTool() tool.Tool {
	t := tool.New(tool.Spec{Name: "run_script", Description: "Run one of the policy's named scripts.", OpenWorld: true},
		func(ctx context.Context, args runScriptArgs) (executeResult, error) {
			return s.execute(ctx, executeArgs{Script: args.Name, Args: command.Args{Timeout: int(s.policy.MaxTime.Seconds())}})
		})
	t.Input.Property("name").Enum = s.policy.ScriptNames()
	return t
}

func (s *shell) execute(ctx context.Context, args executeArgs) (executeResult, error) {
	if args.Session != "" {
		return s.executeInSession(ctx, args)
	}
	l, err := s.prepare(ctx, args, s.dir, s.environ(s.policy, args.Terminal))
	if err != nil {
		return executeResult{Result: s.jobs.Refused(args.Script)}, err
	}
	return s.run(ctx, args, l, 0)
}

// prepare turns a call into what the policy lets run, starting from the given folder and variables.
func (s *shell) prepare(ctx context.Context, args executeArgs, dir string, environ []string) (launch, error) {
	l := launch{script: args.Script}
	if err := proc.CheckScript(args.Script); err != nil {
		return l, err
	}
	l.Dir = s.env.Environ.ExpandHome(args.WorkingDir)
	if !filepath.IsAbs(l.Dir) {
		l.Dir = filepath.Join(dir, l.Dir)
	}
	if err := proc.CheckDir(l.Dir); err != nil {
		return l, fmt.Errorf(`%w; check "working_dir" and SHELL_WORKING_DIR`, err)
	}
	l.shell = s.chooseShell(args.Script)
	var err error
	l.Args, err = s.policy.Judge(policy.Call{
		Script: args.Script, Stdin: args.Stdin, Dir: l.Dir, Moved: l.Dir != s.dir, SetsEnv: len(args.Env) > 0,
		InBash: l.shell.switched, Terminal: args.Terminal, Session: args.Session != "",
	})
	s.audit(ctx, args.Script, err)
	if err != nil {
		return l, err
	}
	// A session that has changed PATH must still find its shell.
	if program := l.shell.Program(); l.Args == nil && args.Env["PATH"] == "" && filepath.Base(program) == program {
		l.Path = s.locate(program)
	}
	l.Env = environ
	for name, value := range args.Env {
		if name == "" || strings.Contains(name, "=") {
			return l, fmt.Errorf(`"env": %q is not the name of a variable`, name)
		}
		l.Env = append(l.Env, name+"="+value)
	}
	if args.Stdin != "" {
		l.Stdin = strings.NewReader(args.Stdin)
	}
	if args.Terminal {
		l.Terminal = &proc.Size{Rows: terminal.Rows, Columns: terminal.Columns}
		l.script = l.shell.OnTerminal(l.script)
	}
	l.MergeStderr = args.Merge
	l.Leftovers = proc.FollowLeftovers
	if args.Background || proc.MayDetach(args.Script) {
		l.Leftovers = proc.FindLeftovers
	}
	return l, nil
}

func (s *shell) run(ctx context.Context, args executeArgs, l launch, waited time.Duration) (executeResult, error) {
	request := command.Request{
		Script: args.Script, Args: args.Args, DefaultTimeout: s.Timeout, Patience: command.Patience, Waited: waited,
		MaxTime: s.policy.MaxTime, MaxTimeSetting: "the policy's max_execution_time",
		Start: func(ctx context.Context, stdout, stderr io.Writer) (command.Process, error) {
			l.Stdout = stdout
			l.Stderr = stderr
			return s.start(ctx, l)
		},
	}
	if s.NoTimeout {
		request.Timeout = 0
		request.DefaultTimeout = 0
		request.Patience = 0
	}
	ran, err := s.jobs.Run(ctx, request)
	result := executeResult{Result: ran}
	const notFound = 127
	if ran.ExitCode == notFound {
		if name := s.scriptHere(args.Script, l.Dir); name != "" {
			result.Note.Addf("%s is in the folder, but not on PATH: run it as ./%[1]s.", name)
		}
	}
	if l.Args == nil { // it went through the shell
		result.Shell = l.shell.name
		result.Note.Add(l.shell.note)
	}
	return result, err
}

// waitLimit is how long a call may wait for something besides its script. 0 is no limit.
func (s *shell) waitLimit(args executeArgs) time.Duration {
	switch {
	case s.NoTimeout:
		return 0
	case args.Timeout > 0:
		return time.Duration(args.Timeout) * time.Second
	}
	return cmp.Or(s.Timeout, command.Patience)
}
