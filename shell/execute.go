package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/shell/internal/command"
)

type executeArgs struct {
	Script     string            `json:"script" alias:"command,cmd" help:"The shell script to run"`
	Timeout    int               `json:"timeout,omitempty" min:"0" max:"604800"`
	WorkingDir string            `json:"working_dir,omitempty" alias:"cwd,workdir,dir_path,directory,working_directory" help:"Folder to run in"`
	Env        map[string]string `json:"env,omitempty" is:"secret" help:"Extra environment variables"`
	Stdin      string            `json:"stdin,omitempty" help:"Text for standard input"`
	Base64     bool              `json:"base64,omitempty" help:"Return the output as base64, for binary data"`
	Background bool              `json:"background,omitempty" alias:"run_in_background,is_background" help:"Return a job_id at once, for long work"`
}

type executeResult struct {
	Script string `json:"script"`
	proc.Output
	ExitCode int    `json:"exit_code"`
	Success  bool   `json:"success"`
	Error    string `json:"error"`
	JobID    string `json:"job_id,omitempty"`
	Status   string `json:"status,omitempty"`
	Note     string `json:"note,omitempty"`
}

func (s *shell) executeTool() tool.Tool {
	description := "Run a shell script and return its output and exit code. Each call starts a new shell. " + s.policy.Summary()
	t := tool.New(tool.Spec{
		Name: "execute_command", Description: strings.TrimSpace(description), OpenWorld: true, Aliases: []string{"shell_exec"},
	}, s.execute)
	help := fmt.Sprintf("Seconds before it is stopped; by default %g, or none in the background", s.policy.CapTime(s.Timeout).Seconds())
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
			return s.execute(ctx, executeArgs{Script: args.Name, Timeout: int(s.policy.MaxTime.Seconds())})
		})
	t.Input.Property("name").Enum = s.policy.ScriptNames()
	return t
}

func (s *shell) execute(ctx context.Context, args executeArgs) (executeResult, error) {
	echo, room := proc.Echo(args.Script, s.env.Limit)
	result := executeResult{Script: echo, ExitCode: -1}
	c, err := s.command(ctx, args)
	if err != nil {
		return result, err
	}
	job := s.jobs.New(args.Script)
	if args.Background {
		if err := s.startJob(ctx, job, c); err != nil {
			return result, err
		}
		result.Success = true
		result.JobID = job.ID()
		result.Status = command.Running
		result.Note = "Started. read_job waits for its output and exit code."
		return result, nil
	}

	size := s.policy.CapOutput(proc.CaptureSize(s.env.Limit))
	stdout, stderr := proc.NewCapture(size), proc.NewCapture(size)
	c.Stdout, c.Stderr = io.MultiWriter(stdout, job.Stdout), io.MultiWriter(stderr, job.Stderr)
	process, cleanUp, err := s.start(ctx, c, args.Script)
	if err != nil {
		return result, err
	}
	defer cleanUp()
	defer tool.Heartbeat(ctx, c.Timeout, "running")()
	exit := process.Wait()

	result.Output = proc.Render(stdout, stderr, room, args.Base64)
	result.ExitCode = exit.Code
	result.Error = exit.Problem()
	result.Success = exit.Problem() == ""
	switch {
	case !result.Truncated:
		job.Close()
		result.Note = result.BinaryNote()
	case s.policy.CapOutput(room) < room:
		job.Close()
		result.Note = "The policy's max_output_size cut the output."
	default:
		s.jobs.Keep(ctx, job, process)
		result.JobID = job.ID()
		result.Note = outputNote(result.Output)
	}
	return result, s.explainStop(exit.Stopped)
}

func (s *shell) startJob(ctx context.Context, job *command.Job, c proc.Command) error {
	c.Stdout = job.Stdout
	c.Stderr = job.Stderr
	c.Leftovers = proc.AwaitLeftovers
	return s.jobs.Start(ctx, job, func() (*proc.Process, func(), error) {
		return s.start(context.WithoutCancel(ctx), c, job.Script)
	})
}

func (s *shell) explainStop(reason error) error {
	timeout, ok := errors.AsType[proc.TimeoutError](reason)
	switch {
	case !ok:
		return reason
	case timeout.After == s.policy.MaxTime:
		return fmt.Errorf("%w, the policy's max_execution_time, and was stopped", reason)
	}
	return fmt.Errorf(`%w and was stopped; give a larger "timeout", or use background=true`, reason)
}

// outputNote says how to get at what a result leaves out.
func outputNote(o proc.Output) string {
	var notes []string
	if o.StdoutDropped > 0 {
		notes = append(notes, fmt.Sprintf("read_output with offset=%d returns the rest of stdout.", o.StdoutOffset))
	}
	if o.StderrDropped > 0 {
		notes = append(notes, fmt.Sprintf("read_output with stream=stderr and offset=%d returns the rest of stderr.", o.StderrOffset))
	}
	return strings.TrimSpace(strings.Join(append(notes, o.BinaryNote()), " "))
}
