package main

import (
	"context"
	"errors"
	"slices"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/github/internal/joblog"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	// maxLogs is how many jobs' logs one call reads. The jobs of a matrix mostly fail alike.
	maxLogs = 3
	// maxExcerpt is the most characters of one log that come unasked.
	maxExcerpt = 8000
	cancelled  = "cancelled"
)

type ciArgs struct {
	revisionArgs
	Offset int `json:"offset,omitempty" min:"0" help:"Read a job's log on from here"`
}

type failedJob struct {
	check
	Steps []string `json:"steps,omitempty"` // those that failed
	Log   string   `json:"log,omitempty"`
	// Errors are the job's annotations, where its log could not be had.
	Errors []string `json:"errors,omitempty"`
}

type ciResult struct {
	Commit     string      `json:"commit"`
	Summary    string      `json:"summary"`
	FailedJobs []failedJob `json:"failed_jobs"`
	Checks     []check     `json:"checks"` // those that have not passed
	Truncated  bool        `json:"truncated"`
	NextOffset int         `json:"next_offset,omitempty"`
	Note       note.List   `json:"note,omitempty"`
}

func (h *hub) getCIFailures(ctx context.Context, args ciArgs) (ciResult, error) {
	r, err := args.parse(h.api.BaseURL)
	if err != nil {
		return ciResult{}, err
	}
	if args.Offset > 0 && r.job == 0 {
		return ciResult{}, errors.New(`"offset" needs the "url" of one job`)
	}
	state, err := h.readCI(ctx, r)
	if err != nil {
		return ciResult{}, h.failure(r, err)
	}
	result, jobs := h.summariseCI(state)
	if args.Offset > 0 && len(jobs) > 0 {
		return h.pageLog(ctx, r, jobs[0], result, args.Offset)
	}

	logs := make([]string, len(jobs))
	for i, job := range jobs {
		tool.Progress(ctx, float64(i), float64(len(jobs)), "reading logs")
		logs[i], err = h.failedStepsLog(ctx, r.repository, job)
		if ctx.Err() != nil {
			return ciResult{}, ctx.Err()
		}
		state.unread.add("log of "+job.GetName(), err)
		if logs[i] == "" {
			result.FailedJobs[i].Errors, err = h.annotations(ctx, r.repository, job)
			state.unread.add("annotations of "+job.GetName(), h.translate(err))
		}
	}
	result.Note.Add(state.unread.notes()...)
	room := (h.room - tool.Size(result) - clip.NoteRoom) / max(len(jobs), 1)
	for i, log := range logs {
		result.FailedJobs[i].Log = joblog.Excerpt(log, min(room, maxExcerpt))
		if result.FailedJobs[i].Log != log {
			result.Truncated = true
			result.Note.Add("For what a log leaves out, give the job's url and the offset that it names.")
		}
	}
	return result, nil
}

// summariseCI returns the result without its logs, and the job behind each of its FailedJobs.
func (h *hub) summariseCI(state ciState) (ciResult, []*github.WorkflowJob) {
	result := ciResult{Commit: state.sha, Summary: state.unread.qualify(tally(state.checks))}
	if len(state.checks)+len(state.unread) == 0 {
		result.Note.Add("No CI has run on this commit.")
	}
	open := slices.DeleteFunc(append([]check{}, state.checks...), func(c check) bool { return c.urgency() == 0 })
	result.Checks = tool.Fit(open, clip.Echo.Of(h.room))

	jobs := slices.DeleteFunc(state.jobs, func(job *github.WorkflowJob) bool { return !jobCheck(job).failed() })
	// A job is cancelled when it runs out of time, but also when another of its matrix fails. So those come last.
	var failures, stopped []*github.WorkflowJob
	for _, job := range jobs {
		if job.GetConclusion() == cancelled {
			stopped = append(stopped, job)
		} else {
			failures = append(failures, job)
		}
	}
	jobs = slices.Concat(failures, stopped)
	result.FailedJobs = tool.Fit(convert(jobs, func(job *github.WorkflowJob) failedJob {
		return failedJob{check: jobCheck(job), Steps: convert(failedSteps(job), (*github.TaskStep).GetName)}
	}), clip.Aside.Of(h.room))

	if left := len(open) - len(result.Checks) + len(jobs) - len(result.FailedJobs); left > 0 {
		result.Truncated = true
		result.Note.Addf("%d more jobs and checks that have not passed did not fit the output limit.", left)
	}
	withLogs := min(len(jobs), len(result.FailedJobs), maxLogs)
	if len(failures) > 0 {
		withLogs = min(withLogs, len(failures))
	}
	if withLogs < len(result.FailedJobs) {
		result.Note.Add("For the log of another job, give its url.")
	}
	return result, jobs[:withLogs]
}

func (h *hub) pageLog(ctx context.Context, r revision, job *github.WorkflowJob, result ciResult, offset int) (ciResult, error) {
	log, err := h.failedStepsLog(ctx, r.repository, job)
	if err != nil {
		return ciResult{}, h.failure("log of "+r.String(), err)
	}
	part, page := tool.PaginateText(log, offset, max(h.room-tool.Size(result), 100))
	result.FailedJobs[0].Log = part
	result.Truncated, result.NextOffset = page.Truncated, page.NextOffset
	if part == "" {
		result.Note.Addf("The log has only %d characters.", page.Total)
	}
	return result, nil
}
