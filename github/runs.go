package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"
)

// maxRuns is how many unsuccessful workflow runs have their jobs listed, at a request each.
const maxRuns = 10

// A ciState is what is known of the CI of a commit, a run or a job.
type ciState struct {
	sha    string
	checks []check // workflow runs, and the checks of other services
	jobs   []*github.WorkflowJob
	unread gaps
}

func runCheck(run *github.WorkflowRun) check {
	return newCheck(run.GetName(), cmp.Or(run.GetConclusion(), run.GetStatus()), "", run.GetHTMLURL())
}

func jobCheck(job *github.WorkflowJob) check {
	name := strings.TrimPrefix(job.GetWorkflowName()+" / "+job.GetName(), " / ")
	return newCheck(name, cmp.Or(job.GetConclusion(), job.GetStatus()), "", job.GetHTMLURL())
}

func (h *hub) readCI(ctx context.Context, r revision) (ciState, error) {
	switch {
	case r.job != 0:
		job, _, err := h.api.Actions.GetWorkflowJobByID(ctx, r.owner, r.name, r.job)
		if err == nil && job.GetID() == 0 {
			err = h.web.Unexpected("is not a job")
		}
		return ciState{sha: job.GetHeadSHA(), checks: []check{jobCheck(job)}, jobs: []*github.WorkflowJob{job}}, err
	case r.run != 0:
		return h.readRun(ctx, r)
	}
	sha, err := h.commitOf(ctx, r)
	if err != nil {
		return ciState{}, err
	}
	return h.readCommitCI(ctx, r.repository, sha)
}

func (h *hub) readRun(ctx context.Context, r revision) (state ciState, err error) {
	var run *github.WorkflowRun
	if r.attempt == 0 {
		run, _, err = h.api.Actions.GetWorkflowRunByID(ctx, r.owner, r.name, r.run)
	} else {
		run, _, err = h.api.Actions.GetWorkflowRunAttempt(ctx, r.owner, r.name, r.run, int(r.attempt), nil)
	}
	if err == nil && run.GetID() == 0 {
		err = h.web.Unexpected("is not a workflow run")
	}
	if err != nil {
		return state, err
	}
	state.sha = run.GetHeadSHA()
	h.addRun(ctx, &state, r, run)
	return state, nil
}

var commitHash = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// commitOf returns the whole hash of a revision, since workflow runs are found by nothing less.
func (h *hub) commitOf(ctx context.Context, r revision) (sha string, err error) {
	if r.pull != 0 {
		p, _, err := h.api.PullRequests.Get(ctx, r.owner, r.name, r.pull)
		if err == nil && p.GetHead().GetSHA() == "" {
			err = h.web.Unexpected("is not a pull request")
		}
		return p.GetHead().GetSHA(), err
	}
	sha, _, err = h.api.Repositories.GetCommitSHA1(ctx, r.owner, r.name, cmp.Or(r.commit, r.ref, "HEAD"), "")
	sha = strings.TrimSpace(sha)
	if err == nil && !commitHash.MatchString(sha) {
		err = h.web.Unexpected("is not a commit's hash")
	}
	return sha, err
}

// readCommitCI asks Actions as well as the checks, since a fine-grained token can read only the first.
func (h *hub) readCommitCI(ctx context.Context, r repository, sha string) (ciState, error) {
	state := ciState{sha: sha}
	runs, runsErr := h.latestRuns(ctx, r, sha)
	checks, checksErr := h.checks(ctx, r, sha, &state.unread)
	if runsErr != nil && checksErr != nil {
		return state, runsErr
	}
	state.unread.add("workflow runs", h.translate(runsErr))
	state.unread.add("checks", h.translate(checksErr))
	for i, run := range runs {
		if i >= maxRuns && runCheck(run).urgency() > 0 {
			state.checks = append(state.checks, runCheck(run))
			state.unread.add("jobs of every run", fmt.Errorf("only those of %d runs are read at once; give another's url", maxRuns))
			continue
		}
		h.addRun(ctx, &state, revision{repository: r}, run)
	}
	// Each job of Actions is a check too, and its run already stands for it.
	state.checks = append(state.checks, slices.DeleteFunc(checks, func(c check) bool { return c.isJob && len(runs) > 0 })...)
	slices.SortStableFunc(state.checks, failuresFirst)
	return state, nil
}

// latestRuns leaves out a run that a newer one of the same workflow, event and branch has replaced. Failures come first.
func (h *hub) latestRuns(ctx context.Context, r repository, sha string) ([]*github.WorkflowRun, error) {
	all, err := lister[*github.WorkflowRun](func(page github.ListOptions) ([]*github.WorkflowRun, *github.Response, error) {
		options := &github.ListWorkflowRunsOptions{HeadSHA: sha, ExcludePullRequests: true, ListOptions: page}
		found, resp, err := h.api.Actions.ListRepositoryWorkflowRuns(ctx, r.owner, r.name, options)
		if err == nil && found.TotalCount == nil {
			err = h.web.Unexpected("is not a list of runs")
		}
		return cmp.Or(found, new(github.WorkflowRuns)).WorkflowRuns, resp, err
	}).all()
	type origin struct {
		workflow      int64
		event, branch string
	}
	var latest []*github.WorkflowRun
	seen := map[origin]bool{}
	for _, run := range all { // newest first
		if o := (origin{run.GetWorkflowID(), run.GetEvent(), run.GetHeadBranch()}); !seen[o] {
			seen[o] = true
			latest = append(latest, run)
		}
	}
	slices.SortStableFunc(latest, func(a, b *github.WorkflowRun) int { return failuresFirst(runCheck(a), runCheck(b)) })
	return latest, err
}

// addRun adds a run, and its jobs unless it has passed. One that is still going may have a job that has failed.
func (h *hub) addRun(ctx context.Context, state *ciState, r revision, run *github.WorkflowRun) {
	c := runCheck(run)
	if c.urgency() > 0 {
		jobs, err := lister[*github.WorkflowJob](func(page github.ListOptions) (_ []*github.WorkflowJob, resp *github.Response, err error) {
			var found *github.Jobs
			if r.attempt == 0 {
				found, resp, err = h.api.Actions.ListWorkflowJobs(ctx, r.owner, r.name, run.GetID(), &github.ListWorkflowJobsOptions{ListOptions: page})
			} else {
				found, resp, err = h.api.Actions.ListWorkflowJobsAttempt(ctx, r.owner, r.name, run.GetID(), r.attempt, &page)
			}
			return cmp.Or(found, new(github.Jobs)).Jobs, resp, err
		}).all()
		state.unread.add("jobs of "+run.GetName(), h.translate(err))
		state.jobs = append(state.jobs, jobs...)
		if err == nil && len(jobs) == 0 && c.failed() {
			c.Summary = "No job started, as when the workflow's file has a mistake or the run awaits approval."
		}
	}
	state.checks = append(state.checks, c)
}
