package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/github/internal/joblog"
	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	maxLog = 64 << 20
	// apiVersion is the one that go-github asks for. GitHub is reported to end it in March 2028.
	apiVersion = "2022-11-28"
)

// failedSteps returns those that failed or, if none did, the one that was cancelled.
func failedSteps(job *github.WorkflowJob) (steps []*github.TaskStep) {
	for _, step := range job.Steps {
		conclusion := step.GetConclusion()
		if conclusion == "failure" || conclusion == "timed_out" || conclusion == cancelled && len(steps) == 0 {
			steps = append(steps, step)
		}
	}
	return steps
}

// failedStepsLog returns the failed steps' part of a job's log, or all of it if that part cannot be told.
func (h *hub) failedStepsLog(ctx context.Context, r repository, job *github.WorkflowJob) (string, error) {
	log, err := h.downloadLog(ctx, r, job.GetID())
	if e, ok := errors.AsType[*httpclient.Error](err); ok {
		switch {
		case e.Status == http.StatusGone:
			e.Advice = "It has expired, or was deleted"
		case e.Kind == httpclient.NotFound:
			e.Advice = "A job that never started has none"
		case e.Kind == httpclient.Forbidden:
			e.Advice = "Logs need a GITHUB_TOKEN that may read Actions, even in a public repository"
		}
	}
	return joblog.Steps(log, convert(failedSteps(job), func(step *github.TaskStep) joblog.Span {
		return joblog.Span{Start: step.GetStartedAt().Time, End: step.GetCompletedAt().Time}
	})), err
}

// downloadLog follows GitHub's redirect to a signed address on another host, which must not get the token.
func (h *hub) downloadLog(ctx context.Context, r repository, job int64) ([]byte, error) {
	resp, err := h.web.Open(ctx, httpclient.Request{
		Path:     httpclient.At("/repos/{}/{}/actions/jobs/{}/logs", r.owner, r.name, strconv.FormatInt(job, 10)),
		Header:   http.Header{"X-GitHub-Api-Version": {apiVersion}},
		MaxReply: maxLog,
	})
	if e, ok := errors.AsType[*httpclient.Error](err); ok && e.Kind == httpclient.BadReply && e.Header.Get("Location") != "" {
		resp, err = h.storage.Open(ctx, e.Header.Get("Location"))
	}
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	log, err := io.ReadAll(resp.Body)
	if err == nil && !joblog.IsLog(log) {
		err = h.web.Unexpected("is not a job's log")
	}
	if err != nil {
		return nil, err
	}
	return log, nil
}

// annotations returns the errors that GitHub shows above a job. They need no token, and explain a job that never started.
func (h *hub) annotations(ctx context.Context, r repository, job *github.WorkflowJob) ([]string, error) {
	const maxMessage = 500
	// A job's id is also that of its check run.
	found, _, err := h.api.Checks.ListCheckRunAnnotations(ctx, r.owner, r.name, job.GetID(), &github.ListOptions{PerPage: perPage})
	found = slices.DeleteFunc(found, func(a *github.CheckRunAnnotation) bool { return a.GetAnnotationLevel() != "failure" })
	all := convert(found, func(a *github.CheckRunAnnotation) string {
		message := clip.Abbreviate(a.GetMessage(), maxMessage)
		if a.GetPath() == "" || a.GetPath() == ".github" { // it is about the job, not a file
			return message
		}
		return fmt.Sprintf("%s:%d: %s", a.GetPath(), a.GetStartLine(), message)
	})
	shown := slices.Clip(tool.Fit(all, clip.Echo.Of(h.room)))
	if left := len(all) - len(shown); left > 0 {
		shown = append(shown, fmt.Sprintf("[%d more]", left))
	}
	return shown, err
}
