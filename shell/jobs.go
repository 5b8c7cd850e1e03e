package main

import (
	"context"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/shell/internal/command"
)

func (s *shell) jobTools() []tool.Tool {
	return []tool.Tool{
		tool.New(tool.Spec{Name: "list_jobs", Description: "List background jobs, newest first.", Effect: tool.Reads}, s.listJobs),
		tool.New(tool.Spec{
			Name: "read_job", Description: "Wait for a background job's new output, and return it with the job's status.", Effect: tool.Reads,
		}, s.readJob),
		tool.New(tool.Spec{Name: "stop_job", Description: "Stop a background job and all that it started.", Idempotent: true}, s.stopJob),
		tool.New(tool.Spec{
			Name: "read_output", Description: "Page through the full output of a job or of a truncated result.", Effect: tool.Reads,
		}, s.readOutput),
	}
}

type jobArgs struct {
	JobID string `json:"job_id" alias:"id,bash_id,shell_id,task_id" help:"From execute_command"`
}

type listedJob struct {
	command.State
	Script    string `json:"script"`
	StartedAt string `json:"started_at"`
}

type listJobsResult struct {
	Jobs []listedJob `json:"jobs"`
	tool.Page
}

func (s *shell) listJobs(ctx context.Context, args tool.PageArgs) (listJobsResult, error) {
	var all []listedJob
	for _, job := range s.jobs.Background(ctx) {
		all = append(all, listedJob{job.State(), tool.Abbreviate(job.Script, 120), job.Started.UTC().Format(time.RFC3339)})
	}
	listed, page := tool.Paginate(all, args, s.env.Limit.Room())
	return listJobsResult{listed, page}, nil
}

type readJobArgs struct {
	jobArgs
	Timeout   int  `json:"timeout,omitempty" is:"literal" default:"30" min:"0" max:"3600" help:"Most seconds to wait"`
	UntilDone bool `json:"until_done,omitempty" help:"Wait for the job to end, not just for output"`
	Base64    bool `json:"base64,omitempty" help:"Return the output as base64"`
}

type jobResult struct {
	command.State
	proc.Output
	Note string `json:"note,omitempty"`
}

func (s *shell) readJob(ctx context.Context, args readJobArgs) (jobResult, error) {
	job, err := s.jobs.Find(ctx, args.JobID)
	if err != nil {
		return jobResult{}, err
	}
	timeout := time.Duration(args.Timeout) * time.Second
	defer tool.Heartbeat(ctx, timeout, "waiting")()
	job.Wait(ctx, timeout, args.UntilDone)
	if ctx.Err() != nil { // nobody would see the output, so it stays unread
		return jobResult{}, context.Cause(ctx)
	}
	return s.unread(job, args.Base64)
}

func (s *shell) stopJob(ctx context.Context, args jobArgs) (jobResult, error) {
	job, err := s.jobs.Find(ctx, args.JobID)
	if err != nil {
		return jobResult{}, err
	}
	job.Stop()
	return s.unread(job, false)
}

func (s *shell) unread(job *command.Job, asBase64 bool) (jobResult, error) {
	state := job.State() // first, so that the output of a job that has ended is complete
	output, lost, err := job.Unread(s.env.Limit, asBase64, state.Status != command.Running)
	note := outputNote(output)
	if lost {
		output.Truncated = true
		note = s.spoolNote() + " " + note
	}
	return jobResult{state, output, note}, err
}

func (s *shell) spoolNote() string {
	if s.policy.MaxOutput > 0 {
		return "Output past the policy's max_output_size or SHELL_SPOOL_MIB was not kept."
	}
	return "The oldest output passed SHELL_SPOOL_MIB and was not kept."
}
