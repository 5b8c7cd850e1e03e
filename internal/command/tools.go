package command

import (
	"context"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// Tools returns the server's tool that runs scripts, and those that work on jobs.
func (s *Store) Tools(run tool.Tool) []tool.Tool {
	job := s.Kind + " job"
	return []tool.Tool{
		run,
		tool.New(tool.Spec{Name: "list_jobs", Description: "List " + job + "s.", Effect: tool.Reads}, s.listJobs),
		tool.New(tool.Spec{Name: "read_job", Description: "Wait for a " + job + "'s new output.", Effect: tool.Reads}, s.readJob),
		tool.New(tool.Spec{
			Name: "send_input", Description: "Type on a " + job + "'s terminal; get what follows.", OpenWorld: true,
			Overlaps: []tool.Overlap{tool.Like(run.AllNames()...)}, // a shell may be reading it
		}, s.sendInput),
		tool.New(tool.Spec{Name: "stop_job", Description: "Stop a " + job + ".", Idempotent: true}, s.stopJob),
		tool.New(tool.Spec{Name: "read_output", Description: "Page or search a " + job + "'s full output.", Effect: tool.Reads}, s.readOutput),
	}
}

type jobArgs struct {
	JobID string `json:"job_id" alias:"id,bash_id,shell_id,task_id" help:"The job"`
}

// A JobResult is a job's state and its new output.
type JobResult struct {
	State
	Output
	Match string    `json:"match,omitempty"`
	Note  note.List `json:"note,omitempty"`
}

func (s *Store) report(j *job, r reading) (JobResult, error) {
	result := JobResult{State: j.state()} // first, so that the output of a job that has ended is complete
	r.final = result.Status != running
	if r.final {
		r.need = noInput
	}
	var err error
	result.Output, result.Note, err = s.unread(j, r)
	return result, err
}

func (s *Store) stopJob(ctx context.Context, args jobArgs) (JobResult, error) {
	j, err := s.find(ctx, args.JobID)
	if err != nil {
		return JobResult{}, err
	}
	j.stop(proc.ErrStopped)
	return s.report(j, reading{room: s.Result.Room()})
}

type listedJob struct {
	State
	Waiting   bool   `json:"waiting_for_input,omitempty"`
	Host      string `json:"host,omitempty"`
	Script    string `json:"script"`
	StartedAt string `json:"started_at"`
}

// A ListResult is a page of the caller's jobs, newest first.
type ListResult struct {
	Jobs []listedJob `json:"jobs"`
	tool.Page
}

func (s *Store) listJobs(ctx context.Context, args tool.PageArgs) (ListResult, error) {
	var all []listedJob
	for _, j := range s.table.List(ctx) {
		if j.listed {
			all = append(all, listedJob{
				State: j.state(), Waiting: j.need() != noInput, Host: j.where,
				Script: clip.Abbreviate(j.script, 120), StartedAt: j.started.UTC().Format(time.RFC3339),
			})
		}
	}
	listed, page := tool.Paginate(all, args, s.Result.Room())
	return ListResult{listed, page}, nil
}
